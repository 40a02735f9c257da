"""Rewriting an answer in one notation: lower case, ASCII digits, decimal points and English words for time."""

import re
import unicodedata

from svlta.evaluation.parsing.wording import glossary

MAX_TRANSLATED = 20_000  # words of an unspaced script; each grows severalfold in English

_MARKS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
    | dict.fromkeys("\u200b\u200e\u200f\ufeff\ufe0f")
    | dict.fromkeys("\ufdfa\ufdfb", " ")  # each would unfold into a whole phrase
    | dict.fromkeys("\u2192\u27f6\u21d2\u2794\u27a1", "->")
    | {"\u301c": "~", "\u3002": ". ", "\u0964": ". ", "\u3001": ", ", "\u060c": ", ", "\u066b": ".", "\u2022": " "}
    | {"\u3010": "[", "\u3011": "]", "\u300c": '"', "\u300d": '"', "½": ".5", "¼": ".25", "¾": ".75"}
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_MARKUP = re.compile(r"\\(?:text|mathrm)\{|[*`$]|\\[ ,()\[\]]|\\(?=_)|__")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")

_WORD = re.compile(r"[^\s!-@\[-`{-~]+")
_FOREIGN = glossary("foreign")
_UNSPACED = glossary("unspaced")
_UNSPACED_WORD = re.compile("|".join(sorted(_UNSPACED, key=len, reverse=True)))

_NUMBER_WORDS = {word: int(value) for word, value in glossary("numbers").items()}
_ANY_NUMBER_WORD = "|".join(_NUMBER_WORDS)
_UNITS_DIGIT = "|".join(word for word, value in _NUMBER_WORDS.items() if 0 < value < 10)
_UNDER_100 = rf"(?:{_ANY_NUMBER_WORD})\b(?:(?<=ty)[- ](?:{_UNITS_DIGIT})\b)?"
_SPELLED = re.compile(
    rf"\b(?:(?:a|{_UNITS_DIGIT}) hundred(?:(?: and)? {_UNDER_100})?|{_UNDER_100})(?: point {_UNDER_100})?"
)

# Each rewrite runs only on a text that holds its clue, which spares ordinary answers most of them.
_REWRITES = [
    (clue, re.compile(pattern), replacement)
    for clue, pattern, replacement in (
        ("from", r"from(?=\d)", "from "),
        ("", r"(\d)(to(?=\d)|and(?=\d)|(?=end))", r"\1 \2 "),
        ('"minutes"', r'"minutes": ?(\d{1,4}), ?"seconds": ?([\d.]{1,8})', r"\1 min \2 s"),
        (". ", r"(approx|secs?|mins?)\.(?= (?:\d|to|and|-))", r"\1"),
        ("", r"(?m)^ ?\d{1,2}[.)](?= )", ""),  # the numbers of a list
        ("", r" [ey] (?=\d|half)", " and "),  # too short to translate anywhere else
        ("minute", r"minutes? (\d{1,3}),? (?:and )?seconds? (\d{1,2})", r"\1 min \2 s"),
        ("ms", r"(?<![\d.])(\d{1,3})\.(\d{3})(?= ?(?:(?:-|to) ?[\d.]{1,9} ?)?ms)", r"\1\2"),
        (",", r'((?:start|end)[a-z_ "]{0,8}: ?\d{1,5}),(\d{1,2})(?!\d)', r"\1.\2"),
        ("half", r"half a minute", "30 seconds"),
        ("minute", r"\ba (?=minute\b)", "1 "),
        ("half", r"(\d) and (?:a )?half\b", r"\1.5"),
        ("half", r"(\d) ?(minutes?|min|seconds?) {1,3}(?:and )?(?:a )?half\b", r"\1.5 \2"),
        ("", r"(\d)-[\u0430-\u044f]{1,2}(?= )", r"\1"),  # Russian ordinals
        (",", r"(?<![\d.,\[(:])(\d{1,3}),(\d{3})(?=(?:\.\d{1,6})? ?(?:ms|milli|s\b|sec|to\b|and\b|-))", r"\1\2"),
        (
            ",",
            r"(?<![\d.,\[(])(\d{1,5}),(\d{1,2})(?= ?(?:s\b|sec|min|%|(?:-|~|to|and|a) ?\d))(?!.{0,12},\d+-)",
            r"\1.\2",
        ),
        (",", r"(\d\.\d{1,2} ?(?:-|~|to|and|a) ?\d{1,5}),(\d{1,2})(?![\d.,-]?\d)", r"\1.\2"),
    )
]


def folded(text: str) -> str:
    """The text in lower case, with one kind of digit, dash and space, and no emphasis."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_MARKS))
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = _MARKUP.sub("", text.lower()).replace("\\n", "\n")
    return _SPACES.sub(" ", text)


def plain(text: str) -> str:
    """A `folded` text with its numbers in digits and its words for time in English."""
    if not text.isascii():
        text = _UNSPACED_WORD.sub(lambda word: f" {_UNSPACED[word[0]]} ", text, count=MAX_TRANSLATED)
        text = _SPACES.sub(" ", text)
    used = set(_WORD.findall(text))
    if not used.isdisjoint(_FOREIGN):
        text = _WORD.sub(lambda word: _FOREIGN.get(word[0], word[0]), text)
    if "hundred" in used or not used.isdisjoint(_NUMBER_WORDS):
        text = _SPELLED.sub(_in_digits, text)
    for clue, pattern, replacement in _REWRITES:
        if clue in text and pattern.search(text):
            text = pattern.sub(replacement, text)
    return text


def _in_digits(match: re.Match[str]) -> str:
    whole, _, fraction = match[0].partition(" point ")
    digits = str(_value(whole))
    return f"{digits}.{_value(fraction)}" if fraction else digits


def _value(spelled: str) -> int:
    value = 0
    for word in spelled.replace("-", " ").split():
        value = max(value, 1) * 100 if word == "hundred" else value + _NUMBER_WORDS.get(word, 0)
    return value
