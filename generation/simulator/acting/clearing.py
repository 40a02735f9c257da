"""Keeping what is carried clear of walls and tall furniture."""

import math
from dataclasses import replace

import numpy as np

from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.floorplan import wall_boxes
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.plan import CATALOGUE
from svlta.generation.simulator.acting.body import Body, Pose, lifted
from svlta.generation.simulator.acting.holding import HELD, Grip, carrying, grasped, in_hand, outline

_TALL = 1.12  # what is carried passes over anything lower
_NEAR = 0.95  # nothing that is carried reaches further from the body
_MARGIN = 0.04
_DRAWN_IN, _DRAWN_IN_ASIDE = 0.1, 0.24  # the most that a hand gives way, from in front and from out at the side
_STEEPEST = 78  # degrees
_RAISED_BY = 0.22  # a long thing that would poke this far into something is tipped to its steepest


def kept_clear(layout: Layout, body: Body, pose: Pose, thing: str, grip: Grip) -> Grip:
    """Draw the hand back from what the thing would poke into, and tip a long thing further up."""
    hand = pose.hands[grip.hand]
    poking = _poking(layout, body, pose, thing, grip.hand)
    if not poking:
        return grip
    most = _DRAWN_IN + (_DRAWN_IN_ASIDE - _DRAWN_IN) * hand.aside
    hand.giving_way = lifted(-poking * min(most / abs(poking), 1))
    if "tip" not in HELD[thing]:
        return grip
    further = math.radians(HELD[thing].get("steepest", _STEEPEST) - HELD[thing]["tip"])
    share = min(abs(poking) / _RAISED_BY, 1) * (1 - grip.settled)
    return grasped(pose, thing, replace(grip, tip=grip.tip + further * share))


def _poking(layout: Layout, body: Body, pose: Pose, thing: str, hand: int) -> complex:
    """How far, and which way, the thing would reach past the nearest points of what is about."""
    low, high = _tall_boxes(layout)
    here = np.array([pose.at.real, pose.at.imag])
    towards = np.minimum(np.maximum(here, low), high) - here
    gaps = np.hypot(*towards.T)
    near = (gaps > 0) & (gaps < _NEAR)
    if not near.any():
        return 0j
    ways = towards[near] / gaps[near, None]
    where = np.asarray(in_hand(thing, body.at_ease(pose, hand), carrying(pose, thing, hand)))
    reaches = ((outline(thing) @ where[:, :2] - here) @ ways.T).max(axis=0)
    depths = np.maximum(reaches + _MARGIN - gaps[near], 0)
    # Two pieces side by side are no more in the way than one.
    return complex(*depths @ ways) * depths.max() / depths.sum() if depths.any() else 0j


@cached_by_home(maxsize=16)
def _tall_boxes(layout: Layout) -> list[np.ndarray]:
    """Their south-west and their north-east corners. A cupboard counts, whatever it stands on or hangs over."""
    pieces = [piece for room in layout.plan.rooms for piece in room.pieces]
    tall = [
        piece.box for piece in pieces if piece.size[2] > _TALL or "hinge" in CATALOGUE["objects"].get(piece.object, {})
    ]
    return np.hsplit(np.array(wall_boxes(layout.plan.rooms) + tall), 2)
