"""Raising a drink to the lips, and lowering it."""

import cmath
import math

from svlta.generation.simulator.acting.body import Body, Pose, Vec, lifted, placed
from svlta.generation.simulator.acting.gait import ease
from svlta.generation.simulator.acting.holding import HELD, Grip
from svlta.generation.simulator.assets.people import MOUTH


def drink(body: Body, pose: Pose, hand: int, thing: str, share: float, camera: float) -> Grip:
    """Pose the person a share of the way through a drink. `camera` is the camera's bearing from them."""
    raised = ease(share, 0, 0.28) - ease(share, 0.74, 1)
    tip = raised * (0.75 + 0.75 * (ease(share, 0.22, 0.55) - ease(share, 0.62, 0.8)))
    pose.nod = -0.3 * tip
    # Turn at least side-on to the camera, or the head would hide the drink.
    off_camera = math.remainder(camera - pose.facing, math.tau)
    pose.twist = raised * math.copysign(min(max(abs(off_camera) - 1.3, 0), 0.85), off_camera)
    facing = pose.facing + pose.twist + (0.35, -0.35)[hand] * raised
    lip = Vec(0, -0.045, HELD[thing]["upright"]) - Vec(*HELD[thing]["grip"])
    goal = Vec(body.head(pose).xform_point(MOUTH)) - placed(Vec(0), facing, tip).xform_vec(lip)
    via = goal + lifted(cmath.rect(0.12, facing), -0.15)
    arm = pose.hands[hand]
    arm.goal = goal
    arm.via = via
    arm.reach = raised
    return Grip(hand, facing, tip)
