"""The way from one place to another, through time."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.people import PEOPLE
from svlta.generation.simulator.acting.gait import Track

_KEPT = 512  # enough for the stories of one home


class Journey(NamedTuple):
    gait: str
    origin: str
    goal: str
    around: tuple[str, ...] = ()
    """The places of people who stand in the way."""
    turned: bool = False
    """The person sets out with their back to the origin."""


@cached_by_home(maxsize=_KEPT)
def route_of(layout: Layout, origin: str, goal: str, around: tuple[str, ...]) -> np.ndarray | None:
    return layout.route(origin, goal, around)


@cached_by_home(maxsize=_KEPT)
def track_of(layout: Layout, journey: Journey) -> Track:
    """At its natural pace. The journey must have a route."""
    route = route_of(layout, journey.origin, journey.goal, journey.around)
    assert route is not None
    metres = round(float(abs(np.diff(route)).sum()), 2)
    seconds = PEOPLE["seconds"][journey.gait] + metres / PEOPLE["gaits"][journey.gait]["speed"]
    first = cmath.phase(layout.places[journey.origin].facing) + math.pi * journey.turned
    last = cmath.phase(layout.places[journey.goal].facing)
    return Track.along(route, first, last, seconds, journey.gait)
