"""Pairing the times in a text into the span that it asserts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from evaluation.vidllm.mentions import Mention, mentions

_LOOK_BACK = 160  # characters before a time in which its cue may stand
_VIDEO = r"(?:video|clip|footage|recording)"

# Phrases that are times, rewritten as percents.
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            rf"\b(from|between|(?:start|begin)\w{{0,5}} (?:right )?at) (?:the )?(?:very )?(?:beginning|start"
            rf"|outset)\b(?: of the {_VIDEO}|(?! of| time))",
            r"\1 0%",
        ),
        (
            rf"\b(to|until|till|through|and|(?:end|finish)\w{{0,3}} at) the (?:very )?(?:end|last frame"
            rf"|final frame)\b(?: of the {_VIDEO}|(?! of| ?time| is| at| was|:))",
            r"\1 100%",
        ),
        (
            rf"\buntil the {_VIDEO} (?:ends|finishes)|\bonwards?\b|\bfor the (?:rest|remainder) of the {_VIDEO}",
            "to 100%",
        ),
    )
]
_WHOLE = re.compile(
    rf"\b(?:throughout|during|for|spans|covers|across) the (?:entire|whole|full) (?:{_VIDEO}|duration)"
    rf"|\bthroughout the {_VIDEO}[.!]?$|^the (?:entire|whole) {_VIDEO}[.!]?$"
)

_FILLER = re.compile(
    r"\b(?:about|around|approx(?:imately|\.)?|roughly|nearly|almost|maybe|just|the|mark|point|timestamp|time|at"
    rf"|t ?=|(?:in|into|of) the {_VIDEO})(?![a-z])"
    r"|</?[a-z_|/]{0,24}>|[\"'()\[\]{}<≈]|(?<![-=])>|~(?= ?$)(?<=.~)(?<!^ ~)"
)
_RANGE = re.compile(r",?(?:-{1,3}>?|=>|~|→|⟶|\.{2,3}|to|upto|(?:up)?until|till?|through(?:to)?|thru|到|至|bis|à|a)")
_BOTH = re.compile(r"\b(?:between|start(?:ing)?(?: time)? and (?:the )?end|start ?[,/|] ?end|respectively)")
_TABLE = re.compile(r"start[^|\n]{0,24}\|[^|\n]{0,12}end")
_CUES = re.compile(
    r"(?P<start>start|begin|began|\bonset|\bcommenc|\bfrom\b|\bfirst (?:appear|seen|visible)|\b(?:st|s|t0|t_0"
    r"|in)[\"']? ?[:=]|开始|起始)"
    r"|(?P<end>(?<![a-z])end(?!u)|finish|\bstop|\buntil\b|\btill\b|\bconclu|\bcomplet|\bceas|\bdisappear|\b(?:over"
    r"|done) (?:by|at)\b|\boffset"
    r"|\b(?:continu|last|run|go|extend)\w{0,4} (?:on |up )?(?:to|through)\b|\bto[\"']? ?[:=]|\bto (?:about |around "
    r"|the )?$|\b(?:ed|e|t_1|out)[\"']? ?[:=]|结束)"
    r"|(?P<length>\blast(?:s|ed|ing)\b|\bfor (?:about |around |roughly |approximately |another |the next )?$"
    r"|duration|\blength|\btak(?:es|ing) (?!place))"
)
_STRONG_END = re.compile(r"(?<![a-z])end|finish|stop|until|till|conclu|complet|disappear|continu|done|over")
_EDGE = re.compile(r"\b(?:(first|opening|initial)|last|final|closing) $")
_CLAUSE = re.compile(r"[.!?;]\s|\n|\b(?:but|however|instead|rather|although|though|yet)\b")
_DENIED = re.compile(
    r"(?:\bnot|n't|\bnever|\bcannot|\bunable to) (?:\w{1,12} ){0,2}?(?:appear|happen|occur|take place|see\b|seen"
    r"|visible|show|present|find|found|contain|perform|observe|detect|locate)"
    r"|\bnot (?:from|between|at|in|during)?\b ?$|\bno (?:such|sign|evidence|instance|event|one|1)\b|\bnothing\b"
    r"|\bnowhere\b|\bfor example\b|\be\.g\.|\bsuch as\b|\bformat\b"
)
_ABOUT_THE_VIDEO = re.compile(
    rf"(?:^|\b(?:the|this|a|total|entire|whole|provided) ){_VIDEO}(?:'s)?[ _](?:itself |only )?(?:is|was|lasts|runs"
    rf"|spans|covers|ranges|goes|duration|length|has a)\b[^,]{{0,40}}$"
    rf"|\b(?:total (?:duration|length)|(?:duration|length) of the {_VIDEO})[^,]{{0,20}}$|\b(?:sampled|taken"
    rf"|extracted) (?:uniformly |evenly )?(?:at|from|between|every)[^a-z]{{0,60}}$"
)
_DENIED_AFTER = re.compile(
    r",? (?:[a-z]{1,12} ){0,4}(?:does not|doesn't|is not|isn't|nothing) (?:appear|happen|occur|visible|shown)"
)


@dataclass(frozen=True)
class Scale:
    """How to turn a mention into seconds."""

    duration: float
    unit: str
    n_frames: int | None

    def seconds(self, mention: Mention) -> float | None:
        match mention.unit or self.unit:
            case "frames":
                return mention.value * self.duration / self.n_frames if self.n_frames else None
            case "percent":
                return mention.value * self.duration / 100
            case unit:
                return mention.value * {"ms": 0.001, "minutes": 60}.get(unit, 1)


def first_span(text: str, scale: Scale) -> tuple[float, float] | None:
    """The first span that a `plain` text asserts, in seconds, in the order given and not yet clipped."""
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    found = list(mentions(text))
    # Frame numbers count only where the times themselves are not given.
    timed = [mention for mention in found if mention.unit != "frames"]
    attempts = [timed, found] if len(timed) < len(found) and any(mention.unit for mention in timed) else [found]
    for chosen in attempts:
        blanked = _blank(text, [mention for mention in found if mention.unit == "frames"] if chosen is timed else [])
        if span := next(_spans(blanked, chosen, scale), None):
            return span
    for mention in found:
        if (
            mention.unit in ("seconds", "minutes")
            and (edge := _EDGE.search(_before(text, mention)))
            and not _denied(text, mention, mention)
        ):
            length = scale.seconds(mention) or 0
            return (0, length) if edge[1] else (scale.duration - length, scale.duration)
    whole = _WHOLE.search(text.strip())
    return (0, scale.duration) if whole and not found and not _DENIED.search(text) else None


def _blank(text: str, unwanted: list[Mention]) -> str:
    parts, position = [], 0
    for mention in unwanted:
        parts += [text[position : mention.first], " " * (mention.last - mention.first)]
        position = mention.last
    return "".join([*parts, text[position:]])


def _before(text: str, mention: Mention, limit: int = 0) -> str:
    return text[max(mention.first - _LOOK_BACK, limit) : mention.first]


def _clause(text: str, mention: Mention, limit: int = 0) -> str:
    return _CLAUSE.split(_before(text, mention, limit))[-1]


def _denied(text: str, first: Mention, last: Mention) -> bool:
    """Whether the text gives these times as where the event is not, as an example, or as the video's own."""
    clause = _clause(text, first)
    return bool(_DENIED.search(clause) or _ABOUT_THE_VIDEO.search(clause) or _DENIED_AFTER.match(text, last.last))


