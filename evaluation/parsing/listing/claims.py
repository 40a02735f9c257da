"""Sharing out a text among its spans, so that each has the words that describe, offer or reject it."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from svlta.evaluation.parsing.listing.descriptions import Description, described
from svlta.evaluation.parsing.spans import Span
from svlta.evaluation.parsing.timeline import MAX_REACH, blocks
from svlta.evaluation.parsing.wording import wording

SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n|;")

_LISTS = wording("joins_two_spans")
_OPENS_A_CLAUSE = wording("opens_a_clause")
_CUTS = [wording(name) for name in ("joins_two_clauses", "opens_a_lesser_clause")] + [re.compile("[,|]")]
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_HEADING = re.compile(r"#.*|.*:\W{0,3}|[^.!?]{1,60}")
_ITEM = re.compile(r"\W{0,9}(?:\d|from|start)|\s?[-|]| ")
_TURNS = wording("turns_the_sentence")
_REMARK = wording("a_remark")
_AGAIN = wording("one_more_time")
_POINTS_BACK = wording("points_back")
_CONCLUDES = wording("sums_up")
_SINGLES_OUT = wording("singles_out")
_REJECTED_BEFORE = wording("rejects_before")
_REJECTED_AFTER = wording("rejects_after")
_REJECTED_NEXT = wording("rejects_in_the_next_sentence")


@dataclass(frozen=True)
class Claim:
    """Spans that share their words, as in "she opens it at 3-5 s and 9-12 s"."""

    spans: list[Span]
    words: str
    said: Description
    shares_a_sentence: bool
    """With the claim before it."""
    opens_its_line: bool
    is_one_more: bool
    is_conclusion: bool
    is_singled_out: bool
    is_rejected: bool

    @property
    def is_bare(self) -> bool:
        """Whether nothing is said of it, so that it can only be meant as the answer."""
        said = self.said
        return said.event.is_empty and not (said.person or said.is_conditional or self.is_one_more)


class _Words(NamedTuple):
    earlier: str
    """Whole sentences since the last span."""
    lead: str
    tail: str
    later: str


def claims(text: str, spans: list[Span]) -> list[Claim]:
    lists = _lists(text, spans)
    edges = [0, *(edge for listed in lists for edge in (listed[0].first.first, listed[-1].last.last)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    found: list[Claim] = []
    heading = ""
    for listed, gap, words in zip(lists, gaps, _shared_out(text, lists, gaps), strict=False):
        heading = _heading(gap, heading)
        within = text[listed[0].first.last : listed[0].last.first] if listed[0].labelled else ""
        last = found[-1] if found else None
        found.append(_claim(listed, words._replace(tail=f"{within[:MAX_REACH]} {words.tail}"), gap, heading, last))
    return found


def _lists(text: str, spans: list[Span]) -> list[list[Span]]:
    lists = [spans[:1]]
    for earlier, span in pairwise(spans):
        is_joined = _LISTS.fullmatch(text, earlier.last.last, span.first.first)
        if is_joined and not (_OPENS_A_CLAUSE.match(text, span.last.last) and _has_a_verb(text, lists[-1][0])):
            lists[-1].append(span)
        else:
            lists.append([span])
    return lists


def _has_a_verb(text: str, span: Span) -> bool:
    lead = SENTENCE_END.split(text[max(span.first.first - MAX_REACH, 0) : span.first.first])[-1]
    return bool(described(lead).event.actions)


def _shared_out(text: str, lists: list[list[Span]], gaps: list[str]) -> list[_Words]:
    cuts = [("", *_last_sentence(gaps[0])), *map(_cut, gaps[1:-1]), (*_first_sentence(gaps[-1]), "")]
    shared = [
        _Words(earlier[-MAX_REACH:], lead[-MAX_REACH:], tail[:MAX_REACH], later[:MAX_REACH])
        for (_, earlier, lead), (tail, later, _) in pairwise(cuts)
    ]
    stand_alone = len(lists) > 1 and all(described(words.lead + words.tail).event.is_empty for words in shared)
    told = blocks(text, [listed[0] for listed in lists], gaps) if stand_alone else []
    if told and all(described(entry.words).event.actions for entry in told):
        return [_Words("", "", entry.words, "") for entry in told]
    return shared


def _first_sentence(gap: str) -> tuple[str, str]:
    end = SENTENCE_END.search(gap)
    return (gap[: end.start()], gap[end.start() :]) if end else (gap, "")


def _last_sentence(gap: str) -> tuple[str, str]:
    lead = SENTENCE_END.split(gap)[-1]
    return gap.removesuffix(lead), lead


def _cut(gap: str) -> tuple[str, str, str]:
    """What lies between two spans: the rest of one's clause, whole sentences, and the start of the other's clause."""
    tail, rest = _first_sentence(gap)
    if rest:
        return tail, *_last_sentence(rest)
    unbracketed = _ASIDE.sub(lambda aside: " " * len(aside[0]), gap)
    cut = next((found[-1].start() for cuts in _CUTS if (found := list(cuts.finditer(unbracketed)))), 0)
    return gap[:cut], "", gap[cut:]


def _heading(gap: str, current: str) -> str:
    """The line that heads the list in which the span after this gap stands."""
    *lines, own = gap.split("\n")
    above = [line.strip() for line in lines[bool(current) :] if any(map(str.isalpha, line))]
    if above:
        return above[-1][-MAX_REACH:] if _HEADING.fullmatch(above[-1][-MAX_REACH:]) else " "
    has_ended = lines and not lines[-1].strip() and len(lines) > 1
    return " " if has_ended and not (own and _ITEM.match(own + "0")) else current or " "


def _claim(spans: list[Span], words: _Words, gap: str, heading: str, last: Claim | None) -> Claim:
    own = f"{words.lead} {words.tail}"
    shares_a_sentence = bool(last and not words.earlier.strip("; "))
    is_one_more = bool(_AGAIN.search(own))
    *turned, lead = _TURNS.split(words.lead)
    words = words._replace(lead=lead)
    said = described(lead, ends_in_its_span=True)
    said = said.filled_from(described(_REMARK.sub("", words.tail) if said.ordinals else words.tail))
    if turned and (first_half := described(turned[-1])).event.actions:
        said = said.filled_from(Description(first_half.event))
    if _POINTS_BACK.match(words.lead) and not said.event.actions:
        said = said.filled_from(described(SENTENCE_END.split(words.earlier.rstrip(". \n"))[-1]))
    opens_its_line = not any(map(str.isalpha, gap.rpartition("\n")[2].replace("from", "")))
    if opens_its_line and not said.event.actions and not said.event.is_empty:
        said = said.filled_from(described(words.later.partition("\n")[0]))
    said = said.filled_from(described(heading))
    if last:
        said = _following(said, last.said, shares_a_sentence, is_one_more or bool(said.ordinals))
    is_last_paragraph = gap.rstrip(" -[(").endswith("\n\n") and not heading.strip() and not words.later.strip(" .\n")
    return Claim(
        spans,
        f"{own} {heading}",
        said,
        shares_a_sentence,
        opens_its_line,
        is_one_more or bool(_AGAIN.search(heading)),
        is_conclusion=bool(_CONCLUDES.search(words.lead) or _CONCLUDES.search(heading))
        or (is_last_paragraph and not any(map(str.isalpha, own)) and any(map(str.isalpha, gap))),
        is_singled_out=bool(_SINGLES_OUT.search(own) or _SINGLES_OUT.search(heading)),
        is_rejected=_is_rejected(words, heading),
    )


def _following(said: Description, last: Description, shares_a_sentence: bool, is_one_more: bool) -> Description:
    """Supply what a text says only once: "she opens the fridge at 3-5 s, and again at 9-12 s", "then she shuts it"."""
    has_its_own_verb = said.event.things and not said.names_a_thing and not is_one_more
    if is_one_more or (shares_a_sentence and not has_its_own_verb):
        said = said.filled_from(replace(last, ordinals=frozenset(), relation=None, anchor=None))
    return replace(said, event=said.event.after(last.event))


def _is_rejected(words: _Words, heading: str) -> bool:
    before = _REJECTED_BEFORE.search(words.lead) or _REJECTED_BEFORE.search(heading)
    return bool(before or _REJECTED_AFTER.search(words.tail) or _REJECTED_NEXT.match(words.later))
