"""Whether a rewritten query still means what the query does."""

import re

from svlta.generation.activity.vocabulary import ACTIONS, OBJECTS, ROOMS
from svlta.generation.common.files import data_file

_MEANINGS = data_file(__file__, "meanings")
_NAMES = OBJECTS | ROOMS | {"man": "man", "woman": "woman"}
# The longest spelling first, so that "computer mouse" is not also a computer.
_SPELLINGS = sorted(
    (
        (spelling, name)
        for name, label in _NAMES.items()
        for spelling in [label.lower(), *_MEANINGS["names"].get(name, "").split("|")]
        if spelling
    ),
    key=lambda pair: -len(pair[0]),
)
_MAX_CHARACTERS = 240


def _meaning(text: str) -> tuple[set[str], set[str]]:
    """The kinds of action that a text speaks of, and its objects, rooms and people."""
    text, names = " ".join(text.lower().split()), set()
    rest = text
    for spelling, name in _SPELLINGS:
        rest, count = re.subn(rf"\b{spelling}\b", "_", rest)
        names |= {name} if count else set()
    text = text.replace("sitting room", "lounge")
    return {kind for kind, pattern in _MEANINGS["kinds"].items() if re.search(rf"\b(?:{pattern})", text)}, names


def objection(rewrite: str, query: str, action: str) -> str | None:
    """Why the rewrite cannot stand for the query, or None if it can."""
    if not rewrite or len(rewrite) > _MAX_CHARACTERS or re.search(r"[.!?]\s|[\n<>{}:]", rewrite):
        return "not one plain sentence"
    kinds, names = _meaning(rewrite)
    if kinds != {ACTIONS[action].kind} or re.search(r"\b(?:not|never|no|away|out of)\b|n't", rewrite.lower()):
        return "another verb or direction"
    if re.search(r"\bfrom\b", rewrite) and ACTIONS[action].kind in ("walk", "run"):
        return "another verb or direction"
    return None if names == _meaning(query)[1] else "another object, room or person"
