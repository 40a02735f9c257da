"""Reading one passage: from its times, through its spans, to the one that it asserts."""

import re
from dataclasses import replace

from svlta.evaluation.parsing import context
from svlta.evaluation.parsing.choice import choose
from svlta.evaluation.parsing.events import Event
from svlta.evaluation.parsing.mentions import Mention, Scale, declared_unit, mentions
from svlta.evaluation.parsing.spans import Span, blanked, spans
from svlta.evaluation.parsing.wording import wording

# Phrases that are times, rewritten as percents.
_PHRASES = [
    (wording("from_the_start"), r"\1 0%"),
    (wording("to_the_end"), r"\1 100%"),
    (wording("onwards"), "until 100%"),
]
_MAY_HOLD_A_PHRASE = wording("hints_at_an_edge")
_WHOLE = wording("whole_video")
_EDGE = re.compile(r"\b(?:(first|opening|initial)|last|final|closing) $")
_FRACTION = re.compile(r"0\.\d\d+")


def asserted_span(
    text: str, scale: Scale, asked: Event | None, only_if_plain: bool = False
) -> tuple[float, float] | None:
    """The span that a `plain` text asserts, in seconds and not yet clipped."""
    text, found, scale = timed(text, scale)
    if candidates := possible_spans(text, found, scale, asked.words if asked else frozenset(), doubts_count=True):
        chosen = choose(text, candidates, asked, only_if_plain)
        return (chosen.start, chosen.end) if chosen else None
    if only_if_plain:
        return None
    return _first_or_last_seconds(text, found, scale, asked) or _whole_video(text, found, scale)


def timed(text: str, scale: Scale) -> tuple[str, list[Mention], Scale]:
    """The text with its phrases for times in figures, its times, and the scale that it gives its bare numbers."""
    if _MAY_HOLD_A_PHRASE.search(text):
        for pattern, replacement in _PHRASES:
            text = pattern.sub(replacement, text)
    found = mentions(text)
    if any(mention.unit is None for mention in found) and (unit := declared_unit(text)):
        scale = replace(scale, unit=unit)
    return text, found, scale


def possible_spans(
    text: str, found: list[Mention], scale: Scale, known: frozenset[str], doubts_count: bool = False
) -> list[Span]:
    """Frame numbers count only where the times themselves are not given. `known`: words that are no unit."""
    frames = [mention for mention in found if mention.unit == "frames"]
    others = [mention for mention in found if mention.unit != "frames"]
    has_both = frames and any(mention.unit for mention in others)
    if has_both and (by_time := _possible_answers(blanked(text, frames), others, scale, known, doubts_count)):
        return by_time
    return _possible_answers(text, found, scale, known, doubts_count)


def _possible_answers(
    text: str, found: list[Mention], scale: Scale, known: frozenset[str], doubts_count: bool
) -> list[Span]:
    mentioned = spans(text, found, scale, known)
    possible = [span for span in mentioned if not _is_ruled_out(text, span)]
    if doubts_count and possible and context.ABSENT.search(text):
        return [span for span in possible if span.labelled or context.is_offered_despite_doubt(text, span.first)]
    return possible


def _is_ruled_out(text: str, span: Span) -> bool:
    if context.denied(text, span.first, span.last):
        return True
    # "0.12 - 0.30" may be shares of the video, or minutes and seconds.
    if all(_FRACTION.fullmatch(text, mention.first, mention.last) for mention in (span.first, span.last)):
        return span.last.unit is None and span.first.unit is None
    return not span.labelled and context.is_a_measure(text, span.first)


def _first_or_last_seconds(
    text: str, found: list[Mention], scale: Scale, asked: Event | None
) -> tuple[float, float] | None:
    """The span of "during the last 10 seconds", if the text has no other time."""
    if len(found) != 1 or found[0].unit not in ("seconds", "minutes"):
        return None
    (mention,) = found
    lead = context.before(text, mention)
    edge = _EDGE.search(lead)
    if not edge or re.search(r"\b(?:after|before|until) the \w+ $", lead) or context.denied(text, mention, mention):
        return None
    length = scale.seconds(mention) or 0
    start, end = (0, length) if edge[1] else (scale.duration - length, scale.duration)
    chosen = choose(text, [Span(start, end, mention, mention, labelled=False)], asked, only_if_plain=False)
    return (start, end) if chosen else None


def _whole_video(text: str, found: list[Mention], scale: Scale) -> tuple[float, float] | None:
    if any(mention.unit != "percent" for mention in found) or not _WHOLE.search(text.strip()):
        return None
    return None if context.DENIED.search(text) or context.ABSENT.search(text) else (0, scale.duration)
