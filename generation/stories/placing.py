"""Where to stand the fixed camera."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from svlta.generation.homes.floorplan import Room
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.plane import clearance
from svlta.generation.recipes.recipe import Shot
from svlta.generation.stories.sight import Target, in_frame, in_sight, on_screen

_HEIGHT = 2.45  # well over everybody's head
_OFF_THE_WALL, _OFF_FURNITURE = 0.45, 0.3
_SPACING = 0.7
_LENSES = (56.0, 66.0, 76.0, 88.0, 102.0)  # degrees
_WIDEST_VIEW = 90.0  # the widest lens, less its edges
_PANS = np.linspace(-0.9, 0.9, 13).tolist()  # radians from the middle of the targets
_AIM_HEIGHT = 0.95
_ABOVE_THE_HORIZON = 0.12  # radians, at the frame's top
_BEST_EYES = 12  # the rest see too little to be worth aiming
_COMFORTABLE = 3.2  # metres. A nearer camera looks down too steeply to show the room


def best_shot(layout: Layout, room: Room, targets: Sequence[Target], weights: Sequence[float]) -> Shot:
    """The shot that shows the greatest weight of targets. Of equals, that which shows them large and central."""
    eyes = _eyes(layout, room)
    sighted = in_sight(layout, eyes, targets)
    points = np.array([target.point for target in targets])
    nearest = np.linalg.norm((eyes[:, None] - points)[..., :2], axis=-1).min(axis=1)
    crowding = 0.2 * np.maximum(_COMFORTABLE - nearest, 0)
    promise = _within_one_view(eyes, points, sighted * weights) - crowding
    kept = np.argsort(-promise.round(6), kind="stable")[:_BEST_EYES]
    options = [(eye, shot) for eye in kept for shot in _aimed(eyes[eye], points)]
    own_eyes = [eye for eye, _ in options]
    shots = [shot for _, shot in options]
    shown = sighted[own_eyes] & in_frame(shots, targets)
    offsets, widths = on_screen(shots, points)
    flaws = ((0.25 * offsets.clip(0, 1) ** 2 + 0.03 * widths) * shown).sum(axis=1) / shown.sum(axis=1).clip(1)
    worth = shown @ weights - min(weights) * (flaws + crowding[own_eyes]) / 2
    return shots[int(worth.round(6).argmax())]


def _within_one_view(eyes: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each eye, the most weight that the widest lens could hold. From mid-room all is in sight, but not at once."""
    towards = points[:, :2] - eyes[:, None, :2]
    bearings = np.degrees(np.arctan2(towards[..., 1], towards[..., 0]))
    fits = (bearings[:, None] - bearings[..., None]) % 360 < _WIDEST_VIEW
    return np.einsum("eft,et->ef", fits, weights).max(axis=1)


def _eyes(layout: Layout, room: Room) -> np.ndarray:
    west, south, east, north = room.box
    xs = np.linspace(west + _OFF_THE_WALL, east - _OFF_THE_WALL, round((east - west) / _SPACING))
    ys = np.linspace(south + _OFF_THE_WALL, north - _OFF_THE_WALL, round((north - south) / _SPACING))
    grid = (xs[:, None] + 1j * ys).ravel().round(2)
    grid = grid[clearance(grid, layout.screens).min(axis=1) > _OFF_FURNITURE]
    return np.column_stack([grid.real, grid.imag, np.full(len(grid), _HEIGHT)])


def _aimed(eye: np.ndarray, points: np.ndarray) -> list[Shot]:
    x, y, z = eye.tolist()
    towards = (points[:, 0] - x) + 1j * (points[:, 1] - y)
    distance = max(float(np.median(abs(towards))), 1.5)
    middle = cmath.phase(towards.sum())
    aims = (complex(x, y) + cmath.rect(distance, middle + pan) for pan in _PANS)
    heights = {lens: round(min(_AIM_HEIGHT, z - distance * _least_slope(lens)), 2) for lens in _LENSES}
    return [
        Shot((x, y, z), (round(aim.real, 2), round(aim.imag, 2), heights[lens]), lens)
        for aim in aims
        for lens in _LENSES
    ]


def _least_slope(lens: float) -> float:
    """A wide lens looks further down, or much of its frame would be ceiling."""
    half_high = math.atan(0.75 * math.tan(math.radians(lens / 2)))
    return math.tan(half_high - _ABOVE_THE_HORIZON)
