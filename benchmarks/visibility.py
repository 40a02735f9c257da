"""By their masks, in what share of stories' events are the thing handled and the hand seen? Is `svlta.seen` right?"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from common import arguments, print_row

import svlta
from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import unnumbered
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.recipe import Recipe, Shot
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.cues import Cue, CueSheet
from svlta.generation.simulator.drawing.masking import hand_name

THING, HAND, PERSON = 50, 20, 500  # the least pixels, in a frame of 448×336
MIDDLE = (0.3, 0.4, 0.5, 0.6, 0.7)  # the shares of an event at which it is looked for
WHOLE = (0.0, 0.25, 0.5, 0.75, 0.99)  # and those of a move or a wait
NOT_EVENTS = ("walk", "run", "wait")


def masks_show(video: Mapping[str, Any], index: int) -> bool:
    """Whether the step `svlta.steps(video)[index]` is seen, by its masks.

    The thing and the acting hand must be seen together in most of five frames from the middle of an event. In sitting
    down and standing up, the person counts for the hand. In a move or a wait, they must be seen from start to end.
    """
    recipe, cues = _played(video["recipe"])
    person, cue = cues[index]
    is_event = cue.action.kind not in NOT_EVENTS
    times = [(cue.start + int(share * cue.frames)) / FPS for share in (MIDDLE if is_event else WHOLE)]
    masks = svlta.masks(video, times, hands=True)
    needed = _needed(recipe.people[person].name, cue)
    shown = np.all([masks[name].sum(axis=(1, 2)) >= least for name, least in needed.items()], axis=0)
    return bool(shown.mean() > 0.5 if is_event else shown.all())


@lru_cache(maxsize=4)
def _played(text: str) -> tuple[Recipe, list[tuple[int, Cue]]]:
    recipe = recipe_of({"recipe": text})
    return recipe, CueSheet(recipe, layout(recipe.home)).steps


def _needed(person: str, cue: Cue) -> dict[str, int]:
    if cue.action.kind in NOT_EVENTS:
        return {person: PERSON}
    if cue.action.kind in ("sit", "stand"):
        return {person: PERSON, unnumbered(cue.stance.place): THING}
    return {hand_name(person, cue.hand): HAND, cue.action.object: THING}


class Event(NamedTuple):
    action: str
    is_promised: bool
    """It is the followed person's, or in the fixed camera's room."""
    is_shown: bool
    is_claimed: bool
    """By `svlta.seen`."""


def events_of(video: Mapping[str, Any]) -> Iterator[Event]:
    recipe, cues = _played(video["recipe"])
    for index, (step, is_claimed) in enumerate(zip(svlta.steps(video), svlta.seen(video), strict=True)):
        person, cue = cues[index]
        is_promised = step.room == _room_of(recipe) if isinstance(recipe.camera, Shot) else person == recipe.followed
        if cue.action.kind not in NOT_EVENTS and (is_promised or is_claimed):
            yield Event(step.action, is_promised, masks_show(video, index), is_claimed)


def _room_of(recipe: Recipe) -> str:
    eye = complex(*recipe.camera.eye[:2])
    return next(room.name for room in layout(recipe.home).plan.rooms if room.holds(eye))


def share(flags: list[bool]) -> str:
    return f"{np.mean(flags):.1%} of {len(flags):,}"


def print_shares(title: str, events: list[Event]) -> None:
    promised = [event for event in events if event.is_promised]
    print_row(
        title,
        share([event.is_shown for event in promised]),
        share([event.is_claimed for event in promised]),
        share([not event.is_shown for event in events if event.is_claimed]),
    )


if __name__ == "__main__":
    options = arguments(__doc__, videos=20, seconds=60)
    print_row("Camera, people", "Shown by the masks", "Claimed by svlta.seen", "Claims that the masks do not show")
    everything: list[Event] = []
    for camera in ("follow", "fixed"):
        for people in (1, 2, 3):
            first = options.seed + (people - 1) * options.videos
            seeds = range(first, first + options.videos)
            videos = (svlta.story(options.seconds, people, camera=camera, seed=seed) for seed in seeds)
            events = [event for video in videos for event in events_of(video)]
            print_shares(f"{camera}, {people}", events)
            everything += events
    print_shares("all", everything)
    missed = [event for event in everything if not event.is_shown]
    print("Missed:", Counter(event.action for event in missed if event.is_promised).most_common())
    print("Wrongly claimed:", Counter(event.action for event in missed if event.is_claimed).most_common())
