"""Reading the lines of a script, as people write them."""

import re
from difflib import get_close_matches
from typing import Any, NamedTuple

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import OBJECTS, ROOMS, WAIT, Action, action_named, unnumbered
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import data_file
from svlta.generation.homes.surfaces import SLOTS
from svlta.generation.recipes.recipe import MAX_FRAMES
from svlta.generation.stories.routines import ROUTINES

_PHRASES = data_file(__file__, "phrases")
_OWN_NAMES = (*OBJECTS, *ROOMS, *SLOTS["put_on"])
_NAMES = {name: name for name in _OWN_NAMES} | _PHRASES["names"]
_NAMES |= {plain.lower().replace(" ", ""): name for name, plain in OBJECTS.items()}
_WAIT = re.compile(r"(?:wait|pause)(?: for)?(?: (\S+?) ?(?:s|secs?|seconds?|(m|mins?|minutes?))?)?")
_USUAL_WAIT = 2  # seconds
_LONGEST_LINE = 200
_FORMS = (
    "walk to X, run to ROOM, grab X, put X on Y, put X in Y, open X, close X, switch on X, switch off X, sit on X, "
    "stand up, drink X, reach for X, wait SECONDS"
)


class Line(NamedTuple):
    label: str
    """Names it in an error."""
    action: Action = WAIT
    frames: int | None = None
    source: str = ""
    """Where a thing that is grabbed is said to be."""
    routine: str = ""


def read_line(text: Any, label: str) -> Line:
    if not isinstance(text, str) or len(text) > _LONGEST_LINE:
        raise SVLTAError(f'{label}: a step is a few words, such as "open fridge".')
    words = _plain(text)
    for name in ROUTINES:
        if words == _plain(name):
            return Line(label, routine=name)
    if match := _WAIT.fullmatch(words):
        return Line(label, WAIT, _frames(match[1], 60 if match[2] else 1, label))
    for pattern, spelling in _PHRASES["steps"]:
        if match := re.fullmatch(pattern, words):
            action, _, source = spelling.format(*(_name(part, label) for part in match.groups())).partition(" from ")
            return Line(label, action_named(action), source=source)
    raise SVLTAError(f"{label}: no such action. The actions are: {_FORMS}. The routines are: {', '.join(ROUTINES)}.")


def _plain(text: str) -> str:
    words = text.lower().replace("_", " ").strip(" .").split()
    return " ".join(word for word in words if word not in ("the", "a", "an", "some"))


def _frames(amount: str | None, unit: int, label: str) -> int:
    try:
        frames = FPS * unit * float(amount or _USUAL_WAIT)
    except ValueError:
        frames = 0
    if not 1 <= frames <= MAX_FRAMES:
        raise SVLTAError(f"{label}: a wait is a number of seconds from {1 / FPS} to {MAX_FRAMES // FPS:,}.")
    return round(frames)


def _name(words: str, label: str) -> str:
    joined = re.sub(r"[ -]", "", words).removesuffix("door")
    kind = unnumbered(joined)
    if kind in _NAMES:
        return _NAMES[kind] + joined.removeprefix(kind)
    near = get_close_matches(joined, _NAMES, 1, 0.75)
    hint = f"Did you mean {_NAMES[near[0]]!r}?" if near else f"There are: {', '.join(sorted(set(_OWN_NAMES)))}."
    raise SVLTAError(f"{label}: there is nothing called {words!r}. {hint}")
