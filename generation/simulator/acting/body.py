"""From a pose, which says where the hips, feet and hands should be, to each part's place in the world."""

import cmath
import math
from dataclasses import dataclass, field
from typing import TypeAlias

from svlta.generation.simulator.acting.gait import Foot, nearest_turn
from svlta.generation.simulator.assets import people
from svlta.generation.simulator.graphics.renderer import p3d

Vec: TypeAlias = p3d.LVector3f  # noqa: UP040, as a `type` alias cannot be called
UP = Vec(0, 0, 1)
HIP_HEIGHT = 0.919
_REACH = 0.97 * (people.UPPER_ARM + people.FOREARM)
_CARRY_HALF = 0.25  # from the middle of the body: far enough that the widest things pass each other
_PUMPING = 0.4  # from the shoulder to a runner's fist
_SOFT_KNEE, _SOFT_ELBOW = 0.42, 0.18  # see `_joint`
_GIVE = 0.03  # how far a limb stretches before it leaves its goal
_RELAXED, _OPEN, _FIST = 0.15, 0.3, 1.5  # how far fingers are curled, in radians
_SIDES = (-1, 1)
_FORWARDS = Vec(0, 1, 0)
_KNUCKLES = [Vec(side * people.PALM_DEPTH, 0, -people.KNUCKLES) for side in _SIDES]

type Parts = dict[str, p3d.LMatrix4f]


def lifted(flat: complex, z: float = 0.0) -> Vec:
    return Vec(flat.real, flat.imag, z)


def placed(at: Vec, facing: float, tip: float = 0.0) -> p3d.LMatrix4f:
    """A frame whose +y points along `facing`, tipped up by `tip`, both in radians."""
    cos = math.cos(facing)
    sin = math.sin(facing)
    level = math.cos(tip)
    rise = math.sin(tip)
    return p3d.LMatrix4f(
        sin, -cos, 0, 0, cos * level, sin * level, rise, 0, -cos * rise, -sin * rise, level, 0, at.x, at.y, at.z, 1
    )


@dataclass(frozen=True, slots=True)
class Grasp:
    """The way that a hand lies on a thing: where its fingers and its thumb point, and the fingers' curl in radians."""

    fingers: Vec
    thumb: Vec
    curl: float
    firm: float
    """0 leaves the hand as it would be empty."""


@dataclass(slots=True)
class Hand:
    carry: float = 0.0
    """0 hangs by the side, and 1 is held out in front."""
    swing: float = 0.0
    goal: Vec | None = None
    via: Vec | None = None
    """The way to the goal bends towards this point."""
    reach: float = 0.0
    aside: float = 0.0
    """How far it is drawn out of the way, with its load, while the other hand works."""
    pump: float = 0.0
    """1 is a runner's bent arm and fist."""
    giving_way: Vec | None = None
    """How far it is drawn back from a wall, in the world."""
    grasp: Grasp | None = None


@dataclass(slots=True)
class Pose:
    at: complex
    facing: float
    feet: tuple[Foot, Foot]
    height: float = HIP_HEIGHT
    bend: float = 0.0
    twist: float = 0.0
    nod: float = 0.0
    glance: float = 0.0
    """How far the head is turned to the left."""
    hands: tuple[Hand, Hand] = field(default_factory=lambda: (Hand(), Hand()))


