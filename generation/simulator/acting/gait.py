"""Getting about on foot: a smooth track through time, and footsteps along it that never slide."""

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from svlta.generation.homes.people import PEOPLE

TICK = 0.05  # seconds between a track's samples
_FEET_APART = 0.1  # from the middle of the body
_SPEEDING_UP = 1.1  # seconds


def ease(value: float, start: float = 0.0, end: float = 1.0) -> float:
    """From 0 at `start` to 1 at `end`. It keeps a little speed at both, so a motion shows from its first frame."""
    x = min(max((value - start) / (end - start), 0.0), 1.0)
    return 0.25 * x + 0.75 * x * x * (3 - 2 * x)


def smoothstep(x: np.ndarray) -> np.ndarray:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)


def nearest_turn(angle: float, near: float) -> float:
    """The same direction, within half a turn of `near`."""
    return near + math.remainder(angle - near, math.tau)


def between(samples: list, share: float):  # type: ignore[no-untyped-def]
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


class Track:
    """Where the body is and which way it faces, from standing to standing."""

    def __init__(self, points: np.ndarray, facings: np.ndarray, seconds: float, gait: str) -> None:
        self.points = points.tolist()
        self.facings = facings.tolist()
        self.seconds = seconds
        self.gait = PEOPLE["gaits"][gait]
        pace = (abs(np.gradient(points)) * (len(points) - 1) / seconds / self.gait["speed"]).clip(0, 1)
        pace[[0, -1]] = 0
        self._paces = pace.tolist()
        self._steps = max(round(seconds / self.gait["step"]), 2)
        self._step = seconds / self._steps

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

    def pace(self, time: float) -> float:
        """The share of the gait's full speed."""
        return between(self._paces, time / self.seconds)

    def swing(self, time: float) -> float:
        """From -1 to 1 and back with the strides: positive while the left foot leads."""
        return math.cos(math.pi * (time / self._step - 1))

    def bounce(self, time: float) -> float:
        """0 in the middle of each stance, and 1 between them."""
        return math.cos(math.pi * time / self._step) ** 2

    def foot(self, index: int, time: float) -> Foot:
        """The feet take the steps in turn. Each lands where the body will be in the middle of its stance."""
        last = self._steps - 1
        own_nearest = 2 * round((time / self._step - 0.5 - index) / 2) + index
        own_last = last - (last - index) % 2
        step = min(max(own_nearest, index), own_last)
        middle = (step + 0.5) * self._step
        before = middle - self._step if step > 1 else 0.0
        after = middle + self._step if step < last - 1 else self.seconds
        old, new = (feet_together(*self.body(moment))[index] for moment in (before, after))
        pace = self.pace(middle)
        in_air = 2 * min(self._step * (0.42 + (self.gait["air"] - 0.42) * pace), middle, self.seconds - middle)
        share = min(max((time - middle) / in_air + 0.5, 0.0), 1.0)
        moved = share * share * (3 - 2 * share)
        # The heel kicks up early in the swing, and comes down first.
        early = ease(share * (1.6 - 0.6 * share))
        arc = math.sin(math.pi * early) * min(8 * abs(new.at - old.at), 1)
        lift = (0.04 + (self.gait["lift"] - 0.04) * pace) * arc
        tip = pace * (0.3 + 2 * self.gait["lift"]) * math.sin(2 * math.pi * early) * (1 if early < 0.5 else 0.3)
        return Foot(old.at + (new.at - old.at) * moved, old.facing + (new.facing - old.facing) * moved, lift, tip)


def _rounded(path: np.ndarray) -> np.ndarray:
    """The path with its corners rounded and its ends where they were."""
    padded = np.pad(path, 24, mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, 6)[24:-24]
