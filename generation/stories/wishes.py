"""What somebody means to do next, and where in the home they can do it."""

from collections.abc import Callable
from dataclasses import dataclass

from svlta.generation.activity.household import Situation
from svlta.generation.activity.rules import has_room
from svlta.generation.activity.vocabulary import ROOMS, WAIT, Action, action_named, unnumbered
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import story_home
from svlta.generation.stories.traffic import crowded

ANYWHERE = "anywhere"
"""As a put's target: the nearest surface."""

Allows = Callable[[Action, str], bool]
"""Whether an action may be done at a place, beyond what the rules say."""


@dataclass(frozen=True, slots=True)
class Wish:
    action: Action
    """It may name a kind of place, such as `worktop`, of which the home has several."""
    frames: int | None = None
    """How long it lasts, if not its natural time."""
    label: str = ""
    """How to name it in an error."""
    is_settled: bool = False
    """It names the very place, and not a kind."""
    is_pause: bool = False
    """It leaves a gap in the track, and no step."""

    @classmethod
    def pause(cls, frames: int) -> "Wish":
        return cls(WAIT, frames, is_pause=True)


def anything(action: Action, place: str) -> bool:
    return True


def particular(action: Action, situation: Situation, person: int, layout: Layout, allows: Allows = anything) -> Action:
    """The action at the best of the places that it could mean. If none suits, the rules will say why."""
    home = story_home(layout)
    if action.kind != "put_on" and not action.is_move:
        return action
    here = situation.people[person].place
    others = [other.place for index, other in enumerate(situation.people) if index != person]
    if action.target:
        places = [
            place
            for how, place in home.storage
            if how == "put_on" and action.target in (place, unnumbered(place), ANYWHERE)
            if action.object in home.storage[how, place].takes
        ]
        places = [place for place in places if has_room(home, situation.world.put, "put_on", place)] or places
    else:
        places = [place for place in home.rooms if action.object in (place, unnumbered(place)) and place != here]
    if not places:
        return action
    # A room's first spot is its best, so that is taken if it is free.
    distance = places.index if action.object in ROOMS else lambda place: layout.metres(here, place)
    best = min(places, key=lambda place: (not allows(action, place), crowded(layout, place, others), distance(place)))
    return action_named(f"put {action.object} on {best}" if action.target else f"{action.kind} to {best}")
