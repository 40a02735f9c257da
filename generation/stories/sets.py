"""A room with a fixed camera in it, and what can be done there in that camera's view."""

from dataclasses import dataclass
from random import Random

from svlta.generation.activity.vocabulary import CONTAINERS, SEATS, SWITCHES, Action
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import story_home
from svlta.generation.recipes.recipe import Shot
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.stories import sight
from svlta.generation.stories.placing import best_shot
from svlta.generation.stories.sight import Target
from svlta.generation.stories.witness import shows

_ROOMS = {"kitchen": 5, "livingroom": 3, "bedroom": 1}  # how often each is filmed. Little happens in a bathroom
_FIXTURES = (*CONTAINERS, *SWITCHES, *SEATS)


@dataclass(frozen=True)
class Set:
    layout: Layout
    room: str
    shot: Shot

    def allows(self, action: Action, place: str) -> bool:
        """Whether the camera would see it."""
        if self.layout.places[place].room != self.room:
            return False
        if action.is_move:
            targets = [sight.person_target(self.layout.places[place].spot)]
        elif action.kind == "drink":
            targets = [sight.drink_target(self.layout, place, place in SEATS)]
        elif action.object in story_home(self.layout).loose:
            targets = _slot_targets(self.layout, place)
        else:
            targets = [sight.fixture_target(self.layout, place)]
        return all(shows(self.layout, self.shot, target) for target in targets)


def fixed_set(layout: Layout, rng: Random) -> Set:
    """The camera sees as much of the room as it can. Chance weighs the things, so it does not always stand alike."""
    [name] = rng.choices(list(_ROOMS), list(_ROOMS.values()))
    places = [place for place, room in story_home(layout).rooms.items() if room == name]
    fixtures = [sight.fixture_target(layout, place) for place in places if place in _FIXTURES]
    slots = [target for place in places for target in _slot_targets(layout, place)]
    weights = [rng.uniform(1, 3) for _ in fixtures] + [rng.uniform(0.5, 1.5) for _ in slots]
    room = next(room for room in layout.plan.rooms if room.name == name)
    return Set(layout, name, best_shot(layout, room, fixtures + slots, weights))


def _slot_targets(layout: Layout, place: str) -> list[Target]:
    storage = story_home(layout).storage
    rests = [Rest(place, how, slot) for how, own in storage if own == place for slot in range(storage[how, own].slots)]
    return [sight.thing_target(layout, rest) for rest in rests]
