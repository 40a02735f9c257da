"""Pairing the times in a text into the spans that it mentions."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from svlta.evaluation.parsing import context
from svlta.evaluation.parsing.guard import is_understood
from svlta.evaluation.parsing.mentions import Mention, Scale
from svlta.evaluation.parsing.ranges import Stretch, stretches
from svlta.evaluation.parsing.wording import wording

_CUES = re.compile("|".join(f"(?P<{cue}>{wording(cue).pattern})" for cue in ("start", "end", "length")))
_CUE_AFTER = wording("cue_after")
_FIRM = wording("firmly_ends")
_ONE_EDGE = wording("leads_to_one_edge")
_BOTH_EDGES = wording("leads_to_both_edges")
_GOES_ON = wording("goes_on_until")
_SENTENCE_END = re.compile(r"[.!?]\s(?<!approx\. )")
_RESTATES = re.compile(r" ?\((?:or |i\.e\.,? |= ?|~|about |around )?")


class Span(NamedTuple):
    start: float
    end: float
    first: Mention
    last: Mention
    labelled: bool
    """Whether words call its times a start and an end, rather than a dash joining them."""


def spans(text: str, found: list[Mention], scale: Scale, asked: frozenset[str]) -> list[Span]:
    """Each span in a `plain` text, in seconds and not yet clipped. `asked`: the query's words."""
    repeats = _repeats(text, found)
    text = blanked(text, repeats)
    times = stretches(text, sorted(set(found) - set(repeats), key=lambda mention: mention.first))
    understood = [time for time in times if is_understood(text, time.start, time.end, asked)]
    return list(_Pairing(text, understood, scale).spans())


def blanked(text: str, unwanted: list[Mention]) -> str:
    """The text with spaces in place of these times."""
    parts, position = [], 0
    for mention in unwanted:
        parts += [text[position : mention.first], " " * (mention.last - mention.first)]
        position = mention.last
    return "".join([*parts, text[position:]])


def _repeats(text: str, found: list[Mention]) -> list[Mention]:
    """The times that only say the one before them again, as in "1:12 (72 s)"."""
    return [
        second
        for first, second in pairwise(found)
        if text.startswith(")", second.last) and _RESTATES.fullmatch(text, first.last, second.first)
    ]


class _Pairing:
    """Walks through the times, holding each start, end or length until its partner comes."""

    def __init__(self, text: str, times: list[Stretch], scale: Scale) -> None:
        self.text = text
        self.times = times
        self.scale = scale
        self.held: dict[str, Mention] = {}
        self.loose: Mention | None = None  # the last time, if nothing said what it is

    def spans(self) -> Iterator[Span]:
        latest: Span | None = None
        for index, time in enumerate(self.times):
            if latest and not time.is_range and _GOES_ON.fullmatch(self.text, latest.last.last, time.start.first):
                latest = _between(latest.first, time.end, self.scale, labelled=True)
            elif span := self._read(index):
                yield from [latest] if latest else []
                latest = span
        yield from [latest] if latest else []

    def _read(self, index: int) -> Span | None:
        """The span that this time completes, if any."""
        time = self.times[index]
        if time.is_range and not self._is_fuzzy_edge(index):
            self.held, self.loose = {}, None
            return _between(time.start, time.end, self.scale, labelled=False)
        if time.is_range and not time.is_narrow:
            return None
        self._hold(index)
        if len(self.held) < 2 or self._awaits_an_end(index):
            return None
        span = _from_cues(self.held, self.scale)
        if span:
            self.held = {}
        return span

    def _is_fuzzy_edge(self, index: int) -> bool:
        """Whether a range is one uncertain time, as in "it starts at 12-13 s", rather than a span."""
        if len(self.times) == 1 and not self.times[0].is_narrow:
            return False
        lead = self._lead(index)[-60:]
        if _BOTH_EDGES.search(lead):
            return False
        cue = self._cue(index)
        if cue == "start":
            return bool(_ONE_EDGE.search(lead)) or self._cue(index + 1) in ("end", "length")
        return bool(cue) and ("start" in self.held or bool(_ONE_EDGE.search(lead)))

    def _awaits_an_end(self, index: int) -> bool:
        """A length settles the end only if no end follows."""
        return "length" in self.held and "end" not in self.held and self._cue(index + 1) == "end"

    def _hold(self, index: int) -> None:
        time, cue = self.times[index].middle(), self._cue(index)
        loose, self.loose = self.loose, None
        if not cue or context.denied(self.text, time, time):
            self.loose = time if time.unit else None
            return
        lead = self._lead(index)
        is_firm = bool(_FIRM.search(lead) or (cue == "length" and _CUE_AFTER.match(self.text, time.last)))
        if cue != "start" and is_firm and loose and not self.held:
            self.held["start"] = loose
        # A loose "to 180" or "for 2 minutes" means something only after a start.
        is_field = lead.rstrip("\"' ").endswith((":", "="))
        if cue == "start" or self.held or is_firm or is_field:
            self.held[cue] = time

    def _lead(self, index: int) -> str:
        limit = self.times[index - 1].end.last if index else 0
        return context.before(self.text, self.times[index].start, limit)

    def _cue(self, index: int) -> str | None:
        """Whether the words round a time make it a start, an end or a length."""
        if index == len(self.times):
            return None
        if after := _CUE_AFTER.match(self.text, self.times[index].end.last):
            return next((cue for cue in ("start", "end") if cue in after[0]), "length")
        lead = self._lead(index)
        # A label may stand on the line above its value.
        label = lead.rstrip("\n -") + " " * lead.endswith(" ")
        cues = list(_CUES.finditer(_SENTENCE_END.split(label)[-1]))
        return cues[-1].lastgroup if cues else None


def _from_cues(held: dict[str, Mention], scale: Scale) -> Span | None:
    if "start" not in held:
        return None
    if "end" in held:
        return _between(held["start"], held["end"], scale, labelled=True)
    start, length = scale.seconds(held["start"]), scale.seconds(held["length"])
    if start is None or length is None:
        return None
    first, last = sorted(held.values(), key=lambda mention: mention.first)
    return Span(start, start + length, first, last, labelled=True)


def _between(start: Mention, end: Mention, scale: Scale, labelled: bool) -> Span | None:
    start, end = _sharing_a_unit(start, end)
    opens, closes = scale.seconds(start), scale.seconds(end)
    if opens is None or closes is None:
        return None
    # "1 min 12 to 30 s" runs backwards only because it leaves the minute unsaid.
    if opens > closes and start.unit != end.unit:
        return None
    first, last = (start, end) if start.first < end.first else (end, start)
    return Span(min(opens, closes), max(opens, closes), first, last, labelled)


def _sharing_a_unit(start: Mention, end: Mention) -> tuple[Mention, Mention]:
    """A unit is named once in "1.5 to 2 minutes" and "frames 4-10", but not in "45 to 2 minutes" or "45 to the end"."""
    is_videos_end = (end.unit, end.value) == ("percent", 100)
    is_videos_start = (start.unit, start.value) == ("percent", 0)
    if start.unit is None and end.unit and not is_videos_end and (start.value <= end.value or end.unit == "seconds"):
        return start._replace(unit=end.unit), end
    if end.unit is None and start.unit and not is_videos_start:
        return start, end._replace(unit="seconds" if start.unit == "clock" else start.unit)
    return start, end
