"""Where a person stands to use each object."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svlta.generation.homes.floorplan import Piece, Room
from svlta.generation.homes.plan import CATALOGUE
from svlta.generation.homes.plane import Box, Frame, clearance, free_run, grown, touching
from svlta.generation.homes.routes import BODY

APART = 0.9  # between places, so that no two can be confused
SIGHT_MARGIN = 0.2  # between a line of sight and any screen, which leaves the camera room to drift
_STAND_OFF = 0.36  # from the front of a piece to the person who uses it
_OUT_OF_THE_WAY = 0.65  # from a spare spot to any threshold, so that others can still come in
_ELBOW_ROOM = 0.45  # from a spare spot to any piece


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
    def focus(self) -> complex:
        """The middle of the object's front."""
        return self.frame.at(0, self.use["touch"][1])

    @property
    def eye(self) -> complex:
        """Where the camera stands to see the object used."""
        degrees, distance = self.use["view"]
        angle = math.radians(degrees)
        return self.frame.at(-distance * math.sin(angle), self.use["touch"][1] - distance * math.cos(angle))

    def in_view(self, screens: np.ndarray) -> bool:
        """Whether that camera has a clear line to the person."""
        return bool(free_run(np.array(self.spot), np.array(self.eye - self.spot), grown(screens, SIGHT_MARGIN)) > 1)

    @property
    def footprint(self) -> tuple[complex, complex]:
        """The spot, and the furthest that a person steps from it, which is in swinging a door."""
        return self.spot, self.spot + self.frame.at(*self.use.get("step", (0, 0))) - self.frame.origin


def place_at(room: Room, piece: Piece, side: int, solid: np.ndarray) -> Place:
    """The place on the home's usual side of the piece, or on the other if that one is blocked."""
    usual = place_beside(room.name, piece, side)
    return place_beside(room.name, piece, -side) if blocked(np.array(usual.spot), solid) else usual


def blocked(spots: np.ndarray, solid: np.ndarray) -> np.ndarray:
    return clearance(spots, grown(solid, BODY)).min(axis=-1) == 0


def place_beside(room: str, piece: Piece, side: int) -> Place:
    use = CATALOGUE["objects"].get(piece.object, CATALOGUE["objects"]["portable"])
    x, y, z = CATALOGUE["pieces"][piece.kind].get("rest", (0, 0, 0))
    spot = replace(piece.frame, side=side).at(use["aside"], -piece.size[1] - _STAND_OFF)
    frame = Frame(piece.frame.at(x, y), piece.frame.turn, z, side)
    # The person faces the middle of what is used, which for a seat is straight ahead.
    across = 0 if "hinge" in use else use["touch"][0]
    depth = max(use["touch"][1], -piece.size[1] + 0.2 - y)
    towards = frame.at(across, depth) - spot
    return Place(room, frame, use, spot, towards / abs(towards))


def open_door(place: Place) -> Box:
    """The floor under a door that stands open."""
    (x, y, z), axis, degrees = place.use["hinge"]
    if axis == "x":
        return place.frame.box(-0.34, y - (place.use["touch"][2] - z) - 0.08, 0.34, y)
    tip = (place.use["touch"][0] - x + 0.06) * np.exp(1j * np.radians(degrees))
    return place.frame.box(x + tip.real - 0.04, y + tip.imag, x, y)


class OpenFloor:
    """The middle of a room, where a run ends and where people stand about."""

    def __init__(self, room: Room, obstacles: np.ndarray) -> None:
        self.room = room
        west, south, east, north = room.box
        xs = np.arange(west + 1.3, east - 1.25, 0.1)
        ys = np.arange(south + 1.3, north - 1.25, 0.1)
        self._grid = (xs[:, None] + 1j * ys).ravel()
        self._clearance = clearance(self._grid, touching(obstacles, room.box)).min(axis=1)
        self._landmark = next(piece for piece in room.pieces if piece.kind == CATALOGUE["landmarks"][room.name])

    def place(self, others: Iterable[Place]) -> Place:
        """In the open, away from the other places, facing the room's landmark."""
        return self._best(self._from_spots(others))

    def spare(self, others: Iterable[Place]) -> Place | None:
        """One more like it, well out of the doorways. None if the room is full."""
        from_doors = clearance(self._grid, np.reshape(self.room.thresholds, (-1, 4))).min(axis=1, initial=np.inf)
        from_others = self._from_spots(others)
        free = (from_others > APART + 1e-6) & (from_doors > _OUT_OF_THE_WAY) & (self._clearance > _ELBOW_ROOM)
        return self._best(np.where(free, np.minimum(from_others, from_doors), -np.inf)) if free.any() else None

    def _from_spots(self, places: Iterable[Place]) -> np.ndarray:
        spots = np.array([place.spot for place in places if place.room == self.room.name])
        return abs(self._grid[:, None] - spots).min(axis=1, initial=np.inf)

    def _best(self, from_others: np.ndarray) -> Place:
        room_to_spare = np.minimum(self._clearance + 0.4, from_others)
        focus = self._landmark.frame.at(0, -self._landmark.size[1] / 2)
        scores = np.minimum(room_to_spare, 1.15) - 0.06 * abs(self._grid - focus)
        spot = complex(self._grid[scores.round(4).argmax()])
        return Place(self.room.name, self._landmark.frame, {}, spot, cmath.rect(1, cmath.phase(focus - spot)))
