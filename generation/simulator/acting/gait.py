"""Getting about on foot: a smooth track through time, and footsteps along it that never slide."""

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from svlta.generation.homes.people import PEOPLE

TICK = 0.05  # seconds between a track's samples
_FEET_APART = 0.1  # from the middle of the body
_AIR_AT_REST, _LIFT_AT_REST = 0.48, 0.02  # of steps on the spot
_ROLL = 0.35  # how much sooner the heel leaves the ground than the toes, as a share of the time in the air
_EARLY = 0.03  # seconds: a foot pushes further behind the body than it lands ahead
_SPEEDING_UP = 1.1  # seconds


def ease(value: float, start: float = 0.0, end: float = 1.0) -> float:
    """From 0 at `start` to 1 at `end`. It keeps a little speed at both, so a motion shows from its first frame."""
    x = min(max((value - start) / (end - start), 0.0), 1.0)
    return 0.25 * x + 0.75 * _smooth(x)


def smoothstep(x: np.ndarray) -> np.ndarray:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)


def nearest_turn(angle: float, near: float) -> float:
    """The same direction, within half a turn of `near`."""
    return near + math.remainder(angle - near, math.tau)


def between(samples: list[Any], share: float) -> Any:
    """The value at a share of the way through evenly spaced samples."""
    position = min(max(share, 0.0), 1.0) * (len(samples) - 1)
    index = min(int(position), len(samples) - 2)
    return samples[index] + (samples[index + 1] - samples[index]) * (position - index)


@dataclass(frozen=True, slots=True)
class Foot:
    at: complex
    facing: float
    lift: float = 0.0
    tip: float = 0.0
    """How far the toes point down, in radians."""


def feet_together(at: complex, facing: float) -> tuple[Foot, Foot]:
    left = cmath.rect(_FEET_APART, facing + math.pi / 2)
    return Foot(at + left, facing), Foot(at - left, facing)


@dataclass(frozen=True, slots=True)
class _Stride:
    """One foot's way from one footprint to the next."""

    old: Foot
    new: Foot
    middle: float
    in_air: float
    """Seconds, half of them before the `middle`."""
    lift: float
    push: float
    """How far the heel has risen as the foot leaves the ground, in radians."""
    roll: float

    def foot(self, time: float) -> Foot:
        share = (time - self.middle) / self.in_air + 0.5
        pushing_off, landing = _hump(share, -self.roll, 0.8), _hump(share, 0.55, 1 + self.roll)
        tip = self.push * (1.5 * pushing_off - 0.4 * landing)
        if not 0 < share < 1:
            standing = self.old if share <= 0 else self.new
            return Foot(standing.at, standing.facing, 0.0, tip)
        # A foot that is lifted high trails longer, and then reaches further.
        moved = _smooth(share + (_smooth(share) - share) * min(2 * self.lift, 1))
        lift = self.lift * math.sin(math.pi * share)
        old, new = self.old, self.new
        return Foot(old.at + (new.at - old.at) * moved, old.facing + (new.facing - old.facing) * moved, lift, tip)


def _smooth(share: float) -> float:
    return share * share * (3 - 2 * share)


def _hump(value: float, start: float, end: float) -> float:
    return math.sin(math.pi * (value - start) / (end - start)) ** 2 if start < value < end else 0.0


