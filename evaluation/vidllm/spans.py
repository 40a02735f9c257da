"""Pairing the times in a text into the span that it asserts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from evaluation.vidllm import context
from evaluation.vidllm.mentions import Mention, mentions
from evaluation.vidllm.wording import wording

# Phrases that are times, rewritten as percents.
_PHRASES = [
    (wording("from_the_start"), r"\1 0%"),
    (wording("to_the_end"), r"\1 100%"),
    (wording("onwards"), "until 100%"),
]
_WHOLE = wording("whole_video")

_FILLER = wording("filler")
_RANGE = re.compile(r",?(?:-{1,3}>?|=>|~|→|⟶|\.{2,3}|to|upto|(?:up)?until|till?|through(?:to)?|thru|到|至|bis|à|a)")
_BOTH = re.compile(r"\b(?:between|start(?:ing)?(?: time)? and (?:the )?end|start ?[,/|] ?end|respectively)")
_TABLE = re.compile(r"start[^|\n]{0,24}\|[^|\n]{0,12}end")
_CUES = re.compile("|".join(f"(?P<{cue}>{wording(cue).pattern})" for cue in ("start", "end", "length")))
_FIRM = re.compile(r"(?<![a-z])end|finish|stop|until|till|conclu|complet|disappear|continu|done|over|wrap|later|lasts")
_CUE_AFTER = re.compile(
    r"(?: ?\(|,? (?:which |that )?(?:marks|marking|is|as) the )(start|end)\b| (?:later|long|after that)\b"
)
_EDGE = re.compile(r"\b(?:(first|opening|initial)|last|final|closing) $")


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


def best_span(text: str, scale: Scale) -> tuple[float, float] | None:
    """The span that a `plain` text most plainly asserts, or the first of equals: in seconds, not yet clipped."""
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    found = list(mentions(text))
    # Frame numbers count only where the times themselves are not given.
    timed = [mention for mention in found if mention.unit != "frames"]
    attempts = [timed, found] if len(timed) < len(found) and any(mention.unit for mention in timed) else [found]
    absence = context.ABSENT.search(text)
    for chosen in attempts:
        blanked = _blank(text, [mention for mention in found if mention.unit == "frames"] if chosen is timed else [])
        ranked = [
            (rank, span)
            for span, first, last, labelled in _spans(blanked, chosen, scale)
            if (rank := context.rank(blanked, first, last, labelled, bool(absence))) is not None
        ]
        if ranked:
            return max(ranked, key=lambda candidate: (min(candidate[1]) < scale.duration, candidate[0]))[1]
    for mention in found:
        if (
            mention.unit in ("seconds", "minutes")
            and (edge := _EDGE.search(context.before(text, mention)))
            and not context.denied(text, mention, mention)
        ):
            length = scale.seconds(mention) or 0
            return (0, length) if edge[1] else (scale.duration - length, scale.duration)
    whole = _WHOLE.search(text.strip())
    return (
        (0, scale.duration)
        if whole and all(mention.unit == "percent" for mention in found) and not context.DENIED.search(text)
        else None
    )


def _blank(text: str, unwanted: list[Mention]) -> str:
    parts, position = [], 0
    for mention in unwanted:
        parts += [text[position : mention.first], " " * (mention.last - mention.first)]
        position = mention.last
    return "".join([*parts, text[position:]])


def _spans(
    text: str, found: list[Mention], scale: Scale
) -> Iterator[tuple[tuple[float, float], Mention, Mention, bool]]:
    """Each span with its first and last mention, and whether words label them as a start and an end."""
    # "1:12 (72 s)" says one time twice.
    repeats = [
        second
        for first, second in pairwise(found)
        if re.fullmatch(r" ?\((?:or |i\.e\.,? |= ?|~)?", text[first.last : min(second.first, first.last + 12)])
        and text[second.last : second.last + 1] == ")"
    ]
    text, found = _blank(text, repeats), sorted(set(found) - set(repeats), key=lambda mention: mention.first)
    cued: dict[str, Mention] = {}
    labelled, spent = False, None
    for index, mention in enumerate(found):
        previous = found[index - 1] if index else None
        if previous and _joined(text, previous, mention, alone=len(found) == 2):
            cued = {"start": previous, "end": mention}
            labelled = False
        elif index + 1 < len(found) and _joined(text, mention, found[index + 1], alone=len(found) == 2):
            continue
        elif (cue := _cue(text, mention, previous)) and not context.denied(text, mention, mention):
            gap, labelled = context.before(text, mention, previous.last if previous else 0), True
            firm = bool(_FIRM.search(gap + text[mention.last : mention.last + 24].split(".")[0] * (cue == "length")))
            if cue != "start" and not cued and firm and previous and previous.unit and previous is not spent:
                cued["start"] = previous
            # A loose "to 180" or "for 2 minutes" means something only after a start.
            if cue == "start" or cued or firm or gap.rstrip("\"' ").endswith((":", "=")):
                cued[cue] = mention
        # A length settles the end only if no end follows.
        ends_next = "length" in cued and index + 1 < len(found) and _cue(text, found[index + 1], mention) == "end"
        if not ends_next and (span := _span(cued, scale)):
            ends = sorted(cued.values(), key=lambda mention: mention.first)
            yield span, ends[0], ends[-1], labelled
            cued, spent = {}, mention


def _joined(text: str, first: Mention, second: Mention, alone: bool) -> bool:
    """Whether two neighbouring times are the ends of a range."""
    if second.first - first.last > 60:
        return False
    gap, before = text[first.last : second.first], context.before(text, first)
    link = "".join(_FILLER.sub("", gap).split())
    if _RANGE.fullmatch(link) and ("\n" not in gap or alone):
        return True
    if link in ("and", ",and", "-and", "&"):
        return bool(_BOTH.search(before))
    if link == "|":
        return bool(_TABLE.search(before))
    if link not in (",", ";", ""):
        return False
    opens = re.search(r"[\[(<{][\s\"']{0,24}$", before) and not re.search(r"[\])>}]", gap)
    # Two numbers are a span, and a third may be its score. Four are a box.
    bracketed = opens and not re.match(r"(?:, ?[\d.]{1,12}){2}", text[second.last : second.last + 40])
    bare = alone and not re.search("[a-z]", re.sub(r"^[^:]{0,40}:|</?\w{1,24}>", "", before))
    return bool(bracketed or bare or _BOTH.search(before))


def _cue(text: str, mention: Mention, previous: Mention | None) -> str | None:
    """Whether the words round a time make it a start, an end or a length."""
    if after := re.match(_CUE_AFTER, text[mention.last : mention.last + 40]):
        return after[1] or "length"
    before = context.before(text, mention, previous.last if previous else 0)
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
