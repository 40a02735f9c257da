"""Living room and bedroom furniture, with the two screens."""

from dataclasses import replace

import numpy as np

from svlta.generation.simulator.assets.parts import (
    BLACK,
    BRASS,
    DARK_SCREEN,
    LID,
    MIRROR,
    SPINES,
    STEEL,
    WHITE,
    Colours,
    asset,
    bar,
    books,
    carcass,
    drawers,
    framed,
    front,
    leaves,
    legs,
    printed,
    table_lamp,
)
from svlta.generation.simulator.graphics.mesh import Paint, Shape, tone


@asset
def sofa(shape: Shape, colours: Colours) -> None:
    legs(shape, tone(colours.wood, -0.4), 0.98, (-0.84, -0.06), 0.1, 0.06)
    shape.box(tone(colours.fabric, -0.15), 1.0, (-0.86, -0.02), (0.09, 0.32), soft=0.03)
    shape.box(tone(colours.fabric, -0.1), 0.98, (-0.2, 0), (0.2, 0.84), soft=0.06)
    for side in (-1, 1):
        shape.box(colours.fabric, (side * 0.84, side * 1.05), (-0.88, 0), (0.09, 0.66), soft=0.08)
        shape.box(tone(colours.fabric, 0.1), (side * 0.004, side * 0.84), (-0.9, -0.18), (0.3, 0.485), soft=0.06)
        with shape.at((side * 0.42, -0.26, 0.45), x=-12):
            shape.box(tone(colours.fabric, 0.06), 0.415, 0.09, (0, 0.47), soft=0.08)
        with shape.at((side * 0.72, -0.42, 0.48), x=-20, z=-side * 38):
            shape.box(colours.accent, 0.17, 0.055, (0, 0.33), soft=0.07)


@asset
def bed(shape: Shape, colours: Colours) -> None:
    legs(shape, tone(colours.wood, -0.2), 0.83, (-2.08, -0.02), 0.16, 0.07)
    shape.box(colours.wood, 0.85, (-2.1, 0), (0.14, 0.3), soft=0.02)
    shape.box(colours.wood, 0.87, (-0.08, 0), (0.14, 1.2), soft=0.035)
    shape.box(tone(colours.bedding, -0.2), 0.78, (-0.12, -0.06), (0.5, 1.12), soft=0.04)
    shape.box(WHITE, 0.8, (-0.8, -0.1), (0.28, 0.5), soft=0.06)
    shape.box(colours.bedding, 0.84, (-2.09, -0.72), (0.24, 0.535), soft=0.07)
    shape.box(Paint(WHITE, layer=1), 0.85, (-0.92, -0.66), (0.26, 0.555), soft=0.06)
    shape.box(Paint(tone(colours.bedding, 0.45), layer=1), 0.85, (-1.5, -1.2), (0.22, 0.545), soft=0.06)
    for side in (-1, 1):
        with shape.at((side * 0.39, -0.33, 0.64), x=32):
            shape.box("#fdfcf8", 0.34, 0.22, 0.075, soft=0.09)


@asset
def bench(shape: Shape, colours: Colours) -> None:
    iron = Paint("#2f3338", shine=0.2)
    for y in (-0.54, -0.42, -0.3, -0.18):
        shape.box(colours.wood, 0.75, (y, y + 0.11), (0.42, 0.455))
    for z in (0.54, 0.66, 0.78):
        shape.box(tone(colours.wood, 0.06), 0.75, (-0.07, -0.045), (z, z + 0.09))
    for x in (-0.68, 0.68):
        shape.tube(iron, 0.022, (x, -0.03, 0), (x, -0.06, 0.42), (x, -0.025, 0.88))
        shape.tube(iron, 0.022, (x, -0.5, 0), (x, -0.47, 0.4), (x, -0.49, 0.6), (x, -0.42, 0.66), (x, -0.05, 0.65))
        shape.tube(iron, 0.02, (x, -0.47, 0.4), (x, -0.05, 0.4))


