"""A kitchen's units and appliances."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from svlta.generation.simulator.assets.parts import (
    BLACK,
    CHROME,
    LID,
    STEEL,
    Colours,
    asset,
    bar,
    carcass,
    framed,
    front,
    legs,
    printed,
)
from svlta.generation.simulator.graphics.mesh import Paint, Shape, tone

_LIT = Paint("#dcebf0", glow=True)
_DARK_GLASS = printed("glass", "#454a54", "#2a2d34", glow=True)
_SHELF = "#9fc8da"
_WIRE = "#7390ad"  # dark enough for a fork or a plate to stand out
_TOP_EDGE = -0.65  # a worktop's lip stands proud of the doors
_VEGETABLES = ("#5fae4a", "#e0442f", "#f2a72e", "#7cc45a")


def _units(shape: Shape, colours: Colours, half: float) -> None:
    shape.box(tone(colours.units, -0.55), half, (-0.52, 0), (0, 0.1), without=LID)
    # Only the strips of the carcass that show between the fronts are built.
    dark = tone(colours.units, -0.3)
    for z in (0.1, 0.68, 0.855):
        shape.panel(dark, half, -0.575, (z - 0.012, z + 0.012))
    for side in (-half, half):
        end = side, side - math.copysign(0.012, side)
        shape.box(tone(colours.units, -0.1), end, (-0.58, 0), (0.1, 0.86), without=LID)
    for left, right in pairwise(np.linspace(-half, half, max(round(half / 0.25), 1) + 1).tolist()):
        shape.panel(dark, (max(left - 0.012, -half), left + 0.012), -0.575, (0.1, 0.86))
        front(shape, colours.units, (left, right), -0.57, (0.1, 0.68))
        front(shape, colours.units, (left, right), -0.57, (0.68, 0.86))
        for z in (0.62, 0.77) if right - left > 0.22 else ():
            shape.box(
                STEEL, ((left + right) / 2 - 0.07, (left + right) / 2 + 0.07), (-0.615, -0.59), (z - 0.009, z + 0.009)
            )


def worktop(shape: Shape, colours: Colours, width: float) -> None:
    _units(shape, colours, width / 2)
    shape.box(colours.top, width / 2, (_TOP_EDGE, 0), (0.86, 0.9))


@asset
def sink(shape: Shape, colours: Colours) -> None:
    _units(shape, colours, 0.45)
    top = colours.top, 0.45, _TOP_EDGE, 0.0, (0.86, 0.9)
    rim = STEEL, 0.37, -0.585, -0.07, (0.9, 0.908)
    for paint, half, near, far, z in (top, rim):
        shape.box(paint, half, (near, -0.55), z)
        shape.box(paint, half, (-0.2, far), z)
        shape.box(paint, (-half, -0.32), (-0.55, -0.2), z)
        shape.box(paint, (0.32, half), (-0.55, -0.2), z)
    shape.hollow(Paint("#98a1ab"), 0.318, (-0.548, -0.202), (0.74, 0.906))
    shape.drum(BLACK, 0.035, 0.008, (0, -0.36, 0.74), 8)


@asset
def faucet(shape: Shape, colours: Colours) -> None:
    shape.lathe(CHROME, [(0.055, 0), (0.05, 0.02), (0.036, 0.035), (0.036, 0.13), (0.024, 0.15)])
    shape.tube(CHROME, 0.022, (0, 0, 0.08), (0.08, 0, 0.08), sides=8)
    shape.tube(CHROME, 0.013, (0.08, 0, 0.08), (0.2, -0.08, 0.16))
    shape.ball(CHROME, 0.02, (0.2, -0.08, 0.16))
    arch = [(0, -0.125 + 0.125 * math.cos(turn), 0.34 + 0.125 * math.sin(turn)) for turn in np.linspace(0, math.pi, 9)]
    # The spout is swung aside, so that its arch shows from the front.
    with shape.at((0, 0, 0), z=28):
        shape.tube(CHROME, 0.023, (0, 0, 0.12), *arch, (0, -0.25, 0.3), sides=8)
        shape.drum(CHROME, 0.03, 0.05, (0, -0.25, 0.27), 8)
    x, y = 0.25 * math.sin(math.radians(28)), -0.25 * math.cos(math.radians(28))
    shape.part("on").lathe(Paint("#58b6f5", glow=True), [(0.03, -0.16), (0.022, 0.0), (0.019, 0.27)], (x, y, 0), 8)
    shape.part("on").mat(Paint("#7cc8f7", glow=True), 0.315, (-0.405, -0.065), -0.06)
    for index in range(5):
        shape.part("flow").ball(Paint("#e2f5ff", glow=True), (0.028, 0.028, 0.02), (x, y, 0.26 - 0.08 * index), 6)


def _groceries(shape: Shape, z: float, level: int) -> None:
    """Food along the left and the back of a fridge's shelf, which leaves the middle free."""
    for index, (x, y) in enumerate(((-0.25, -0.5), (-0.25, -0.36), (-0.25, -0.2))):
        shape.ball(_VEGETABLES[(level + index) % 4], 0.06, (x, y, z + 0.06), 7)
    for index, x in enumerate((-0.1, 0.06, 0.22)):
        colour = ("#f4d35e", "#c9506a", "#6f8f3a", "#a8502e")[(level + index) % 4]
        shape.box(colour, (x - 0.06, x + 0.06), (-0.11, -0.02), (z, z + 0.08 + 0.03 * index))


