"""One following camera. It circles the person on a line of sight that is always clear, so it never needs to cut."""

import cmath
import math
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter

from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.places import SIGHT_MARGIN
from svlta.generation.homes.plane import clearance, free_run, grown
from svlta.generation.simulator.acting.gait import TICK, Track, between, nearest_turn, smoothstep

FIELD_OF_VIEW = 68.0  # degrees across a 4:3 frame
SWAY = 0.045  # radians by which the paper's camera drifts round the person
_FOLLOWING = 2.9  # metres from a person on the move
_CLOSE_UP = 1.5
_NEAREST = 1.0
_ELBOW = 0.4  # the part of a line of sight, beside the person, that needs no margin
_BRUSHING = 0.03
# For each try at a way round: how much room counts against turning, and the seconds that closing in takes at the ends.
_TRIES = ((1, 0.5), (4, 0.5), (16, 0.5), (64, 0.5), (4, 0.3), (256, 0.3), (16, 0.15))
_ANGLES = np.linspace(0, math.tau, 36, endpoint=False)
_RAYS = np.exp(1j * _ANGLES)
_TURNS = np.remainder(_ANGLES[:, None] - _ANGLES + math.pi, math.tau) - math.pi
_STRIDE = 5  # ticks between the moments at which the way round is chosen


@dataclass(frozen=True, slots=True)
class View:
    """The camera's bearing and distance from the person, and the point that it looks at, measured from the person."""

    bearing: float
    distance: float
    aim: complex
    aim_height: float
    height: float

    def closer(self, subject: complex, height: float, share: float) -> "View":
        """Lean in on something small, along the line of sight. `share` runs through the step, so the view returns."""
        weight = math.sin(math.pi * share) ** 2 * min(max(self.distance / _CLOSE_UP - 1, 0), 1)
        distance = self.distance + (_CLOSE_UP - self.distance) * min(1.6 * weight, 1)
        aim_height = self.aim_height + (0.68 + 0.46 * height - self.aim_height) * weight
        return View(self.bearing, distance, self.aim + (0.7 * subject - self.aim) * weight, aim_height, self.height)


def _near(points: np.ndarray, screens: np.ndarray) -> np.ndarray:
    """The screens that could come between the camera and a person at any of the points."""
    return screens[clearance(points.ravel()[::3], screens).min(axis=0) < _FOLLOWING + 1]


def _room_to_move(layout: Layout, points: np.ndarray, rays: np.ndarray) -> np.ndarray:
    screens = _near(points, grown(layout.screens, SIGHT_MARGIN))
    # Somebody who rounds a corner closely is inside the margin, which would leave the camera no room at all.
    room = _ELBOW + free_run(points + _ELBOW * rays, rays, screens)
    return np.minimum(room, _FOLLOWING + 0.6)


@cached_by_home(maxsize=128)
def view_of(layout: Layout, name: str) -> View:
    """The view of a person at a place: from beside them, with the front of the object in sight."""
    place = layout.places[name]
    if not place.use:
        room = minimum_filter(_room_to_move(layout, np.array([place.spot]), _RAYS), 5, mode="wrap")
        behind = abs(np.angle(-_RAYS / place.facing))
        box = next(other.box for other in layout.plan.rooms if other.name == place.room)
        outside = clearance(place.spot + 2.4 * _RAYS, grown(np.array([box]), -0.1))[:, 0]
        cramped = np.maximum(2.5 - room, 0)
        costs = abs(behind - 0.55) + 3 * outside + 2 * cramped
        best = costs.round(6).argmin()
        return View(float(_ANGLES[best]), min(2.5, float(room[best])), 0.6 * place.facing, 1.05, 1.75)
    aim = 0.68 * (place.focus - place.spot)
    aim_height = 0.86 + 0.3 * (place.frame.z + place.use["touch"][2])
    return View(cmath.phase(place.eye - place.spot), abs(place.eye - place.spot), aim, aim_height, 1.8)


