"""Materials and small parts that many shapes share. Axes and origins are as in homes/data/pieces.toml."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from svlta.generation.simulator.graphics.mesh import Paint, Point, Shape, tone

STEEL = Paint("#c3c8ce", shine=0.55)
CHROME = Paint("#aeb6c0", shine=1.1)
BRASS = Paint("#c9a24a", shine=0.6)
BLACK = Paint("#24262b", shine=0.2)
CHINA = Paint("#fbfbf9", shine=0.15)
WHITE = "#f6f4ee"
GLASS = Paint("#bfe0f0", alpha=0.38, shine=1.0)
MIRROR = Paint("#ffffff", glow=True, texture=("glass", "#c4dfea", "#9fbccb"))
DARK_SCREEN = Paint("#ffffff", glow=True, texture=("glass", "#1c2028", "#0d0f14"))
LID = ("top",)  # for a box to be without, when it stands under a top
SPINES = ("#b5443c", "#3f6fa8", "#e3b23c", "#4d8f6a", "#efe6d2", "#7a5c94", "#d9825b", "#39404d")


@dataclass(frozen=True)
class Colours:
    """One home's palette."""

    wood: str
    units: str
    top: str
    fabric: str
    bedding: str
    accent: str


Builder = Callable[[Shape, Colours], None]
ASSETS: dict[str, Builder] = {}


def asset(build: Builder) -> Builder:
    """Register a builder under its own name, which is the name that the data files use."""
    ASSETS[build.__name__] = build
    return build


def printed(*texture: str, glow: bool = False) -> Paint:
    return Paint("#ffffff", glow=glow, texture=texture)


def legs(
    shape: Shape, paint: Paint | str, x: float, y: tuple[float, float], height: float, thickness: float = 0.045
) -> None:
    for across in (-x, x - thickness):
        for along in (y[0], y[1] - thickness):
            shape.box(paint, (across, across + thickness), (along, along + thickness), (0, height), without=LID)


def carcass(
    shape: Shape,
    outside: Paint | str,
    inside: Paint | str,
    x: tuple[float, float],
    y: tuple[float, float],
    z: tuple[float, float],
    wall: float = 0.029,
) -> None:
    """A case with an open front."""
    shape.frame(outside, x, y, z, wall)
    shape.hollow(inside, (x[0] + wall, x[1] - wall), (y[0], y[1] - 0.004), (z[0] + wall, z[1] - wall))


def framed(
    shape: Shape,
    frame: Paint | str,
    picture: Paint | str,
    x: tuple[float, float],
    y: tuple[float, float],
    z: tuple[float, float],
    rim: float,
) -> None:
    """A board with a picture let into its front."""
    shape.frame(frame, x, y, z, rim + 0.003)  # a little under the picture, or the seam would have cracks
    shape.panel(picture, (x[0] + rim, x[1] - rim), y[0] - 0.002, (z[0] + rim, z[1] - rim))


def front(shape: Shape, colour: str, x: tuple[float, float], y: float, z: tuple[float, float]) -> None:
    """A panelled door or drawer, 2 cm proud of `y`."""
    board = (x[0] + 0.006, x[1] - 0.006), (y - 0.02, y), (z[0] + 0.006, z[1] - 0.006)
    if min(x[1] - x[0], z[1] - z[0]) > 0.24:
        framed(shape, colour, tone(colour, -0.1), *board, 0.054)
    else:
        shape.box(colour, *board)


def bar(shape: Shape, paint: Paint, start: Point, end: Point, radius: float = 0.011) -> None:
    """A handle on two posts."""
    shape.tube(paint, radius, start, end, sides=5)
    for x, y, z in (start, end):
        shape.box(paint, (x - radius, x + radius), (y - radius, y + 0.04), (z - radius, z + radius))


def drawers(shape: Shape, colour: str, x: tuple[float, float], y: float, z: tuple[float, float], count: int) -> None:
    height = (z[1] - z[0]) / count
    for index in range(count):
        front(shape, colour, x, y, (z[0] + index * height, z[0] + (index + 1) * height))
        shape.knob(BRASS, 0.018, 0.03, (sum(x) / 2, y - 0.02, z[0] + (index + 0.5) * height), sides=6)


def books(shape: Shape, x: tuple[float, float], y: tuple[float, float], z: float, seed: int) -> None:
    rng = Random(seed)
    left = x[0]
    while (right := left + rng.uniform(0.04, 0.075)) < x[1]:
        shape.box(
            rng.choice(SPINES),
            (left, right - 0.003),
            (y[0] + rng.uniform(0, 0.03), y[1]),
            (z, z + rng.uniform(0.19, 0.28)),
        )
        left = right


def bottle(shape: Shape, colour: str, at: Point, height: float = 0.2, cap: str = WHITE) -> None:
    radius = 0.02 + height / 10
    shape.lathe(Paint(colour, shine=0.4), [(radius, 0), (radius, height * 0.62), (radius * 0.4, height * 0.85)], at, 7)
    shape.drum(cap, radius * 0.45, height * 0.16, (at[0], at[1], at[2] + height * 0.84), 5)


def leaves(shape: Shape, at: Point, size: float, count: int) -> None:
    rng = Random(count)
    for index in range(count):
        length = size * rng.uniform(0.7, 1)
        with shape.at(at, y=8 + 42 * index / count, z=137.5 * index):
            outline = [
                (0.008, 0),
                (0.01, 0.3 * length),
                (0.13 * size, 0.58 * length),
                (0.1 * size, 0.8 * length),
                (0, length),
            ]
            shape.lathe(tone("#4a9a52", rng.uniform(-0.25, 0.15)), outline, sides=4, squash=(0.2, 1))


def table_lamp(shape: Shape, colour: str, at: Point) -> None:
    shape.lathe(Paint(colour, shine=0.3), [(0.05, 0), (0.07, 0.07), (0.02, 0.17), (0.012, 0.26)], at, 8)
    shape.lathe(Paint("#ffe9b8", glow=True), [(0.125, 0.24), (0.08, 0.42), (0, 0.42)], at, 10)


def towel(shape: Shape, colour: str, x: tuple[float, float], y: float, z: tuple[float, float]) -> None:
    shape.box(colour, x, (y - 0.025, y + 0.025), z, soft=0.02)
    shape.decal(tone(colour, 0.6), (x[0] + 0.01, x[1] - 0.01), y - 0.03, (z[0] + 0.06, z[0] + 0.1))


def tap(shape: Shape, at: Point) -> None:
    with shape.at(at):
        shape.tube(CHROME, 0.016, (0, 0, 0), (0, 0, 0.1), (0, -0.04, 0.14), (0, -0.11, 0.135), (0, -0.13, 0.1))
        for side in (-0.08, 0.08):
            shape.drum(CHROME, 0.022, 0.05, (side, 0, 0), 6)
