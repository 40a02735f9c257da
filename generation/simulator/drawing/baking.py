"""Shapes made ready to draw: built, stood in the home, and with their light baked into their colours."""

from dataclasses import replace

import numpy as np

from svlta.generation.homes.plan import WHITE_LIGHT
from svlta.generation.homes.plane import Frame
from svlta.generation.simulator.assets import ASSETS, Colours
from svlta.generation.simulator.graphics.mesh import Mesh, Paint, Shape, batches, joined, moved, rgb

Coloured = list[tuple[Mesh, np.ndarray]]

_NO_FLOOR = -9.0
_KEY_LIGHT = np.array([-0.42, -0.62, 0.66])
_SHEEN = np.array([-0.35, -0.8, 0.49])


def baked(shape: Shape, frame: Frame | None = None, light: str = WHITE_LIGHT) -> Coloured:
    """The shape's meshes with their colours, standing in the frame, or else loose."""
    return [_baked(meshes, frame, light) for meshes in batches(shape.meshes)]


def _baked(meshes: list[Mesh], frame: Frame | None, light: str) -> tuple[Mesh, np.ndarray]:
    """All at once, since most meshes have too few points to be worth a call of their own."""
    whole = joined(meshes)
    if frame is None:
        # A loose thing gets tipped up, so its underside is lit as its top is.
        whole = replace(whole, normals=np.where((0, 0, 1), abs(whole.normals), whole.normals))
        return whole, _colours(meshes, whole, _NO_FLOOR, light)
    x, y = frame.turn * frame.side, frame.turn * 1j
    linear = np.array([[x.real, y.real, 0], [x.imag, y.imag, 0], [0, 0, 1]])
    [standing] = moved([whole], linear, (frame.origin.real, frame.origin.imag, frame.z))
    return standing, _colours(meshes, whole, -frame.z, light)


def _colours(meshes: list[Mesh], whole: Mesh, floor: float, light: str) -> np.ndarray:
    """RGBA for each point. What glows keeps its own colour in any light."""
    paints = [(*rgb(mesh.paint.colour), mesh.paint.alpha, mesh.paint.shine, mesh.paint.glow) for mesh in meshes]
    base, alpha, shine, glow = np.hsplit(np.repeat(paints, [len(mesh.points) for mesh in meshes], axis=0), [3, 4, 5])
    shaded = _shaded(whole, base, shine, floor) if whole.light is None else base * whole.light
    return np.hstack([np.where(glow, base, shaded * rgb(light)), alpha])


def _shaded(mesh: Mesh, base: np.ndarray, shine: np.ndarray, floor: float) -> np.ndarray:
    """A warm key light from the front left, cool shade, and dusk towards z = `floor`."""
    key = np.maximum(mesh.normals @ _KEY_LIGHT, 0)[:, None]
    dusk = 0.8 + 0.2 * np.clip((mesh.points[:, 2:] - floor) / 0.9, 0, 1)
    light = ((0.63, 0.63, 0.67) + 0.09 * mesh.normals[:, 2:] + key * (0.47, 0.44, 0.37)) * dusk
    sheen = shine * (np.maximum(mesh.normals @ _SHEEN, 0)[:, None] ** 8 - 0.3)
    return np.clip(base * light + sheen * (0.25 + 0.3 * base), 0, 1)


def built(name: str, colours: Colours) -> Shape:
    shape = Shape()
    ASSETS[name](shape, colours)
    return shape


def soft_shadow(wide: float, long: float, depth: float) -> Coloured:
    shape = Shape()
    shape.lathe(Paint("#000000", alpha=0.5), [(wide, 0), (0.6 * wide, 0), (0, 0)], squash=(1, long / wide))
    # From the rim to the centre, in rings of 13 points.
    rings = [[0.1, 0.07, 0.05, alpha * depth] for alpha in (0, 0.75, 1)]
    return [(shape.meshes[0], np.repeat(rings, 13, axis=0))]
