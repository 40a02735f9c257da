"""Twins: a story with one thing changed, and all else the same."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from svlta.generation.activity.vocabulary import action_named
from svlta.generation.homes.generator import redecorated
from svlta.generation.homes.layout import layout
from svlta.generation.homes.people import reclothed
from svlta.generation.homes.plan import HomePlan
from svlta.generation.homes.story_home import story_home
from svlta.generation.recipes.checks import faults
from svlta.generation.recipes.recipe import Recipe, Step


def delayed(recipe: Recipe, frames: int) -> Recipe:
    """Everybody idles for so long first."""
    return _retimed(recipe, lambda frame: frame + frames)


def stretched(recipe: Recipe, factor: float) -> Recipe | None:
    """It takes `factor` times as long. None if that spoils it: two steps a frame apart may come to begin together."""
    twin = _retimed(recipe, lambda frame: round(frame * factor))
    return twin if _can_be_played(twin) else None


def restyled(recipe: Recipe, rng: Random) -> Recipe:
    """In other colours and clothes, which the same words still describe."""
    assert isinstance(recipe.home, HomePlan)
    people = tuple(replace(person, looks=reclothed(person.looks, rng)) for person in recipe.people)
    return replace(recipe, home=redecorated(recipe.home, rng), people=people)


def without(recipe: Recipe, person: int, start: int) -> Recipe | None:
    """The person pauses in place of the step that begins at this frame. None if the story cannot do without it."""
    return next(filter(_can_be_played, _ways_without(recipe, person, start)), None)


def _can_be_played(twin: Recipe) -> bool:
    return not any(faults(twin, story_home(layout(twin.home))))


def _ways_without(recipe: Recipe, person: int, start: int) -> Iterator[Recipe]:
    people = list(recipe.people)
    [gone] = [step for step in people[person].steps if step.start == start]
    people[person] = replace(people[person], steps=tuple(step for step in people[person].steps if step != gone))
    twin = replace(recipe, people=tuple(people))
    yield twin
    # If a later step needs what it did, that is so from the start.
    action, world = action_named(gone.action), recipe.world
    if action.kind in ("open", "close"):
        yield replace(twin, world=replace(world, opened=tuple(sorted({*world.opened} ^ {action.object}))))
    if action.kind in ("switch_on", "switch_off"):
        yield replace(twin, world=replace(world, on=tuple(sorted({*world.on} ^ {action.object}))))


def _retimed(recipe: Recipe, new: Callable[[int], int]) -> Recipe:
    def moved(step: Step) -> Step:
        return replace(step, start=new(step.start), frames=new(step.end) - new(step.start))

    people = tuple(replace(person, steps=tuple(map(moved, person.steps))) for person in recipe.people)
    return replace(recipe, people=people, frames=new(recipe.frames))
