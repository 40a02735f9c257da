"""Reading a model's answer. No span is better than a wrong one."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from svlta.evaluation.parsing.events import queried
from svlta.evaluation.parsing.mentions import Scale
from svlta.evaluation.parsing.notation import folded, plain
from svlta.evaluation.parsing.passages import finished_passages, passages
from svlta.evaluation.parsing.reading import asserted_span
from svlta.evaluation.parsing.wording import wording
from svlta.generation.common.errors import SVLTAError

UNITS = ("seconds", "percent", "frames")
MAX_CHARACTERS = 5_000_000

Status = Literal["parsed", "clipped", "refused", "unreadable"]

_REFUSES = wording("refuses")


@dataclass(frozen=True, slots=True)
class Reading:
    span: tuple[float, float] | None
    """Start and end in seconds, ordered and inside the video."""
    status: Status


def parse_answer(
    text: str,
    duration: float,
    unit: str = "seconds",
    n_frames: int | None = None,
    *,
    query: str | None = None,
    cut_off: bool = False,
) -> Reading:
    """The span that the text gives. A bare number is in `unit`: seconds, percent, or frames out of `n_frames`.

    `query` picks the event out of a narrated timeline. `cut_off` says that the model was stopped at its token limit,
    so that only an answer finished before the cut counts.

    Example:
        svlta.parse_answer("He does it from 1:12 to 1:30.", duration=140).span
    """
    _check(text, duration, unit, n_frames, query)
    if len(text) > MAX_CHARACTERS:
        return Reading(None, "unreadable")
    scale = Scale(float(duration), unit, n_frames)
    asked = queried(query)
    reply = folded(text)
    for passage in finished_passages(reply) if cut_off else passages(reply):
        if span := asserted_span(plain(passage.text), scale, asked, passage.only_if_plain):
            return within(*span, scale.duration)
        if _REFUSES.search(passage.text):
            return Reading(None, "unreadable" if cut_off else "refused")
    return Reading(None, "unreadable")


def within(start: float, end: float, duration: float) -> Reading:
    """Order two times and clip them to the video. What is left must have a length."""
    start, end = float(min(start, end)), float(max(start, end))
    span = max(start, 0.0), min(end, duration)
    if not span[0] < span[1]:
        return Reading(None, "unreadable")
    return Reading(span, "clipped" if start < 0 or end > duration + 1e-6 else "parsed")


def _check(text: str, duration: float, unit: str, n_frames: int | None, query: str | None) -> None:
    if not isinstance(text, str):
        raise SVLTAError(f"An answer is text, not {type(text).__name__}.")
    if not isinstance(duration, Real) or not 0 < float(duration) < math.inf:
        raise SVLTAError(f"The duration must be a positive number of seconds, not {duration!r}.")
    if unit not in UNITS:
        raise SVLTAError(f"The unit is one of {', '.join(UNITS)}, not {unit!r}.")
    if (unit == "frames" or n_frames is not None) and not (isinstance(n_frames, Real) and n_frames >= 1):
        raise SVLTAError("To read frame numbers, give `n_frames`: how many frames the model saw.")
    if query is not None and not isinstance(query, str):
        raise SVLTAError(f"A query is text, not {type(query).__name__}.")
