"""Finding the words that describe each span of a narrated timeline: prose, bullets, a table or JSON."""

import re
from dataclasses import replace
from typing import NamedTuple

from svlta.evaluation.parsing.events import Event, event
from svlta.evaluation.parsing.spans import Span
from svlta.evaluation.parsing.wording import wording

MAX_REACH = 400  # characters either side of a span that may describe it

_NEXT_OBJECT = re.compile(r"\},?\s{0,40}(?:\"[^\"]{0,60}\": ?)?\{")
_SENTENCE_END = re.compile(r"[.!?]\s|\n|;")
_ONE_MORE = wording("adds_one_more")
_ONE_MORE_THING = wording("adds_one_more_thing")
_CLAUSE_END = re.compile(r",|\b(?:and|then|before|after|while|but|followed by)\b")


class Entry(NamedTuple):
    span: Span
    lead: str
    """Its own words before it."""
    words: str
    told: Event


def entries(text: str, spans: list[Span]) -> list[Entry]:
    edges = [0, *(edge for span in spans for edge in (span.first.first, span.last.last)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if len(spans) > 1 and all(_NEXT_OBJECT.search(gap) for gap in gaps[1:-1]):
        return _with_pronouns_resolved(_objects(text, spans, gaps))
    found = _sentences(text, spans, gaps)
    on_separate_lines = len(spans) > 1 and all("\n" in gap for gap in gaps[1:-1])
    if on_separate_lines and found[0].told.is_empty and found[1].told.is_empty:
        found = blocks(text, spans, gaps) or found
    return _with_pronouns_resolved(found)


def _entry(text: str, span: Span, lead: str, tail: str) -> Entry:
    lead = lead[-MAX_REACH:]
    words = lead + text[span.first.first : span.last.last][:MAX_REACH] + tail[:MAX_REACH]
    return Entry(span, lead, words, event(words))


def _objects(text: str, spans: list[Span], gaps: list[str]) -> list[Entry]:
    """In a JSON list each span is described by its own object."""
    leads = [gap.rpartition("{")[2] for gap in gaps]
    tails = [gap.partition("}")[0] for gap in gaps[1:]]
    return [_entry(text, *parts) for parts in zip(spans, leads, tails, strict=False)]


def _sentences(text: str, spans: list[Span], gaps: list[str]) -> list[Entry]:
    """Each span is described by its sentence or line, or by its clause if it shares the sentence."""
    found: list[Entry] = []
    lead = _SENTENCE_END.split(gaps[0][-MAX_REACH:])[-1]
    for index, (span, gap) in enumerate(zip(spans, gaps[1:], strict=True)):
        tail, *later = _SENTENCE_END.split(gap)
        next_lead = later[-1] if later else ""
        if not later and index + 1 < len(spans):
            tail, next_lead = _split_clauses(gap, words_come_first=_describes_what_follows(lead))
        entry = _entry(text, span, lead, tail)
        if later and len(spans) > 1 and not entry.told.is_empty and event(lead).is_empty:
            entry = _entry(text, span, lead, _rest_of_item(gap, is_last=index + 1 == len(spans)))
        found.append(_completed(entry, found[-1].told, gaps[index]) if found else entry)
        lead = next_lead
    return found


def _completed(entry: Entry, earlier: Event, gap: str) -> Entry:
    """Supply what a sentence says only once: "he walks at 0-5 s and 9-12 s", "he takes a cup (3-5 s), then a fork"."""
    if entry.told.is_empty and _ONE_MORE.fullmatch(gap):
        return entry._replace(told=earlier)
    if not entry.told.actions and _ONE_MORE_THING.fullmatch(gap):
        return entry._replace(told=replace(entry.told, actions=earlier.actions))
    return entry


def _rest_of_item(gap: str, is_last: bool) -> str:
    """An item that opens with its times runs on to the end of its line, or to the sentence of the next span."""
    line, newline, _ = gap.partition("\n")
    return line if newline or is_last else ". ".join(_SENTENCE_END.split(line)[:-1])


def _describes_what_follows(lead: str) -> bool:
    """A preamble such as "here is the timeline:" describes nothing; "grabs the milk:" does."""
    if lead.rstrip().removesuffix("from").rstrip().endswith(":"):
        return bool(event(lead).actions)
    return not event(lead).is_empty


def _split_clauses(gap: str, words_come_first: bool) -> tuple[str, str]:
    """Share the words between two spans of one sentence."""
    cuts = [match.start() for match in _CLAUSE_END.finditer(gap)] or [0, len(gap)]
    cut = cuts[0] if words_come_first else cuts[-1]
    return gap[:cut], gap[cut:]


def blocks(text: str, spans: list[Span], gaps: list[str]) -> list[Entry]:
    """Where times stand on lines of their own, the descriptions are all above them or all below."""
    above = [gap.rstrip().split("\n\n")[-1] for gap in gaps[:-1]]
    below = [gap.lstrip().split("\n\n")[0] for gap in gaps[1:]]
    ends_with_words = not event(gaps[-1].split("\n\n")[0]).is_empty
    starts_with_words = bool(event(above[0]).actions) and not above[0].endswith(":")
    if not ends_with_words and not any(event(lead).is_empty for lead in above):
        return [_entry(text, span, lead, "") for span, lead in zip(spans, above, strict=True)]
    if not starts_with_words and not any(event(tail).is_empty for tail in below):
        return [_entry(text, span, "", " " + tail) for span, tail in zip(spans, below, strict=True)]
    return []


def _with_pronouns_resolved(found: list[Entry]) -> list[Entry]:
    resolved = found[:1]
    for entry in found[1:]:
        resolved.append(entry._replace(told=entry.told.after(resolved[-1].told)))
    return resolved
