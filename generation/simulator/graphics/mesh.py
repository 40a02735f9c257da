"""Boxes, lathed solids and tubes, gathered into shapes with baked shading."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from PIL import ImageColor

Span = float | tuple[float, float]
"""From and to along one axis. A single number reaches that far to both sides."""
Point = Sequence[float]
Texture = tuple[str, ...]
"""The name of a painter in textures.py, then its colours."""

_KEY_LIGHT = np.array([-0.42, -0.62, 0.66])
_SHEEN = np.array([-0.35, -0.8, 0.49])


@dataclass(frozen=True)
class Paint:
    colour: str
    alpha: float = 1.0
    shine: float = 0.0
    glow: bool = False
    """It gives light, so takes no shade."""
    texture: Texture = ()


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray
    paint: Paint
    uv: np.ndarray | None = None
    light: np.ndarray | None = None
    """Each point's brightness, where the maker knows better than `shaded`."""

    def moved(self, linear: np.ndarray, offset: np.ndarray) -> "Mesh":
        inverse = np.linalg.inv(linear)
        normals = self.normals @ inverse
        normals /= np.sqrt((normals * normals).sum(axis=1, keepdims=True)) + 1e-12
        triangles = self.triangles if np.linalg.det(linear) > 0 else self.triangles[:, ::-1]
        return replace(self, points=self.points @ linear.T + offset, normals=normals, triangles=triangles)

    def shaded(self, floor: float) -> np.ndarray:
        """Baked colours: a warm key light from the front left, cool shade, and dusk towards z = `floor`."""
        base = np.tile(rgb(self.paint.colour), (len(self.points), 1))
        if self.light is not None:
            return base * self.light
        if self.paint.glow:
            return base
        key = np.maximum(self.normals @ _KEY_LIGHT, 0)[:, None]
        dusk = 0.8 + 0.2 * np.clip((self.points[:, 2:] - floor) / 0.9, 0, 1)
        light = ((0.63, 0.63, 0.67) + 0.09 * self.normals[:, 2:] + key * (0.47, 0.44, 0.37)) * dusk
        sheen = self.paint.shine * (np.maximum(self.normals @ _SHEEN, 0)[:, None] ** 8 - 0.3)
        return np.clip(base * light + sheen * (0.25 + 0.3 * base), 0, 1)


@cache
def rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(colour))


def tone(colour: str, by: float) -> str:
    """The colour mixed with white, or with black if `by` is negative."""
    mixed = (channel + by * (1 - channel if by > 0 else channel) for channel in rgb(colour))
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in mixed)