class Body:
    """One person's skeleton. Index 0 is the left side."""

    def __init__(self, woman: bool) -> None:
        self._shoulders = [
            p3d.LPoint3f(side * people.shoulder_half(woman), 0, people.SHOULDERS - 0.015) for side in _SIDES
        ]

    def chest(self, pose: Pose) -> p3d.LMatrix4f:
        return placed(lifted(pose.at, pose.height), pose.facing + pose.twist, -pose.bend)

    def head(self, pose: Pose) -> p3d.LMatrix4f:
        return _head(pose, self.chest(pose))

    def reach(self, pose: Pose, hand: int, goal: Vec, via: Vec, share: float) -> None:
        """Send a hand a share of the way to the goal, and turn, lean and crouch as far as that needs."""
        towards = complex(goal.x, goal.y) - pose.at
        twist = 0.8 * math.remainder(cmath.phase(towards) - pose.facing, math.tau) + (-0.3, 0.3)[hand]
        crouch = min(max(0.75 * (0.76 - goal.z), 0), 0.36)
        shift = towards / abs(towards) * min(max(0.6 * (abs(towards) - 0.7), 0), 0.17)
        full = Pose(pose.at + shift, pose.facing, pose.feet, pose.height - crouch - 0.25 * abs(shift), twist=twist)
        # The least bend that brings the goal within reach of the shoulder, which swings on a circle about the hips.
        local = p3d.invert(self.chest(full)).xform_point(goal)
        side = self._shoulders[hand].x
        radius = self._shoulders[hand].z
        away = math.hypot(local.y, local.z)
        cosine = (away**2 + radius**2 + (local.x - side) ** 2 - (0.93 * _REACH) ** 2) / (2 * away * radius)
        bend = max(math.atan2(local.y, local.z) - math.acos(min(max(cosine, -1), 1)), 0.04)
        pose.at += shift * share
        pose.height += (full.height - pose.height) * share
        pose.twist = twist * share
        pose.bend = bend * share
        pose.nod = share * min(max(0.6 * (1.5 - goal.z), -0.1), 0.3)
        pose.hands[hand].goal = goal
        pose.hands[hand].via = via
        pose.hands[hand].reach = share
        pose.hands[1 - hand].aside = share

    def at_ease(self, pose: Pose, hand: int) -> Vec:
        """Where the palm would be if it reached for nothing, and nothing were in its way."""
        shoulder = Vec(self.chest(pose).xform_point(self._shoulders[hand]))
        return self._at_ease(pose.hands[hand], _SIDES[hand], shoulder, placed(UP, pose.facing + pose.twist))

    def _at_ease(self, hand: Hand, side: int, shoulder: Vec, level: p3d.LMatrix4f) -> Vec:
        return shoulder + level.xform_vec(_from_shoulder(hand, side, self._shoulders[1].x))

    def solve(self, pose: Pose) -> tuple[Parts, list[Vec]]:
        """Each part's matrix, and where the palms are."""
        hips = placed(lifted(pose.at, pose.height), pose.facing + 0.6 * pose.twist)
        chest = self.chest(pose)
        parts = {"hips": hips, "chest": chest, "head": _head(pose, chest)}
        level = placed(UP, pose.facing + pose.twist)
        palms = []
        for index, side in enumerate(_SIDES):
            hip = hips.get_row3(3) + hips.get_row3(0) * (side * people.HIP_HALF)
            parts[f"thigh{index}"], parts[f"shin{index}"], parts[f"foot{index}"] = _leg(
                hip, pose.feet[index], pose.facing
            )
            hand = pose.hands[index]
            shoulder = Vec(chest.xform_point(self._shoulders[index]))
            goal = _towards_goal(hand, self._at_ease(hand, side, shoulder, level))
            elbow, palm, hinge = _elbow(shoulder, goal, level.get_row3(0), side)
            parts[f"hand{index}"], parts[f"fingers{index}"] = _hand(hand, side, palm, palm - elbow, -hinge)
            parts[f"upper_arm{index}"] = _bone(shoulder, elbow, -hinge)
            parts[f"forearm{index}"] = _forearm(elbow, parts[f"hand{index}"].get_row3(3), -hinge)
            palms.append(palm)
        return parts, palms


def ankle_of(foot: Foot) -> Vec:
    """A foot whose toes point down turns about them, and otherwise about the heel."""
    pivot = people.TOES if foot.tip > 0 else people.HEEL
    from_pivot = complex(-pivot, people.ANKLE) * cmath.rect(1, -foot.tip)
    return lifted(foot.at + cmath.rect(pivot + from_pivot.real, foot.facing), foot.lift + from_pivot.imag)


def _head(pose: Pose, chest: p3d.LMatrix4f) -> p3d.LMatrix4f:
    neck = chest.get_row3(3) + chest.get_row3(2) * people.NECK
    return placed(neck, pose.facing + pose.twist + pose.glance, -pose.nod - 0.4 * pose.bend)


def _leg(hip: Vec, foot: Foot, facing: float) -> tuple[p3d.LMatrix4f, p3d.LMatrix4f, p3d.LMatrix4f]:
    forwards = lifted(cmath.rect(1, (foot.facing + nearest_turn(facing, foot.facing)) / 2), 0.3)
    knee, ankle, hinge = _joint(hip, ankle_of(foot), people.THIGH, people.SHIN, forwards, _SOFT_KNEE)
    return _bone(hip, knee, hinge), _bone(knee, ankle, hinge), placed(ankle, foot.facing, -foot.tip)


