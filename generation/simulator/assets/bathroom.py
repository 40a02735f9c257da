"""Bathroom fittings."""

from svlta.generation.simulator.assets.parts import (
    CHINA,
    CHROME,
    LID,
    MIRROR,
    STEEL,
    WHITE,
    Colours,
    asset,
    bar,
    bottle,
    carcass,
    framed,
    front,
    legs,
    printed,
    tap,
    towel,
)
from svlta.generation.simulator.graphics.mesh import Paint, Point, Shape, tone


def _bowl(shape: Shape, at: Point, radius: float, depth: float) -> None:
    outside = [
        (0.45 * radius, -depth),
        (0.85 * radius, -0.55 * depth),
        (radius, -0.01),
        (0.97 * radius, 0),
        (0.86 * radius, 0),
    ]
    shape.lathe(CHINA, outside, at, 14, (1, 0.72))
    shape.lathe("#d3dde3", [(0.86 * radius, 0), (0.65 * radius, -0.6 * depth), (0, -0.8 * depth)], at, 14, (1, 0.72))


@asset
def bathroomcabinet(shape: Shape, colours: Colours) -> None:
    shape.box(tone(WHITE, -0.15), 0.44, (-0.43, 0), (0.08, 0.76), without=LID)
    legs(shape, STEEL, 0.42, (-0.41, -0.02), 0.08)
    for side in (-1, 1):
        front(shape, WHITE, (min(0, side * 0.44), max(0, side * 0.44)), -0.43, (0.08, 0.76))
        shape.knob(CHROME, 0.016, 0.03, (side * 0.05, -0.45, 0.62), 6)
    shape.box("#c9d2d6", 0.45, (-0.46, 0), (0.76, 0.79))
    _bowl(shape, (0, -0.27, 0.9), 0.25, 0.11)
    tap(shape, (0, -0.05, 0.86))
    shape.box(CHINA, 0.13, (-0.09, 0), (0.79, 0.86))
    carcass(shape, WHITE, "#a9c6d4", (-0.28, 0.28), (-0.185, 0), (1.2, 1.92))
    shape.box(Paint("#fff6dc", glow=True), 0.22, (-0.12, 0), (1.94, 1.99))
    for row, z in enumerate((1.52, 1.71)):
        shape.box(WHITE, 0.25, (-0.17, 0), (z - 0.012, z))
        for column in range(3):
            colour = ("#3f6fd8", "#8a5cc0", "#58b878")[(row + column) % 3]
            bottle(shape, colour, (-0.15 + 0.15 * column, -0.11, z), 0.11 + 0.025 * ((row + 2 * column) % 3))
    door = shape.part("door")
    door.box(WHITE, 0.28, (-0.205, -0.186), (1.2, 1.92))
    door.decal(MIRROR, (-0.235, 0.15), -0.21, (1.245, 1.875))
    bar(door, CHROME, (0.2, -0.245, 1.3), (0.2, -0.245, 1.46))


@asset
def bathtub(shape: Shape, colours: Colours) -> None:
    at = (0, -0.4, 0)
    long = (2.2, 1)
    shape.lathe(CHINA, [(0.2, 0.1), (0.32, 0.18), (0.37, 0.54), (0.4, 0.57), (0.39, 0.6), (0.34, 0.6)], at, 20, long)
    shape.lathe("#d9e4ea", [(0.34, 0.6), (0.32, 0.46)], at, 20, long)
    shape.lathe(Paint("#9fd8ee", glow=True), [(0.325, 0.47), (0, 0.47)], at, 20, long)
    for x in (-0.48, 0.48):
        for y in (-0.58, -0.22):
            shape.ball(CHROME, (0.05, 0.05, 0.09), (x, y, 0.09), 6)
    tap(shape, (0, -0.05, 0.66))
    shape.tube(CHROME, 0.013, (0, -0.03, 0.6), (0, -0.03, 1.9), (0, -0.1, 2.0), (0, -0.3, 1.98))
    shape.lathe(CHROME, [(0, -0.05), (0.1, -0.05), (0.1, -0.05), (0.015, 0)], (0, -0.3, 1.98), 10)
    towel(shape, colours.accent, (0.2, 0.52), -0.78, (0.3, 0.62))
    shape.box("#b9d8e4", (-0.7, -0.3), (-0.11, 0), (1.0, 1.015))
    for index, colour in enumerate(("#3f9fd8", "#e06a8a", "#58b878")):
        bottle(shape, colour, (-0.62 + 0.12 * index, -0.06, 1.015), 0.2 - 0.02 * index)