@asset
def fridge(shape: Shape, colours: Colours) -> None:
    casing = Paint("#f1f3f4", shine=0.25)
    shape.box(BLACK, 0.33, (-0.6, -0.02), (0, 0.06))
    shape.box(casing, 0.36, (-0.61, 0), (0.06, 0.55), without=LID)
    shape.box(casing, 0.36, (-0.68, -0.615), (0.07, 0.535), soft=0.025)
    bar(shape, CHROME, (0.28, -0.73, 0.22), (0.28, -0.73, 0.47), 0.015)
    carcass(shape, casing, _LIT, (-0.36, 0.36), (-0.61, 0), (0.55, 1.86), 0.039)
    for level, z in enumerate((0.6, 1.0, 1.4)):
        shape.box(_SHELF, 0.32, (-0.59, -0.02), (z - 0.012, z))
        _groceries(shape, z, level)
    door = shape.part("door")
    door.box(casing, 0.36, (-0.68, -0.615), (0.555, 1.86), soft=0.025)
    bar(door, CHROME, (0.28, -0.73, 0.85), (0.28, -0.73, 1.4), 0.015)
    door.decal(BLACK, (-0.2, 0.02), -0.686, (1.08, 1.42))
    door.decal(STEEL, (-0.17, -0.01), -0.691, (1.11, 1.3), layer=2)
    door.decal(Paint("#6fc3f0", glow=True), (-0.15, -0.03), -0.691, (1.34, 1.38), layer=2)
    for z in (0.86, 1.2, 1.56):
        door.box(_SHELF, 0.27, (-0.615, -0.592), (z, z + 0.09))


@asset
def kitchencabinet(shape: Shape, colours: Colours) -> None:
    worktop(shape, colours, 1.0)
    height = (1.14, 2.0)
    carcass(shape, colours.units, tone(colours.wood, 0.1), (-0.5, 0.5), (-0.362, 0), height)
    shape.box(tone(colours.units, 0.15), 0.53, (-0.4, 0), (2.0, 2.05))
    shape.box(tone(colours.wood, 0.3), 0.47, (-0.36, 0), (1.555, 1.57))
    for part, sign in ((shape.part("door"), -1), (shape, 1)):
        front(part, colours.units, (min(0, sign * 0.5), max(0, sign * 0.5)), -0.362, height)
        bar(part, STEEL, (sign * 0.06, -0.42, 1.4), (sign * 0.06, -0.42, 1.6))


