"""The three cameras: the paper's, which leans in on each event, and the two for stories, which give nothing away."""

import cmath
import math
from dataclasses import replace
from random import Random
from typing import NamedTuple, Protocol

import numpy as np
from scipy.interpolate import PchipInterpolator

from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.plane import free_run, grown
from svlta.generation.recipes.recipe import Recipe, Shot
from svlta.generation.simulator.acting.camera import FIELD_OF_VIEW, SWAY, Flight, View, view_of
from svlta.generation.simulator.acting.cues import Cue
from svlta.generation.simulator.acting.journeys import Journey, track_of

_DRIFT_FRAMES = 32  # between changes of drift
_OVER_HEADS = 0.36  # how much higher a story's camera is, so that nobody walks through it
_STANDING_BACK = 2.2  # its least distance from the person, where the walls allow
_WALL_MARGIN = 0.25


class Subject(NamedTuple):
    """All that a camera is told of the person: where they stand or are going, and nothing of what they do there."""

    place: str
    journey: Journey | None
    share: float

    @classmethod
    def of(cls, cue: Cue, share: float) -> "Subject":
        return cls(cue.stance.place, cue.journey, share)


class Focus(NamedTuple):
    """Something small that is being handled, and how far through the step it is."""

    at: complex
    height: float
    share: float


class Camera(Protocol):
    def shot(self, frame: int, subject: Subject, focus: Focus | None) -> Shot: ...

    def bearing(self, place: str) -> float:
        """From a person at the place towards the camera."""
        ...


class Fixed:
    def __init__(self, layout: Layout, shot: Shot) -> None:
        self._layout = layout
        self._shot = shot

    def shot(self, frame: int, subject: Subject, focus: Focus | None = None) -> Shot:
        return self._shot

    def bearing(self, place: str) -> float:
        return cmath.phase(complex(*self._shot.eye[:2]) - self._layout.places[place].spot)


class Following:
    """It moves only when the person goes somewhere."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def shot(self, frame: int, subject: Subject, focus: Focus | None = None) -> Shot:
        anchor, view = _circling(self._layout, subject, stands_back=True)
        eye = anchor + cmath.rect(view.distance, view.bearing)
        return _shot(eye, view.height + _OVER_HEADS, anchor + view.aim, view.aim_height)

    def bearing(self, place: str) -> float:
        return view_of(self._layout, place).bearing


class Leaning(Following):
    """It drifts all the time, so its stopping does not mark the end of a move."""

    def __init__(self, layout: Layout, frames: int, rng: Random) -> None:
        super().__init__(layout)
        times = [-rng.uniform(0, _DRIFT_FRAMES)]
        while times[-1] < frames:
            times.append(times[-1] + _DRIFT_FRAMES * rng.uniform(0.6, 1.6))
        # Five values that wander between -1 and 1, now briskly and now hardly at all, with no regard to the steps.
        drift = PchipInterpolator(times, [[rng.uniform(-1, 1) for _ in range(5)] for _ in times])
        self._drift = drift(np.arange(frames))

    def shot(self, frame: int, subject: Subject, focus: Focus | None = None) -> Shot:
        anchor, view = _circling(self._layout, subject, stands_back=False)
        if focus:
            view = view.closer(focus.at - anchor, focus.height, focus.share)
        sway, breath, rise, pan, tilt = self._drift[frame].tolist()
        eye = anchor + cmath.rect(view.distance - 0.07 * (1 + breath), view.bearing + SWAY * sway)
        aim = anchor + view.aim + cmath.rect(0.07 * view.distance * pan, view.bearing + math.pi / 2)
        return _shot(eye, view.height + 0.08 * rise, aim, view.aim_height + 0.025 * view.distance * tilt)


def story_camera(recipe: Recipe, layout: Layout) -> Fixed | Following:
    return Fixed(layout, recipe.camera) if isinstance(recipe.camera, Shot) else Following(layout)


def _shot(eye: complex, eye_height: float, aim: complex, aim_height: float) -> Shot:
    return Shot((eye.real, eye.imag, eye_height), (aim.real, aim.imag, aim_height), FIELD_OF_VIEW)


def _circling(layout: Layout, subject: Subject, stands_back: bool) -> tuple[complex, View]:
    """The point that the camera circles, and its view from there."""
    if not subject.journey:
        return layout.places[subject.place].spot, _view(layout, subject.place, stands_back)
    track = track_of(layout, subject.journey)
    anchor, _ = track.body(min(max(subject.share, 0), 1) * track.seconds)
    return anchor, flight_of(layout, subject.journey, stands_back).view(subject.share)


@cached_by_home(maxsize=128)
def flight_of(layout: Layout, journey: Journey, stands_back: bool) -> Flight:
    first, last = (_view(layout, place, stands_back) for place in (journey.origin, journey.goal))
    return Flight(layout, track_of(layout, journey), first, last)


@cached_by_home(maxsize=256)
def _view(layout: Layout, place: str, stands_back: bool) -> View:
    view = view_of(layout, place)
    if not stands_back:
        return view
    spot = np.array(layout.places[place].spot)
    room = float(free_run(spot, np.exp(1j * np.array(view.bearing)), grown(layout.screens, _WALL_MARGIN)))
    return replace(view, distance=max(view.distance, min(_STANDING_BACK, room)))
