"""When a lead counts. `score`, `compare` and the leaderboard all ask here, so they cannot disagree."""

from typing import Any, Literal

MIN_VIDEOS = 10  # with fewer, resampling them says little
_SAME = 1e-6

Verdict = Literal["better", "worse", "unclear", "too early"]


def against_guessing(score: dict[str, Any]) -> Verdict:
    low, high = score["lead"]["ci"]
    if score["videos"] < MIN_VIDEOS:
        return "too early"
    return "better" if low > _SAME else "worse" if high < -_SAME else "unclear"


def against_another(lead: float, p: float, videos: int) -> Verdict:
    if videos < MIN_VIDEOS:
        return "too early"
    return "unclear" if p >= 0.05 else "better" if lead > 0 else "worse"
