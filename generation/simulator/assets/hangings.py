"""What hangs on the walls."""

from svlta.generation.simulator.assets.parts import (
    BLACK,
    MIRROR,
    STEEL,
    WHITE,
    Colours,
    asset,
    books,
    framed,
    leaves,
    printed,
)
from svlta.generation.simulator.graphics.mesh import Paint, Shape, tone


def _framed(shape: Shape, frame: str, paint: Paint, x: tuple[float, float], z: tuple[float, float]) -> None:
    framed(shape, frame, paint, x, (-0.03, 0), z, 0.035)


@asset
def crockery(shape: Shape, colours: Colours) -> None:
    """Open shelves of crockery: doors would be mistaken for the kitchen cabinet."""
    shape.box(colours.wood, 0.52, (-0.2, 0), (1.9, 1.93))
    for index, x in enumerate((-0.38, -0.14, 0.12, 0.36)):
        colour = (WHITE, colours.accent, colours.units)[index % 3]
        shape.lathe(Paint(colour, shine=0.3), [(0.045, 0), (0.09, 0.07), (0.095, 0.11), (0, 0.09)], (x, -0.1, 1.93), 8)


@asset
def hood(shape: Shape, colours: Colours) -> None:
    outline = [(0, 1.8), (0.57, 1.8), (0.57, 1.8), (0.57, 1.86), (0.57, 1.86), (0.21, 2.08), (0.21, 2.08), (0.21, 2.8)]
    with shape.at((0, -0.235, 0), scale=(1, 0.58, 1)), shape.at((0, 0, 0), z=45):
        shape.lathe(STEEL, outline, sides=4)


@asset
def window(shape: Shape, colours: Colours) -> None:
    _framed(shape, WHITE, printed("garden", glow=True), (-0.5, 0.5), (1.32, 2.25))
    shape.decal(WHITE, 0.018, -0.04, (1.34, 2.23))
    shape.decal(WHITE, 0.48, -0.04, (1.828, 1.862))
    shape.box(WHITE, 0.54, (-0.09, 0), (1.29, 1.325))
    shape.tube(tone(colours.wood, -0.3), 0.013, (-0.64, -0.08, 2.32), (0.64, -0.08, 2.32))
    for x in (-0.59, -0.53, -0.47, 0.47, 0.53, 0.59):
        shape.lathe(tone(colours.accent, 0.3), [(0.036, 1.24), (0.032, 2.33)], (x, -0.08, 0), 5)


@asset
def picture(shape: Shape, colours: Colours) -> None:
    _framed(
        shape,
        tone(colours.wood, -0.3),
        printed("landscape", tone(colours.accent, 0.4), colours.fabric),
        (-0.45, 0.45),
        (1.45, 2.05),
    )


@asset
def gallery(shape: Shape, colours: Colours) -> None:
    _framed(shape, "#30343c", printed("flowers", colours.bedding), (-0.45, -0.04), (1.48, 2.0))
    _framed(shape, "#c9a24a", printed("landscape", "#a9d3f0", "#5f8f5a"), (0.04, 0.45), (1.6, 1.95))


@asset
def shelf(shape: Shape, colours: Colours) -> None:
    shape.box(colours.wood, 0.45, (-0.2, 0), (1.55, 1.58))
    books(shape, (-0.42, 0.05), (-0.17, -0.01), 1.58, 9)
    shape.drum(WHITE, 0.06, 0.1, (0.28, -0.1, 1.58), 8)
    leaves(shape, (0.28, -0.1, 1.66), 0.22, 7)


@asset
def clock(shape: Shape, colours: Colours) -> None:
    shape.knob(tone(colours.wood, -0.3), 0.2, 0.03, (0, 0, 1.8), 16)
    shape.knob(Paint("#ffffff", layer=1), 0.17, 0.036, (0, 0, 1.8), 16)
    for degrees, length in ((-55, 0.1), (60, 0.145)):
        with shape.at((0, -0.042, 1.8), y=degrees):
            shape.decal(BLACK, 0.009, 0, (0, length), layer=2)


@asset
def mirror(shape: Shape, colours: Colours) -> None:
    _framed(shape, WHITE, MIRROR, (-0.27, 0.27), (1.3, 1.95))


@asset
def utensils(shape: Shape, colours: Colours) -> None:
    crockery(shape, colours)
    shape.tube(STEEL, 0.01, (-0.42, -0.04, 1.76), (0.42, -0.04, 1.76))
    for index, x in enumerate((-0.32, -0.16, 0, 0.16, 0.32)):
        paint = (STEEL, colours.wood, BLACK)[index % 3]
        shape.box(paint, (x - 0.01, x + 0.01), (-0.05, -0.035), (1.52, 1.77))
        if index % 2:
            shape.box(paint, (x - 0.04, x + 0.04), (-0.05, -0.035), (1.42, 1.53))
        else:
            shape.ball(paint, (0.042, 0.018, 0.055), (x, -0.045, 1.48), 7)


@asset
def jars(shape: Shape, colours: Colours) -> None:
    crockery(shape, colours)
    shape.box(colours.wood, 0.52, (-0.18, 0), (1.52, 1.55))
    for index, colour in enumerate(("#e8c36a", "#a8502e", "#f3ead8", "#6f8f3a", "#c9302c")):
        at = (-0.4 + 0.2 * index, -0.09, 1.55)
        height = 0.14 + 0.03 * (index % 3)
        shape.drum(Paint(colour, shine=0.4), 0.06, height, at, 8)
        shape.drum(STEEL, 0.056, 0.025, (at[0], at[1], at[2] + height), 8)


@asset
def pots(shape: Shape, colours: Colours) -> None:
    crockery(shape, colours)
    shape.box(colours.wood, 0.52, (-0.24, 0), (1.52, 1.55))
    for x, radius, paint in (
        (-0.28, 0.115, Paint("#c8743f", shine=0.6)),
        (0.02, 0.09, STEEL),
        (0.31, 0.105, Paint("#c9302c", shine=0.4)),
    ):
        shape.lathe(
            paint,
            [(radius, 0), (radius, 0.13), (radius, 0.13), (0.02, 0.16), (0.025, 0.19), (0, 0.19)],
            (x, -0.12, 1.55),
            9,
        )
        shape.box(BLACK, (x - radius - 0.035, x + radius + 0.035), (-0.14, -0.1), (1.645, 1.66))
