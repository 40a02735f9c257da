"""Things in the hand."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from svlta.generation.common.files import data_file
from svlta.generation.simulator.acting.body import UP, Grasp, Pose, Vec, placed
from svlta.generation.simulator.acting.gait import nearest_turn
from svlta.generation.simulator.assets.things import shape_of
from svlta.generation.simulator.graphics.renderer import p3d

HELD = data_file(__file__, "held")
_GRASPS = data_file(__file__, "grasps")
_ASIDE = 1.1  # radians by which a thing is turned outwards while the other hand works


@dataclass(frozen=True, slots=True)
class Grip:
    """Which hand has a thing, which way the thing points, and how far it is tipped up, in radians."""

    hand: int
    facing: float
    tip: float
    settled: float = 0.0
    """At 1 the hand is where it first meets the thing, and at 0 it has closed round it."""
    uncapped: float = 0.0
    """How far open the cap is, from 0 to 1."""


def carried(pose: Pose, thing: str, hand: int, settled: float = 0.0, facing: float = 0.0) -> Grip:
    """Close the hand on the thing, turned `settled` of the way from how it is carried to its `facing` at rest."""
    return grasped(pose, thing, carrying(pose, thing, hand, settled, facing))


def carrying(pose: Pose, thing: str, hand: int, settled: float = 0.0, facing: float = 0.0) -> Grip:
    inwards = (-1, 1)[hand]
    usual = pose.facing + inwards * math.radians(HELD[thing].get("across", 0))
    pointing = usual + pose.twist - inwards * _ASIDE * pose.hands[hand].aside
    turn = nearest_turn(facing, usual) - pointing
    tip = math.radians(HELD[thing].get("tip", 0))
    return Grip(hand, pointing + turn * settled, tip * (1 - settled), settled)


def grasped(pose: Pose, thing: str, grip: Grip) -> Grip:
    """Shape the hand to the thing, as the grip has it."""
    shape = _GRASPS[HELD[thing]["grasp"]]
    turned = placed(UP, grip.facing, grip.tip)
    fingers, thumb = (turned.xform_vec(_for_hand(shape[part], grip.hand)) for part in ("fingers", "thumb"))
    pose.hands[grip.hand].grasp = Grasp(fingers, thumb, shape["curl"], firm=1 - grip.settled)
    return grip


def palm_on(thing: str, grip: Grip) -> Vec:
    """The point of the thing that is in the palm."""
    held = HELD[thing]
    hold = _for_hand(held["hold"], grip.hand)
    return hold + (Vec(*held["grip"]) - hold) * grip.settled


def in_hand(thing: str, palm: Vec, grip: Grip) -> p3d.LMatrix4f:
    where = placed(palm, grip.facing, grip.tip)
    where.set_row(3, palm - where.xform_vec(palm_on(thing, grip)))
    return where


@cache
def outline(thing: str) -> np.ndarray:
    """The thing's points, ready for a matrix: [point, 4]."""
    points = np.unique(np.concatenate([mesh.points for mesh in shape_of(thing).meshes]).round(2), axis=0)
    return np.column_stack([points, np.ones(len(points))])


def _for_hand(right: list[float], hand: int) -> Vec:
    x, y, z = right
    return Vec(x if hand else -x, y, z)
