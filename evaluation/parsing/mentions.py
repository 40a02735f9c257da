"""Finding the times that a text mentions, and leaving out the numbers that are not times.

Every repetition in these patterns is bounded, so the work is linear in the text.
"""

import re
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from svlta.evaluation.parsing.clocks import clock_seconds
from svlta.evaluation.parsing.wording import wording

MAX_NUMBERS = 4_000  # a passage with more is a model stuck in a loop, and no answer
MAX_OVERSHOOT = 3  # times the duration; further out, "00:12:50" may be minutes, seconds and hundredths

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_MS = r"(?:milliseconds?|msecs?|ms)(?![a-z])"
_SECONDS = r"(?:seconds?|secs?|s)(?![a-z])"
_MINUTES = r"(?:minutes?|mins?|mn|m)(?![a-z])"
_HOURS = r"(?:hours?|hrs?|h)(?![a-z])"
_AND = r"[,:]?[ ]?(?:and[ ])?"
_UNDER_60 = r"[0-5]?\d(?:\.\d{1,6})?"
_TIME = re.compile(
    rf"""
    (?=[\d.fism])
    (?P<before>\b(?:frames?|images?|seconds?|sec|minutes?|min)[ _-]?(?:index|indices|numbers?|no\.|\#)?[ ]?)?
    (?:(?<![a-z\d_.])|(?<=[a-z]\.)|(?<=\.\.)|(?<=frame)|(?<=frame_)|(?<=\bpt))
    (?=\.?\d)
    (?:
        (?P<clock>\d{{1,3}}:\d\d(?::\d\d(?:[.,:]\d{{1,6}})?|[:,]\d{{3}}|\.\d{{1,6}})?)(?!\d)
        (?:[ ]?(?:{_SECONDS}|{_MINUTES}))?
      | (?P<hours>{_NUMBER})[ -]?{_HOURS}
        (?:{_AND}(?P<hour_minutes>{_NUMBER})[ -]?{_MINUTES})?(?:{_AND}(?P<hour_seconds>{_NUMBER})[ -]?{_SECONDS})?
      | (?P<minutes>{_NUMBER})[ -]?(?:{_MINUTES}|'(?=[ ]?\d))
        (?:{_AND}(?P<rest>{_UNDER_60})(?:[ -]?{_SECONDS}|"|'')|[ ]?(?P<bare_rest>{_UNDER_60})(?![\d:]|[ ]?m))?
      | (?P<number>{_NUMBER})(?:st|nd|rd|th)?
        (?:[ -]?(?P<after>{_SECONDS}|{_MS}|%|per[ ]?cent\b|(?<=[tdh][ ])frames?\b))?
    )
    (?:(?<=[sdc])(?:[ ]|[ ]and[ ])?(?P<ms>\d{{1,3}})[ ]?{_MS})?
    (?![a-z\d]|\.\d)
    """,
    re.VERBOSE,
)
_UNITS = {"mil": "ms", "ms": "ms", "min": "minutes", "%": "percent", "per": "percent", "fra": "frames", "ima": "frames"}
_SECONDS_IN = {"ms": 0.001, "minutes": 60}

_NAMED = wording("names_a_number")
_COUNTED = wording("counts_things")
_DECLARED_UNIT = wording("declares_the_unit")
_MAY_DECLARE = re.compile("ms|min|mil|frame|percent|%")
_MINUS = re.compile(r"(?:^|[\[(:=,] ?|\b(?:from|between|at|to) )-$")


class Mention(NamedTuple):
    value: float
    unit: str | None
    """seconds, clock (seconds, written in several fields), ms, minutes, percent or frames; None for a bare number."""
    first: int
    last: int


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
            case "clock" if mention.last - mention.first == len("00:12:50"):
                return mention.value if mention.value <= MAX_OVERSHOOT * self.duration else None
            case unit:
                return mention.value * _SECONDS_IN.get(unit, 1)


def mentions(text: str) -> list[Mention]:
    """The times in a `plain` text."""
    matches = list(islice(_TIME.finditer(text), MAX_NUMBERS + 1))
    if len(matches) > MAX_NUMBERS:
        return []
    return [mention for match in matches if (mention := _mention(text, match))]


def declared_unit(text: str) -> str | None:
    """The unit that a key, a heading or a note gives to the text's bare numbers."""
    declaration = _MAY_DECLARE.search(text) and _DECLARED_UNIT.search(text)
    unit = declaration and _MAY_DECLARE.search(declaration[0])
    return _unit(unit[0]) if unit else None


def _mention(text: str, match: re.Match[str]) -> Mention | None:
    if _COUNTED.match(text, match.end()):
        return None
    value, unit = _value(match)
    before = text[max(match.start() - 24, 0) : match.start()]
    if unit in (None, "percent") and _NAMED.search(before):
        return None
    if match["ms"]:
        value += float(match["ms"]) / 1000
    if before.endswith("-") and _MINUS.search(before) and not match["before"]:
        value = -value
    return Mention(value, unit, match.start(), match.end())


def _value(match: re.Match[str]) -> tuple[float, str | None]:
    if match["number"]:
        return _number(match)
    if match["clock"]:
        return _clock(match["clock"]), "clock"
    if match["hours"]:
        minutes = 60 * float(match["hours"]) + float(match["hour_minutes"] or 0)
        return 60 * minutes + float(match["hour_seconds"] or 0), "seconds"
    if rest := match["rest"] or match["bare_rest"]:
        return 60 * float(match["minutes"]) + float(rest), "clock"
    return float(match["minutes"]), "minutes"


def _number(match: re.Match[str]) -> tuple[float, str | None]:
    value = float(match["number"])
    word = match["after"] or match["before"]
    unit = _unit(word) if word else None
    # "Frame 13.1" is no index: the frame is called by its time.
    if unit == "frames" and not value.is_integer():
        return value, "seconds"
    # In "un minuto 12 segundos" the minutes are counted by a word that was not read.
    if match["after"] and (match["before"] or "").startswith("min"):
        return value, "unknown"
    return value, unit


def _clock(written: str) -> float:
    fields = written.replace(",", ".").split(":")
    ends_in_fraction = len(fields) == 4 or (len(fields[-1]) == 3 and fields[-1].isdigit())
    if ends_in_fraction:
        fields[-2:] = [".".join(fields[-2:])]
    return clock_seconds(":".join(fields))


def _unit(word: str) -> str:
    return _UNITS.get(word[:3]) or _UNITS.get(word[:2], "seconds")
