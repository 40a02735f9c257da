"""Telling when a number is tied to a word or mark that the parser does not know, and so may mean anything."""

import re

from svlta.evaluation.parsing.events import is_known
from svlta.evaluation.parsing.mentions import Mention
from svlta.evaluation.parsing.wording import wording, words

_LOOK_AROUND = 60  # characters

_BESIDE_A_TIME = words("beside_a_time")
_ENGLISH = words("only_english")
_SHIFTED = wording("shifts_a_time")
_LETTERS = r"[^\s!-@\[-`{-~]"
_WORD = re.compile(rf"{_LETTERS}+")
_WORD_AFTER = re.compile(rf"[\])]? ?[(-]?({_LETTERS}{{1,30}})")
_MARK_AFTER = re.compile(r"[#&@^_+]\S|[:;/',]\d| \d{1,3}(?![\d.:]| ?[-a-z])| ?\+ ?\d|: \d\d(?![\d.]| ?[a-z])")
_MARK_BEFORE = re.compile(r"(?:\d[^\s\w|)\]>(\[<]|\d ?\+ |(?<![\w.:])\d{1,3} |[#^])$")
_NUMBER_AND_WORD_BEFORE = re.compile(
    rf"(?<![\w.:])\d{{1,3}} ?({_LETTERS}{{1,16}})\.? ?(?:(?!at|in|to){_LETTERS}{{1,3}} )?$"
)


def is_understood(text: str, start: Mention, end: Mention, asked: frozenset[str]) -> bool:
    """Whether all that touches a time, or a range from `start` to `end`, is known. `asked`: the query's words."""
    before = text[max(start.first - _LOOK_AROUND, 0) : start.first]
    if "unknown" in (start.unit, end.unit) or _SHIFTED.match(text, end.last):
        return False
    if _is_part_of_a_longer_number(text, before[-28:], end):
        return False
    if end.unit is None and not _known_word_follows(text, end, asked):
        return False
    return bool(start.unit or end.unit) or _known_words_lead(before, asked)


def _is_part_of_a_longer_number(text: str, before: str, end: Mention) -> bool:
    """As in "1;12" or "1 perc 12 s"."""
    mark = _MARK_AFTER.match(text, end.last)
    in_a_list = "[" in before or "(" in before
    if mark and not (in_a_list and mark[0].startswith(",")):
        return True
    if not any(map(str.isdigit, before)):
        return False
    larger_unit = _NUMBER_AND_WORD_BEFORE.search(before)
    return bool(_MARK_BEFORE.search(before) or (larger_unit and not _is_known(larger_unit[1], frozenset())))


def _known_word_follows(text: str, end: Mention, asked: frozenset[str]) -> bool:
    word = _WORD_AFTER.match(text, end.last)
    return not word or word[1] in _BESIDE_A_TIME or word[1] in asked


def _known_words_lead(before: str, asked: frozenset[str]) -> bool:
    """Whether the words before a bare number could not be naming its unit in another language."""
    leading = _WORD.findall(before.rpartition(". ")[2])
    if not leading:
        return True
    touches = before[-2:-1].isalpha() and before.endswith(" ")
    if touches and not _is_known(leading[-1], asked):
        return False
    in_english = not _ENGLISH.isdisjoint(leading) and "".join(leading[-2:]).isascii()
    return in_english or all(_is_known(word, asked) for word in leading[-2:])


def _is_known(word: str, asked: frozenset[str]) -> bool:
    return word in _BESIDE_A_TIME or word in asked or is_known(word)
