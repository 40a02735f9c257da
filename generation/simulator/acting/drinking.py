"""Raising a drink to the lips, and lowering it."""

import cmath
import math

from svlta.generation.simulator.acting.body import UP, Body, Pose, Vec, lifted, placed
from svlta.generation.simulator.acting.gait import ease
from svlta.generation.simulator.acting.holding import HELD, Grip, grasped, palm_on
from svlta.generation.simulator.assets.people import MOUTH

_HEAD_BACK = 0.45  # radians, at the deepest draught


def drink(body: Body, pose: Pose, hand: int, thing: str, share: float, camera: float) -> Grip:
    """Pose the person a share of the way through a drink. `camera` is the camera's bearing from them."""
    raised = ease(share, 0, 0.28) - ease(share, 0.74, 1)
    deep = ease(share, 0.26, 0.52) - ease(share, 0.6, 0.76)
    first, most = (math.radians(tip) for tip in HELD[thing]["drink"]["tips"])
    pose.nod = -_HEAD_BACK * deep
    # Turn at least side-on to the camera, or the head would hide the drink.
    off_camera = math.remainder(camera - pose.facing, math.tau)
    pose.twist = raised * math.copysign(min(max(abs(off_camera) - 1.3, 0), 0.85), off_camera)
    grip = Grip(
        hand,
        facing=pose.facing + pose.twist + (0.2, -0.2)[hand] * raised,
        tip=first * raised**2 + (most - first) * deep,
        uncapped=ease(share, 0.02, 0.16) - ease(share, 0.86, 0.98),
    )
    to_lip = Vec(*HELD[thing]["drink"]["lip"]) - palm_on(thing, grip)
    arm = pose.hands[hand]
    arm.goal = Vec(body.head(pose).xform_point(MOUTH)) - placed(UP, grip.facing, grip.tip).xform_vec(to_lip)
    arm.via = arm.goal + lifted(cmath.rect(0.12, grip.facing), -0.1)
    arm.reach = raised
    return grasped(pose, thing, grip)
