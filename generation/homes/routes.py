"""Shortest routes over the floor, round the furniture and round people who stand in the way."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from svlta.generation.homes.floorplan import FloorPlan
from svlta.generation.homes.plane import clearance, distance_to_legs, grown, unobstructed

BODY = 0.3  # how far a route keeps from everything
_CORNERING = 0.46  # how far it keeps from the corners that it goes round
_PASSING = 0.9  # how far it keeps from a person, where there is room
_LONGEST_LEG = 7.0  # longer ones add nothing but time
_GRID = 1.1


class Routes:
    """The visibility graph of some named spots and of the waypoints between them."""

    def __init__(self, spots: Mapping[str, complex], waypoints: np.ndarray, obstacles: np.ndarray) -> None:
        self._index = {name: index for index, name in enumerate(spots)}
        self._points = np.concatenate([list(spots.values()), waypoints])
        first, second = np.triu_indices(len(self._points), 1)
        near = abs(self._points[second] - self._points[first]) < _LONGEST_LEG
        first, second = first[near], second[near]
        starts, ends = self._points[first], self._points[second]
        clear = unobstructed(starts, ends, grown(obstacles, BODY - 0.03)) & (starts != ends)
        self._legs = np.stack([first[clear], second[clear]])
        self._metres, self._previous = self._search(self._legs, list(self._index.values()))

    @property
    def longest(self) -> float:
        return float(self._metres[:, : len(self._index)].max())

    def metres(self, origin: str, goal: str) -> float:
        return float(self._metres[self._index[origin], self._index[goal]])

    def route(self, origin: str, goal: str, people: Sequence[complex] = ()) -> np.ndarray | None:
        """The corners of the shortest route, both ends included. None if the people leave no way through."""
        start, end = self._index[origin], self._index[goal]
        previous = self._previous[end]
        if people:
            _, (previous,) = self._search(self._legs_clear_of(people, self._points[[start, end]]), [end])
        nodes = [start]
        while nodes[-1] != end:
            nodes.append(previous[nodes[-1]])
            if nodes[-1] < 0:
                return None
        return self._points[nodes]

    def cut_off(self, person: complex) -> list[str]:
        """The spots that a person would part from most of the others, bar those that are too near to pass."""
        legs = self._legs[:, distance_to_legs(person, *self._points[self._legs]) > _PASSING]
        parts = connected_components(self._graph(legs), directed=False)[1][: len(self._index)]
        apart = (parts != np.bincount(parts).argmax()) & (abs(self._points[: len(parts)] - person) > _PASSING)
        return [name for name, index in self._index.items() if apart[index]]

    def _legs_clear_of(self, people: Sequence[complex], ends: np.ndarray) -> np.ndarray:
        legs = self._legs
        for person in people:
            gap = min(_PASSING, abs(ends - person).min() - 0.02)
            legs = legs[:, distance_to_legs(person, *self._points[legs]) > gap]
        return legs

    def _search(self, legs: np.ndarray, sources: list[int]) -> tuple[np.ndarray, np.ndarray]:
        return dijkstra(self._graph(legs), directed=False, return_predecessors=True, indices=sources)

    def _graph(self, legs: np.ndarray) -> csr_array:
        starts, ends = self._points[legs]
        # SciPy 1.14 searches only graphs whose indices have 32 bits.
        return csr_array((abs(ends - starts), tuple(legs.astype(np.int32))), shape=(len(self._points),) * 2)


def corner_points(plan: FloorPlan, obstacles: np.ndarray) -> np.ndarray:
    """Where a route turns to go round an obstacle."""
    wide = grown(obstacles, _CORNERING)
    corners = np.concatenate([wide[:, x] + 1j * wide[:, y] for x in (0, 2) for y in (1, 3)])
    indoors = np.array([any(room.holds(corner) for room in plan.rooms) for corner in corners])
    free = clearance(corners, grown(obstacles, BODY - 0.03)).min(axis=1) > 0.02
    return np.unique(corners[indoors & free].round(2))


def floor_points(plan: FloorPlan, obstacles: np.ndarray) -> np.ndarray:
    """A grid over the open floor, where a route can turn to go round a person."""
    grids = []
    for west, south, east, north in (room.box for room in plan.rooms):
        xs, ys = (
            np.linspace(low + 1.3, high - 1.3, round((high - low - 2.6) / _GRID) + 1)
            for low, high in ((west, east), (south, north))
        )
        grids.append((xs[:, None] + 1j * ys).ravel())
    points = np.concatenate(grids)
    return points[clearance(points, obstacles).min(axis=1) > _CORNERING]
