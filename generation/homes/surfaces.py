"""The tables, worktops and other surfaces on which things can be put."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from svlta.generation.activity.vocabulary import OBJECTS, PORTABLES
from svlta.generation.common.files import data_file
from svlta.generation.homes.floorplan import FloorPlan, Piece, Room
from svlta.generation.homes.places import Place, place_at
from svlta.generation.homes.plane import clearance
from svlta.generation.homes.routes import BODY

SLOTS = data_file(__file__, "slots")
_NARROWEST = 0.55
_APART = 0.7  # from any other place, or the walk between them would be a shuffle


def surfaces(
    plan: FloorPlan, places: Mapping[str, Place], obstacles: np.ndarray, screens: np.ndarray
) -> dict[str, Place]:
    """One that carries a thing shares that thing's place. A bare one gets its own, if it can be used and seen."""
    found: dict[str, Place] = {}
    counts: Counter[str] = Counter()
    for room, piece in _tops(plan):
        if piece.object:
            place = places[piece.object]
        else:
            place = place_at(room, piece, plan.side, obstacles)
            if not (_has_room(place, [*places.values(), *found.values()], obstacles) and place.in_view(screens)):
                continue
        counts[piece.kind] += 1
        number = counts[piece.kind]
        found[piece.kind if number == 1 else f"{piece.kind}{number}"] = place
    return found


def _tops(plan: FloorPlan) -> Iterator[tuple[Room, Piece]]:
    """The pieces that carry a thing, or could."""
    for room in plan.rooms:
        for piece in room.pieces:
            is_free = piece.object in PORTABLES or (not piece.object and piece.size[0] >= _NARROWEST)
            if is_free and piece.kind in SLOTS["put_on"] and piece.kind not in OBJECTS:
                yield room, piece


def _has_room(place: Place, others: list[Place], obstacles: np.ndarray) -> bool:
    nearest = min(abs(other.spot - place.spot) for other in others)
    return nearest >= _APART and clearance(np.array(place.spot), obstacles).min() >= BODY + 0.04