@asset
def shower(shape: Shape, colours: Colours) -> None:
    shape.box(CHINA, 0.475, (-0.85, 0), (0, 0.09), soft=0.02)
    shape.panel(printed("tiles", "#8fc3d4"), 0.46, -0.012, (1.05, 2.05))
    shape.panel(printed("tiles", "#8fc3d4"), 0.46, -0.012, (0.05, 1.05))
    for x in (-0.46, 0.46):
        shape.box(STEEL, (x - 0.014, x + 0.014), (-0.84, -0.812), (0.09, 2.05))
        shape.box(STEEL, (x - 0.014, x + 0.014), (-0.84, 0), (2.02, 2.05))
    shape.box(STEEL, 0.46, (-0.84, -0.812), (2.02, 2.05))
    shape.tube(CHROME, 0.014, (0, -0.04, 1.05), (0, -0.04, 1.86), (0, -0.12, 1.95), (0, -0.36, 1.93))
    shape.lathe(CHROME, [(0, -0.05), (0.12, -0.05), (0.12, -0.05), (0.015, 0)], (0, -0.36, 1.93), 10)
    shape.knob(CHROME, 0.06, 0.06, (0, -0.01, 1.05))
    for fold in range(5):
        shape.lathe(tone(colours.bedding, 0.55), [(0.04, 0.25), (0.034, 2.02)], (0.42 - 0.062 * fold, -0.81, 0), 6)


@asset
def toilet(shape: Shape, colours: Colours) -> None:
    shape.box(CHINA, 0.22, (-0.2, -0.01), (0.38, 0.78), soft=0.03)
    shape.box(CHINA, 0.235, (-0.215, 0), (0.775, 0.82), soft=0.018)
    shape.box(CHROME, (-0.18, -0.1), (-0.22, -0.2), (0.69, 0.71))
    at = (0, -0.44, 0)
    oval = (1, 1.28)
    shape.lathe(CHINA, [(0.14, 0), (0.11, 0.16), (0.18, 0.3), (0.2, 0.4), (0.205, 0.43), (0.13, 0.435)], at, 14, oval)
    shape.lathe("#b9d3df", [(0.13, 0.435), (0.09, 0.33), (0, 0.31)], at, 14, oval)
    shape.ball(CHINA, (0.19, 0.02, 0.23), (0, -0.225, 0.65), 12)
    with shape.at((0.28, -0.08, 0.74), y=90):
        shape.drum("#ffffff", 0.06, 0.12, sides=8)
    shape.panel("#ffffff", (0.28, 0.4), -0.14, (0.58, 0.74))


@asset
def basin(shape: Shape, colours: Colours) -> None:
    shape.lathe(CHINA, [(0.14, 0), (0.085, 0.12), (0.085, 0.55), (0.13, 0.72)], (0, -0.2, 0), 10)
    _bowl(shape, (0, -0.245, 0.86), 0.3, 0.16)
    shape.box(CHINA, 0.22, (-0.1, 0), (0.78, 0.87), soft=0.02)
    tap(shape, (0, -0.05, 0.87))
    framed(shape, STEEL, MIRROR, (-0.27, 0.27), (-0.02, 0), (1.28, 1.92), 0.02)


@asset
def towels(shape: Shape, colours: Colours) -> None:
    bar(shape, CHROME, (-0.29, -0.07, 1.24), (0.29, -0.07, 1.24))
    towel(shape, tone(colours.fabric, 0.3), (-0.27, -0.01), -0.07, (0.62, 1.27))
    towel(shape, colours.accent, (0.02, 0.27), -0.07, (0.76, 1.27))


@asset
def washstand(shape: Shape, colours: Colours) -> None:
    legs(shape, WHITE, 0.32, (-0.41, -0.01), 0.82, 0.035)
    for z in (0.14, 0.47, 0.81):
        shape.box(tone(colours.wood, 0.2), 0.33, (-0.42, 0), (z, z + 0.03))
    for index in range(3):
        shape.box(
            (WHITE, tone(colours.fabric, 0.3))[index % 2],
            0.22,
            (-0.38, -0.06),
            (0.5 + 0.07 * index, 0.57 + 0.07 * index),
            soft=0.03,
        )
        shape.drum("#ffffff", 0.065, 0.12, (-0.17 + 0.17 * index, -0.3, 0.17), 8)