class Track:
    """Where the body is and which way it faces, from standing to standing."""

    def __init__(self, points: np.ndarray, facings: np.ndarray, seconds: float, gait: str) -> None:
        self.points = points.tolist()
        self.facings = facings.tolist()
        self.seconds = seconds
        self.gait = PEOPLE["gaits"][gait]
        speeds = abs(np.gradient(points)) * (len(points) - 1) / seconds
        speeds[[0, -1]] = 0
        self._speeds = speeds.tolist()
        self._steps = max(round(seconds / self.gait["step"]), 2)
        self._step = seconds / self._steps
        self._strides: dict[int, _Stride] = {}

    @classmethod
    def along(cls, route: np.ndarray, first: float, last: float, seconds: float, gait: str) -> "Track":
        """Follow the route, turning from the facing `first` at its start and to `last` at its end."""
        times = np.linspace(0, seconds, round(seconds / TICK) + 1)
        distance = np.concatenate([[0], np.cumsum(abs(np.diff(route)))])
        even = np.linspace(0, distance[-1], max(round(distance[-1] / 0.04), 8))
        path = _rounded(np.interp(even, distance, route))
        speed = smoothstep((times - 0.15) / _SPEEDING_UP) * smoothstep((seconds - 0.15 - times) / _SPEEDING_UP)
        covered = np.cumsum(speed) / speed.sum() * distance[-1]
        ahead = gaussian_filter1d(np.interp(covered, even, np.unwrap(np.angle(np.gradient(path)))), 3, mode="nearest")
        turning = min(1.1, seconds / 2)
        facings = ahead + (nearest_turn(first, ahead[0]) - ahead[0]) * (1 - smoothstep(times / turning))
        facings += (nearest_turn(last, ahead[-1]) - ahead[-1]) * (1 - smoothstep((seconds - times) / turning))
        return cls(np.interp(covered, even, path), facings, seconds, gait)

    @classmethod
    @lru_cache(maxsize=64)
    def shuffle(cls, start: complex, end: complex, first: float, last: float) -> "Track":
        """A few small steps, or a turn on the spot."""
        share = smoothstep(np.linspace(0, 1, 30))
        return cls(start + (end - start) * share, first + (last - first) * share, 1.5, "walk")

    def body(self, time: float) -> tuple[complex, float]:
        return between(self.points, time / self.seconds), between(self.facings, time / self.seconds)

    def speed(self, time: float) -> float:
        return between(self._speeds, time / self.seconds)

    def step_length(self, time: float) -> float:
        return self.speed(time) * self._step

    def pace(self, time: float) -> float:
        """From 0 at rest to 1 in full stride."""
        return min(self.speed(time) / self.gait["in_stride"], 1.0)

    def swing(self, time: float) -> float:
        """From -1 to 1 and back with the strides: positive while the left foot leads."""
        return math.cos(math.pi * (time / self._step - 1))

    def bounce(self, time: float) -> float:
        """0 in the middle of each stance, and 1 between them."""
        return math.cos(math.pi * time / self._step) ** 2

    def foot(self, index: int, time: float) -> Foot:
        """The feet take the steps in turn."""
        own_steps = range(index, self._steps, 2)
        nearest = round((time / self._step - 0.5 - index) / 2)
        step = own_steps[min(max(nearest, 0), len(own_steps) - 1)]
        # Even frames of a video meet few of its strides.
        if step not in self._strides:
            self._strides[step] = self._stride(step)
        return self._strides[step].foot(time)

    def _stride(self, step: int) -> _Stride:
        """The foot lands where the body will be just before the middle of its stance."""
        middle = (step + 0.5) * self._step
        before = middle - self._step - _EARLY if step > 1 else 0.0
        after = middle + self._step - _EARLY if step < self._steps - 2 else self.seconds
        old, new = (feet_together(*self.body(moment))[step % 2] for moment in (before, after))
        pace = self.pace(middle)
        air = _AIR_AT_REST + (self.gait["air"] - _AIR_AT_REST) * pace
        in_air = 2 * min(self._step * air, middle, self.seconds - middle)
        # A knee that was raised for the last step would have to drop straight back.
        going_on = min(pace, self.pace(middle + 0.7 * self._step))
        lift = (_LIFT_AT_REST + (self.gait["lift"] - _LIFT_AT_REST) * going_on) * min(8 * abs(new.at - old.at), 1)
        # The first and the last step leave no time to roll off the foot or onto it.
        push = self.gait["push"] * pace if 0 < step < self._steps - 1 else 0.0
        return _Stride(old, new, middle, in_air, lift, push, roll=min(self._step / in_air - 0.5, _ROLL))


def _rounded(path: np.ndarray) -> np.ndarray:
    """The path with its corners rounded and its ends where they were."""
    padded = np.pad(path, 24, mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, 6)[24:-24]
