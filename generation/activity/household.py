"""Several people in one world: the state rules, and what they add when others are about."""

from collections.abc import Iterator
from dataclasses import dataclass

from svlta.generation.activity import rules
from svlta.generation.activity.home import Home
from svlta.generation.activity.rules import HANDS, State
from svlta.generation.activity.vocabulary import (
    CONTAINERS,
    DRINKS,
    PORTABLES,
    ROOMS,
    SEATS,
    SWITCHES,
    Action,
    unnumbered,
)

TAKEN = "somebody else is there"

# What each kind of action can be done to, and how to say that something is not among them.
_SUITS = {
    "grab": (PORTABLES, "carried"),
    "put_on": (PORTABLES, "carried"),
    "put_in": (PORTABLES, "carried"),
    "open": (CONTAINERS, "opened"),
    "close": (CONTAINERS, "closed"),
    "switch_on": (SWITCHES, "switched on"),
    "switch_off": (SWITCHES, "switched off"),
    "sit": (SEATS, "sat on"),
    "drink": (DRINKS, "drunk"),
    "reach": (CONTAINERS + SWITCHES + PORTABLES, "reached for"),
    "run": (tuple(ROOMS), "run to"),
}


@dataclass(frozen=True, slots=True)
class Stance:
    """One person's state. Somebody on the move already counts as at their goal."""

    place: str
    seated: bool = False
    held: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class World:
    opened: tuple[str, ...] = ()
    on: tuple[str, ...] = ()
    put: tuple[tuple[str, str, str], ...] = ()
    """As (thing, "put_on" or "put_in", place)."""


@dataclass(frozen=True, slots=True)
class Situation:
    world: World
    people: tuple[Stance, ...]

    @classmethod
    def of(cls, state: State) -> "Situation":
        return cls(World(state.opened, state.on, state.put), (Stance(state.place, state.seated, state.held),))

    def state(self, person: int) -> State:
        stance, world = self.people[person], self.world
        return State(stance.place, stance.seated, stance.held, world.opened, world.on, world.put)

    def after(self, person: int, action: Action) -> "Situation":
        alone = Situation.of(rules.perform(self.state(person), action))
        return Situation(alone.world, self.people[:person] + alone.people + self.people[person + 1 :])

    def refusal(self, home: Home, person: int, action: Action) -> str | None:
        """Why the person cannot do it now, or None if they can."""
        state = self.state(person)
        if reason := misfit(home, action) or self.whereabouts_fault(home, person, action):
            return reason
        if reason := rules.refusal(home, state, action):
            return reason
        goal = rules.site(state, action)
        return TAKEN if action.is_move and any(other.place == goal for other in self.people) else None

    def whereabouts_fault(self, home: Home, person: int, action: Action) -> str | None:
        """Why there is nowhere to go for the action's object."""
        name = action.object
        if name not in home.loose or name in self.people[person].held:
            return None
        if any(name in other.held for other in self.people):
            return "somebody else holds it"
        return None if any(thing == name for thing, _, _ in self.world.put) else f"there is no {name} in this home"

    def faults(self, home: Home) -> Iterator[str]:
        """Why a video cannot start like this."""
        for stance in self.people:
            if stance.place not in home.rooms:
                yield f"this home has no place {stance.place!r}"
            if stance.seated and stance.place not in SEATS:
                yield f"nobody can sit on {stance.place!r}"
            if len(stance.held) > HANDS:
                yield f"a person holds at most {HANDS} things"
        if len({stance.place for stance in self.people}) < len(self.people):
            yield "two people start in one place"
        away = [thing for stance in self.people for thing in stance.held] + [entry[0] for entry in self.world.put]
        for names, allowed, what in (
            (away, PORTABLES, "carried"),
            (self.world.opened, CONTAINERS, "open"),
            (self.world.on, SWITCHES, "on"),
        ):
            for name in names:
                if name not in allowed or names.count(name) > 1 or not (name in home.rooms or name in home.loose):
                    yield f"{name!r} is listed twice, or cannot be {what} in this home"
        for index, (thing, how, target) in enumerate(self.world.put):
            storage = home.storage.get((how, target))
            fits = storage and target in home.rooms and thing in storage.takes
            if not fits or not rules.has_room(home, self.world.put[:index], how, target):
                yield f"{thing!r} cannot have been put there"


def misfit(home: Home, action: Action) -> str | None:
    """Why the action can never be done in this home."""
    if action.kind in _SUITS:
        suited, done = _SUITS[action.kind]
        if unnumbered(action.object) not in suited:
            return f"only these can be {done}: {', '.join(suited)}"
    for name in (action.object, action.target):
        if name and name not in home.rooms and name not in home.loose:
            return f"this home has no {name}"
    if action.target:
        preposition = action.kind.removeprefix("put_")
        storage = home.storage.get((action.kind, action.target))
        if not storage:
            places = sorted({unnumbered(place) for how, place in home.storage if how == action.kind})
            return f"things can be put only {preposition} these: {', '.join(places)}"
        if action.object not in storage.takes:
            return f"only these go {preposition} the {unnumbered(action.target)}: {', '.join(storage.takes)}"
    return None
