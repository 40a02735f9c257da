"""The things that can be carried, at up to twice life size. Each stands at the origin, with its handle towards -y."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svlta.generation.simulator.assets.parts import ASSETS, BLACK, CHINA, GLASS, STEEL, Colours, asset, printed
from svlta.generation.simulator.graphics.mesh import Paint, Shape

_RIM = Paint("#eaf6fb", shine=0.5)
_GLASS_SIDES = 14
_NO_PALETTE = Colours(*["#808080"] * 6)  # these things look the same in every home


@dataclass(frozen=True)
class Liquid:
    """What a glass holds."""

    paint: Paint
    bowl: tuple[tuple[float, float], ...]
    """The inside of the glass, as (radius, z) from the middle of its bottom to its rim."""
    level: float

    def points(self, tip: float) -> np.ndarray:
        """[ring, side, 3]: the bowl where it is wet, then the surface's edge and middle.

        `tip` lowers the -y side, but not so far that the middle of the bottom is left dry.
        """
        radii, heights = np.array(self.bowl).T[:, :, None]
        around = np.linspace(0, math.tau, _GLASS_SIDES + 1)
        bowl = np.stack(np.broadcast_arrays(radii * np.cos(around), radii * np.sin(around), heights), axis=-1)
        altitude = bowl @ (0, math.sin(tip), math.cos(tip))
        # What would rise above the rim has been drunk.
        surface = min(self.level * math.cos(tip), altitude[-1].min() - 0.001)
        dry = np.maximum.accumulate(altitude > surface)
        first_dry, sides = dry.argmax(axis=0), np.arange(len(around))
        above, below = (first_dry, sides), (first_dry - 1, sides)
        share = (surface - altitude[below]) / (altitude[above] - altitude[below])
        edge = bowl[below] + (bowl[above] - bowl[below]) * share[:, None]
        middle = np.broadcast_to(edge[1:].mean(axis=0), edge.shape)
        return np.concatenate([np.where(dry[..., None], edge, bowl), [edge, middle]])


LIQUIDS = {
    "waterglass": Liquid(Paint("#5ab4ec", alpha=0.62, shine=0.9), ((0, 0.021), (0.055, 0.021), (0.073, 0.23)), 0.165),
    "wineglass": Liquid(
        Paint("#8c1230", shine=0.5),
        ((0, 0.145), (0.048, 0.168), (0.068, 0.205), (0.072, 0.235), (0.068, 0.28), (0.054, 0.33)),
        0.245,
    ),
}
# A cap flips open about a line along x through this (y, z), so that it hangs below the drinker's lips.
HINGES = {"milk": (-0.07, 0.283), "juice": (-0.026, 0.32)}


def shape_of(thing: str) -> Shape:
    shape = Shape()
    ASSETS[thing](shape, _NO_PALETTE)
    return shape


def _pour(shape: Shape, liquid: Liquid) -> None:
    part = shape.part("liquid")
    part.lathe(liquid.paint, [*liquid.bowl, liquid.bowl[-1], (0, liquid.bowl[-1][1])], sides=_GLASS_SIDES)
    part.meshes[0].points[:] = liquid.points(0).reshape(-1, 3)


def _label(shape: Shape, texture: str, radius: float, z: tuple[float, float]) -> None:
    """Wrap a label twice round a cylinder."""
    paint = replace(printed(texture), layer=2)
    for start in (math.pi, 0):
        turn = np.linspace(start, start + math.pi, 9)
        shape.sheet(paint, np.array([[(radius * math.cos(a), radius * math.sin(a), up) for a in turn] for up in z]))


def _ring(shape: Shape, radius: float, z: float) -> None:
    shape.lathe(
        _RIM,
        [(radius, z - 0.004), (radius + 0.002, z), (radius - 0.003, z + 0.003), (radius - 0.005, z - 0.004)],
        sides=14,
    )


def _cap(shape: Shape, colour: str, radius: float, z: tuple[float, float]) -> None:
    shape.lathe(colour, [(0, z[0]), (radius, z[0]), (radius, z[1]), (0, z[1])], sides=10)


@asset
def waterglass(shape: Shape, colours: Colours) -> None:
    shape.lathe(Paint("#9ccfe8", shine=0.6), [(0, 0), (0.058, 0), (0.06, 0.02), (0, 0.02)], sides=14)
    _pour(shape, LIQUIDS["waterglass"])
    shape.lathe(GLASS, [(0.06, 0.02), (0.078, 0.23), (0.078, 0.23), (0.075, 0.23), (0.069, 0.165)], sides=14)
    _ring(shape, 0.078, 0.23)


@asset
def wineglass(shape: Shape, colours: Colours) -> None:
    stem = [(0, 0), (0.062, 0), (0.058, 0.006), (0.011, 0.018), (0.008, 0.13), (0.02, 0.15)]
    shape.lathe(Paint("#c4dfea", shine=0.8), stem, sides=12)
    _pour(shape, LIQUIDS["wineglass"])
    bowl = [(0.02, 0.148), (0.052, 0.166), (0.072, 0.204), (0.076, 0.235), (0.072, 0.28), (0.058, 0.33)]
    shape.lathe(replace(GLASS, alpha=0.24), [*bowl, (0.058, 0.33), (0.056, 0.33), (0.073, 0.245)], sides=14)
    _ring(shape, 0.058, 0.33)


@asset
def milk(shape: Shape, colours: Colours) -> None:
    for degrees in (0, 90, 180, 270):
        with shape.at((0, 0, 0), z=degrees):
            shape.panel(printed("milk"), 0.068, -0.068, (0, 0.25))
    shape.box("#ffffff", 0.068, 0.068, (0, 0.25), without=("left", "right", "front", "back"))
    with shape.at((0, 0, 0.25), x=90, z=90):
        shape.slab("#3f82dc", [(-0.068, 0), (0.068, 0), (0, 0.06)], (-0.068, 0.068))
    shape.box("#ffffff", 0.068, 0.005, (0.3, 0.33))
    cap = shape.part("cap")
    spout = (0, -0.04, 0.276)
    with shape.at(spout, x=41):
        shape.lathe("#ffffff", [(0.017, 0), (0.017, 0.04), (0.017, 0.04), (0.013, 0.04)], sides=8)
        shape.drum("#b9bfc6", 0.014, 0.039, sides=8)
    with cap.at(spout, x=41):
        _cap(cap, "#ffffff", 0.022, (0.024, 0.045))


@asset
def juice(shape: Shape, colours: Colours) -> None:
    shape.lathe(
        Paint("#ff9a14", shine=0.5),
        [(0, 0), (0.06, 0), (0.07, 0.015), (0.07, 0.21), (0.055, 0.26), (0.026, 0.3), (0.022, 0.34)],
        sides=14,
    )
    shape.drum("#b85f08", 0.021, 0.002, (0, 0, 0.336), 10)
    _cap(shape.part("cap"), "#2f9a3c", 0.03, (0.318, 0.35))
    _label(shape, "juice", 0.074, (0.05, 0.19))


@asset
def cereal(shape: Shape, colours: Colours) -> None:
    shape.box("#e8a81c", 0.135, 0.052, (0, 0.38), without=("front", "back"))
    shape.box(Paint("#d8322c", layer=2), 0.137, 0.05, (0.26, 0.36), without=("front", "back", "top", "bottom"))
    for degrees in (0, 180):
        with shape.at((0, 0, 0), z=degrees):
            shape.panel(printed("cereal"), 0.135, -0.052, (0, 0.38))


@asset
def chips(shape: Shape, colours: Colours) -> None:
    across, up = np.meshgrid(np.linspace(-1, 1, 7), np.linspace(-1, 1, 9))
    puff = 0.07 * np.sqrt((1 - across**2) * (1 - up**4)) * (1 + 0.12 * np.sin(9 * across + 7 * up))
    face = np.stack([across * (0.122 + 0.018 * up**2), -puff, 0.18 * (up + 1)], axis=-1)
    for degrees in (0, 180):
        with shape.at((0, 0, 0), z=degrees):
            shape.sheet(Paint("#ffffff", shine=0.3, texture=("chips",)), face)


@asset
def salmon(shape: Shape, colours: Colours) -> None:
    shape.box("#2c3340", 0.115, 0.2, (0, 0.014), soft=0.012)
    across, along = np.meshgrid(np.linspace(-1, 1, 7), np.array([-1, -0.97, -0.6, -0.2, 0.2, 0.6, 0.95, 1]))
    height = (0.062 - 0.012 * along) * np.sqrt(1 - across**4) * (abs(along) < 1)
    shape.sheet(printed("fillet"), np.stack([across * (0.08 - 0.014 * along), along * 0.175, 0.014 + height], axis=-1))
    with shape.at((0.015, 0.06, 0.072), y=10):
        shape.drum("#f2d530", 0.036, 0.008, sides=10)
        shape.drum("#fdf2a8", 0.029, 0.011, sides=10)
    shape.ball("#3f9a44", (0.02, 0.032, 0.012), (-0.02, 0.0, 0.08), 6)


@asset
def cutleryfork(shape: Shape, colours: Colours) -> None:
    silver = Paint("#aab2bc", shine=0.5)
    shape.slab(
        silver,
        [(0, -0.205), (0.02, -0.195), (0.025, -0.16), (0.011, 0.03), (-0.011, 0.03), (-0.025, -0.16), (-0.02, -0.195)],
        (0, 0.016),
    )
    with shape.at((0, 0.025, 0), x=12):
        shape.slab(
            silver,
            [(0.011, 0), (0.038, 0.035), (0.04, 0.075), (-0.04, 0.075), (-0.038, 0.035), (-0.011, 0)],
            (0, 0.014),
        )
        for x in (-0.034, -0.0113, 0.0113, 0.034):
            shape.slab(
                silver, [(x - 0.0062, 0.07), (x + 0.0062, 0.07), (x + 0.003, 0.18), (x - 0.003, 0.18)], (0.002, 0.012)
            )


@asset
def plate(shape: Shape, colours: Colours) -> None:
    shape.lathe(CHINA, [(0, 0), (0.09, 0), (0.175, 0.032), (0.175, 0.038)], sides=20)
    shape.lathe("#3f6fb8", [(0.175, 0.038), (0.158, 0.034)], sides=20)
    shape.lathe(CHINA, [(0.158, 0.034), (0.122, 0.026)], sides=20)
    shape.lathe("#d9dde2", [(0.122, 0.026), (0.105, 0.012)], sides=20)
    shape.lathe(CHINA, [(0.105, 0.012), (0, 0.012)], sides=20)


@asset
def fryingpan(shape: Shape, colours: Colours) -> None:
    shape.lathe(Paint("#b5382f", shine=0.4), [(0, 0), (0.13, 0), (0.16, 0.025), (0.172, 0.062)], sides=18)
    shape.lathe(STEEL, [(0.172, 0.062), (0.162, 0.062)], sides=18)
    shape.lathe(Paint("#33363c", shine=0.35), [(0.162, 0.062), (0.135, 0.014), (0.135, 0.014), (0, 0.012)], sides=18)
    with shape.at((0, -0.165, 0.05), x=-10):
        shape.box(STEEL, 0.014, (-0.05, 0.005), 0.006)
        shape.box(BLACK, 0.021, (-0.25, -0.04), 0.014, soft=0.012)


@asset
def folder(shape: Shape, colours: Colours) -> None:
    shape.box("#d9a233", 0.13, 0.18, (0, 0.008))
    shape.box("#d9a233", (0.13, 0.155), (0.04, 0.17), (0, 0.008))
    with shape.at((0.012, 0, 0.008), z=-3):
        shape.box("#ffffff", 0.12, 0.165, (0, 0.01))
    with shape.at((-0.13, 0, 0.016), y=-10):
        shape.box("#f4c453", (0, 0.235), 0.18, (0, 0.006))
        shape.mat("#ffffff", (0.12, 0.18), (-0.08, 0.08), 0.01)


@asset
def paper(shape: Shape, colours: Colours) -> None:
    across, along = np.meshgrid(np.linspace(-1, 1, 4), np.linspace(-1, 1, 5))
    curl = 0.008 + 0.035 * np.maximum(across + along - 0.8, 0) ** 2
    page = np.stack([0.135 * across, 0.185 * along, curl], axis=-1)
    shape.sheet(printed("letter"), page)
    shape.sheet("#f2f2f2", page[:, ::-1] - (0, 0, 0.002))


@asset
def remotecontrol(shape: Shape, colours: Colours) -> None:
    shape.box(BLACK, 0.052, 0.17, (0, 0.036), soft=0.016)
    shape.drum("#e02a24", 0.013, 0.008, (-0.024, 0.14, 0.036), 8)
    shape.drum(STEEL, 0.032, 0.006, (0, -0.035, 0.036), 10)
    shape.drum(BLACK, 0.014, 0.009, (0, -0.035, 0.036), 8)
    for row in range(4):
        for x in (-0.027, 0, 0.027):
            shape.box("#d9dde2", (x - 0.009, x + 0.009), (0.015 + 0.027 * row, 0.032 + 0.027 * row), (0.036, 0.042))
    for index, colour in enumerate(("#e02a24", "#3fae4f", "#ffd21f", "#2a6fd0")):
        shape.box(colour, (-0.038 + 0.02 * index, -0.023 + 0.02 * index), (-0.11, -0.09), (0.036, 0.042))


@asset
def mouse(shape: Shape, colours: Colours) -> None:
    dome = [(0, 0), (0.066, 0), (0.07, 0.018), (0.062, 0.045), (0.04, 0.068), (0, 0.078)]
    shape.lathe(Paint("#3a3e47", shine=0.6), dome, sides=14, squash=(1, 1.68))
    shape.tube(STEEL, 0.003, (0, 0, 0.078), (0, 0.067, 0.069), (0, 0.104, 0.046), (0, 0.117, 0.02), sides=4)
    shape.tube(
        STEEL,
        0.003,
        *((x, 0, z) for x, z in ((-0.062, 0.046), (-0.04, 0.069), (0, 0.079), (0.04, 0.069), (0.062, 0.046))),
        sides=4,
    )
    shape.ball("#d9dde2", (0.009, 0.02, 0.018), (0, 0.062, 0.067))
    shape.tube(
        BLACK,
        0.005,
        (0, 0.11, 0.012),
        (0, 0.15, 0.012),
        (-0.03, 0.18, 0.012),
        (-0.08, 0.17, 0.012),
        (-0.11, 0.12, 0.012),
        sides=5,
    )


@asset
def facecream(shape: Shape, colours: Colours) -> None:
    shape.lathe(Paint("#f7dfe4", shine=0.4), [(0, 0), (0.07, 0), (0.082, 0.012), (0.082, 0.1)], sides=16)
    _label(shape, "cream", 0.085, (0.018, 0.094))
    shape.lathe(Paint("#e08aa8", shine=0.7), [(0.086, 0.1), (0.086, 0.135), (0.078, 0.143), (0, 0.143)], sides=16)
