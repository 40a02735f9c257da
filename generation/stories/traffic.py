"""Keeping people clear of one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.simulator.acting.journeys import Journey, track_of

APART = 0.75  # metres. Each can lean 0.17 m out of where they stand, and they must never come within 0.4 m


@dataclass(frozen=True)
class Course:
    """Where somebody is from a frame on: along a path, and then at a place until they next move."""

    start: int
    place: str
    points: np.ndarray
    """[frames, 2]. At a place they may be at either end of its footprint. The last row holds for ever."""

    @classmethod
    def standing(cls, layout: Layout, place: str) -> "Course":
        return cls(0, place, np.array([layout.places[place].footprint]))

    @classmethod
    def moving(cls, layout: Layout, journey: Journey, start: int, frames: int) -> "Course":
        return cls(start, journey.goal, _path(layout, journey, frames))

    @property
    def arrival(self) -> int:
        return self.start + len(self.points) - 1

    def meets(self, other: "Course") -> bool:
        frames = np.arange(self.start, max(self.arrival, other.arrival) + 1)
        own, others = self._at(frames), other._at(frames)
        return bool(abs(own[:, :, None] - others[:, None]).min() < APART)

    def _at(self, frames: np.ndarray) -> np.ndarray:
        return self.points.take(frames - self.start, axis=0, mode="clip")


@cached_by_home(maxsize=2048)
def _path(layout: Layout, journey: Journey, frames: int) -> np.ndarray:
    """Kept, since somebody who is hindered tries the same move again and again."""
    points = track_of(layout, journey).points
    path = np.interp((np.arange(frames) + 0.5) * (len(points) - 1) / frames, np.arange(len(points)), points)
    return np.vstack([np.column_stack([path, path]), layout.places[journey.goal].footprint])


def crowded(layout: Layout, place: str, others: Sequence[str]) -> bool:
    """Whether somebody at the place would be too near people at the others."""
    footprint = layout.places[place].footprint
    return any(
        abs(own - point) < APART for other in others for point in layout.places[other].footprint for own in footprint
    )
