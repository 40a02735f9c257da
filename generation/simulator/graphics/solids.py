"""The points, normals and triangles of simple solids. Every home needs the same ones, so they are kept."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

Row = tuple[float, ...]
Faces = tuple[str, ...]

FACES = ("top", "bottom", "right", "left", "back", "front")
_KEPT = 1024


class Solid(NamedTuple):
    """Shared between meshes, so never changed in place."""

    points: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-12)


@lru_cache(maxsize=_KEPT)
def grid_triangles(rows: int, columns: int) -> np.ndarray:
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@lru_cache(maxsize=_KEPT)
def grid_shares(rows: int, columns: int) -> np.ndarray:
    """How far across and up a grid each of its points is, from 0 to 1."""
    across, up = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    return np.column_stack([across.ravel(), up.ravel()])


def _faces(ticks: Row, names: Faces) -> tuple[list[np.ndarray], np.ndarray]:
    """A grid of points on each of a cube's faces, and the triangles of them all."""
    u, v = (axis.ravel() for axis in np.meshgrid(ticks, ticks))
    grids = [np.roll(np.column_stack([u * sign, v, u * 0 + sign]), axis, 1) for axis in range(3) for sign in (1, -1)]
    faces = [grid for name, grid in zip(FACES, grids, strict=True) if name in names]
    return faces, np.concatenate([grid_triangles(len(ticks), len(ticks)) + face * len(u) for face in range(len(faces))])


@cache
def cube(without: Faces = ()) -> Solid:
    """Its corners are at ±1."""
    faces, triangles = _faces((-1.0, 1.0), tuple(name for name in FACES if name not in without))
    normals = np.repeat([face.mean(axis=0) for face in faces], 4, axis=0)
    return Solid(np.concatenate(faces), normals, triangles)


@cache
def rounded_cube() -> Solid:
    """Each corner is there several times, with the normals that a rounded edge would have."""
    faces, triangles = _faces((-1.0, -0.5, 0.5, 1.0), FACES)
    points, merged = np.unique(np.concatenate(faces), axis=0, return_inverse=True)
    return Solid(np.sign(points), unit(np.trunc(points)), merged.ravel()[triangles])


@lru_cache(maxsize=_KEPT)
def lathed(profile: tuple[Row, ...], sides: int, squash: Row) -> Solid:
    line = np.array(profile, dtype=float)
    steps = np.diff(line, axis=0)
    lengths = np.hypot(*steps.T)
    steps /= lengths[:, None] + 1e-12
    along = np.vstack([steps, [0, 0]]) + np.vstack([[0, 0], steps])
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    cos, sin = np.cos(angle), np.sin(angle)
    points = np.broadcast_arrays(line[:, :1] * cos * squash[0], line[:, :1] * sin * squash[1], line[:, 1:])
    normals = np.broadcast_arrays(along[:, 1:] * cos / squash[0], along[:, 1:] * sin / squash[1], -along[:, :1])
    # Half of the triangles round a tip have no area, yet would cost as much as the others to set up.
    has_area = (lengths > 0)[:, None] & (np.column_stack([line[:-1, 0], line[1:, 0]]) > 1e-9)
    triangles = grid_triangles(len(line), sides + 1)[np.tile(has_area, sides).ravel()]
    return Solid(np.stack(points, -1).reshape(-1, 3), unit(np.stack(normals, -1).reshape(-1, 3)), triangles)


@lru_cache(maxsize=_KEPT)
def piped(radius: float, path: tuple[Row, ...], sides: int) -> Solid:
    line = np.array(path, dtype=float)
    along = unit(np.gradient(line, axis=0))
    # Square to the path's plane, or for a straight path to any fixed slant.
    bends = np.cross(along[0], along)
    across = unit(next((bend for bend in bends if np.linalg.norm(bend) > 1e-3), np.cross(along[0], (0.36, 0.48, 0.8))))
    angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    normals = across * np.cos(angle) + np.cross(along, across)[:, None] * np.sin(angle)
    points = line[:, None] + radius * normals
    return Solid(points.reshape(-1, 3), normals.reshape(-1, 3), grid_triangles(len(line), sides + 1))


@lru_cache(maxsize=_KEPT)
def extruded(outline: tuple[Row, ...], low: float, high: float) -> Solid:
    count = len(outline)
    top, bottom = (np.column_stack([outline, np.full(count, z)]) for z in (high, low))
    fan = np.array([(0, index, index + 1) for index in range(1, count - 1)])
    sides = np.stack([bottom, np.roll(bottom, -1, axis=0), top, np.roll(top, -1, axis=0)], axis=1)
    outwards = unit(np.cross(sides[:, 1] - sides[:, 0], (0, 0, 1)))
    quads = [grid_triangles(2, 2) + 2 * count + 4 * side for side in range(count)]
    return Solid(
        np.concatenate([top, bottom, *sides]),
        np.concatenate([np.repeat([(0, 0, 1), (0, 0, -1)], count, axis=0), np.repeat(outwards, 4, axis=0)]),
        np.concatenate([fan, fan[:, ::-1] + count, *quads]),
    )
