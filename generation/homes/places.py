"""Where a person stands to use each object, and the routes between those places."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from svlta.generation.homes.floorplan import CATALOGUE, Piece, Room, floor_plan, wall_boxes
from svlta.generation.homes.plane import Frame, clearance, free_run, grown

_STAND_OFF = 0.36  # from the front of a piece to the person who uses it
_BODY = 0.3  # how far a route keeps from everything
_CORNERING = 0.46  # how far it keeps from the corners that it goes round
_BLOCKS_THE_VIEW = 1.3  # the height from which a piece can hide the person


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


class Layout:
    """One home's places and obstacles, with the shortest route between any two places."""

    def __init__(self, scene: int) -> None:
        self.plan = floor_plan(scene)
        pieces = [(room, piece) for room in self.plan.rooms for piece in room.pieces]
        walls = wall_boxes(self.plan)
        solid = np.array(walls + [piece.box for _, piece in pieces])
        self.places = {
            piece.object: _place(room, piece, self.plan.side, solid) for room, piece in pieces if piece.object
        }
        # A door may have been left open, so routes always go round it.
        doors = {name: _open_door(place) for name, place in self.places.items() if "hinge" in place.use}
        self.obstacles = np.vstack([solid, *doors.values()])
        tall = [piece.box for _, piece in pieces if piece.size[2] > _BLOCKS_THE_VIEW]
        hung = [frame for room in self.plan.rooms for _, frame in room.hangings]
        hung += [self.places[name].frame for name in ("kitchencabinet", "bathroomcabinet") if name in self.places]
        self.screens = np.array([*walls, *tall, *(frame.box(-0.45, -0.34, 0.45, 0) for frame in hung), doors["fridge"]])
        """What the camera cannot see through."""
        self.places |= {room.name: self._open_floor(room) for room in self.plan.rooms}
        self._index = {name: index for index, name in enumerate(self.places)}
        self._find_routes()

    def _open_floor(self, room: Room) -> Place:
        """Where a run ends: in the open, away from the other places and the doorways, facing the room's landmark."""
        west, south, east, north = room.box
        xs = np.arange(west + 1.3, east - 1.25, 0.1)
        ys = np.arange(south + 1.3, north - 1.25, 0.1)
        grid = (xs[:, None] + 1j * ys).ravel()
        spots = np.array([place.spot for place in self.places.values()])
        room_to_spare = np.minimum(
            clearance(grid, self.obstacles).min(axis=1) + 0.4, abs(grid[:, None] - spots).min(axis=1)
        )
        landmark = next(piece for piece in room.pieces if piece.kind == CATALOGUE["landmarks"][room.name])
        focus = landmark.frame.at(0, -landmark.size[1] / 2)
        scores = np.minimum(room_to_spare, 1.15) - 0.06 * abs(grid - focus)
        spot = complex(grid[scores.round(4).argmax()])
        towards = focus - spot
        return Place(room.name, landmark.frame, {}, spot, towards / abs(towards))

    def _find_routes(self) -> None:
        """Shortest paths over the visibility graph of the places and the obstacles' corners."""
        blocked = grown(self.obstacles, _BODY - 0.03)
        wide = grown(self.obstacles, _CORNERING)
        corners = np.concatenate([wide[:, x] + 1j * wide[:, y] for x in (0, 2) for y in (1, 3)])
        indoors = np.array([any(room.holds(corner) for room in self.plan.rooms) for corner in corners])
        corners = np.unique(corners[indoors & (clearance(corners, blocked).min(axis=1) > 0.02)].round(2))
        self._points = np.concatenate([[place.spot for place in self.places.values()], corners])
        first, second = np.triu_indices(len(self._points), 1)
        legs = self._points[second] - self._points[first]
        near = abs(legs) < 7  # longer legs add nothing but time
        first, second, legs = first[near], second[near], legs[near]
        lengths = np.zeros((len(self._points),) * 2)
        lengths[first, second] = abs(legs) * (free_run(self._points[first], legs, blocked) > 1)
        self._metres, self._previous = shortest_path(
            lengths, directed=False, return_predecessors=True, indices=range(len(self.places))
        )

    def metres(self, origin: str, place: str) -> float:
        return round(float(self._metres[self._index[origin], self._index[place]]), 2)

    def route(self, origin: str, place: str) -> np.ndarray:
        """The corners of the shortest route, both ends included."""
        nodes = [self._index[origin]]
        while nodes[-1] != self._index[place]:
            nodes.append(self._previous[self._index[place], nodes[-1]])
        return self._points[nodes]


@cache
def layout(scene: int) -> Layout:
    return Layout(scene)


def _place(room: Room, piece: Piece, side: int, solid: np.ndarray) -> Place:
    use = CATALOGUE["objects"].get(piece.object, CATALOGUE["objects"]["portable"])
    x, y, z = CATALOGUE["pieces"][piece.kind].get("rest", (0, 0, 0))
    spots = {
        hand: replace(piece.frame, side=hand).at(use["aside"], -piece.size[1] - _STAND_OFF) for hand in (side, -side)
    }
    if clearance(np.array(spots[side]), grown(solid, _BODY)).min() == 0:
        side = -side
    frame = Frame(piece.frame.at(x, y), piece.frame.turn, z, side)
    # The person faces the middle of what is used, which for a seat is straight ahead.
    across = 0 if "hinge" in use else use["touch"][0]
    depth = max(use["touch"][1], -piece.size[1] + 0.2 - y)
    towards = frame.at(across, depth) - spots[side]
    return Place(room.name, frame, use, spots[side], towards / abs(towards))


def _open_door(place: Place) -> tuple[float, float, float, float]:
    """The floor under a door that stands open."""
    (x, y, z), axis, degrees = place.use["hinge"]
    if axis == "x":
        return place.frame.box(-0.34, y - (place.use["touch"][2] - z) - 0.08, 0.34, y)
    tip = (place.use["touch"][0] - x + 0.06) * np.exp(1j * np.radians(degrees))
    return place.frame.box(x + tip.real - 0.04, y + tip.imag, x, y)
