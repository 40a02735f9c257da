"""The recipe of a story. A paper video is the case of one person and no pause."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import ConfigDict, Field, with_config

from svlta.generation.activity.home import FPS
from svlta.generation.activity.household import Situation, Stance, World
from svlta.generation.activity.vocabulary import SCENES, Action, action_named
from svlta.generation.homes.people import Looks
from svlta.generation.homes.plan import HomePlan

MAX_PEOPLE = 3
MAX_STEPS = 20_000  # for each person
MAX_FRAMES = 12 * 3600 * FPS
MAX_SEED = 2**32 - 1
LEANING: Literal["leaning"] = "leaning"
"""The paper's camera, which follows the person and leans in on what they handle."""

Simulator = Literal["builtin", "virtualhome"]
Scene = Annotated[int, Field(ge=0, lt=len(SCENES))]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Name = Annotated[str, Field(min_length=1, max_length=40)]
_Metres = Annotated[float, Field(ge=-200, le=200)]
Point = tuple[_Metres, _Metres, _Metres]


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    room: str
    """Where it ends."""
    start: Annotated[int, Field(ge=0, le=MAX_FRAMES)]
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)]
    around: Annotated[tuple[str, ...], Field(max_length=MAX_PEOPLE - 1)] = ()
    """For a move: the places of the people whom it goes round."""

    @property
    def end(self) -> int:
        return self.start + self.frames


@dataclass(frozen=True, slots=True)
class Person:
    name: Name
    looks: Looks
    start: Stance
    steps: Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)]
    """In order. Between them the person pauses."""


@dataclass(frozen=True, slots=True)
class Follow:
    follow: Name


@dataclass(frozen=True, slots=True)
class Shot:
    """Where a camera stands, and what it looks at. As a recipe's camera, it is the fixed one."""

    eye: Point
    aim: Point
    degrees: Annotated[float, Field(ge=20, le=110)]
    """Across a 4:3 frame."""


class Turn(NamedTuple):
    """One person's step, and how everything stands before and after it."""

    person: int
    step: Step
    action: Action
    before: Situation
    after: Situation


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True, slots=True)
class Recipe:
    format: int
    """That in which it is stored."""
    home: Scene | HomePlan
    seed: Seed
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)]
    camera: Follow | Shot | Literal["leaning"]
    world: World
    people: Annotated[tuple[Person, ...], Field(min_length=1, max_length=MAX_PEOPLE)] = field(hash=False)
    """Left out of the hash, so that finding a recipe in a cache costs the same however many steps it has."""
    simulator: Simulator = "builtin"

    @property
    def start(self) -> Situation:
        return Situation(self.world, tuple(person.start for person in self.people))

    @property
    def duration(self) -> float:
        return self.frames / FPS

    @property
    def followed(self) -> int:
        """The index of the person whom the camera follows, or else of the first."""
        names = [person.name for person in self.people]
        return names.index(self.camera.follow) if isinstance(self.camera, Follow) else 0

    def timeline(self) -> list[tuple[int, Step]]:
        """Everybody's steps as they begin, each with the index of its person."""
        steps = [(index, step) for index, person in enumerate(self.people) for step in person.steps]
        return sorted(steps, key=lambda entry: entry[1].start)

    def turns(self) -> Iterator[Turn]:
        """People take turns at a thing, so the steps can be replayed one at a time though they overlap."""
        situation = self.start
        for person, step in self.timeline():
            action = action_named(step.action)
            before, situation = situation, situation.after(person, action)
            yield Turn(person, step, action, before, situation)