def _rack(shape: Shape, z: float) -> None:
    """A dishwasher's wire basket."""
    for x in np.linspace(-0.3, 0.3, 9).tolist():
        shape.box(_WIRE, (x - 0.004, x + 0.004), (-0.56, -0.02), (z - 0.008, z))
    shape.box(_WIRE, 0.305, (-0.568, -0.56), (z - 0.012, z + 0.012))
    for x in (-0.3, 0.3):
        shape.box(_WIRE, (x - 0.005, x + 0.005), (-0.56, -0.02), (z + 0.07, z + 0.08))


@asset
def dishwasher(shape: Shape, colours: Colours) -> None:
    shape.box(BLACK, 0.34, (-0.54, 0), (0, 0.11))
    carcass(shape, STEEL, "#4d6680", (-0.34, 0.34), (-0.57, 0), (0.11, 0.86))
    shape.box(colours.top, 0.34, (_TOP_EDGE, 0), (0.86, 0.9))
    for z in (0.16, 0.42):
        _rack(shape, z)
    door = shape.part("door")
    door.box(STEEL, 0.335, (-0.62, -0.572), (0.115, 0.855), soft=0.012)
    door.decal(BLACK, 0.325, -0.625, (0.775, 0.85))
    door.decal(Paint("#6fd0f5", glow=True), 0.05, -0.63, (0.797, 0.83), layer=2)
    for x in (-0.26, -0.2, -0.14, 0.14, 0.2, 0.26):
        door.knob(replace(STEEL, layer=2), 0.014, 0.008, (x, -0.625, 0.812), 6)
    bar(door, CHROME, (-0.26, -0.67, 0.73), (0.26, -0.67, 0.73), 0.014)


@asset
def stove(shape: Shape, colours: Colours) -> None:
    enamel = Paint("#f0efe9", shine=0.2)
    shape.box(BLACK, 0.38, (-0.55, 0), (0, 0.07))
    shape.box(enamel, 0.4, (-0.61, 0), (0.07, 0.89), without=("top", "front"))
    shape.frame(enamel, 0.4, (-0.61, -0.6), (0.07, 0.89), 0.045)
    shape.panel(enamel, 0.36, -0.61, (0.11, 0.225))
    shape.panel(enamel, 0.36, -0.61, (0.715, 0.755))
    shape.box(BLACK, 0.4, (-0.61, -0.06), (0.89, 0.905))
    shape.box(STEEL, 0.4, (-0.06, 0), (0.89, 1.02))
    shape.box(STEEL, 0.4, (-0.635, -0.6), (0.75, 0.88))
    for x in (-0.26, -0.13, 0, 0.13, 0.26):
        shape.knob(BLACK, 0.028, 0.035, (x, -0.635, 0.815))
    framed(shape, BLACK, _DARK_GLASS, (-0.36, 0.36), (-0.628, -0.6), (0.22, 0.72), 0.08)
    bar(shape, CHROME, (-0.31, -0.675, 0.68), (0.31, -0.675, 0.68), 0.014)
    on = shape.part("on")
    on.decal(Paint("#ffa53a", glow=True), 0.28, -0.638, (0.3, 0.64))
    for z in (0.39, 0.5):
        on.decal(Paint("#b85c14", glow=True), 0.28, -0.642, (z, z + 0.014), layer=2)
    for x, y in ((-0.19, -0.46), (0.19, -0.46), (-0.19, -0.2), (0.19, -0.2)):
        shape.drum(replace(STEEL, layer=1), 0.105, 0.008, (x, y, 0.905), 10)
        shape.drum(BLACK, 0.055, 0.025, (x, y, 0.905), 8)
        shape.box(BLACK, (x - 0.125, x + 0.125), (y - 0.008, y + 0.008), (0.915, 0.94))
        shape.box(BLACK, (x - 0.008, x + 0.008), (y - 0.115, y + 0.115), (0.915, 0.94))
        on.lathe(Paint("#3f8cff", glow=True), [(0.06, 0.915), (0.095, 0.945), (0.07, 0.965), (0, 0.965)], (x, y, 0), 9)
        for turn in np.linspace(0, 2 * math.pi, 6, endpoint=False):
            at = (x + 0.055 * math.cos(turn), y + 0.055 * math.sin(turn), 0.955)
            on.lathe(Paint("#ffb02e", glow=True), [(0.02, 0), (0.022, 0.025), (0, 0.1)], at, 4)


