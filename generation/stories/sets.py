"""A room with a fixed camera in it, and what can be done there in that camera's view."""

from random import Random

from svlta.generation.activity.vocabulary import CONTAINERS, PORTABLES, SEATS, SWITCHES, Action
from svlta.generation.homes.caching import cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import story_home
from svlta.generation.recipes.recipe import Shot
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.stories import sight
from svlta.generation.stories.placing import best_shot
from svlta.generation.stories.sight import Target
from svlta.generation.stories.witness import shows

_ROOMS = {"kitchen": 5, "livingroom": 3, "bedroom": 1}  # how often each is filmed. Little happens in a bathroom
_TAKES = 2  # ways to film each room
_FIXTURES = (*CONTAINERS, *SWITCHES, *SEATS)


class Set:
    def __init__(self, layout: Layout, room: str, shot: Shot) -> None:
        self.room = room
        self.shot = shot
        here = [place for place, own in story_home(layout).rooms.items() if own == room]
        targets = {(place, use): own for place in here for use, own in _targets(layout, place).items()}
        self._seen = {key for key, own in targets.items() if all(shows(layout, shot, target) for target in own)}
        self.places = frozenset(place for place, _ in self._seen)
        """Those at which anything can be seen."""

    def allows(self, action: Action, place: str) -> bool:
        """Whether the camera would see it."""
        if action.is_move:
            return self.shows_person_at(place)
        if action.kind == "drink":
            return (place, "drink") in self._seen
        if action.object in sight.SMALL_THINGS:
            return (place, "small thing") in self._seen
        return (place, "thing" if action.object in PORTABLES else "fixture") in self._seen

    def shows_things_at(self, place: str) -> bool:
        return (place, "thing") in self._seen

    def shows_person_at(self, place: str) -> bool:
        return (place, "person") in self._seen


def fixed_set(layout: Layout, rng: Random) -> Set:
    [room] = rng.choices(list(_ROOMS), list(_ROOMS.values()))
    return _set_in(layout, room, rng.randrange(_TAKES))


@cached_by_home(maxsize=16)
def _set_in(layout: Layout, name: str, take: int) -> Set:
    """The camera sees as much of the room as it can. Each take weighs the things anew, and may stand elsewhere."""
    rng = Random(f"{name} {take}")
    places = [place for place, room in story_home(layout).rooms.items() if room == name]
    fixtures = [sight.fixture_target(layout, place) for place in places if place in _FIXTURES]
    slots = [target for place in places for target in _slot_targets(layout, place)]
    weights = [rng.uniform(1, 3) for _ in fixtures] + [rng.uniform(0.5, 1.5) for _ in slots]
    room = next(room for room in layout.plan.rooms if room.name == name)
    return Set(layout, name, best_shot(layout, room, fixtures + slots, weights))


def _targets(layout: Layout, place: str) -> dict[str, list[Target]]:
    """What must be seen, for each use that the place has."""
    uses = {
        "person": [sight.person_target(layout.places[place].spot)],
        "drink": [sight.drink_target(layout, place, place in SEATS)],
        "thing": _slot_targets(layout, place),
        "small thing": _slot_targets(layout, place, is_small=True),
        "fixture": [sight.fixture_target(layout, place)] if place in _FIXTURES else [],
    }
    return {use: targets for use, targets in uses.items() if targets}


def _slot_targets(layout: Layout, place: str, is_small: bool = False) -> list[Target]:
    storage = story_home(layout).storage
    rests = [Rest(place, how, slot) for how, own in storage if own == place for slot in range(storage[how, own].slots)]
    return [sight.thing_target(layout, rest, is_small) for rest in rests]
