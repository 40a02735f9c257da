"""Boxes, lathed solids and tubes, gathered into shapes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from PIL import ImageColor

from svlta.generation.simulator.graphics import solids
from svlta.generation.simulator.graphics.solids import Faces, grid_shares, grid_triangles, unit

Span = float | tuple[float, float]
"""From and to along one axis. A single number reaches that far to both sides."""
Point = Sequence[float]
Texture = tuple[str, ...]
"""The name of a painter in textures.py, then its colours."""

_TEXTURE_CELL = 0.45  # textures waver on larger triangles
_TEXTURE_MARGIN = 0.004


@dataclass(frozen=True)
class Paint:
    colour: str
    alpha: float = 1.0
    shine: float = 0.0
    glow: bool = False
    """It gives light, so takes no shade."""
    texture: Texture = ()
    layer: int = 0
    """The renderer's depths are coarse far away, so of two faces that nearly touch, the higher layer shows."""

    @property
    def material(self) -> tuple[Texture, bool, int]:
        """Paints that share it can be drawn together."""
        return self.texture, self.alpha < 1, self.layer


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray
    paint: Paint
    uv: np.ndarray | None = None
    light: np.ndarray | None = None
    """Each point's brightness, where the maker knows better than the baking."""


def moved(meshes: list[Mesh], linear: np.ndarray, offset: Point) -> list[Mesh]:
    inverse = np.linalg.inv(linear)
    winding = 1 if np.linalg.det(linear) > 0 else -1
    return [
        Mesh(
            mesh.points @ linear.T + offset,
            unit(mesh.normals @ inverse),
            mesh.triangles[:, ::winding],
            mesh.paint,
            mesh.uv,
            mesh.light,
        )
        for mesh in meshes
    ]


def batches(meshes: Iterable[Mesh]) -> list[list[Mesh]]:
    """The groups that can be `joined`."""
    groups = defaultdict(list)
    for mesh in meshes:
        groups[mesh.paint.material, mesh.light is None].append(mesh)
    return list(groups.values())


def joined(meshes: list[Mesh]) -> Mesh:
    """One mesh, in the paint of the first."""
    first = meshes[0]
    if len(meshes) == 1:
        return first
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes[:-1]])
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        triangles + np.repeat(starts, [len(mesh.triangles) for mesh in meshes])[:, None],
        first.paint,
        np.concatenate([_uv(mesh) for mesh in meshes]) if first.paint.texture else None,
        None if first.light is None else np.concatenate([mesh.light for mesh in meshes if mesh.light is not None]),
    )


def _uv(mesh: Mesh) -> np.ndarray:
    return np.zeros((len(mesh.points), 2)) if mesh.uv is None else mesh.uv


def as_paint(paint: Paint | str) -> Paint:
    return Paint(paint) if isinstance(paint, str) else paint


@lru_cache(maxsize=1024)
def rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(colour))


def tone(colour: str, by: float) -> str:
    """The colour mixed with white, or with black if `by` is negative."""
    mixed = (channel + by * (1 - channel if by > 0 else channel) for channel in rgb(colour))
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in mixed)


def _ends(span: Span) -> tuple[float, float]:
    return (min(span), max(span)) if isinstance(span, tuple) else (-span, span)


def _middle_and_half(*spans: Span) -> np.ndarray:
    return np.array([((low + high) / 2, (high - low) / 2) for low, high in map(_ends, spans)]).T


def _rows(points: Iterable[Point]) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, points))


def _covering(rows: int, columns: int) -> np.ndarray:
    """Where in a texture each point of a grid is."""
    return _TEXTURE_MARGIN + (1 - 2 * _TEXTURE_MARGIN) * grid_shares(rows, columns)