def _spans(text: str, found: list[Mention], scale: Scale) -> Iterator[tuple[float, float]]:
    # "1:12 (72 s)" says one time twice.
    repeats = [
        second
        for first, second in pairwise(found)
        if re.fullmatch(r" ?\((?:or |i\.e\.,? |= ?|~)?", text[first.last : min(second.first, first.last + 12)])
        and text[second.last : second.last + 1] == ")"
    ]
    text, found = _blank(text, repeats), sorted(set(found) - set(repeats), key=lambda mention: mention.first)
    cued: dict[str, Mention] = {}
    for index, mention in enumerate(found):
        previous = found[index - 1] if index else None
        if previous and _joined(text, previous, mention, alone=len(found) == 2):
            cued = {"start": previous, "end": mention}
        elif cue := _cue(text, mention, previous):
            if (
                cue == "end"
                and previous
                and previous.unit
                and not cued
                and _STRONG_END.search(_before(text, mention, previous.last))
            ):
                cued["start"] = previous
            if not _denied(text, mention, mention):
                cued[cue] = mention
        if span := _span(cued, scale):
            if not _denied(text, *sorted(cued.values(), key=lambda mention: mention.first)[:2]):
                yield span
            cued = {}


def _joined(text: str, first: Mention, second: Mention, alone: bool) -> bool:
    """Whether two neighbouring times are the ends of a range."""
    if second.first - first.last > 60:
        return False
    gap, before = text[first.last : second.first], _before(text, first)
    link = "".join(_FILLER.sub("", gap).split())
    if _RANGE.fullmatch(link) and ("\n" not in gap or alone):
        return True
    if link in ("and", ",and", "&"):
        return bool(_BOTH.search(before))
    if link == "|":
        return bool(_TABLE.search(before))
    if link not in (",", ";", ""):
        return False
    bracketed = re.search(r"[\[(<{][\s\"']{0,24}$", before) and not re.search(r"[\])>}]", gap)
    bare = alone and not re.search("[a-z]", re.sub(r"^[^:]{0,40}:|</?\w{1,24}>", "", before))
    return bool(bracketed or bare or _BOTH.search(before))


def _cue(text: str, mention: Mention, previous: Mention | None) -> str | None:
    """Whether the words round a time make it a start, an end or a length."""
    if after := re.match(r" ?\((start|end)\b| (later|long|after that)\b", text[mention.last : mention.last + 12]):
        return after[1] or "length"
    before = _before(text, mention, previous.last if previous else 0)
    # A label may stand on the line above its value.
    cues = list(
        _CUES.finditer(re.split(r"[.!?]\s(?<!approx\. )", before.rstrip("\n -") + " " * before.endswith(" "))[-1])
    )
    return cues[-1].lastgroup if cues else None


def _span(cued: dict[str, Mention], scale: Scale) -> tuple[float, float] | None:
    if len(cued) < 2:
        return None
    if "length" in cued and len(cued) == 2:
        length, edge = scale.seconds(cued["length"]), scale.seconds(cued.get("start") or cued["end"])
        if length is None or edge is None or "start" not in cued:
            return None
        return edge, edge + length
    start, end = cued["start"], cued["end"]
    # "1.5 to 2 minutes" and "frames 4-10" name their unit once. "45 to 2 minutes" and "45 to the end" do not.
    if start.unit is None and start.value <= end.value and (end.unit, end.value) != ("percent", 100):
        start = replace(start, unit=end.unit)
    if end.unit is None and (start.unit, start.value) != ("percent", 0):
        end = replace(end, unit=start.unit)
    first, last = scale.seconds(start), scale.seconds(end)
    return None if first is None or last is None else (first, last)
