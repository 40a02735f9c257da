"""From a reply to all of its spans, or to why it has none."""

from functools import lru_cache
from typing import Literal

from svlta.evaluation.parsing.events import MAX_CHARACTERS
from svlta.evaluation.parsing.listing.absence import declines, denial
from svlta.evaluation.parsing.listing.descriptions import Description, described
from svlta.evaluation.parsing.listing.listed import listed
from svlta.evaluation.parsing.mentions import Scale
from svlta.evaluation.parsing.notation import folded, plain
from svlta.evaluation.parsing.passages import finished_passages, passages, without_reasoning
from svlta.evaluation.parsing.wording import rewriting, wording

MIN_LOOP = 24  # characters that end a reply and came before, when a model only repeats itself

Times = tuple[float, float]
Why = Literal["absent", "refused", "unreadable"]

_WITHOUT_ECHOES = rewriting("without_echoes")
_AS_A_LIST = rewriting("as_a_list")
_CORRECTS = wording("corrects")
_ADDS = wording("adds_to_the_answer")
_REPLACES = wording("replaces_the_answer")
_RETRACTS = wording("retracts")
_GUESSES = wording("guesses_anyway")
_GOES_ON = wording("lists_on")


def all_spans(reply: str, scale: Scale, query: str | None, cut_off: bool) -> list[Times] | Why:
    """Every span that a `folded` reply gives, in seconds and not yet clipped."""
    asked = _asked(query[:MAX_CHARACTERS]) if query else None
    reply = _AS_A_LIST(_WITHOUT_ECHOES(reply))
    if cut_off:
        return _finished(reply, scale, asked)
    *places, whole = (passage.text for passage in passages(reply))
    *earlier, correction = _CORRECTS.split(whole)
    for text in [*places, whole]:
        is_a_correction = earlier and text == correction.lstrip(" :,\n")
        if found := _corrected(earlier[-1], text, scale, asked) if is_a_correction else _read(text, scale, asked):
            return found
    return "unreadable"


@lru_cache(maxsize=256)
def _asked(query: str) -> Description | None:
    asked = described(_AS_A_LIST(folded(query)))
    return None if asked.event.is_empty else asked


def _read(text: str, scale: Scale, asked: Description | None) -> list[Times] | Why | None:
    """None if the passage says nothing either way."""
    spans = listed(plain(text), scale, asked)
    denied = denial(text, asked)
    if spans and (not denied or _GUESSES.search(text)):
        return spans
    if spans and denied == "in passing" and not (asked and asked.is_conditional):
        return spans
    if denied:
        return "absent"
    return "refused" if declines(text) else None


def _corrected(draft: str, correction: str, scale: Scale, asked: Description | None) -> list[Times] | Why | None:
    """A correction may replace a list, or add to it, mend one of its spans or take one back."""
    before, found = _read(draft, scale, asked), _read(correction, scale, asked)
    if not isinstance(before, list):
        return found
    if isinstance(found, list):
        replaces_it = _REPLACES.search(correction) or (asked and asked.ordinals)
        return found if replaces_it else before + found if _ADDS.search(correction) else _mended(before, found)
    if not _RETRACTS.search(correction):
        return found
    left = listed(plain(f"{draft}\n{correction}"), scale, asked)
    return left if left and set(left) < set(before) else found or "unreadable"


def _mended(before: list[Times], mended: list[Times]) -> list[Times] | Why:
    if len(mended) >= len(before):
        return mended
    first, last = mended[0][0], mended[-1][1]
    kept = [(start, end) for start, end in before if end <= first or last <= start]
    return kept + mended if len(kept) + len(mended) == len(before) else "unreadable"


def _finished(reply: str, scale: Scale, asked: Description | None) -> list[Times] | Why:
    """A list that was cut off counts only if nothing shows that more of it was coming."""
    whole = without_reasoning(reply)
    for passage in finished_passages(reply):
        found = _read(passage.text, scale, asked)
        if found in ("refused", "unreadable"):
            break
        if found:
            is_closed = f"{passage.text}</" in whole.replace("\n</", "</").replace(" </", "</")
            has_ended = found == "absent" or _is_looping(whole) or not _GOES_ON.search(whole[-60:])
            is_whole = has_ended and _read(whole, scale, asked) == found
            return found if is_closed or is_whole else "unreadable"
    return "unreadable"


def _is_looping(text: str) -> bool:
    ending = text[-MIN_LOOP:]
    return text.count(ending) > 1 and any(map(str.isdigit, ending))
