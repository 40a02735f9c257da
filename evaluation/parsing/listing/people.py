"""Who a description is about, as far as it says: a man or a woman, and the colour of their top."""

import re
from typing import NamedTuple

from svlta.evaluation.parsing.wording import glossary, wording, words

_SEXES = glossary("sexes")
_COLOURS = glossary("colours")
_ALIKE = {frozenset(pair.split("/")) for pair in words("colours_alike")}
_PERSON = re.compile(
    wording("a_person").pattern.replace("{who}", "|".join(_SEXES)).replace("{colour}", "|".join(_COLOURS))
)
_SOMEBODY_ELSE = wording("somebody_else")
_WORD = re.compile(r"[a-z]+")


class Person(NamedTuple):
    sex: str | None = None
    colour: str | None = None
    is_somebody_else: bool = False

    def is_not(self, asked: "Person") -> bool:
        if self.sex and asked.sex and self.sex != asked.sex:
            return True
        if self.colour and asked.colour:
            return self.colour != asked.colour and {self.colour, asked.colour} not in _ALIKE
        return self.is_somebody_else and bool(asked.colour)


def subject(description: str) -> Person | None:
    """The first person that it names."""
    match = _PERSON.search(description)
    return _person(match[0]) if match else None


def without_people(description: str) -> str:
    return _PERSON.sub(" ", description)


def with_colours_repeated(text: str) -> str:
    """The text with "she" or "the woman" in the colour that a woman last had, so that a clause can be read alone."""
    worn: dict[str | None, str | None] = {}

    def dressed(match: re.Match[str]) -> str:
        sex, colour, is_somebody_else = _person(match[0])
        if colour or is_somebody_else:
            worn[sex] = colour
        elif sex and worn.get(sex):
            return f"{match[0]} in {worn[sex]}"
        return match[0]

    return _PERSON.sub(dressed, text)


def _person(phrase: str) -> Person:
    said = _WORD.findall(phrase)
    sex = next((_SEXES[word] for word in said if word in _SEXES), "either")
    colour = next((_COLOURS[word] for word in said if word in _COLOURS), None)
    return Person(None if sex == "either" else sex, colour, bool(_SOMEBODY_ELSE.search(phrase)))