@asset
def microwave(shape: Shape, colours: Colours) -> None:
    legs(shape, BLACK, 0.31, (-0.14, 0.27), 0.014)
    carcass(shape, STEEL, Paint("#c4a868", glow=True), (-0.34, 0.18), (-0.16, 0.31), (0.012, 0.42), 0.024)
    framed(shape, STEEL, BLACK, (0.18, 0.36), (-0.19, 0.31), (0.012, 0.42), 0.016)
    shape.drum("#cfdde0", 0.17, 0.005, (-0.08, 0.07, 0.036))
    shape.decal(Paint("#5ff08a", glow=True), (0.215, 0.325), -0.198, (0.33, 0.375))
    for row in range(4):
        for column in range(3):
            x, z = 0.215 + 0.04 * column, 0.15 + 0.042 * row
            shape.decal("#c9ced4", (x, x + 0.03), -0.198, (z, z + 0.028))
    shape.knob(STEEL, 0.035, 0.02, (0.27, -0.194, 0.085))
    door = shape.part("door")
    door.box(STEEL, (-0.34, 0.177), (-0.19, -0.162), (0.014, 0.418))
    door.decal(BLACK, (-0.315, 0.095), -0.194, (0.045, 0.39))
    door.decal(_DARK_GLASS, (-0.275, 0.06), -0.198, (0.09, 0.345), layer=2)
    bar(door, CHROME, (0.135, -0.225, 0.07), (0.135, -0.225, 0.36))


@asset
def toaster(shape: Shape, colours: Colours) -> None:
    shape.box(BLACK, 0.2, 0.115, (0, 0.03), soft=0.015)
    shape.box(Paint("#c9ced4", shine=0.9), 0.2, 0.115, (0.02, 0.25), soft=0.06)
    for y in (-0.04, 0.04):
        shape.box(BLACK, 0.135, (y - 0.021, y + 0.021), (0.24, 0.254))
        for shade, half, depth, top in (("#a8642a", 0.095, 0.011, 0.35), ("#e9bb6e", 0.082, 0.014, 0.337)):
            shape.box(shade, half, (y - depth, y + depth), (0.2, top), soft=0.035)
    shape.box(BLACK, (-0.204, -0.19), 0.009, (0.07, 0.2))
    shape.box(BLACK, (-0.25, -0.2), 0.035, (0.165, 0.19), soft=0.01)
    shape.knob(BLACK, 0.028, 0.018, (0.07, -0.113, 0.095))
    shape.knob("#d8322c", 0.011, 0.008, (-0.01, -0.113, 0.095), 6)


@asset
def table(shape: Shape, colours: Colours) -> None:
    shape.box(colours.wood, 0.7, (-0.85, 0), (0.735, 0.78), soft=0.012)
    shape.box(tone(colours.wood, -0.15), 0.62, (-0.78, -0.07), (0.66, 0.735), without=LID)
    legs(shape, tone(colours.wood, -0.1), 0.64, (-0.8, -0.05), 0.735, 0.065)
    shape.lathe(tone(colours.wood, -0.35), [(0.05, 0), (0.13, 0.07), (0.12, 0.07), (0, 0.03)], (0, -0.18, 0.78), 9)
    for x, y, colour in ((-0.04, -0.16, "#d8402f"), (0.05, -0.15, "#8fc24a"), (0.01, -0.23, "#f2a72e")):
        shape.ball(colour, 0.048, (x, y, 0.865), 7)
