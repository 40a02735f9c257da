"""Where a person stands to use each object."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svlta.generation.homes.floorplan import Piece, Room
from svlta.generation.homes.plan import CATALOGUE
from svlta.generation.homes.plane import Frame, clearance, grown
from svlta.generation.homes.routes import BODY

_STAND_OFF = 0.36  # from the front of a piece to the person who uses it


@dataclass(frozen=True)
class Place:
    room: str
    frame: Frame
    """Where the object stands."""
    use: dict[str, Any]
    """The object's entry in pieces.toml; empty for the place that a run ends at."""
    spot: complex
    facing: complex

    def point(self, local: list[float]) -> tuple[float, float, float]:
        flat = self.frame.at(local[0], local[1])
        return flat.real, flat.imag, self.frame.z + local[2]

    @property
    def footprint(self) -> tuple[complex, complex]:
        """The spot, and the furthest that a person steps from it, which is in swinging a door."""
        return self.spot, self.spot + self.frame.at(*self.use.get("step", (0, 0))) - self.frame.origin


def place_at(room: Room, piece: Piece, side: int, solid: np.ndarray) -> Place:
    use = CATALOGUE["objects"].get(piece.object, CATALOGUE["objects"]["portable"])
    x, y, z = CATALOGUE["pieces"][piece.kind].get("rest", (0, 0, 0))
    spots = {
        hand: replace(piece.frame, side=hand).at(use["aside"], -piece.size[1] - _STAND_OFF) for hand in (side, -side)
    }
    if clearance(np.array(spots[side]), grown(solid, BODY)).min() == 0:
        side = -side
    frame = Frame(piece.frame.at(x, y), piece.frame.turn, z, side)
    # The person faces the middle of what is used, which for a seat is straight ahead.
    across = 0 if "hinge" in use else use["touch"][0]
    depth = max(use["touch"][1], -piece.size[1] + 0.2 - y)
    towards = frame.at(across, depth) - spots[side]
    return Place(room.name, frame, use, spots[side], towards / abs(towards))


def open_door(place: Place) -> tuple[float, float, float, float]:
    """The floor under a door that stands open."""
    (x, y, z), axis, degrees = place.use["hinge"]
    if axis == "x":
        return place.frame.box(-0.34, y - (place.use["touch"][2] - z) - 0.08, 0.34, y)
    tip = (place.use["touch"][0] - x + 0.06) * np.exp(1j * np.radians(degrees))
    return place.frame.box(x + tip.real - 0.04, y + tip.imag, x, y)


def open_floor(room: Room, others: Iterable[Place], obstacles: np.ndarray) -> Place:
    """Where a run ends: in the open, away from the other places and the doorways, facing the room's landmark."""
    west, south, east, north = room.box
    xs = np.arange(west + 1.3, east - 1.25, 0.1)
    ys = np.arange(south + 1.3, north - 1.25, 0.1)
    grid = (xs[:, None] + 1j * ys).ravel()
    spots = np.array([place.spot for place in others])
    room_to_spare = np.minimum(clearance(grid, obstacles).min(axis=1) + 0.4, abs(grid[:, None] - spots).min(axis=1))
    landmark = next(piece for piece in room.pieces if piece.kind == CATALOGUE["landmarks"][room.name])
    focus = landmark.frame.at(0, -landmark.size[1] / 2)
    scores = np.minimum(room_to_spare, 1.15) - 0.06 * abs(grid - focus)
    spot = complex(grid[scores.round(4).argmax()])
    towards = focus - spot
    return Place(room.name, landmark.frame, {}, spot, towards / abs(towards))
