"""The lists in data/, as patterns, rewrites, sets and glossaries."""

import re
from collections.abc import Callable

from svlta.generation.common.files import data_file

_ONE, _ALL = data_file(__file__, "wording"), data_file(__file__, "listing")
_LISTS = _ONE | _ALL | {name: _ONE[name] | _ALL[name] for name in ("words", "actions")}
_SHORTHANDS = {
    "{video}": "(?:video|clip|footage|recording)",
    "{throughout}": "(?:throughout|(?:for )?the (?:whole|entire))",
}


def wording(name: str) -> re.Pattern[str]:
    """A pattern that matches any entry of a list."""
    pattern = "|".join(_LISTS[name])
    for shorthand, meaning in _SHORTHANDS.items():
        pattern = pattern.replace(shorthand, meaning)
    return re.compile(pattern)


def rewriting(name: str) -> Callable[[str], str]:
    """A function that makes each of a list of rewrites in turn."""
    rewrites = [(re.compile(pattern), replacement) for pattern, replacement in _LISTS[name]]

    def rewritten(text: str) -> str:
        for pattern, replacement in rewrites:
            text = pattern.sub(replacement, text)
        return text

    return rewritten


def words(name: str) -> frozenset[str]:
    return frozenset(_LISTS["words"][name].split())


def glossary(name: str) -> dict[str, str]:
    """Each word of a table, with the heading that it stands under."""
    return {word: heading for heading, listed in _LISTS[name].items() for word in listed.split()}
