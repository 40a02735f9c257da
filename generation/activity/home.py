"""A home as the planner sees it: its places, distances and timings, with no geometry."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from svlta.generation.activity.vocabulary import Action

FPS = 10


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

    def allows(self, action: Action) -> bool:
        return (not action.object or action.object in self.rooms) and (not action.target or action.target in self.rooms)

    def natural_frames(self, action: Action, origin: str, place: str) -> int:
        travel = self.metres[origin, place] / self.speeds[action.kind] if action.is_move else 0.0
        return round(FPS * (self.seconds[action.kind] + travel))