def grid_triangles(rows: int, columns: int) -> np.ndarray:
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@cache
def _cube(rounded: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A cube's corners (±1), normals and triangles. A rounded one has a ring of points round each flat face."""
    ticks = np.array([-1.0, -0.5, 0.5, 1.0] if rounded else [-1.0, 1.0])
    u, v = (axis.ravel() for axis in np.meshgrid(ticks, ticks))
    faces = [np.roll(np.column_stack([u * sign, v, u * 0 + sign]), axis, 1) for axis in range(3) for sign in (1, -1)]
    triangles = np.concatenate([grid_triangles(len(ticks), len(ticks)) + face * len(u) for face in range(6)])
    points = np.concatenate(faces)
    if not rounded:
        return points, np.concatenate([np.tile(face.mean(axis=0), (4, 1)) for face in faces]), triangles
    points, merged = np.unique(points, axis=0, return_inverse=True)
    normals = np.trunc(points)
    return np.sign(points), normals / np.linalg.norm(normals, axis=1, keepdims=True), merged[triangles]


def _ends(*spans: Span) -> tuple[np.ndarray, np.ndarray]:
    low, high = zip(*(sorted(span) if isinstance(span, tuple) else (-span, span) for span in spans), strict=True)
    return np.array(low), np.array(high)


def _turn(axis: int, degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, axis=(0, 1))


@dataclass
class Shape:
    """Meshes, in metres. Parts are the sub-shapes that move or light up, such as "door" and "on"."""

    meshes: list[Mesh] = field(default_factory=list)
    parts: dict[str, "Shape"] = field(default_factory=dict)

    def part(self, name: str) -> "Shape":
        return self.parts.setdefault(name, Shape())

    def add(
        self,
        paint: Paint | str,
        points: np.ndarray,
        normals: np.ndarray,
        triangles: np.ndarray,
        uv: np.ndarray | None = None,
    ) -> None:
        self.meshes.append(Mesh(points, normals, triangles, Paint(paint) if isinstance(paint, str) else paint, uv))

    @contextmanager
    def at(self, offset: Point, x: float = 0, y: float = 0, z: float = 0, scale: Point = (1, 1, 1)) -> Iterator[None]:
        """Scale what the block adds, turn it about x, y and z in that order, in degrees, and move it."""
        first = len(self.meshes)
        yield
        linear = _turn(2, z) @ _turn(1, y) @ _turn(0, x) * scale
        self.meshes[first:] = [mesh.moved(linear, np.array(offset)) for mesh in self.meshes[first:]]

    def box(self, paint: Paint | str, x: Span, y: Span, z: Span, soft: float = 0) -> None:
        """`soft` is the radius of its edges."""
        low, high = _ends(x, y, z)
        corners, normals, triangles = _cube(soft > 0)
        radius = np.minimum(soft, (high - low) / 2)
        points = (low + high) / 2 + corners * ((high - low) / 2 - radius) + normals * radius
        self.add(paint, points, normals, triangles)

    def hollow(self, paint: Paint | str, x: Span, y: Span, z: Span) -> None:
        """A box seen from within, so its near side is never drawn."""
        low, high = _ends(x, y, z)
        corners, normals, triangles = _cube(False)
        self.add(paint, (low + high) / 2 + corners * (high - low) / 2, -normals, triangles[:, ::-1])

    def lathe(
        self,
        paint: Paint | str,
        profile: Sequence[Point],
        at: Point = (0, 0, 0),
        sides: int = 12,
        squash: Point = (1, 1),
    ) -> None:
        """Spin (radius, z) points about z, outside upwards and inside downwards. A repeated point makes a crease."""
        line = np.array(profile, dtype=float)
        steps = np.diff(line, axis=0)
        lengths = np.hypot(*steps.T)
        steps /= lengths[:, None] + 1e-12
        along = np.vstack([steps, [0, 0]]) + np.vstack([[0, 0], steps])
        angle = np.linspace(0, 2 * np.pi, sides + 1)
        cos, sin = np.cos(angle), np.sin(angle)
        points = np.stack(
            np.broadcast_arrays(line[:, :1] * cos * squash[0], line[:, :1] * sin * squash[1], line[:, 1:]), -1
        )
        normals = np.stack(
            np.broadcast_arrays(along[:, 1:] * cos / squash[0], along[:, 1:] * sin / squash[1], -along[:, :1]), -1
        )
        normals /= np.sqrt((normals * normals).sum(axis=-1, keepdims=True)) + 1e-12
        triangles = grid_triangles(len(line), sides + 1).reshape(len(steps), -1, 3)[lengths > 0].reshape(-1, 3)
        self.add(paint, points.reshape(-1, 3) + at, normals.reshape(-1, 3), triangles)

    def drum(
        self,
        paint: Paint | str,
        radius: float,
        height: float,
        at: Point = (0, 0, 0),
        sides: int = 12,
        squash: Point = (1, 1),
    ) -> None:
        """An upright cylinder with a lid."""
        self.lathe(paint, [(radius, 0), (radius, height), (radius, height), (0, height)], at, sides, squash)

    def knob(self, paint: Paint | str, radius: float, depth: float, at: Point, sides: int = 8) -> None:
        """A cylinder that points at the viewer."""
        with self.at(at, x=90):
            self.drum(paint, radius, depth, sides=sides)

    def ball(self, paint: Paint | str, radii: float | Point, at: Point, sides: int = 8) -> None:
        x, y, z = radii if isinstance(radii, Sequence) else (radii,) * 3
        angles = np.linspace(0, np.pi, sides // 2 + 2)
        self.lathe(paint, list(zip(x * np.sin(angles), -z * np.cos(angles), strict=True)), at, sides, (1, y / x))

    def tube(self, paint: Paint | str, radius: float, *path: Point, sides: int = 6) -> None:
        """A tube through points that lie in one plane."""
        line = np.array(path, dtype=float)
        along = np.gradient(line, axis=0)
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        # Square to the path's plane, or for a straight path to any fixed slant.
        bends = np.cross(along[0], along)
        across = next((bend for bend in bends if np.linalg.norm(bend) > 1e-3), np.cross(along[0], (0.36, 0.48, 0.8)))
        across = across / np.linalg.norm(across)
        angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
        normals = across * np.cos(angle) + np.cross(along, across)[:, None] * np.sin(angle)
        self.add(
            paint,
            (line[:, None] + radius * normals).reshape(-1, 3),
            normals.reshape(-1, 3),
            grid_triangles(len(line), sides + 1),
        )

    def sheet(self, paint: Paint | str, points: np.ndarray) -> None:
        """A surface through a grid of points, [rows upwards, columns rightwards, 3], that a texture covers once."""
        rows, columns, _ = points.shape
        normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)).reshape(-1, 3)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        u, v = np.meshgrid(np.linspace(0.004, 0.996, columns), np.linspace(0.004, 0.996, rows))
        uv = np.column_stack([u.ravel(), v.ravel()])
        self.add(paint, points.reshape(-1, 3), normals, grid_triangles(rows, columns), uv)

    def panel(self, paint: Paint | str, x: Span, y: float, z: Span) -> None:
        """A flat picture that faces the viewer."""
        low, high = _ends(x, z)
        # Textures waver on large triangles.
        cell = 0.45 if isinstance(paint, Paint) and paint.texture else np.inf
        ticks = [np.linspace(start, end, 2 + int((end - start) / cell)) for start, end in zip(low, high, strict=True)]
        across, up = np.meshgrid(*ticks)
        self.sheet(paint, np.stack([across, np.full_like(up, y), up], axis=-1))

    def mat(self, paint: Paint | str, x: Span, y: Span, z: float) -> None:
        """A flat picture that faces up."""
        with self.at((0, 0, z), x=-90):
            self.panel(paint, x, 0, y)

    def slab(self, paint: Paint | str, outline: Sequence[Point], z: tuple[float, float]) -> None:
        """An anticlockwise outline, all visible from its first point, given a thickness."""
        flat = np.array(outline, dtype=float)
        top = np.column_stack([flat, np.full(len(flat), z[1])])
        fan = np.array([(0, index, index + 1) for index in range(1, len(flat) - 1)])
        self.add(paint, top, np.tile([0.0, 0, 1], (len(flat), 1)), fan)
        self.add(paint, top - (0, 0, z[1] - z[0]), np.tile([0.0, 0, -1], (len(flat), 1)), fan[:, ::-1])
        for start, end in zip(top, np.roll(top, -1, axis=0), strict=True):
            self.sheet(paint, np.array([[start, end]] * 2) - [[(0, 0, z[1] - z[0])], [(0, 0, 0)]])
