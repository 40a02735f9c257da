"""What happens in a video, in the terms of a row's columns."""

from collections.abc import Iterator
from typing import NamedTuple

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import WAIT, Action, unnumbered
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.recipe import Recipe, Turn


class Deed(NamedTuple):
    """A step or a pause, in the terms of a row."""

    start: float
    end: float
    action: Action
    object: str
    place: str
    """Where a thing is put, or where a move begins."""
    room: str
    """Where it ends."""


Tracks = list[list[Deed]]
"""For each person, deeds that fill the video."""


def tracks_of(recipe: Recipe) -> Tracks:
    steps: Tracks = [[] for _ in recipe.people]
    for turn in recipe.turns():
        steps[turn.person].append(_deed(turn, is_story=recipe.format > 1))
    return [list(_with_pauses(own, _first_room(recipe, person), recipe.duration)) for person, own in enumerate(steps)]


def steps_in(tracks: Tracks) -> Iterator[Deed]:
    return (deed for track in tracks for deed in track if deed.action.kind != WAIT.kind)


def _deed(turn: Turn, is_story: bool) -> Deed:
    action, step = turn.action, turn.step
    origin, site = (situation.people[turn.person].place for situation in (turn.before, turn.after))
    # A story's row names the seat that is left, and the place that a walk ends at rather than what lies there.
    thing = site if is_story and (action.is_move or action.kind == "stand") else action.object
    place = origin if action.is_move else action.target
    return Deed(step.start / FPS, step.end / FPS, action, unnumbered(thing), unnumbered(place), step.room)


def _with_pauses(steps: list[Deed], room: str, duration: float) -> Iterator[Deed]:
    """From one person's steps, and the room that they start in."""
    now = 0.0
    for step in steps:
        if now < step.start:
            yield Deed(now, step.start, WAIT, "", "", room)
        yield step
        now, room = step.end, step.room
    if now < duration:
        yield Deed(now, duration, WAIT, "", "", room)


def _first_room(recipe: Recipe, person: int) -> str:
    """A paper video starts with a step, and its home may be VirtualHome's."""
    return layout(recipe.home).places[recipe.people[person].start.place].room if recipe.format > 1 else ""
