"""From a pose, which says where the hips, feet and hands should be, to each part's place in the world."""

import cmath
import math
from dataclasses import dataclass, field
from typing import TypeAlias

from svlta.generation.simulator.acting.gait import Foot, nearest_turn
from svlta.generation.simulator.assets import people
from svlta.generation.simulator.graphics.renderer import p3d

Vec: TypeAlias = p3d.LVector3f
UP = Vec(0, 0, 1)
HIP_HEIGHT = 0.919
_REACH = 0.97 * (people.UPPER_ARM + people.FOREARM)


def lifted(flat: complex, z: float = 0.0) -> Vec:
    return Vec(flat.real, flat.imag, z)


def placed(at: Vec, facing: float, tip: float = 0.0) -> p3d.LMatrix4f:
    """A frame whose +y points along `facing`, tipped up by `tip`, both in radians."""
    cos = math.cos(facing)
    sin = math.sin(facing)
    level = math.cos(tip)
    rise = math.sin(tip)
    return p3d.LMatrix4f(sin, -cos, 0, 0, cos * level, sin * level, rise, 0, -cos * rise, -sin * rise, level, 0, *at, 1)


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
            p3d.LPoint3f(side * people.shoulder_half(woman), 0, people.SHOULDERS - 0.015) for side in (-1, 1)
        ]

    def chest(self, pose: Pose) -> p3d.LMatrix4f:
        return placed(lifted(pose.at, pose.height), pose.facing + pose.twist, -pose.bend)

    def head(self, pose: Pose) -> p3d.LMatrix4f:
        neck = self.chest(pose).xform_point((0, 0, people.NECK))
        return placed(neck, pose.facing + pose.twist + pose.glance, -pose.nod - 0.4 * pose.bend)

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

    def solve(self, pose: Pose) -> tuple[dict[str, p3d.LMatrix4f], list[Vec]]:
        """Each part's matrix, and where the palms are."""
        ankles = [lifted(foot.at, people.ANKLE + foot.lift + 0.1 * max(foot.tip, 0)) for foot in pose.feet]
        hips = placed(lifted(pose.at, pose.height), pose.facing + 0.4 * pose.twist, -0.3 * pose.bend)
        chest = self.chest(pose)
        parts = {"hips": hips, "chest": chest, "head": self.head(pose)}
        level = placed(Vec(0), pose.facing + pose.twist)
        palms = []
        for index, side in enumerate((-1, 1)):
            foot = pose.feet[index]
            hand = pose.hands[index]
            hip = hips.xform_point((side * people.HIP_HALF, 0, 0))
            knee_facing = (foot.facing + nearest_turn(pose.facing, foot.facing)) / 2
            forwards = lifted(cmath.rect(1, knee_facing), 0.3)
            parts[f"thigh{index}"], parts[f"shin{index}"], ankle = _limb(
                hip, ankles[index], people.THIGH, people.SHIN, forwards, 1
            )
            parts[f"foot{index}"] = placed(ankle, foot.facing, -foot.tip)
            shoulder = Vec(chest.xform_point(self._shoulders[index]))
            hanging = Vec(side * 0.06, 0.05 + hand.swing, -0.595 + 0.3 * abs(hand.swing))
            carrying = Vec(side * 0.04, 0.23 + 0.5 * hand.swing, -0.34 + 0.25 * hand.swing)
            carrying += (Vec(side * 0.16, 0.04, -0.36) - carrying) * hand.aside
            palm = shoulder + level.xform_vec(hanging + (carrying - hanging) * hand.carry)
            if hand.goal is not None and hand.via is not None:
                share = hand.reach
                palm = palm * (1 - share) ** 2 + hand.via * (2 * share * (1 - share)) + hand.goal * share**2
            elbow = level.xform_vec((side * 0.45, -0.7, -0.55))
            parts[f"upper_arm{index}"], parts[f"forearm{index}"], palm = _limb(
                shoulder, palm, people.UPPER_ARM, people.FOREARM, elbow, -1
            )
            palms.append(palm)
        return parts, palms


def _limb(
    root: Vec, goal: Vec, upper: float, lower: float, pole: Vec, bends: int
) -> tuple[p3d.LMatrix4f, p3d.LMatrix4f, Vec]:
    """Two bones from the root towards the goal, with the joint towards the pole: forwards if `bends` is 1."""
    root = Vec(root)
    along = goal - root
    distance = min(max(along.length(), 0.08), upper + lower - 1e-4)
    along.normalize()
    across = along.cross(pole).normalized()
    ahead = (upper**2 - lower**2 + distance**2) / (2 * distance)
    joint = root + along * ahead + across.cross(along) * math.sqrt(max(upper**2 - ahead**2, 0))
    end = root + along * distance
    right = across * bends

    def bone(top: Vec, bottom: Vec) -> p3d.LMatrix4f:
        up = (top - bottom).normalized()
        return p3d.LMatrix4f(*right, 0, *up.cross(right), 0, *up, 0, *top, 1)

    return bone(root, joint), bone(joint, end), end
