"""`svlta.story`: people go about their routines."""

from collections.abc import Iterator
from numbers import Integral, Real
from random import Random
from typing import Any

from svlta.generation.activity.home import FPS
from svlta.generation.activity.household import Situation, Stance, World
from svlta.generation.activity.rules import has_room
from svlta.generation.activity.vocabulary import ROOMS, Action, action_named, unnumbered
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import as_furnished, story_home
from svlta.generation.recipes.recipe import MAX_FRAMES, MAX_PEOPLE, Recipe
from svlta.generation.stories.director import Director
from svlta.generation.stories.opening import standing_room
from svlta.generation.stories.production import Production, video_of
from svlta.generation.stories.routines import ROUTINES, routine
from svlta.generation.stories.sets import Set, fixed_set
from svlta.generation.stories.wishes import Wish, anything

_PAUSE = (5, 30)  # frames between routines
_PUT_AWAY = 0.3  # the share of things that start in a container
_RECENT = 4  # routines that are not taken up again while there is anything else to do


def story(
    seconds: float = 60, people: int = 1, *, home: int | str = "new", camera: str = "follow", seed: int = 0
) -> dict[str, Any]:
    """A video in which one to three people go about their routines. The options and result are `svlta.script`'s.

    Under the fixed camera, they use only what it can see.

    Example:
        video = svlta.story(seconds=45, people=2, seed=1)
        print([step.action for step in svlta.steps(video)])
    """
    if not isinstance(seconds, Real) or not 1 <= float(seconds) <= MAX_FRAMES / FPS:
        raise SVLTAError(f"A story lasts from 1 to {MAX_FRAMES // FPS:,} seconds, not {seconds!r:.40}.")
    if not isinstance(people, Integral) or not 1 <= people <= MAX_PEOPLE:
        raise SVLTAError(f"A story has from 1 to {MAX_PEOPLE} people, not {people!r:.40}.")
    production = Production.of([f"Person{number + 1}" for number in range(people)], home, camera, seed)
    return video_of(improvised(production, round(seconds * FPS)))


def improvised(production: Production, frames: int) -> Recipe:
    layout, rng = production.layout, Random(f"{production.seed} story")
    stage = fixed_set(layout, rng) if production.camera == "fixed" else None
    start = Situation(lived_in(layout, rng), _gathered(layout, len(production.cast), stage, rng))
    director = Director(layout, start, production.seed, frames)
    claims: list[set[str]] = [set() for _ in production.cast]
    for person, name in enumerate(production.cast):
        director.add(name, _day(director, person, claims, stage, Random(f"{production.seed} {name} day")))
    director.run()
    return production.recipe(start, director, frames, stage.shot if stage else None)


def lived_in(layout: Layout, rng: Random) -> World:
    """The home as it is furnished, with some of its things put away."""
    home = story_home(layout)
    put = list(as_furnished(layout))
    for index, (thing, _, _) in enumerate(put):
        containers = [
            place for how, place in home.storage if how == "put_in" and thing in home.storage[how, place].takes
        ]
        containers = [place for place in containers if place != "microwave" and has_room(home, put, "put_in", place)]
        if containers and rng.random() < _PUT_AWAY:
            put[index] = thing, "put_in", rng.choice(containers)
    return World(put=tuple(put))


def _gathered(layout: Layout, count: int, stage: Set | None, rng: Random) -> tuple[Stance, ...]:
    room = stage.room if stage else rng.choice(["kitchen", "livingroom", "bedroom"])
    places: list[str] = []
    for _ in range(count):
        places.append(standing_room(layout, room, places))
    return tuple(Stance(place) for place in places)


def _day(director: Director, person: int, claims: list[set[str]], stage: Set | None, rng: Random) -> Iterator[Wish]:
    """One routine after another. Each claims the things that it needs, so nobody waits for what will never be free."""
    within_view = stage.allows if stage else anything
    recent: list[str] = []

    def allows(action: Action, place: str) -> bool:
        needed = {action.object, place}
        return within_view(action, place) and not any(needed & claim for claim in claims)

    while True:
        claims[person] = set()
        yield Wish.pause(rng.randint(*_PAUSE))
        names = sorted(ROUTINES, key=lambda name: (name in recent[-_RECENT:], rng.random()))
        for name in names:
            if wishes := routine(name, director.layout, director.situation, person, rng, allows):
                recent.append(name)
                claims[person] = _needed(wishes, director.situation, person)
                yield from wishes
                break
        else:
            yield from _stand_aside(director, person)


def _needed(wishes: list[Wish], situation: Situation, person: int) -> set[str]:
    names = {name for wish in wishes for name in (wish.action.object, wish.action.target) if name}
    return names | {situation.state(person).place_of(name) for name in names}


def _stand_aside(director: Director, person: int) -> Iterator[Wish]:
    """With nothing to do, they do not keep others from a place."""
    place = director.situation.people[person].place
    if unnumbered(place) not in ROOMS:
        yield Wish(action_named(f"walk to {director.home.rooms[place]}"))