class Flight:
    """The camera during a move, from the view of one place to the view of the next."""

    def __init__(self, layout: Layout, track: Track, first: View, last: View) -> None:
        points = np.array(track.points)
        times = np.linspace(0, track.seconds, len(points))
        blend = min(1.8, track.seconds / 2)
        leaving, arriving = 1 - smoothstep(times / blend), 1 - smoothstep((track.seconds - times) / blend)

        def mix(start: complex, middle: complex | np.ndarray, end: complex) -> np.ndarray:
            return middle + (start - middle) * leaving + (end - middle) * arriving

        following = _FOLLOWING if track.seconds > 4 else (first.distance + last.distance) / 2
        wanted = mix(first.distance, following, last.distance)
        tries = []
        for caution, easing in _TRIES:
            bearings = _bearings(layout, points, np.array(track.facings), first.bearing, last.bearing, caution)
            room = _room_to_move(layout, points, np.exp(1j * bearings))
            closer = _closing_in(wanted - room, times, easing)
            tries.append((_shortfall(layout, points, bearings, wanted - closer), bearings, closer))
            if tries[-1][0] <= 0:
                break
        _, bearings, closer = min(tries, key=itemgetter(0))
        self._samples = [
            channel.tolist()
            for channel in (
                bearings,
                wanted - closer,
                mix(first.aim, 0, last.aim),
                mix(first.aim_height, 1.08 + 0.2 * closer, last.aim_height),
                mix(first.height, 1.75, last.height),
            )
        ]

    def view(self, share: float) -> View:
        return View(*(between(channel, share) for channel in self._samples))


def _closing_in(lack: np.ndarray, times: np.ndarray, easing: float) -> np.ndarray:
    """It starts early and ends late, so that it is gradual but never less than a wall demands, except at the ends."""
    cramped = lack > 0
    closer = (lack[cramped] * np.exp(-(((times[:, None] - times[cramped]) / 0.7) ** 2))).max(axis=1, initial=0)
    return gaussian_filter1d(closer, 2) * smoothstep(times / easing) * smoothstep((times[-1] - times) / easing)


def _shortfall(layout: Layout, points: np.ndarray, bearings: np.ndarray, distances: np.ndarray) -> float:
    """By how many metres the camera comes too near the person or goes behind a screen, at its worst."""
    drifted = np.exp(1j * (bearings + np.array([[-SWAY], [SWAY]])))
    room = free_run(points, drifted, _near(points, grown(layout.screens, _BRUSHING)))
    return max(_NEAREST - distances.min(), (distances - room).max())


def _bearings(
    layout: Layout, points: np.ndarray, facings: np.ndarray, first: float, last: float, caution: float
) -> np.ndarray:
    """The cheapest way round the person, by dynamic programming: turn little, have room, and prefer to follow."""
    ticks = np.linspace(0, len(points) - 1, max(len(points) // _STRIDE, 4)).round().astype(int)
    room = minimum_filter(_room_to_move(layout, points[ticks, None], _RAYS[None]), 3, mode=("nearest", "wrap"))
    costs = np.maximum(_FOLLOWING - room, 0) ** 4 * 0.3 * caution + 0.06 * np.cos(_ANGLES - facings[ticks, None])
    turning = 5 * _TURNS**2

    def from_bearing(bearing: float) -> np.ndarray:
        return 15 * np.angle(_RAYS * cmath.rect(1, -bearing)) ** 2

    total = from_bearing(first) + costs[1]
    choices = []
    for cost in costs[2:-1]:
        options = turning + total
        choices.append(options.argmin(axis=1))
        total = options.min(axis=1) + cost
    way = [int((total + from_bearing(last)).argmin())]
    for choice in reversed(choices):
        way.append(choice[way[-1]])
    chosen = np.unwrap([first, *_ANGLES[way[::-1]], last])
    smooth = gaussian_filter1d(np.interp(np.arange(len(points)), ticks, chosen), 0.3 / TICK, mode="nearest")
    # Smoothing moved the ends, which must meet the still views exactly.
    fade = 1 - smoothstep(np.arange(len(points)) * TICK / 0.8)
    return smooth + (first - smooth[0]) * fade + (nearest_turn(last, smooth[-1]) - smooth[-1]) * fade[::-1]
