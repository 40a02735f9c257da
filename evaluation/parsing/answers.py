"""Reading a model's answer. No span is better than a wrong one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from svlta.evaluation.parsing.events import queried
from svlta.evaluation.parsing.listing.replies import Times, all_spans
from svlta.evaluation.parsing.mentions import Scale
from svlta.evaluation.parsing.notation import folded, plain
from svlta.evaluation.parsing.passages import finished_passages, passages
from svlta.evaluation.parsing.reading import asserted_span
from svlta.evaluation.parsing.wording import wording
from svlta.generation.common.errors import SVLTAError

UNITS = ("seconds", "percent", "frames")
MAX_CHARACTERS = 5_000_000

Status = Literal["parsed", "clipped", "absent", "refused", "unreadable"]

_REFUSES = wording("refuses")


@dataclass(frozen=True, slots=True)
class Reading:
    """An answer read in two ways: as a list of every time that fits, and as the one span of a question that has one.

    Times are in seconds and inside the video. An answer may give `spans` and no `span`, if nothing chooses among them.
    """

    status: Status
    """Of `spans`: `parsed` or `clipped` if there are any. Else the event is `absent`, the model `refused` to say, or
    the answer is `unreadable`."""
    spans: tuple[Times, ...] = ()
    """In order of time."""
    span: Times | None = None
    span_status: Status = "unreadable"
    """Likewise of `span`, so `unreadable` where there are `spans` and no `span`."""

    @classmethod
    def empty(cls, status: Status) -> "Reading":
        return cls(status, span_status=status)


def parse_answer(
    text: str,
    duration: float,
    unit: str = "seconds",
    n_frames: int | None = None,
    *,
    query: str | None = None,
    cut_off: bool = False,
) -> Reading:
    """The spans that the text gives. A bare number is in `unit`: seconds, percent, or frames out of `n_frames`.

    `query` picks the event out of a narrated timeline. `cut_off` says that the model was stopped at its token limit,
    so that only an answer finished before the cut counts.

    Example:
        svlta.parse_answer("He does it from 1:12 to 1:30.", duration=140).span
    """
    return read_answer(text, duration, unit, n_frames, query, cut_off, as_list=True)


def read_answer(
    text: str, duration: float, unit: str, n_frames: int | None, query: str | None, cut_off: bool, as_list: bool
) -> Reading:
    """Unless `as_list`, a text that gives one span is not searched for others, which is most of the work."""
    _check(text, duration, unit, n_frames, query)
    if len(text) > MAX_CHARACTERS:
        return Reading.empty("unreadable")
    scale = Scale(float(duration), unit, n_frames)
    reply = folded(text)
    one = _one_span(reply, scale, query, cut_off)
    if one.span and not as_list:
        return one
    found = all_spans(reply, scale, query, cut_off)
    every = within(found, scale.duration) if isinstance(found, list) else Reading.empty(found)
    is_explained = not one.span and every.status in ("absent", "refused")
    return Reading(every.status, every.spans, one.span, every.status if is_explained else one.status)


def _one_span(reply: str, scale: Scale, query: str | None, cut_off: bool) -> Reading:
    asked = queried(query)
    for passage in finished_passages(reply) if cut_off else passages(reply):
        if span := asserted_span(plain(passage.text), scale, asked, passage.only_if_plain):
            return within([span], scale.duration)
        if _REFUSES.search(passage.text):
            return Reading.empty("unreadable" if cut_off else "refused")
    return Reading.empty("unreadable")


def within(spans: Iterable[Times], duration: float) -> Reading:
    """Order the spans and clip them to the video. What is left of each must have a length."""
    given = [(float(min(times)), float(max(times))) for times in spans]
    clipped = {(max(start, 0.0), min(end, duration)) for start, end in given}
    kept = tuple(sorted((start, end) for start, end in clipped if start < end))
    if not kept:
        return Reading.empty("unreadable")
    status: Status = "clipped" if any(start < 0 or end > duration + 1e-6 for start, end in given) else "parsed"
    return Reading(status, kept, kept[0], status)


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