@asset
def chair(shape: Shape, colours: Colours) -> None:
    legs(shape, colours.wood, 0.24, (-0.52, -0.04), 0.42)
    shape.box(colours.wood, 0.25, (-0.53, -0.04), (0.39, 0.44))
    shape.box(colours.accent, 0.235, (-0.52, -0.09), (0.43, 0.48), soft=0.025)
    for x in (-0.24, 0.195):
        shape.box(colours.wood, (x, x + 0.045), (-0.085, -0.04), (0.42, 1.0))
        shape.box(colours.wood, (x + 0.01, x + 0.035), (-0.5, -0.06), (0.17, 0.2))
    for z in (0.6, 0.75, 0.9):
        shape.box(tone(colours.wood, 0.08), 0.2, (-0.075, -0.05), (z, z + 0.08))


@asset
def cabinet(shape: Shape, colours: Colours) -> None:
    face = -0.465
    legs(shape, tone(colours.wood, -0.3), 0.52, (-0.44, -0.02), 0.14, 0.055)
    shape.box(tone(colours.wood, -0.2), 0.53, (face, 0), (0.13, 0.38), without=LID)
    carcass(shape, colours.wood, tone(colours.wood, 0.35), (-0.53, 0.53), (face, 0), (0.38, 1.24))
    shape.box(tone(colours.wood, 0.1), 0.56, (face - 0.03, 0), (1.24, 1.28), soft=0.012)
    shape.box(tone(colours.wood, 0.15), 0.5, (face + 0.003, 0), (0.855, 0.87))
    for part, sign in ((shape.part("door"), -1), (shape, 1)):
        x = (min(0, sign * 0.53), max(0, sign * 0.53))
        drawers(shape, colours.wood, x, face, (0.14, 0.37), 1)
        front(part, tone(colours.wood, 0.05), x, face, (0.38, 1.24))
        bar(part, BRASS, (sign * 0.07, face - 0.045, 0.78), (sign * 0.07, face - 0.045, 0.94))


@asset
def tvstand(shape: Shape, colours: Colours) -> None:
    legs(shape, BLACK, 0.74, (-0.38, -0.04), 0.12)
    shape.box(colours.wood, 0.8, (-0.4, 0), (0.12, 0.55), soft=0.01)
    for x in ((-0.79, -0.28), (0.28, 0.79)):
        drawers(shape, tone(colours.wood, 0.12), x, -0.4, (0.14, 0.53), 1)
    for z in (0.16, 0.35):
        shape.decal(tone(colours.wood, -0.6), 0.26, -0.405, (z, z + 0.16))
    shape.decal(STEEL, 0.19, -0.41, (0.35, 0.41), layer=2)


@asset
def tv(shape: Shape, colours: Colours) -> None:
    shape.box(BLACK, 0.26, 0.11, (0, 0.02), soft=0.01)
    shape.box(BLACK, 0.05, (0, 0.04), (0, 0.12))
    framed(shape, BLACK, DARK_SCREEN, (-0.68, 0.68), (-0.03, 0.02), (0.12, 0.92), 0.03)
    shape.decal(STEEL, 0.04, -0.035, (0.127, 0.142))
    shape.part("on").decal(printed("football", glow=True), 0.65, -0.041, (0.15, 0.89))


@asset
def desk(shape: Shape, colours: Colours) -> None:
    shape.box(tone(colours.wood, 0.15), 0.625, (-0.635, 0), (0.72, 0.76), soft=0.01)
    legs(shape, WHITE, 0.6, (-0.58, -0.03), 0.72)
    shape.box(tone(WHITE, -0.15), (-0.58, -0.18), (-0.56, -0.03), (0.25, 0.72), without=LID)
    drawers(shape, WHITE, (-0.58, -0.18), -0.56, (0.25, 0.72), 3)


@asset
def computer(shape: Shape, colours: Colours) -> None:
    case = Paint("#dfe1e2", shine=0.2)
    with shape.at((-0.13, 0.16, 0)):
        shape.box(case, 0.13, 0.09, (0, 0.015))
        shape.box(case, 0.035, (0, 0.04), (0, 0.15))
        framed(shape, case, DARK_SCREEN, (-0.36, 0.36), (-0.025, 0.015), (0.15, 0.613), 0.025)
    shape.part("on").decal(printed("desktop", glow=True), (-0.465, 0.205), 0.124, (0.175, 0.588))
    with shape.at((-0.13, -0.09, 0.016), x=8):
        shape.box(case, 0.27, 0.095, 0.012)
        shape.mat(replace(printed("keys", "#8d939b", "#fafafa"), layer=1), 0.26, 0.088, 0.017)
    shape.box(BLACK, (0.34, 0.56), (-0.04, 0.36), (0, 0.48), soft=0.012)
    for z in (0.39, 0.43):
        shape.decal("#5a606a", (0.365, 0.535), -0.045, (z, z + 0.028))
    for z in np.arange(0.04, 0.2, 0.035).tolist():
        shape.decal("#454a54", (0.37, 0.53), -0.045, (z, z + 0.015))
    shape.knob(STEEL, 0.022, 0.01, (0.45, -0.04, 0.33))
    shape.part("on").knob(Paint("#5fd0ff", glow=True, layer=1), 0.026, 0.016, (0.45, -0.04, 0.33))


