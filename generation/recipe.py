"""A video is a recipe: the paper's activity manuscript, as a short record."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from svlta.generation.activity.home import FPS, Home
from svlta.generation.activity.rules import HANDS, State, refusal, replay
from svlta.generation.activity.vocabulary import (
    ACTIONS,
    AGENTS,
    CONTAINERS,
    OBJECTS,
    PORTABLES,
    ROOMS,
    SCENES,
    SEATS,
    SWITCHES,
)
from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.homes.builtin import builtin_home

MAX_STEPS = 200
MAX_FRAMES = 3600 * FPS
MAX_CHARACTERS = 50_000

Simulator = Literal["builtin", "virtualhome"]


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    room: str
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)]


@dataclass(frozen=True, slots=True)
class TimedStep:
    """A step in seconds. It covers [start, end)."""

    action: str
    room: str
    start: float
    end: float


class Thing(NamedTuple):
    """Which of a home's things a name stands for. Instances of a class in a type of room count from 0."""

    name: str
    room: str
    instance: Annotated[int, Field(ge=0)]


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True, slots=True)
class Recipe:
    simulator: Simulator
    scene: Annotated[int, Field(ge=0, lt=len(SCENES))]
    agent: str
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    start: State
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)]
    things: tuple[Thing, ...] = ()
    """In VirtualHome, every room and object that the recipe names. A built-in home has one of each."""

    @property
    def home(self) -> Home:
        if self.simulator == "builtin":
            return builtin_home(self.scene)
        # Enough to check the steps. Distances and lengths mattered only to the planner.
        return Home(self.scene, {thing.name: thing.room for thing in self.things}, {}, {}, {})

    @property
    def boundaries(self) -> list[int]:
        """The first frame of each step, then the number of frames."""
        return list(accumulate((step.frames for step in self.steps), initial=0))

    @property
    def frames(self) -> int:
        return sum(step.frames for step in self.steps)

    def states(self) -> list[State]:
        return replay(self.home, self.start, (ACTIONS[step.action] for step in self.steps))

    def to_json(self) -> str:
        return _SCHEMA.dump_json(self, exclude_defaults=True).decode()


_SCHEMA = TypeAdapter(Recipe)


def recipe_of(row: Mapping[str, Any]) -> Recipe:
    """The row's recipe, checked: it may come from a stranger's dataset."""
    text = row.get("recipe") if hasattr(row, "get") else None
    if not isinstance(text, str):
        raise SVLTAError("Expected one row of an SVLTA corpus, with its `recipe` column as JSON text.")
    if len(text) > MAX_CHARACTERS:
        raise SVLTAError(f"Bad recipe: it has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    return _read(text)


def steps(row: Mapping[str, Any]) -> list[TimedStep]:
    """Every step of the row's video, annotated or not.

    Example:
        for step in svlta.steps(row):
            print(step.action, step.room, step.start, step.end)
    """
    recipe = recipe_of(row)
    return [
        TimedStep(step.action, step.room, first / FPS, (first + step.frames) / FPS)
        for step, first in zip(recipe.steps, recipe.boundaries, strict=False)
    ]


@lru_cache(maxsize=256)
def _read(text: str) -> Recipe:
    try:
        recipe = _SCHEMA.validate_json(text)
    except ValidationError as error:
        raise SVLTAError(f"Bad recipe: {first_problem(error)}.") from None
    if fault := _things_fault(recipe) or _start_fault(recipe.home, recipe.start) or _fault(recipe):
        raise SVLTAError(f"Bad recipe: {fault}.")
    return recipe


def _things_fault(recipe: Recipe) -> str | None:
    if recipe.simulator == "builtin":
        return "a built-in home takes no `things`" if recipe.things else None
    if recipe.start.put:
        return "a video in VirtualHome cannot start with things already put away"
    names = [thing.name for thing in recipe.things]
    for name, room, _ in recipe.things:
        if room not in ROOMS or (name not in OBJECTS and name != room) or names.count(name) > 1:
            return f"{name!r} is listed twice, or cannot be in {room!r}"
    return None


def _start_fault(home: Home, start: State) -> str | None:
    if start.place not in home.rooms:
        return f"scene {home.scene} has no place {start.place!r}"
    if start.seated and start.place not in SEATS:
        return f"nobody can sit on {start.place!r}"
    if len(start.held) > HANDS:
        return f"a person holds at most {HANDS} things"
    away = start.held + tuple(thing for thing, _, _ in start.put)
    for names, allowed, what in (
        (away, PORTABLES, "carried"),
        (start.opened, CONTAINERS, "open"),
        (start.on, SWITCHES, "on"),
    ):
        for name in names:
            if name not in allowed or name not in home.rooms or names.count(name) > 1:
                return f"{name!r} is listed twice, or cannot be {what} in scene {home.scene}"
    puts = {(action.object, action.kind, action.target) for action in ACTIONS.values() if home.allows(action)}
    spots = [(how, target) for _, how, target in start.put]
    for thing, how, target in start.put:
        if not target or (thing, how, target) not in puts or spots.count((how, target)) > 1:
            return f"{thing!r} cannot have been put there"
    return None


def _fault(recipe: Recipe) -> str | None:
    if recipe.agent not in AGENTS:
        return f"unknown agent {recipe.agent!r}; the agents are {', '.join(AGENTS)}"
    if recipe.frames > MAX_FRAMES:
        return f"it has {recipe.frames:,} frames, and the limit is {MAX_FRAMES:,}"
    if unknown := [step.action for step in recipe.steps if step.action not in ACTIONS]:
        return f"unknown action {unknown[0]!r}"
    states = recipe.states()
    for number, step in enumerate(recipe.steps, start=1):
        if number == len(states):
            reason = refusal(recipe.home, states[-1], ACTIONS[step.action])
            return f"step {number}, {step.action!r}, is impossible: {reason}"
        if step.room != (room := recipe.home.rooms[states[number].place]):
            return f"step {number}, {step.action!r}, ends in the {room}, not in {step.room!r}"
    return None
