"""A room's floor, walls, ceiling, doorways and rugs, with soft shadows baked in."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from generation.simulator.floorplan import CEILING, DOOR_HEIGHT, DOOR_WIDTH, WALL, Room, Wall
from generation.simulator.mesh import Mesh, Model, Paint, grid_triangles
from generation.simulator.models.kit import WHITE, Colours
from generation.simulator.plane import clearance
from generation.simulator.textures import METRES

_TRIM_HEIGHT = {"kitchen": 1.5, "bathroom": 1.2, "livingroom": 1.0, "bedroom": 1.0}
# The piece that a rug belongs to, then its half width and its near and far edges.
_RUGS = {"coffeetable": (1.3, -1.25, 0.65), "bed": (1.35, -2.85, -1.5), "bathtub": (0.5, -1.45, -0.92)}
_RUG_HEIGHT = 0.018  # any thinner and the floor shows through it far away
_ON_LEGS = ("table", "coffeetable", "chair", "bench", "sidetable", "desk", "console", "towels", "floorlamp", "basin")


def _ticks(*edges: float, step: float) -> np.ndarray:
    """The edges, with more between them so that none are over `step` apart."""
    parts = [np.linspace(low, high, math.ceil((high - low) / step) + 1)[:-1] for low, high in pairwise(edges)]
    return np.concatenate([*parts, edges[-1:]])


def _light(room: Room, flat: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Brightest under the ceiling lamp, and dimmer in corners and near furniture."""
    west, south, east, north = room.box
    light = 1.02 - 0.006 * abs(flat - complex(west + east, south + north) / 2) ** 2
    gaps = np.sort(
        [flat.real - west, east - flat.real, flat.imag - south, north - flat.imag, z + WALL, CEILING + WALL - z], axis=0
    )
    light *= 1 - 0.2 * np.exp(-(gaps[1] - WALL) / 0.3)
    above = np.maximum(z[:, None] - [piece.size[2] for piece in room.pieces], 0)
    distance = np.hypot(clearance(flat, np.array([piece.box for piece in room.pieces])), above)
    depth = np.array([0.24 if piece.kind in _ON_LEGS else 0.42 for piece in room.pieces])
    light *= 1 - (depth * np.exp(-distance / 0.2)).max(axis=1) * np.where(z > 0.1, 0.6, 1)
    return np.minimum(light, 1)[:, None] ** np.array([1.0, 1.03, 1.0])


def _surface(
    room: Room, finish: tuple[str, ...], flat: np.ndarray, z: np.ndarray, uv: np.ndarray, keep: np.ndarray | None = None
) -> Mesh:
    """A grid of points, less the cells that `keep` leaves out."""
    triangles = grid_triangles(*flat.shape)
    if keep is not None:
        triangles = triangles[np.repeat(keep.ravel(), 2)]
    flat, z, uv = flat.ravel(), z.ravel(), uv.ravel() / METRES.get(finish[0], 1)
    paint = Paint(finish[1]) if finish[0] == "paint" else Paint("#ffffff", texture=finish)
    points = np.column_stack([flat.real, flat.imag, z])
    return Mesh(
        points, np.ones_like(points), triangles, paint, np.column_stack([uv.real, uv.imag]), _light(room, flat, z)
    )


def floor(room: Room, colours: Colours) -> Iterator[Mesh]:
    for piece in room.pieces:
        if piece.kind in _RUGS:
            half, near, far = _RUGS[piece.kind]
            x, y = np.meshgrid(_ticks(-half, half, step=0.27), _ticks(near, far, step=0.27))
            uv = 0.005 + 0.99 * ((x + half) / (2 * half) + 1j * (y - near) / (far - near))
            finish = ("rug", colours.bedding if piece.kind == "bed" else colours.fabric, colours.accent)
            yield _surface(room, finish, piece.frame.origin + piece.frame.turn * (x + 1j * y), x * 0 + _RUG_HEIGHT, uv)
    west, south, east, north = room.box
    x, y = np.meshgrid(_ticks(west, east, step=0.27), _ticks(south, north, step=0.27))
    yield _surface(room, room.finishes["floor"], x + 1j * y, x * 0, x + 1j * y)


def ceiling(room: Room) -> Model:
    west, south, east, north = room.box
    x, y = np.meshgrid(_ticks(east, west, step=-1.0), _ticks(south, north, step=1.0))
    model = Model([_surface(room, ("paint", "#fbf8f1"), x + 1j * y, x * 0 + CEILING, x + 1j * y)])
    model.ball(Paint("#fff6dc", glow=True), (0.3, 0.3, 0.12), ((west + east) / 2, (south + north) / 2, CEILING), 12)
    return model


def wall_faces(room: Room, wall: Wall) -> Iterator[Mesh]:
    jambs = [door + side * DOOR_WIDTH / 2 for door in wall.doors for side in (-1, 1)]
    # The faces overlap a little at every seam, or specks of background would show through.
    along = _ticks(-0.01, *jambs, wall.length + 0.01, step=0.36)
    trim = _TRIM_HEIGHT[room.name]
    for finish, heights in (("trim", (-0.01, trim)), ("wall", (trim, DOOR_HEIGHT, CEILING + 0.01))):
        x, z = np.meshgrid(along, _ticks(*heights, step=0.36))
        middles = (x[1:, 1:] + x[1:, :-1]) / 2
        doorway = (abs(middles[..., None] - np.array(wall.doors)) < DOOR_WIDTH / 2).any(axis=-1) & (
            z[:-1, 1:] < DOOR_HEIGHT
        )
        yield _surface(room, room.finishes[finish], wall.frame.origin + wall.frame.turn * x, z, x + 1j * z, ~doorway)


def mouldings(room: Room, wall: Wall) -> Model:
    """Skirting, rail, cornice and this room's half of each door frame, in the wall's own frame."""
    m, trim = Model(), _TRIM_HEIGHT[room.name]
    m.box(WHITE, (0, wall.length), (-0.04, 0), (CEILING - 0.08, CEILING))
    for stretch in wall.stretches(0, 0):
        m.box(WHITE, stretch, (-0.016, 0), (0, 0.11))
        if room.finishes["trim"][0] != "paint":
            m.box(WHITE, stretch, (-0.01, 0), (trim - 0.02, trim + 0.02))
    half = DOOR_WIDTH / 2
    for door in wall.doors:
        for side in (-1, 1):
            m.box(
                WHITE,
                (door + side * (half - 0.012), door + side * (half + 0.09)),
                (-0.024, WALL),
                (0, DOOR_HEIGHT - 0.012),
            )
        m.box(
            WHITE, (door - half - 0.09, door + half + 0.09), (-0.024, WALL), (DOOR_HEIGHT - 0.012, DOOR_HEIGHT + 0.09)
        )
    return m
