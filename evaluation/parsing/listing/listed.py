"""The spans that one passage lists as its answer."""

import re

from svlta.evaluation.parsing.context import before
from svlta.evaluation.parsing.guard import is_understood
from svlta.evaluation.parsing.listing.claims import SENTENCE_END, Claim, claims
from svlta.evaluation.parsing.listing.descriptions import STATES, Description, described
from svlta.evaluation.parsing.listing.people import with_colours_repeated
from svlta.evaluation.parsing.listing.selection import selected
from svlta.evaluation.parsing.mentions import Mention, Scale
from svlta.evaluation.parsing.ranges import stretches
from svlta.evaluation.parsing.reading import asserted_span, possible_spans, timed
from svlta.evaluation.parsing.spans import Span
from svlta.evaluation.parsing.timeline import MAX_REACH
from svlta.evaluation.parsing.wording import rewriting, wording, words

_BESIDE_A_TIME = words("beside_a_listed_time")
_WITH_EDGES_NAMED = rewriting("with_edges_named")
_EDGES = {state: rewriting(f"edges_of_{state}") for state in STATES}
_NAMES = {state: rewriting(f"names_of_{state}") for state in STATES}
_ENDS_A_LINE = re.compile(r"\b(?:([a-z]{1,24}) )?([a-z]{1,24})\W{0,4}\n")
_EDGES_APART = wording("lists_edges_apart")
_RANGE_AFTER = wording("a_range_follows")
_RANGE_BEFORE = wording("a_range_leads")
_CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|,|\band\b")


def listed(text: str, scale: Scale, asked: Description | None) -> list[tuple[float, float]]:
    """In seconds and not yet clipped, from a `plain` text."""
    text = with_colours_repeated(text) if asked and asked.person else text
    for state in asked.event.actions & _NAMES.keys() if asked else ():
        text = _NAMES[state](text)
    spans = _listed(_WITH_EDGES_NAMED(text), scale, asked)
    if spans is None and (span := asserted_span(text, scale, asked.event if asked else None)):
        return [] if asked and described(text).is_other(asked) else [span]
    if not spans and asked:
        spans = _between_changes(text, scale, asked)
    return [(span.start, span.end) for span in spans or []]


def _listed(text: str, scale: Scale, asked: Description | None) -> list[Span] | None:
    """None if the text has no pair of times at all."""
    text, found, scale = timed(text, scale)
    # A word that ends one line is not the unit of a number on the next.
    known = _BESIDE_A_TIME.union(*_ENDS_A_LINE.findall(text), asked.event.words if asked else ())
    spans = possible_spans(text, found, scale, known)
    if not spans:
        return None
    if _EDGES_APART.search(text) or _has_an_unread_range(text, found, known):
        return []
    spans = [span for span in spans if span.end - span.start < 0.98 * scale.duration] or spans
    told = claims(text, spans)
    chosen = selected(told, asked, _anchors(text, found, told, scale, asked))
    return [] if _is_part_of_a_list(text, chosen, spans) else chosen


def _between_changes(text: str, scale: Scale, asked: Description) -> list[Span] | None:
    """A state may be told by what begins and ends it: "it is opened at 12 s and shut at 40 s"."""
    for state in asked.event.actions & _EDGES.keys():
        spans = _listed(_EDGES[state](text), scale, asked)
        return spans if spans and all(span.labelled for span in spans) else None
    return None


def _anchors(text: str, found: list[Mention], told: list[Claim], scale: Scale, asked: Description | None) -> list[Span]:
    """When the text says that the query's anchor happens, if only by a single time."""
    if not asked or not (anchor := asked.anchor):
        return []
    if spans := [span for claim in told if claim.said.is_same(anchor) for span in claim.spans]:
        return spans
    ends = {mention.first for claim in told for span in claim.spans for mention in (span.first, span.last)}
    return [
        Span(time, time, mention, mention, labelled=False)
        for mention in found
        if mention.first not in ends and mention.unit and (time := scale.seconds(mention)) is not None
        if _described_at(text, mention).is_same(anchor)
    ]


def _described_at(text: str, mention: Mention) -> Description:
    lead = _CLAUSE_END.split(text[max(mention.first - MAX_REACH, 0) : mention.first])[-1]
    tail = SENTENCE_END.split(text[mention.last : mention.last + MAX_REACH])[0]
    return described(lead, ends_in_its_span=True).filled_from(described(tail))


def _has_an_unread_range(text: str, found: list[Mention], known: frozenset[str]) -> bool:
    """Whether a range that has a unit of time, or no word before it on its line, was not understood."""
    ranges = [time for time in stretches(text, found) if time.is_range] if len(found) > 3 else []
    return any(
        time.end.unit or not any(map(str.isalpha, before(text, time.start).rpartition("\n")[2]))
        for time in ranges
        if not is_understood(text, time.start, time.end, known)
    )


def _is_part_of_a_list(text: str, chosen: list[Span], spans: list[Span]) -> bool:
    """Whether a range that was not understood stands beside one that was. Part of a list is a wrong answer."""
    starts, ends = {span.first.first for span in spans}, {span.last.last for span in spans}
    for span in chosen:
        after = _RANGE_AFTER.match(text, span.last.last)
        before = _RANGE_BEFORE.search(text, max(span.first.first - 40, 0), span.first.first)
        if (after and after.end() not in starts) or (before and before.end(1) not in ends):
            return True
    units = {span.last.unit for span in chosen}
    return None in units and not units.isdisjoint(("minutes", "frames", "ms", "percent"))
