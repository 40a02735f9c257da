"""Somebody who is doing nothing still breathes, looks about and shifts their weight."""

import cmath
import math
from functools import lru_cache
from random import Random

from svlta.generation.simulator.acting.body import Pose

_FADE = 0.9  # seconds at each end of a pause
_PERIODS = (7.0, 9.0, 5.5, 3.8)  # of looking, shifting, nodding and breathing, in seconds


def idle(pose: Pose, seconds: float, length: float, seated: bool, chance: str) -> None:
    """Pose the person some seconds into a pause. It starts and ends at rest, so any step can come before or after."""
    fade = min(seconds / _FADE, (length - seconds) / _FADE, 1)
    weight = fade * fade * (3 - 2 * fade)
    look, shift, nod, breath = (weight * _wave(seconds, *rhythm) for rhythm in _rhythms(chance))
    # People hold a look, and a stance, and then change it quickly.
    pose.glance += 0.6 * math.tanh(2 * look)
    pose.twist += 0.14 * math.tanh(2 * look)
    pose.nod += 0.12 * nod
    pose.bend += 0.015 * breath
    for hand, sign in zip(pose.hands, (-1, 1), strict=True):
        hand.swing += 0.02 * (breath + sign * shift)
    if not seated:
        lean = math.tanh(2 * shift)
        pose.at += cmath.rect(0.04 * lean, pose.facing + math.pi / 2)
        pose.height -= 0.008 * lean * lean


@lru_cache(maxsize=64)
def _rhythms(chance: str) -> list[tuple[float, float]]:
    """The period and phase of each movement."""
    rng = Random(chance)
    return [(period * rng.uniform(0.75, 1.3), rng.uniform(0, math.tau)) for period in _PERIODS]


def _wave(seconds: float, period: float, phase: float) -> float:
    """Two sines that never fall into step, so that a long pause does not repeat itself."""
    angle = math.tau * seconds / period + phase
    return 0.65 * math.sin(angle) + 0.35 * math.sin(0.618 * angle + 2 * phase)
