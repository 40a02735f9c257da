"""Whether a recipe can be played. It may come from a stranger's dataset."""

from collections.abc import Iterator
from itertools import pairwise

from svlta.generation.activity.home import Home
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.recipe import LEANING, Follow, Recipe, Shot, Turn

_NEAREST_AIM = 0.1  # metres, over the floor


def faults(recipe: Recipe, home: Home) -> Iterator[str]:
    """Only the first can be relied on, as each check assumes those before it."""
    yield from recipe.start.faults(home)
    yield from _camera_faults(recipe)
    if len({person.name for person in recipe.people}) < len(recipe.people):
        yield "two people have one name"
    for person in recipe.people:
        if any(later.start < earlier.end for earlier, later in pairwise(person.steps)):
            yield f"{person.name}'s steps overlap, or are out of order"
        if person.steps and person.steps[-1].end > recipe.frames:
            yield f"{person.name}'s steps go on after the last frame"
    for turn in recipe.turns():
        if fault := _step_fault(recipe, home, turn):
            person = recipe.people[turn.person]
            yield f"{person.name}'s step {person.steps.index(turn.step) + 1}, {turn.step.action!r}, {fault}"


def _camera_faults(recipe: Recipe) -> Iterator[str]:
    camera = recipe.camera
    if recipe.format > 1 and (camera == LEANING or recipe.simulator != "builtin"):
        yield "the leaning camera and VirtualHome are for the paper's videos, in format 1"
    if isinstance(camera, Follow) and all(person.name != camera.follow for person in recipe.people):
        yield f"the camera follows {camera.follow!r}, who is not in it"
    if isinstance(camera, Shot) and abs(complex(*camera.aim[:2]) - complex(*camera.eye[:2])) < _NEAREST_AIM:
        yield "the camera looks at itself, or straight up or down"


def _step_fault(recipe: Recipe, home: Home, turn: Turn) -> str | None:
    if reason := turn.before.refusal(home, turn.person, turn.action):
        return f"is impossible: {reason}"
    origin = turn.before.people[turn.person].place
    goal = turn.after.people[turn.person].place
    if turn.step.room != home.rooms[goal]:
        return f"ends in the {home.rooms[goal]}, not in {turn.step.room!r}"
    if turn.step.around:
        known = turn.action.is_move and all(place in home.rooms for place in turn.step.around)
        if not known or layout(recipe.home).route(origin, goal, turn.step.around) is None:
            return f"cannot go round {' and '.join(turn.step.around)}"
    return None
