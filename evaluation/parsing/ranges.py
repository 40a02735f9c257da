"""Grouping neighbouring times into ranges."""

import re
from itertools import pairwise
from typing import NamedTuple

from svlta.evaluation.parsing import context
from svlta.evaluation.parsing.mentions import Mention
from svlta.evaluation.parsing.wording import wording

MAX_GAP = 60  # characters between the ends of a range
MAX_FUZZ = 5  # how far apart the two figures of one edge may be, as in "12-13 s"

_FILLER = wording("filler")
_LINK = wording("links_a_range")
_PAIRED = wording("announces_a_pair")
_TABLE = re.compile(r"(?:start|begin|from)[^|\n]{0,24}\|[^|\n]{0,12}(?:end|to\b|stop|finish)")
_OPEN_BRACKET = re.compile(r"[\[(<{][\s\"']{0,24}$")
_CLOSE_BRACKET = re.compile(r"[\])>}]")
_TWO_MORE_NUMBERS = re.compile(r"(?:, ?[\d.]{1,12}){2}")
_LABEL_OR_TAG = re.compile(r"^[^:]{0,40}:|</?\w{1,24}>")


class Stretch(NamedTuple):
    """A range, or a single time as both its ends."""

    start: Mention
    end: Mention

    @property
    def is_range(self) -> bool:
        return self.start is not self.end

    @property
    def is_narrow(self) -> bool:
        return 0 < self.end.value - self.start.value <= MAX_FUZZ and self.start.unit in (None, self.end.unit)

    def middle(self) -> Mention:
        """The one time that a narrow range stands for."""
        return Mention((self.start.value + self.end.value) / 2, self.end.unit, self.start.first, self.end.last)


def stretches(text: str, found: list[Mention]) -> list[Stretch]:
    chains = [[mention] for mention in found[:1]]
    is_table = "|" in text and bool(_TABLE.search(text))
    for first, second in pairwise(found):
        gap = text[first.last : second.first]
        if is_table and gap.strip() == "|":
            _add_cell(chains, second)
        elif _are_joined(text, first, second, alone=len(found) == 2):
            chains[-1].append(second)
        else:
            chains.append([second])
    return [stretch for chain in chains if (stretch := _stretch(text, chain))]


def _add_cell(chains: list[list[Mention]], cell: Mention) -> None:
    """Join a table's start to its end. A third cell is a length or a score, unless the first was the row's number."""
    row = chains[-1]
    if len(row) == 1:
        row.append(cell)
        return
    is_length = abs(row[1].value - row[0].value - cell.value) < 0.11
    is_numbered = row[0].unit is None and row[0].value.is_integer() and row[0].value <= len(chains)
    if is_numbered and cell.value > row[1].value and not is_length:
        row[:] = [row[1], cell]


def _are_joined(text: str, first: Mention, second: Mention, alone: bool) -> bool:
    """Whether two neighbouring times are the ends of a range. `alone`: the text has no other time."""
    if second.first - first.last > MAX_GAP:
        return False
    gap = text[first.last : second.first]
    link = gap.strip()
    if not _LINK.fullmatch(link):
        link = "".join(_FILLER.sub("", gap).split())
    if _LINK.fullmatch(link):
        return alone or "\n" not in gap
    before = context.before(text, first)
    if link == "or":
        return Stretch(first, second).is_narrow and not alone
    if link in ("and", ",and", "-and", "&"):
        return _announces_a_pair(before) or text.startswith(" between", second.last)
    if link not in (",", ";", ""):
        return False
    if _OPEN_BRACKET.search(before[-26:]) and not _CLOSE_BRACKET.search(gap):
        # Two numbers are a span, and a third may be its score. Four are a box.
        return not _TWO_MORE_NUMBERS.match(text, second.last)
    stands_bare = alone and not any(map(str.isalpha, _LABEL_OR_TAG.sub("", before)))
    return stands_bare or (alone and _announces_a_pair(before))


def _announces_a_pair(before: str) -> bool:
    """Whether words such as "between" wait for two times, and have not been given them yet."""
    *earlier, rest = _PAIRED.split(before)
    return bool(earlier) and not re.search(r"\band\b", rest)


def _stretch(text: str, chain: list[Mention]) -> Stretch | None:
    """One time, or two, or two with fuzzy edges ("12-13 to 30-31"). Any other chain means nothing."""
    if len(chain) <= 2:
        return Stretch(chain[0], chain[-1])
    for cut in range(1, len(chain)):
        link = text[chain[cut - 1].last : chain[cut].first]
        if "to" in link or "and" in link or "until" in link:
            start, end = _edge(chain[:cut]), _edge(chain[cut:])
            return Stretch(start, end) if start and end else None
    return None


def _edge(figures: list[Mention]) -> Mention | None:
    stretch = Stretch(figures[0], figures[-1])
    is_one_time = len(figures) == 1 or (len(figures) == 2 and stretch.is_narrow)
    return stretch.middle() if is_one_time else None