@lru_cache(maxsize=512)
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
        self.meshes.append(Mesh(points, normals, triangles, as_paint(paint), uv))

    @contextmanager
    def at(self, offset: Point, x: float = 0, y: float = 0, z: float = 0, scale: Point = (1, 1, 1)) -> Iterator[None]:
        """Scale what the block adds, turn it about x, y and z in that order, in degrees, and move it."""
        first = len(self.meshes)
        yield
        linear = _turn(2, z) @ _turn(1, y) @ _turn(0, x) * scale
        self.meshes[first:] = moved(self.meshes[first:], linear, offset)

    def box(self, paint: Paint | str, x: Span, y: Span, z: Span, soft: float = 0, without: Faces = ()) -> None:
        """`soft` is the radius of its edges. Leave a sharp box `without` the faces that lie just under another's."""
        middle, half = _middle_and_half(x, y, z)
        if soft:
            corners, normals, triangles = solids.rounded_cube()
            radius = np.minimum(soft, half)
            self.add(paint, middle + corners * (half - radius) + normals * radius, normals, triangles)
        else:
            corners, normals, triangles = solids.cube(without)
            self.add(paint, middle + corners * half, normals, triangles)

    def hollow(self, paint: Paint | str, x: Span, y: Span, z: Span, without: Faces = ()) -> None:
        """A box seen from within, so its near side is never drawn."""
        middle, half = _middle_and_half(x, y, z)
        corners, normals, triangles = solids.cube(without)
        self.add(paint, middle + corners * half, -normals, triangles[:, ::-1])

    def frame(self, paint: Paint | str, x: Span, y: Span, z: Span, rim: float) -> None:
        """A box with only a rim for its front, so that nothing lies under what fills it."""
        self.box(paint, x, y, z, without=("front",))
        (left, right), (near, _), (low, high) = map(_ends, (x, y, z))
        corners = [(left, low, 1, 1), (right, low, -1, 1), (right, high, -1, -1), (left, high, 1, -1)]
        rings = [
            (across + inset * rightwards, near, up + inset * upwards)
            for inset in (0, rim)
            for across, up, rightwards, upwards in (*corners, corners[0])
        ]
        self._face(paint, np.array(rings), grid_triangles(2, 5))

    def lathe(
        self,
        paint: Paint | str,
        profile: Sequence[Point],
        at: Point = (0, 0, 0),
        sides: int = 12,
        squash: Point = (1, 1),
    ) -> None:
        """Spin (radius, z) points about z, outside upwards and inside downwards. A repeated point makes a crease."""
        points, normals, triangles = solids.lathed(_rows(profile), sides, tuple(squash))
        self.add(paint, points + at, normals, triangles)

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
        angles = [math.pi * ring / (sides // 2 + 1) for ring in range(sides // 2 + 2)]
        self.lathe(paint, [(x * math.sin(angle), -z * math.cos(angle)) for angle in angles], at, sides, (1, y / x))

    def tube(self, paint: Paint | str, radius: float, *path: Point, sides: int = 6) -> None:
        """A tube through points that lie in one plane."""
        self.add(paint, *solids.piped(radius, _rows(path), sides))

    def sheet(self, paint: Paint | str, points: np.ndarray) -> None:
        """A surface through a grid of points, [rows upwards, columns rightwards, 3], that a texture covers once."""
        rows, columns, _ = points.shape
        normals = unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)).reshape(-1, 3))
        self.add(paint, points.reshape(-1, 3), normals, grid_triangles(rows, columns), _covering(rows, columns))

    def panel(self, paint: Paint | str, x: Span, y: float, z: Span) -> None:
        """A flat picture that faces the viewer."""
        (left, right), (low, high) = _ends(x), _ends(z)
        cell = _TEXTURE_CELL if as_paint(paint).texture else math.inf
        rows, columns = 2 + int((high - low) / cell), 2 + int((right - left) / cell)
        points = grid_shares(rows, columns) @ [(right - left, 0, 0), (0, 0, high - low)] + (left, y, low)
        self._face(paint, points, grid_triangles(rows, columns), _covering(rows, columns))

    def decal(self, paint: Paint | str, x: Span, y: float, z: Span, layer: int = 1) -> None:
        """A panel just in front of another face. One on another decal needs a higher layer."""
        self.panel(replace(as_paint(paint), layer=layer), x, y, z)

    def _face(
        self, paint: Paint | str, points: np.ndarray, triangles: np.ndarray, uv: np.ndarray | None = None
    ) -> None:
        self.add(paint, points, np.full(points.shape, (0.0, -1.0, 0.0)), triangles, uv)

    def mat(self, paint: Paint | str, x: Span, y: Span, z: float) -> None:
        """A flat picture that faces up."""
        with self.at((0, 0, z), x=-90):
            self.panel(paint, x, 0, y)

    def slab(self, paint: Paint | str, outline: Sequence[Point], z: tuple[float, float]) -> None:
        """An anticlockwise outline, all visible from its first point, given a thickness."""
        self.add(paint, *solids.extruded(_rows(outline), *z))
