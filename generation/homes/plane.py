"""Geometry on the floor. A point is a complex number, x + y·j, so turning is multiplying."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

Point = tuple[float, float]
"""A point as a plan stores it."""
Box = tuple[float, float, float, float]
"""West, south, east and north."""


@dataclass(frozen=True)
class Frame:
    """Where a piece stands. `side` is -1 for one that is mirrored left to right."""

    origin: complex
    turn: complex
    z: float = 0.0
    side: int = 1

    def at(self, x: float, y: float) -> complex:
        return self.origin + self.turn * complex(self.side * x, y)

    def box(self, left: float, front: float, right: float, back: float) -> Box:
        return box_round([self.at(left, front), self.at(right, back)])


def box_round(points: Iterable[complex]) -> Box:
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def boxes_between(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The box with each pair of points as its opposite corners."""
    one, other = (np.column_stack([points.real, points.imag]) for points in (ones, others))
    return np.hstack([np.minimum(one, other), np.maximum(one, other)])


def overlap(one: Box, other: Box) -> bool:
    """Whether two boxes share more than an edge."""
    return all(min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis]) > 1e-6 for axis in (0, 1))


def touching(boxes: np.ndarray, box: Box) -> np.ndarray:
    return boxes[(boxes[:, :2] <= box[2:]).all(axis=1) & (boxes[:, 2:] >= box[:2]).all(axis=1)]


def meeting(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each box overlaps any of the others."""
    return np.asarray(_overlaps(boxes, others).any(axis=1))


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    west, south, east, north = boxes.T[..., None]
    wests, souths, easts, norths = np.ascontiguousarray(others.T)
    return (west < easts) & (east > wests) & (south < norths) & (north > souths)


def grown(boxes: np.ndarray, margin: float) -> np.ndarray:
    return boxes + np.array([-margin, -margin, margin, margin])


def clearance(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The distance from each point to each box: [..., boxes]."""
    x, y = points.real[..., None], points.imag[..., None]
    across = np.maximum(np.maximum(boxes[:, 0] - x, x - boxes[:, 2]), 0)
    along = np.maximum(np.maximum(boxes[:, 1] - y, y - boxes[:, 3]), 0)
    return np.sqrt(across * across + along * along)


def free_run(origins: np.ndarray, rays: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """How many lengths of each ray lie before the first box."""
    sides = boxes.T.reshape(4, -1, *[1] * max(origins.ndim, rays.ndim))
    return _run_to(origins, rays, sides).min(axis=0, initial=np.inf)


def unobstructed(starts: np.ndarray, ends: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Whether each of many legs misses every box. Few boxes are near any one leg, so only those are tried."""
    leg, box = _overlaps(boxes_between(starts, ends), boxes).nonzero()
    hit = _run_to(starts[leg], (ends - starts)[leg], boxes[box].T) <= 1
    return np.bincount(leg[hit], minlength=len(starts)) == 0


def _run_to(origins: np.ndarray, rays: np.ndarray, sides: np.ndarray) -> np.ndarray:
    west, south, east, north = sides
    # The tiny slant keeps rays that run along an axis from dividing by zero.
    per_x, per_y = 1 / (rays.real + 1e-12), 1 / (rays.imag + 1e-12)
    x0 = (west - origins.real) * per_x
    x1 = (east - origins.real) * per_x
    y0 = (south - origins.imag) * per_y
    y1 = (north - origins.imag) * per_y
    enter = np.maximum(np.minimum(x0, x1), np.minimum(y0, y1))
    leave = np.minimum(np.maximum(x0, x1), np.maximum(y0, y1))
    return np.where((enter < leave) & (leave > 0), np.maximum(enter, 0), np.inf)


def distance_to_legs(point: complex, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    legs = ends - starts
    along = ((point - starts) / legs).real.clip(0, 1)
    return abs(starts + along * legs - point)