@asset
def console(shape: Shape, colours: Colours) -> None:
    legs(shape, tone(colours.wood, -0.15), 0.47, (-0.43, -0.03), 0.62)
    shape.box(colours.wood, 0.48, (-0.43, -0.02), (0.6, 0.75), without=LID)
    shape.box(tone(colours.wood, 0.12), 0.5, (-0.465, 0), (0.75, 0.78))
    shape.box(colours.wood, 0.46, (-0.42, -0.04), (0.18, 0.2))
    for x in ((-0.46, 0), (0, 0.46)):
        drawers(shape, tone(colours.wood, 0.08), x, -0.43, (0.61, 0.74), 1)
    books(shape, (-0.38, 0.05), (-0.34, -0.12), 0.2, 5)


@asset
def sidetable(shape: Shape, colours: Colours) -> None:
    shape.drum(tone(colours.wood, 0.08), 0.3, 0.035, (0, -0.3, 0.625), 16)
    shape.lathe(
        tone(colours.wood, -0.2),
        [(0.19, 0), (0.18, 0.025), (0.035, 0.07), (0.028, 0.5), (0.09, 0.625)],
        (0, -0.3, 0),
        10,
    )


@asset
def nightstand(shape: Shape, colours: Colours) -> None:
    legs(shape, tone(colours.wood, -0.3), 0.33, (-0.45, -0.03), 0.12)
    shape.box(tone(colours.wood, -0.12), 0.35, (-0.47, 0), (0.12, 0.59), without=LID)
    shape.box(tone(colours.wood, 0.1), 0.36, (-0.5, 0), (0.59, 0.62))
    drawers(shape, colours.wood, (-0.34, 0.34), -0.47, (0.13, 0.58), 2)
    shape.tube(BRASS, 0.012, (0, 0, 1.22), (0, -0.13, 1.2), (0, -0.14, 1.3))
    shape.lathe(Paint("#ffe9b8", glow=True), [(0.125, 1.27), (0.08, 1.45), (0, 1.45)], (0, -0.14, 0), 10)


@asset
def coffeetable(shape: Shape, colours: Colours) -> None:
    shape.box(colours.wood, 0.555, (-0.6, 0), (0.41, 0.46), soft=0.012)
    legs(shape, tone(colours.wood, -0.25), 0.47, (-0.55, -0.05), 0.41, 0.05)
    shape.box(tone(colours.wood, -0.1), 0.45, (-0.53, -0.07), (0.14, 0.16))
    for index in range(3):
        z = 0.16 + 0.035 * index
        shape.box(SPINES[index], (-0.34 + 0.02 * index, -0.08), (-0.5, -0.3), (z, z + 0.033))
    # Things are put in the middle and at either end, so the plant stands at the back between them.
    shape.drum("#c9764d", 0.045, 0.08, (0.19, -0.055, 0.46), 8)
    leaves(shape, (0.19, -0.055, 0.53), 0.11, 6)


@asset
def bookcase(shape: Shape, colours: Colours) -> None:
    carcass(shape, colours.wood, tone(colours.wood, -0.35), (-0.55, 0.55), (-0.34, 0), (0, 1.95), 0.039)
    for index, z in enumerate((0.08, 0.45, 0.82, 1.19, 1.56)):
        shape.box(colours.wood, 0.515, (-0.33, 0), (z - 0.03, z))
        books(shape, (-0.5, 0.2) if index % 2 else (-0.2, 0.5), (-0.29, -0.05), z, index)
        if index % 3:
            shape.lathe(
                SPINES[index],
                [(0.04, 0), (0.075, 0.08), (0.03, 0.17), (0.04, 0.21)],
                (0.36 if index % 2 else -0.36, -0.2, z),
                7,
            )


