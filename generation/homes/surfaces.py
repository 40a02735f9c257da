"""The tables, worktops and other surfaces on which things can be put."""

from collections import Counter
from collections.abc import Mapping
from string import digits

import numpy as np

from svlta.generation.activity.vocabulary import OBJECTS, PORTABLES
from svlta.generation.common.files import data_file
from svlta.generation.homes.floorplan import FloorPlan
from svlta.generation.homes.places import Place, place_at
from svlta.generation.homes.plane import clearance
from svlta.generation.homes.routes import BODY

SLOTS = data_file(__file__, "slots")
_NARROWEST = 0.55
_APART = 0.7  # from any other place, or the walk between them would be a shuffle


def surface_kind(name: str) -> str:
    """The kind of piece that a place is at: "worktop" for "worktop2"."""
    return name.rstrip(digits)


def surfaces(plan: FloorPlan, places: Mapping[str, Place], obstacles: np.ndarray) -> dict[str, Place]:
    """One that carries a thing shares that thing's place. A bare one gets its own, if a person can stand at it."""
    found: dict[str, Place] = {}
    counts: Counter[str] = Counter()
    for room in plan.rooms:
        for piece in room.pieces:
            if piece.kind not in SLOTS["put_on"] or piece.kind in OBJECTS:
                continue
            if piece.object in PORTABLES:
                place = places[piece.object]
            elif piece.object or piece.size[0] < _NARROWEST:
                continue
            else:
                place = place_at(room, piece, plan.side, obstacles)
                nearest = min(abs(other.spot - place.spot) for other in (*places.values(), *found.values()))
                if nearest < _APART or clearance(np.array(place.spot), obstacles).min() < BODY + 0.04:
                    continue
            counts[piece.kind] += 1
            number = counts[piece.kind]
            found[piece.kind if number == 1 else f"{piece.kind}{number}"] = place
    return found
