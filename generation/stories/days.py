"""What people take up next, when nobody has scripted it."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from svlta.generation.activity.household import Situation
from svlta.generation.activity.vocabulary import ROOMS, Action, action_named, unnumbered
from svlta.generation.stories.director import Director
from svlta.generation.stories.routines import ROUTINES, Usable, routine
from svlta.generation.stories.sets import Set
from svlta.generation.stories.wishes import Wish

_PAUSE = (5, 30)  # frames between routines
_RECENT = 2  # somebody's last routines, which they do not take up again while there is anything else to do
_HABIT = 0.35  # how often they keep to things that have been used already
_NEAR_MISS = 0.3  # how often they first reach for something, and leave it


class Household:
    """Each routine claims the things that it needs, so nobody waits for what will never be free."""

    def __init__(self, director: Director, stage: Set | None) -> None:
        self._director = director
        self._stage = stage
        self._claims: dict[int, set[str]] = defaultdict(set)
        self._used: set[str] = set()

    def day(self, person: int, rng: Random) -> Iterator[Wish]:
        """One routine after another."""
        done: list[str] = []
        while True:
            if self._director.situation.people[person].seated:
                yield from (Wish.pause(rng.randint(*_PAUSE)), Wish(action_named("stand up")))
            self._claims[person] = set()
            name, wishes = self._next_routine(person, done[-_RECENT:], rng)
            done.append(name)
            self._claims[person] = _needed(wishes, self._director.situation, person)
            self._used |= self._claims[person]
            for wish in wishes or self._standing_aside(person):
                yield wish
                if self._director.actors[person].has_given_up:
                    break
            self._claims[person] = set()
            yield Wish.pause(rng.randint(*_PAUSE))

    def _next_routine(self, person: int, recent: list[str], rng: Random) -> tuple[str, list[Wish]]:
        director = self._director
        usable = self._usable(person)
        familiar = usable._replace(names=usable.names & {*self._used, *map(unnumbered, self._used), *ROOMS})
        names = sorted(ROUTINES, key=lambda name: (name in recent, rng.random()))
        # Even with nothing else to do, nobody reaches for a thing over and over.
        names = [name for name in names if name not in recent or not ROUTINES[name].get("near_miss")]
        if rng.random() < _NEAR_MISS:
            names.sort(key=lambda name: not ROUTINES[name].get("near_miss"))
        tries = [(name, familiar) for name in names if name not in recent] if rng.random() < _HABIT else []
        for name, within in tries + [(name, usable) for name in names]:
            if wishes := routine(name, director.layout, director.situation, person, rng, within):
                return name, wishes
        return "", []

    def _usable(self, person: int) -> Usable:
        """What the camera would see, and nobody else needs."""
        situation, rooms = self._director.situation, self._director.home.rooms
        claimed = set().union(*self._claims.values())
        places = (self._stage.places if self._stage else rooms.keys()) - claimed
        things = {thing for thing, _, place in situation.world.put if place in places} - claimed

        def allows(action: Action, place: str) -> bool:
            is_free = action.object not in claimed and place not in claimed
            return is_free and (not self._stage or self._stage.allows(action, place))

        return Usable(frozenset((*map(unnumbered, places), *things, *situation.people[person].held)), allows)

    def _standing_aside(self, person: int) -> Iterator[Wish]:
        """With nothing to do, they do not keep others from a place."""
        place = self._director.situation.people[person].place
        if unnumbered(place) not in ROOMS:
            yield Wish(action_named(f"walk to {self._director.home.rooms[place]}"))


def _needed(wishes: list[Wish], situation: Situation, person: int) -> set[str]:
    names = {name for wish in wishes for name in (wish.action.object, wish.action.target) if name}
    return names | {situation.state(person).place_of(name) for name in names}
