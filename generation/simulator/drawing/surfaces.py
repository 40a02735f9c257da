"""A room's floor, walls, ceiling, doorways and rugs, with soft shadows baked in."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from svlta.generation.homes.floorplan import CEILING, DOOR_HEIGHT, DOOR_WIDTH, WALL, Piece, Room, Span, Wall, less
from svlta.generation.homes.plane import clearance
from svlta.generation.simulator.assets.parts import LID, WHITE, Colours
from svlta.generation.simulator.graphics.mesh import Mesh, Paint, Shape, tone
from svlta.generation.simulator.graphics.solids import grid_triangles
from svlta.generation.simulator.graphics.textures import METRES

_TRIM_HEIGHT = {"kitchen": 1.5, "bathroom": 1.2, "livingroom": 1.0, "bedroom": 1.0}
# The piece that a rug belongs to, then its half width and its near and far edges.
_RUGS = {"coffeetable": (1.3, -1.25, 0.65), "bed": (1.35, -2.85, -1.5), "bathtub": (0.5, -1.45, -0.92)}
_RUG_HEIGHT = 0.018
_LAP = 0.015  # faces overlap at every seam, or specks of background would show through
_CLOSED = ("worktop", "sink", "stove", "kitchencabinet", "dishwasher", "fridge", "bookcase", "wardrobe")
# Seen from within, these would show the mouldings through their backs.
_CASES = ("kitchencabinet", "cabinet", "dishwasher", "fridge", "bookcase", "wardrobe", "fireplace", "shower")
_TUCKED = 0.025  # how far a moulding runs on behind a piece
_BENEATH = -1  # the layer of walls and floors, which must never show through what stands against them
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


def _covered(room: Room, flat: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The points under or behind closed furniture, which need not be drawn."""
    closed = [piece for piece in room.pieces if piece.kind in _CLOSED]
    boxes = np.array(
        [piece.frame.box(-piece.size[0] / 2, 0.12 - piece.size[1], piece.size[0] / 2, WALL) for piece in closed]
    )
    within = clearance(flat, boxes.reshape(-1, 4)) < 1e-6
    return np.count_nonzero(within & (z[:, None] <= [piece.size[2] for piece in closed]), axis=1) > 0


def _surface(
    room: Room, finish: tuple[str, ...], flat: np.ndarray, z: np.ndarray, uv: np.ndarray, keep: np.ndarray | None = None
) -> Mesh:
    """A grid of points, less the cells that `keep` leaves out."""
    triangles = grid_triangles(*flat.shape)
    covered = _covered(room, flat.ravel(), z.ravel())[triangles].all(axis=1)
    shown = ~covered
    if keep is not None:
        # A cell is two triangles.
        shown &= np.repeat(np.ravel(keep), 2)
    triangles = triangles[shown]
    flat = flat.ravel()
    z = z.ravel()
    uv = uv.ravel() / METRES.get(finish[0], 1)
    paint = Paint(finish[1]) if finish[0] in ("paint", "panels") else Paint("#ffffff", texture=finish)
    paint = replace(paint, layer=0 if finish[0] == "rug" else _BENEATH)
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
    x, y = np.meshgrid(_ticks(west - _LAP, east + _LAP, step=0.3), _ticks(south - _LAP, north + _LAP, step=0.3))
    yield _surface(room, room.finishes["floor"], x + 1j * y, x * 0, x + 1j * y)


def ceiling(room: Room) -> Shape:
    west, south, east, north = room.box
    x, y = np.meshgrid(_ticks(east, west, step=-1.0), _ticks(south, north, step=1.0))
    shape = Shape([_surface(room, ("paint", "#fbf8f1"), x + 1j * y, x * 0 + CEILING, x + 1j * y)])
    shape.ball(Paint("#fff6dc", glow=True), (0.3, 0.3, 0.12), ((west + east) / 2, (south + north) / 2, CEILING), 12)
    return shape


def wall_faces(room: Room, wall: Wall) -> Iterator[Mesh]:
    jambs = [door + side * DOOR_WIDTH / 2 for door in wall.doors for side in (-1, 1)]
    along = _ticks(-_LAP, *jambs, wall.length + _LAP, step=0.45)
    trim = _TRIM_HEIGHT[room.name]
    for finish, heights in (("trim", (-_LAP, 0.88, trim)), ("wall", (trim, DOOR_HEIGHT, CEILING + _LAP))):
        x, z = np.meshgrid(along, _ticks(*heights, step=0.45))
        middles = (x[1:, 1:] + x[1:, :-1]) / 2
        near_a_door = (abs(middles[..., None] - np.array(wall.doors)) < DOOR_WIDTH / 2).any(axis=-1)
        doorway = near_a_door & (z[:-1, 1:] < DOOR_HEIGHT)
        yield _surface(room, room.finishes[finish], wall.frame.origin + wall.frame.turn * x, z, x + 1j * z, ~doorway)


def _panelling(shape: Shape, colour: str, stretch: tuple[float, float]) -> None:
    """Beading as thin strips, which costs far less to draw than a texture over the whole wall."""
    shade = tone(colour, -0.16)
    for left, right in pairwise(_ticks(*stretch, step=0.62).tolist() if stretch[1] - stretch[0] > 0.3 else []):
        for x in (left + 0.07, right - 0.09):
            shape.panel(shade, (x, x + 0.02), -0.006, (0.24, 0.86))
        for z in (0.22, 0.86):
            shape.panel(shade, (left + 0.07, right - 0.07), -0.006, (z, z + 0.02))


def _clear_of(wall: Wall, pieces: list[Piece]) -> list[Span]:
    """The stretches of the wall that have no doorway, and none of the pieces against them."""
    taken = [(left + _TUCKED, right - _TUCKED) for left, right in wall.spans(pieces)]
    return less(wall.stretches(0, 0), taken)


def mouldings(room: Room, wall: Wall) -> Shape:
    """Skirting, rail, cornice and this room's half of each door frame, in the wall's own frame."""
    shape = Shape()
    pattern, colour = room.finishes["trim"]
    trim = _TRIM_HEIGHT[room.name]
    cases = [piece for piece in room.pieces if piece.kind in _CASES]
    tall = [piece for piece in cases if piece.size[2] > trim or piece.kind == "kitchencabinet"]
    shape.box(WHITE, (0, wall.length), (-0.04, 0), (CEILING - 0.08, CEILING))
    for stretch in _clear_of(wall, [piece for piece in room.pieces if piece.kind in (*_CLOSED, "fireplace")]):
        shape.box(WHITE, stretch, (-0.016, 0), (0, 0.11))
    for stretch in _clear_of(wall, tall) if pattern != "paint" else ():
        shape.box(WHITE, stretch, (-0.01, 0), (trim - 0.02, trim + 0.02))
    for stretch in _clear_of(wall, cases) if pattern == "panels" else ():
        _panelling(shape, colour, stretch)
    for door in wall.doors:
        _door_frame(shape, door)
    return shape


def _door_frame(shape: Shape, middle: float) -> None:
    inner, outer = DOOR_WIDTH / 2 - 0.012, DOOR_WIDTH / 2 + 0.09
    lintel = DOOR_HEIGHT - 0.012
    for side in (-1, 1):
        shape.box(WHITE, (middle + side * inner, middle + side * outer), (-0.024, 0), (0, lintel), without=LID)
    shape.box(WHITE, (middle - outer, middle + outer), (-0.024, 0), (lintel, DOOR_HEIGHT + 0.09))
    lining = (middle - inner, middle + inner), (-0.02, WALL + _LAP), (0, lintel)
    shape.hollow(WHITE, *lining, without=("front", "back", "bottom"))
