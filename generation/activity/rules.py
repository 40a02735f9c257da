"""The state rules: which action is possible when, and what it changes.

They are the stricter of VirtualHome's two rule sets (its graph executor and its Unity player) on every point.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from svlta.generation.activity.home import Home
from svlta.generation.activity.vocabulary import RULES, Action

HANDS: int = RULES["hands"]
_NEED_A_HAND = ("grab", "open", "close", "switch_on", "switch_off", "reach")


@dataclass(frozen=True, slots=True)
class State:
    """All that bears on one person's next action: how they stand, and how the world does."""

    place: str
    seated: bool = False
    held: tuple[str, ...] = ()
    opened: tuple[str, ...] = ()
    on: tuple[str, ...] = ()
    put: tuple[tuple[str, str, str], ...] = ()
    """Things that were put somewhere, as (thing, "put_on" or "put_in", target)."""

    def place_of(self, name: str) -> str:
        for thing, _, target in self.put:
            if thing == name:
                return target
        return name

    def hides(self, name: str) -> bool:
        """Whether the thing is inside a closed container."""
        return any(thing == name and how == "put_in" and target not in self.opened for thing, how, target in self.put)


def site(state: State, action: Action) -> str:
    """Where the person is when the action ends."""
    if action.kind in ("stand", "drink", "wait"):
        return state.place
    return action.target or state.place_of(action.object)


def refusal(home: Home, state: State, action: Action) -> str | None:
    """Why the action is impossible now, or None if it is possible."""
    kind, name = action.kind, action.object
    if not home.allows(action):
        return "this home has no such object"
    if kind == "stand":
        return None if state.seated else "the person is not seated"
    if kind in ("drink", "put_on", "put_in") and name not in state.held:
        return "the person does not hold it"
    if kind in ("drink", "wait"):
        return None
    if state.seated:
        return "the person is seated"
    if kind in ("walk", "grab", "reach") and name in state.held:
        return "the person already holds it"
    if kind == "run":
        return "the person is already in that room" if home.rooms[state.place] == home.rooms[name] else None
    there = site(state, action) == state.place
    if kind == "walk":
        return "the person is already there" if there else None
    if not there:
        return "the person is not near it"
    if kind in _NEED_A_HAND and len(state.held) >= HANDS:
        return "no hand is free"
    return _object_refusal(home, state, action)


def _object_refusal(home: Home, state: State, action: Action) -> str | None:
    kind, name = action.kind, action.object
    if (kind in ("grab", "reach") and state.hides(name)) or (kind == "put_in" and action.target not in state.opened):
        return "the container is closed"
    if action.target and not has_room(home, state.put, kind, action.target):
        return "something else is there"
    if kind == "reach" and name in state.opened:
        return "its door is open"
    if kind in ("open", "close") and (name in state.opened) == (kind == "open"):
        return "it is already open" if kind == "open" else "it is already closed"
    if kind in ("switch_on", "switch_off") and (name in state.on) == (kind == "switch_on"):
        return "it is already on" if kind == "switch_on" else "it is already off"
    return None


def has_room(home: Home, put: Iterable[tuple[str, str, str]], how: str, target: str) -> bool:
    return sum(entry[1:] == (how, target) for entry in put) < home.storage[how, target].slots


def perform(state: State, action: Action) -> State:
    """The state after an action that is possible."""
    place = state.place
    seated = state.seated
    held = state.held
    opened = state.opened
    on = state.on
    put = state.put
    name = action.object
    match action.kind:
        case "walk" | "run":
            place = state.place_of(name)
        case "grab":
            held = (*held, name)
            put = tuple(entry for entry in put if entry[0] != name)
        case "put_on" | "put_in":
            held = _toggle(held, name)
            put = (*put, (name, action.kind, action.target))
        case "open" | "close":
            opened = _toggle(opened, name)
        case "switch_on" | "switch_off":
            on = _toggle(on, name)
        case "sit" | "stand":
            seated = not seated
    return State(place, seated, held, opened, on, put)


def _toggle(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name) if name in names else (*names, name)


def replay(home: Home, start: State, actions: Iterable[Action]) -> list[State]:
    """The starting state and the state after each action, stopping before the first impossible one."""
    states = [start]
    for action in actions:
        if refusal(home, states[-1], action):
            break
        states.append(perform(states[-1], action))
    return states