def _from_shoulder(hand: Hand, side: int, shoulder_half: float) -> Vec:
    """Where the palm is while it reaches for nothing."""
    swing = hand.swing
    palm = Vec(side * 0.06, 0.05 + swing, -0.595 + 1.3 * swing * swing)
    if hand.pump:
        raised = 0.65 + 2.2 * swing
        pumping = Vec(side * (0.03 - 0.12 * swing), _PUMPING * math.sin(raised), -_PUMPING * math.cos(raised))
        palm += (pumping - palm) * hand.pump
    if hand.carry:
        carrying = Vec(side * (_CARRY_HALF - shoulder_half), 0.23 + 0.5 * swing, -0.3 + 0.4 * swing)
        carrying += (Vec(side * 0.2, 0.06, -0.34) - carrying) * hand.aside
        palm += (carrying - palm) * hand.carry
    return palm


def _towards_goal(hand: Hand, start: Vec) -> Vec:
    if hand.giving_way is not None:
        start += hand.giving_way
    if hand.goal is None or hand.via is None:
        return start
    share = hand.reach
    return start * (1 - share) ** 2 + hand.via * (2 * share * (1 - share)) + hand.goal * share**2


def _elbow(shoulder: Vec, goal: Vec, right: Vec, side: int) -> tuple[Vec, Vec, Vec]:
    """It points back from a hanging arm, down from one held out and forwards from a raised one, and a little out."""
    pole = (goal - shoulder).normalized().cross(right) + right * (side * 0.4) - UP * 0.2
    return _joint(shoulder, goal, people.UPPER_ARM, people.FOREARM, pole, _SOFT_ELBOW)


def _hand(hand: Hand, side: int, palm: Vec, forearm: Vec, hinge: Vec) -> tuple[p3d.LMatrix4f, p3d.LMatrix4f]:
    """The hand, which turns about the palm, and its fingers."""
    fingers = forearm.normalized()
    thumb = hinge.cross(fingers)
    curl = _RELAXED + (_FIST - _RELAXED) * hand.pump
    if hand.reach:
        # A reaching hand levels out and bends back, so that it meets things with its palm.
        fingers += Vec(side * fingers.y, -side * fingers.x, -fingers.z) * (0.7 * hand.reach)
        thumb += (UP - thumb) * (0.7 * hand.reach)
        curl += (_OPEN - curl) * hand.reach
    if grasp := hand.grasp:
        fingers += (grasp.fingers - fingers) * grasp.firm
        thumb += (grasp.thumb - thumb) * grasp.firm
        curl += (grasp.curl - curl) * grasp.firm
    fingers.normalize()
    whole = _bone(palm - fingers * (people.FOREARM - people.WRIST), palm, fingers.cross(thumb).normalized())
    curled = p3d.LMatrix4f.rotate_mat_normaxis(math.degrees(side * curl), _FORWARDS)
    curled.set_row(3, _KNUCKLES[side > 0])
    return whole, curled * whole


def _forearm(elbow: Vec, wrist: Vec, hinge: Vec) -> p3d.LMatrix4f:
    """It stretches a little to meet a bent wrist."""
    up = elbow - wrist
    forwards = up.cross(hinge).normalized()
    return _frame(forwards.cross(up).normalized(), forwards, up / people.WRIST, elbow)


def _joint(root: Vec, goal: Vec, upper: float, lower: float, pole: Vec, soft: float) -> tuple[Vec, Vec, Vec]:
    """Two bones from the root towards the goal, bent towards the pole: their joint, their end, and the joint's axis.

    Near full stretch a true joint flies out at the least slack. Within `soft` metres of the straight line this
    one comes out gently instead, and the bones overlap a little more at their ends.
    """
    along = goal - root
    distance = min(max(along.length(), 0.08), upper + lower + _GIVE)
    along.normalize()
    hinge = along.cross(pole).normalized()
    ahead = (upper**2 - lower**2 + distance**2) / (2 * distance)
    out = math.sqrt(max(upper**2 - ahead**2, 0))
    out *= math.sin(min(out / soft, 1) * math.pi / 2)
    return root + along * ahead + hinge.cross(along) * out, root + along * distance, hinge


def _bone(top: Vec, bottom: Vec, right: Vec) -> p3d.LMatrix4f:
    up = (top - bottom).normalized()
    return _frame(right, up.cross(right), up, top)


def _frame(x: Vec, y: Vec, z: Vec, origin: Vec) -> p3d.LMatrix4f:
    # Row by row is three times as fast as from sixteen numbers.
    frame = p3d.LMatrix4f.translate_mat(origin)
    frame.set_row(0, x)
    frame.set_row(1, y)
    frame.set_row(2, z)
    return frame
