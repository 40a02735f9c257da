"""The words for a step, and whether they have exactly one answer in its video."""

from functools import cache
from typing import TYPE_CHECKING

from svlta.generation.activity.home import Home
from svlta.generation.activity.rules import State
from svlta.generation.activity.vocabulary import AGENTS, OBJECTS, ROOMS, RULES, Action
from svlta.generation.common.files import data_file

if TYPE_CHECKING:
    from svlta.generation.activity.chains import Chain

_TEMPLATES = data_file(__file__, "templates")
DRINK_PHRASES: dict[str, str] = _TEMPLATES["drinks"]
_NAMES = OBJECTS | ROOMS | {"": ""}


@cache
def sentence(action: Action, agent: str, scene: int, origin: str, room: str) -> str:
    """The paper's template sentence, for a step that starts in the room `origin` and ends in `room`."""
    template = _TEMPLATES["sentence"]["same_room" if origin == room else f"{action.kind}_through_door"]
    phrase = _TEMPLATES["kinds"][action.kind][0].format(object=action.object, target=action.target)
    return template.format(agent=agent, phrase=phrase, object=action.object, origin=origin, room=room, scene=scene)


@cache
def query(action: Action, agent: str, room: str) -> str:
    """Plain English that a person could check against the picture."""
    return _TEMPLATES["kinds"][action.kind][1].format(
        person=AGENTS[agent],
        object=_NAMES[action.object],
        target=_NAMES[action.target],
        room=ROOMS[room],
        drink=DRINK_PHRASES.get(action.object),
    )


def answerable(chain: "Chain") -> list[bool]:
    """For each step, whether a query about it has one answer that can be seen."""
    arrivals = [after.place for action, _, after in chain.steps() if action.is_move]
    return [
        chain.actions.count(action) == 1
        and (not action.is_move or _is_distinct_move(chain.home, action, before, after, arrivals))
        for action, before, after in chain.steps()
    ]


def _is_distinct_move(home: Home, move: Action, before: State, after: State, arrivals: list[str]) -> bool:
    """It is long enough to notice, its goal can be seen, and no other move ends at or beside that goal."""
    if home.metres[before.place, after.place] < RULES["min_metres"] or after.hides(move.object):
        return False
    return sum(other == after.place or (other, after.place) in home.beside for other in arrivals) == 1
