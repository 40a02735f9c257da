"""Things in the hand."""

import math
from dataclasses import dataclass

from svlta.generation.common.files import data_file
from svlta.generation.simulator.acting.body import Pose, Vec, placed
from svlta.generation.simulator.acting.gait import nearest_turn
from svlta.generation.simulator.graphics.renderer import p3d

HELD = data_file(__file__, "held")


@dataclass(frozen=True, slots=True)
class Grip:
    """Which hand has a thing, which way the thing points, and how far it is tipped up, in radians."""

    hand: int
    facing: float
    tip: float


def carried(pose: Pose, thing: str, hand: int, settled: float = 0.0, facing: float = 0.0) -> Grip:
    """The thing in hand, turned `settled` of the way from how it is carried to how it rests, along `facing`."""
    across = math.radians(HELD[thing].get("across", 0))
    outwards = (1.1 + across) * pose.hands[hand].aside - across
    pointing = pose.facing + pose.twist + (outwards, -outwards)[hand]
    turn = nearest_turn(facing, pose.facing) - pointing
    tip = math.radians(HELD[thing].get("tip", 0))
    return Grip(hand, pointing + turn * settled, tip * (1 - settled))


def in_hand(thing: str, palm: Vec, grip: Grip) -> p3d.LMatrix4f:
    to_palm = placed(Vec(0), grip.facing, grip.tip).xform_vec(Vec(*HELD[thing]["grip"]))
    return placed(palm - to_palm, grip.facing, grip.tip)
