"""A skirt: one piece of cloth that hangs from the hips and is stretched round both thighs, wherever they are."""

import numpy as np

from svlta.generation.simulator.graphics.mesh import Shape

SIDES = 12
TOP = (0.18, 0.126)  # half its width and half its depth, at the hips

# Rings of radius and z, from the bottom up: the lining, the hem on both sides of its crease, and above that.
_HANGING = [(0.0, -0.32), (0.135, -0.38), (0.135, -0.38), (0.118, -0.15)]
_ON_THE_LAP = [(0.0, -0.36), (0.082, -0.37), (0.082, -0.37), (0.1, -0.15)]
_WRAP = 6.0  # how sharply the cloth goes over from one thigh to the other, per metre


def skirt(shape: Shape, colour: str) -> None:
    """The cloth, with the points that `draped` moves."""
    shape.lathe(colour, [*_HANGING, (TOP[0], 0)], sides=SIDES)


def _rings(profile: list[tuple[float, float]], wide: float, deep: float, w: float) -> np.ndarray:
    """[point, 4], ready for a matrix: `w` is 1 for points and 0 for directions."""
    around = np.linspace(0, 2 * np.pi, SIDES + 1)
    radii, heights = np.array(profile).T[:, :, None]
    columns = np.broadcast_arrays(wide * radii * np.cos(around), deep * radii * np.sin(around), heights, np.array(w))
    return np.stack(columns, axis=-1).reshape(-1, 4).astype(np.float32)


_WAIST = _rings([(1, 0)], *TOP, w=1)
_TIGHT = _rings(_ON_THE_LAP, 0.9, 1, w=1)
_FLARE = _rings(_HANGING, 0.9, 1, w=1) - _TIGHT
_OUTWARDS = _rings([(0, 0), (1, 0), (1, 0), (1, 0)], _WRAP, _WRAP, w=0)
_NORMALS = _rings([(0, -1), (0, -1), (0.98, 0.2), (0.98, 0.2), (0.98, 0.2)], 1, 1, w=0)


def draped(trunk: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cloth's points and normals, given the matrices of the trunk and the thighs."""
    between = (left + right) / 2
    # It flares only as far as it hangs.
    rings = _TIGHT + _FLARE * between[2, 2] ** 2
    apart = rings @ (left - right)
    # Each point rests on the thigh that is further out on its side.
    to_left = np.einsum("pi,pi->p", apart, _OUTWARDS @ between).clip(-0.5, 0.5)
    points = np.concatenate([rings @ between + apart * to_left[:, None], _WAIST @ trunk])
    return points[:, :3], (_NORMALS @ between)[:, :3]
