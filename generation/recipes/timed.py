"""`svlta.steps`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import unnumbered
from svlta.generation.recipes.stored import recipe_of


@dataclass(frozen=True, slots=True)
class TimedStep:
    """A step in seconds. It covers [start, end)."""

    action: str
    room: str
    start: float
    end: float
    person: str


def steps(row: Mapping[str, Any]) -> list[TimedStep]:
    """Every step of a video or of a row's video, annotated or not, in the order in which they begin.

    Example:
        for step in svlta.steps(row):
            print(step.person, step.action, step.room, step.start, step.end)
    """
    recipe = recipe_of(row)
    return [
        TimedStep(unnumbered(step.action), step.room, step.start / FPS, step.end / FPS, recipe.people[person].name)
        for person, step in recipe.timeline()
    ]
