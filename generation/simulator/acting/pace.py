"""The pace of a paper video, whose steps are stretched to many times their natural length."""

from collections.abc import Sequence
from random import Random

import numpy as np
from scipy.interpolate import PchipInterpolator

from svlta.generation.activity.home import Home
from svlta.generation.simulator.acting.cues import Cue

_WAVER_FRAMES = 22  # between changes of pace


def wavering_shares(cues: Sequence[Cue], home: Home, rng: Random) -> np.ndarray:
    """How far through its step the middle of each frame is.

    The pace eases from one step's to the next's and wavers within each, so no jump in speed gives a boundary away.
    """
    # The knots of the curve from frames to natural time.
    frames, natural = [0.0], [0.0]
    starts, lengths = [], []
    for cue in cues:
        place = cue.stance.place
        length = home.natural_frames(cue.action, place, cue.journey.goal if cue.journey else place)
        starts.append(natural[-1])
        lengths.append(length)
        # A step that is played slowly has room to waver more. It starts and ends briskly, so its ends stay plain.
        waver = min(0.45 * max(cue.frames / length - 0.6, 0), 0.9)
        middle = [1 + waver * rng.choice((-1, -0.3, 0.5, 1)) for _ in range(max(cue.frames // _WAVER_FRAMES - 2, 1))]
        paces = np.cumsum([1 + waver, *middle, 1 + waver])
        frames += np.linspace(frames[-1], frames[-1] + cue.frames, len(paces) + 1)[1:].tolist()
        natural += (natural[-1] + length * paces / paces[-1]).tolist()
    counts = [cue.frames for cue in cues]
    clock = PchipInterpolator(frames, natural)(np.arange(sum(counts)) + 0.5)
    return (clock - np.repeat(starts, counts)) / np.repeat(lengths, counts)
