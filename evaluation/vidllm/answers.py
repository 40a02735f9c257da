"""Reading a model's answer. No span is better than a wrong one."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from evaluation.vidllm.mentions import plain
from evaluation.vidllm.spans import Scale, best_span
from evaluation.vidllm.wording import wording
from generation.errors import SVLTAError

UNITS = ("seconds", "percent", "frames")
MOST_CHARACTERS = 5_000_000

Status = Literal["parsed", "clipped", "refused", "unreadable"]

_REASONING = r"(?:think(?:ing)?|thought|reason(?:ing)?|analysis|scratchpad|reflection)"
_OPENS = re.compile(rf"[<\[◁]{_REASONING}[>\]▷]|<\|begin_of_thought\|>|<\|channel\|>analysis")
_CLOSES = re.compile(rf"[<\[◁]/{_REASONING}[>\]▷]|<\|end_of_thought\|>|<\|channel\|>final")
_UNSAID = re.compile(rf'~~[^~]{{1,200}}~~|"(?:{_REASONING}|explanation|rationale)": ?"[^"]{{0,2000}}"')
_TAGGED = re.compile(r"<(?:(?:final_)?answer|conclusion)>|<\|begin_of_(?:box|solution)\|>|\\boxed\{")
_TAG_ENDS = re.compile(r"</(?:(?:final_)?answer|conclusion)>|<\|end_of_(?:box|solution)\|>")
_CONCLUDES = wording("gives_the_answer"), wording("concludes")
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
    """The span that the text gives. A bare number is in `unit`: seconds, percent, or frames out of `n_frames`."""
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
    if len(text) > MOST_CHARACTERS or (cut_off and not _TAG_ENDS.search(text)):
        return Reading(None, "unreadable")
    answer = _without_reasoning(plain(text))
    for passage in _passages(answer):
        if span := best_span(passage, Scale(float(duration), unit, n_frames)):
            return within(*span, float(duration))
        if _REFUSES.search(passage):
            return Reading(None, "refused")
    return Reading(None, "unreadable")


def within(start: float, end: float, duration: float) -> Reading:
    """Order two times and clip them to the video. What is left must have a length."""
    start, end = float(min(start, end)), float(max(start, end))
    span = max(start, 0.0), min(end, duration)
    if not span[0] < span[1]:
        return Reading(None, "unreadable")
    return Reading(span, "clipped" if start < 0 or end > duration + 1e-6 else "parsed")


def _without_reasoning(text: str) -> str:
    text = _UNSAID.sub("", text)
    *earlier, rest = _CLOSES.split(text)
    # A chat template may open the block itself, so text before a closing tag with no opening one is reasoning too.
    kept = [parts[0] for parts in (_OPENS.split(part, maxsplit=1) for part in earlier) if len(parts) > 1]
    rest, *unfinished = _OPENS.split(rest, maxsplit=1)
    tag = _TAGGED.search(unfinished[0]) if unfinished else None
    return "\n".join([*kept, rest, unfinished[0][tag.start() :] if tag else ""]).strip()


def _passages(text: str) -> Iterator[str]:
    """Where to look, best first: only in an answer tag if there is one; else after a conclusion, then everywhere."""
    if len(parts := _TAGGED.split(text)) > 1:
        yield _TAG_ENDS.split(parts[-1])[0].strip()
        return
    for marker in _CONCLUDES:
        if len(parts := marker.split(text)) > 1:
            yield parts[-1].lstrip(" :,\n")
    yield text
