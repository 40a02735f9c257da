"""A home as the planner sees it: its places, distances and timings, with no geometry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from svlta.generation.activity.vocabulary import ACTIONS, Action

FPS = 10


class Storage(NamedTuple):
    slots: int
    takes: tuple[str, ...]


_PUTS = [action for action in ACTIONS.values() if action.target]
_PAPER_STORAGE = {
    spot: Storage(1, tuple(put.object for put in _PUTS if (put.kind, put.target) == spot))
    for spot in ((put.kind, put.target) for put in _PUTS)
}


@dataclass(frozen=True, eq=False)
class Home:
    """A place is where a person stands to use something. It is named after the object or room that belongs there."""

    scene: int
    rooms: Mapping[str, str]
    """The room of each place."""
    metres: Mapping[tuple[str, str], float]
    """The length of the route between two places."""
    seconds: Mapping[str, float]
    """The natural length of each kind of action; for a move, the time spent starting and stopping."""
    speeds: Mapping[str, float]
    """Metres a second, for each kind of move."""
    instances: Mapping[str, int] = field(default_factory=dict)
    """Where a home has several things of a class in a room: which one each place is."""
    beside: frozenset[tuple[str, str]] = frozenset()
    """Pairs of places where arriving at the first could pass for arriving at the second."""
    loose: frozenset[str] = frozenset()
    """Things with no place of their own. In a story each is in a hand or has been put somewhere, or is not there."""
    storage: Mapping[tuple[str, str], Storage] = field(default_factory=lambda: _PAPER_STORAGE)
    """For "put_on" or "put_in" and a place: what can go there."""

    def allows(self, action: Action) -> bool:
        known = not action.object or action.object in self.rooms or action.object in self.loose
        return known and (not action.target or action.target in self.rooms)

    def natural_frames(self, action: Action, origin: str, place: str) -> int:
        travel = self.metres[origin, place] / self.speeds[action.kind] if action.is_move else 0.0
        return round(FPS * (self.seconds[action.kind] + travel))
