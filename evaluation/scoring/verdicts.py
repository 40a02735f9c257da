"""When a lead counts. `score`, `compare` and the leaderboard all ask here, so they cannot disagree."""

from collections.abc import Sequence
from typing import Literal

MIN_VIDEOS = 10  # with fewer, resampling them says little
_SAME = 1e-6

Verdict = Literal["better", "worse", "unclear", "too early"]
AGAINST_GUESSING = {"better": "beats", "worse": "is worse than", "unclear": "does not beat"}


def against_guessing(lead_interval: Sequence[float], videos: int) -> Verdict:
    low, high = lead_interval
    if videos < MIN_VIDEOS:
        return "too early"
    return "better" if low > _SAME else "worse" if high < -_SAME else "unclear"


def against_another(lead: float, p: float, videos: int) -> Verdict:
    if videos < MIN_VIDEOS:
        return "too early"
    return "unclear" if p >= 0.05 else "better" if lead > 0 else "worse"