@asset
def fireplace(shape: Shape, colours: Colours) -> None:
    for side in (-1, 1):
        shape.box("#efe9dc", (side * 0.4, side * 0.62), (-0.3, 0), (0, 1.08), without=LID)
    shape.box("#efe9dc", 0.4, (-0.29, 0), (0.78, 1.08), without=LID)
    shape.box(colours.wood, 0.675, (-0.36, 0), (1.08, 1.15))
    shape.box("#8d8578", 0.66, (-0.36, 0), (0, 0.05))
    shape.hollow(Paint("#4a2c22", layer=1), 0.395, (-0.28, -0.02), (0.055, 0.775))
    shape.tube("#6b4226", 0.05, (-0.26, -0.2, 0.11), (0.26, -0.16, 0.11))
    for x, height, colour in ((-0.14, 0.3, "#f5822a"), (0, 0.44, "#ffb52e"), (0.14, 0.32, "#f5822a")):
        shape.lathe(Paint(colour, glow=True), [(0.05, 0), (0.085, 0.3 * height), (0, height)], (x, -0.16, 0.14), 6)


@asset
def wardrobe(shape: Shape, colours: Colours) -> None:
    """Open, with clothes on a rail, so that it is never taken for the cabinet."""
    carcass(shape, tone(colours.wood, 0.1), tone(colours.wood, -0.25), (-0.625, 0.625), (-0.54, 0), (0.42, 2.05), 0.039)
    shape.box(colours.wood, 0.625, (-0.54, 0), (0, 0.42), without=LID)
    drawers(shape, tone(colours.wood, 0.1), (-0.61, 0.61), -0.54, (0.04, 0.41), 2)
    shape.box(colours.wood, 0.59, (-0.53, 0), (1.74, 1.77))
    shape.tube(STEEL, 0.012, (-0.59, -0.28, 1.66), (0.59, -0.28, 1.66))
    for index, x in enumerate(np.linspace(-0.42, 0.42, 6).tolist()):
        with shape.at((x, -0.28, 1.62), x=90, z=52):
            hem = -0.65 - 0.17 * (index % 3)
            shape.slab(SPINES[index], [(0, 0), (-0.22, -0.09), (-0.2, hem), (0.2, hem), (0.22, -0.09)], (-0.02, 0.02))
    for x, colour in ((-0.5, colours.bedding), (0.08, WHITE)):
        shape.box(colour, (x, x + 0.42), (-0.5, -0.1), (1.77, 1.92), soft=0.04)


@asset
def dresser(shape: Shape, colours: Colours) -> None:
    legs(shape, tone(colours.wood, -0.3), 0.47, (-0.4, -0.03), 0.1)
    shape.box(tone(colours.wood, -0.15), 0.49, (-0.42, 0), (0.1, 0.82), without=LID)
    shape.box(tone(colours.wood, 0.1), 0.5, (-0.465, 0), (0.82, 0.85))
    drawers(shape, colours.wood, (-0.48, 0.48), -0.42, (0.11, 0.81), 3)
    framed(shape, colours.wood, MIRROR, (-0.32, 0.32), (-0.04, 0), (0.98, 1.8), 0.05)
    table_lamp(shape, colours.bedding, (-0.38, -0.16, 0.85))


@asset
def plant(shape: Shape, colours: Colours) -> None:
    shape.lathe("#c9764d", [(0.13, 0), (0.18, 0.36), (0.18, 0.36), (0.16, 0.36)], (0, -0.22, 0), 10)
    shape.drum("#4a3222", 0.165, 0.01, (0, -0.22, 0.33), 10)
    with shape.at((0, -0.22, 0.33), scale=(0.55, 0.55, 1)):
        leaves(shape, (0, 0, 0), 0.95, 13)


@asset
def floorlamp(shape: Shape, colours: Colours) -> None:
    shape.lathe(BRASS, [(0.15, 0), (0.14, 0.025), (0.014, 0.045), (0.014, 1.36)], (0, -0.2, 0), 8)
    shape.lathe(Paint("#ffe9b8", glow=True), [(0.2, 1.32), (0.13, 1.62), (0, 1.62)], (0, -0.2, 0))
