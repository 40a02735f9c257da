"""Shapes made ready to draw: built, stood in the home, and with their light baked into their colours."""

from dataclasses import replace

import numpy as np

from svlta.generation.homes.plane import Frame
from svlta.generation.simulator.assets import ASSETS, Colours
from svlta.generation.simulator.graphics.mesh import Mesh, Paint, Shape

Coloured = list[tuple[Mesh, np.ndarray]]

_NO_FLOOR = -9.0


def baked(shape: Shape, frame: Frame | None = None) -> Coloured:
    """The shape's meshes with their colours, standing in the frame, or else loose."""
    if frame is None:
        # A loose thing gets tipped up, so its underside is lit as its top is.
        lit = (replace(mesh, normals=np.where((0, 0, 1), abs(mesh.normals), mesh.normals)) for mesh in shape.meshes)
        return [(mesh, mesh.shaded(_NO_FLOOR)) for mesh in lit]
    x, y = frame.turn * frame.side, frame.turn * 1j
    linear = np.array([[x.real, y.real, 0], [x.imag, y.imag, 0], [0, 0, 1]])
    offset = np.array([frame.origin.real, frame.origin.imag, frame.z])
    return [(mesh.moved(linear, offset), mesh.shaded(-frame.z)) for mesh in shape.meshes]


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
