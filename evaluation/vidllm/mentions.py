"""Finding the times that a text mentions, and leaving out the numbers that are not times.

Every repetition in these patterns is bounded, so the work is linear in the text.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from evaluation.vidllm.wording import wording

_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * index for index, word in enumerate(_TENS.split())
}
_UNDER_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')})"
)
_SPELLED = re.compile(
    rf"\b(?:(?:a|{_UNDER_100}) hundred(?:(?: and)? {_UNDER_100}\b)?|{_UNDER_100})\b(?: point {_UNDER_100}\b)?"
)

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,20})?|\.\d{1,20})"
_SECONDS = r"(?:seconds?|secs?|s|秒钟?)(?![a-z])"
_MINUTES = r"(?:minutes?|mins?|m|分钟?)(?![a-z])"
_HOURS = r"(?:hours?|hrs?|h)(?![a-z])"
_AND = r",? ?(?:and )?"
_TIME = re.compile(
    rf"""
    (?P<before>\b(?:frames?|images?|seconds?|minutes?)[ _-]?(?:index|number|no\.|\#)?[ ]?)?
    (?:(?<![a-z\d_.])|(?<=[a-z]\.)|(?<=\.\.)|(?<=frame)|(?<=frame_))
    (?:
        (?P<clock>\d{{1,3}}(?::\d\d){{2}}(?:[.,:]\d{{1,6}})?|\d{{1,3}}:\d\d(?:\.\d{{1,6}}|,\d{{3}}(?![\d:]))?)
        (?:[ ]?(?:{_SECONDS}|{_MINUTES}))?
      | (?P<hours>{_NUMBER})[ -]?{_HOURS}
        (?:{_AND}(?P<hour_minutes>{_NUMBER})[ -]?{_MINUTES})?(?:{_AND}(?P<hour_seconds>{_NUMBER})[ -]?{_SECONDS})?
      | (?P<minutes>{_NUMBER})[ -]?(?:{_MINUTES}|'(?=\d))
        (?:{_AND}(?P<rest>[0-5]?\d(?:\.\d{{1,6}})?)(?:[ -]?{_SECONDS}|"|''|(?=[ ]?(?:to\b|-[ ]?\d|[.,]?$))))?
      | (?P<number>{_NUMBER})(?:st|nd|rd|th)?
        (?:[ -]?(?P<after>{_SECONDS}|(?:milliseconds?|msecs?|ms)\b|%|per[ ]?cent\b|(?<=[tdh][ ])frames?\b))?
    )(?![a-z\d]|\.\d)
    """.replace(_AND, _AND.replace(" ", "[ ]")),
    re.VERBOSE,
)
_UNITS = {"mil": "ms", "ms": "ms", "min": "minutes", "%": "percent", "per": "percent", "fra": "frames", "ima": "frames"}

_NAMED = wording("names_a_number")
_COUNTED = wording("counts_things")
_LIST_MARK = re.compile(r"(?m)^ ?\d{1,2}[.)](?= )")
_DECIMAL_COMMAS = re.compile(
    r"(?<![\d.,\[(:-])(\d{1,5}),(\d{1,2})(?=[ ]?(?:s\b|sec|(?:-|to|and) ?\d{1,5},\d))"
    r"|(?<=[\s-])(\d{1,5}),(\d{1,2})(?= ?(?:s\b|sec))"
)
_THOUSANDS = re.compile(r"(?<![\d.,\[(:])(\d{1,3}),(\d{3})(?=(?:\.\d{1,6})? ?(?:ms|milli|s\b|sec|to\b|and\b|-))")
_UNIT_IN_KEY = re.compile(r"(?:start|end|time)[_ (]{0,2}(ms|millis|frame|percent)[a-z_]{0,8}\)?[\"']? ?[:=] ?[\"']?$")
_MINUS = re.compile(r"(?:^|[\[(:=,] ?|\b(?:from|between|at|to) )-$")


@dataclass(frozen=True, slots=True)
class Mention:
    value: float
    unit: str | None
    """seconds, ms, minutes, percent or frames; None for a bare number."""
    first: int
    last: int


def plain(text: str) -> str:
    """Lower case, with numbers in digits, one kind of dash, and no emphasis."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = re.sub(r"\\(?:text|mathrm)\{|[*`$]|\\[ ,()\[\]]|(?<=[a-z\d])\\(?=_)|__", "", text).replace("\\n", "\n")
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", text).replace("\u2019", "'")
    text = re.sub(r"[^\S\n]+", " ", text)
    text = re.sub(r"(?:(?<=\bfrom)|(?<=\dto)|(?<=\dand))(?=\d)|(?<=\d)(?=(?:to|and)\d)", " ", text)
    text = re.sub(r'"minutes": ?(\d{1,4}), ?"seconds": ?([\d.]{1,8})', r"\1 min \2 s", text)
    text = re.sub(r"\b(approx|secs?|mins?)\.(?= (?:\d|to|and|-))|(?<=\d)(?=end)", r"\1 ", text)
    text = _LIST_MARK.sub("", text)
    text = re.sub(r"\b(?:a|one) minute and a half\b", "90 seconds", text).replace("half a minute", "30 seconds")
    text = _SPELLED.sub(_in_digits, re.sub(r"\ba (?=minute\b)", "1 ", text))
    text = _THOUSANDS.sub(r"\1\2", text)
    return _DECIMAL_COMMAS.sub(lambda match: ".".join(filter(None, match.groups())), text)


def _in_digits(match: re.Match[str]) -> str:
    whole, _, fraction = match[0].partition(" point ")
    value = 0
    for word in re.split("[- ]", whole):
        value = max(value, 1) * 100 if word == "hundred" else value + _WORDS.get(word, 0)
    return f"{value}.{_WORDS.get(fraction, 0)}" if fraction else str(value)


def mentions(text: str) -> Iterator[Mention]:
    """The times in a `plain` text."""
    for match in _TIME.finditer(text):
        before = text[max(match.start() - 24, 0) : match.start()]
        value, unit = _value(match)
        if _COUNTED.match(text, match.end()) or (unit in (None, "percent") and _NAMED.search(before)):
            continue
        if not unit and (key := _UNIT_IN_KEY.search(before)):
            unit = _UNITS[key[1][:3]]
        if _MINUS.search(before) and not match["before"]:
            value = -value
        yield Mention(value, unit, match.start(), match.end())


def _value(match: re.Match[str]) -> tuple[float, str | None]:
    if match["clock"]:
        fields = match["clock"].replace(",", ".").split(":")
        if len(fields) == 4:
            fields[2:] = [".".join(fields[2:])]
        return sum(float(field) * 60**power for power, field in enumerate(reversed(fields))), "seconds"
    if match["hours"]:
        return 3600 * float(match["hours"]) + 60 * float(match["hour_minutes"] or 0) + float(
            match["hour_seconds"] or 0
        ), "seconds"
    if match["rest"]:
        return 60 * float(match["minutes"]) + float(match["rest"]), "seconds"
    if match["minutes"]:
        return float(match["minutes"]), "minutes"
    word = match["after"] or match["before"]
    return float(match["number"]), word and next(
        (unit for start, unit in _UNITS.items() if word.startswith(start)), "seconds"
    )
