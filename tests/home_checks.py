"""What every home must pass, whether built-in or generated. benchmarks/homes.py runs these too."""

import cmath
import math
from itertools import combinations, permutations

import numpy as np

from svlta.generation.activity.vocabulary import ROOMS
from svlta.generation.homes.plane import clearance, free_run, grown
from svlta.generation.simulator.acting.camera import SWAY
from svlta.generation.simulator.acting.cameras import flight_of
from svlta.generation.simulator.acting.journeys import Journey, track_of


def spacing_faults(home):
    pairs = combinations(home.paper_places.items(), 2)
    return [(name, other, "too near") for (name, one), (other, two) in pairs if abs(one.spot - two.spot) <= 0.9]


def route_faults(home):
    return [(*pair, "too far") for pair in permutations(home.places, 2) if not home.metres(*pair) < 25]


def journeys(home, places):
    """A walk to each of the places from each other, or a run if it is another room."""
    return [
        Journey("run" if goal in ROOMS else "walk", origin, goal)
        for origin, goal in permutations(places, 2)
        if home.places[origin].room != goal
    ]


def journey_faults(home, journey, stands_back=False):
    track, flight = track_of(home, journey), flight_of(home, journey, stands_back)
    points = np.array(track.points)
    views = [flight.view(share) for share in np.linspace(0, 1, len(points))]
    to_camera = np.array([cmath.rect(view.distance, view.bearing + sway) for sway in (-SWAY, SWAY) for view in views])
    turning = np.abs(np.diff([view.bearing for view in views])).max() * len(points) / track.seconds
    checks = {
        "brushes furniture": clearance(points, home.obstacles).min() < 0.2,
        "is hidden": free_run(np.tile(points, 2), to_camera, grown(home.screens, 0.02)).min() < 1,
        "is too near": abs(to_camera).min() < 0.9,
        "is whirled round": turning > math.radians(200),
    }
    return [(journey.origin, journey.goal, fault) for fault, failed in checks.items() if failed]
