"""Format 1, in which the paper's videos are written. A video's id is a hash of this text, so it never changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field, TypeAdapter, with_config

from svlta.generation.activity.home import FPS, Home
from svlta.generation.activity.household import Situation
from svlta.generation.activity.rules import State
from svlta.generation.activity.vocabulary import ACTIONS, AGENTS, OBJECTS, ROOMS
from svlta.generation.homes.builtin import builtin_home
from svlta.generation.homes.people import AGENT_LOOKS
from svlta.generation.recipes.recipe import LEANING, Person, Recipe, Scene, Seed, Simulator, Step

MAX_STEPS = 200
MAX_FRAMES = 3600 * FPS
MAX_CHARACTERS = 50_000


@dataclass(frozen=True, slots=True)
class PaperStep:
    action: str
    room: str
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)]


class Thing(NamedTuple):
    """Which of a home's things a name stands for. Instances of a class in a type of room count from 0."""

    name: str
    room: str
    instance: Annotated[int, Field(ge=0)]


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True, slots=True)
class PaperRecord:
    """The paper's activity manuscript: one person's steps, each straight after the last."""

    simulator: Simulator
    scene: Scene
    agent: str
    seed: Seed
    start: State
    steps: Annotated[tuple[PaperStep, ...], Field(min_length=1, max_length=MAX_STEPS)]
    things: tuple[Thing, ...] = ()
    """In VirtualHome, every room and object that the record names. A built-in home has one of each."""

    @classmethod
    def from_json(cls, text: str) -> "PaperRecord":
        return _SCHEMA.validate_json(text)

    def to_json(self) -> str:
        return _SCHEMA.dump_json(self, exclude_defaults=True).decode()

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

    def recipe(self) -> Recipe:
        *starts, frames = self.boundaries
        steps = (
            Step(step.action, step.room, start, step.frames) for step, start in zip(self.steps, starts, strict=True)
        )
        start = Situation.of(self.start)
        person = Person(self.agent, AGENT_LOOKS[self.agent], start.people[0], tuple(steps))
        return Recipe(1, self.scene, self.seed, frames, LEANING, start.world, (person,), self.simulator)

    def faults(self) -> Iterator[str]:
        """What this format forbids, beyond what any recipe does."""
        if self.agent not in AGENTS:
            yield f"unknown agent {self.agent!r}; the agents are {', '.join(AGENTS)}"
        if (frames := self.boundaries[-1]) > MAX_FRAMES:
            yield f"it has {frames:,} frames, and the limit is {MAX_FRAMES:,}"
        yield from (f"unknown action {step.action!r}" for step in self.steps if step.action not in ACTIONS)
        if self.simulator == "builtin" and self.things:
            yield "a built-in home takes no `things`"
        if self.simulator != "builtin" and self.start.put:
            yield "a video in VirtualHome cannot start with things already put away"
        names = [thing.name for thing in self.things]
        for name, room, _ in self.things:
            if room not in ROOMS or (name not in OBJECTS and name != room) or names.count(name) > 1:
                yield f"{name!r} is listed twice, or cannot be in {room!r}"


_SCHEMA = TypeAdapter(PaperRecord)
