"""The lists in data/wording.toml, as patterns, sets and glossaries."""

import re

from svlta.generation.common.files import data_file

_LISTS = data_file(__file__, "wording")


def wording(name: str) -> re.Pattern[str]:
    """A pattern that matches any entry of a list."""
    return re.compile("|".join(_LISTS[name]).replace("{video}", "(?:video|clip|footage|recording)"))


def words(name: str) -> frozenset[str]:
    return frozenset(_LISTS["words"][name].split())


def glossary(name: str) -> dict[str, str]:
    """Each word of a table, with the heading that it stands under."""
    return {word: heading for heading, listed in _LISTS[name].items() for word in listed.split()}
