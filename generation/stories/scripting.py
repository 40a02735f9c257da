"""`svlta.script`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from svlta.generation.common.errors import SVLTAError
from svlta.generation.recipes.recipe import MAX_FRAMES, MAX_STEPS
from svlta.generation.stories.director import Director
from svlta.generation.stories.lines import Line, read_line
from svlta.generation.stories.opening import opening_for
from svlta.generation.stories.production import Production, video_of
from svlta.generation.stories.routines import routine
from svlta.generation.stories.wishes import Wish

SOLO = "Person1"
_AFTERWARDS = 10  # frames, so that the last step is seen to end
_MOST_LINES = MAX_STEPS // 2  # each may need a walk


def script(
    steps: Sequence[str] | Mapping[str, Sequence[str]],
    *,
    home: int | str = "new",
    camera: str = "follow",
    seed: int = 0,
) -> dict[str, Any]:
    """A video of the steps, as a mapping with its `recipe`, `duration` and `video_id`.

    `steps` are one person's, or up to three people's by name. Walks are added, and whatever starting state the steps
    need. `home` is from 0 to 6, or "new" for one that the seed decides. `camera` is "follow", for the first person, or
    "fixed". An impossible step raises `svlta.SVLTAError`, which says why.

    Example:
        video = svlta.script(["open fridge", "grab milk", "wait 3", "close fridge"], home=3, camera="fixed")
        svlta.frames(video, [0, video["duration"]], size=(224, 168))
    """
    by_name = steps if isinstance(steps, Mapping) else {SOLO: steps}
    production = Production.of(list(by_name), home, camera, seed)
    tracks = [_lines(own, f"{name}'s step" if by_name is steps else "Step") for name, own in by_name.items()]
    if not any(tracks):
        raise SVLTAError("A script needs at least one step.")
    start = opening_for(tracks, production.layout)
    director = Director(production.layout, start, production.seed)
    for person, (name, track) in enumerate(zip(by_name, tracks, strict=True)):
        director.add(name, _wishes(track, director, person, f"{seed} {name}"))
    director.run()
    frames = max(actor.steps[-1].end for actor in director.actors if actor.steps) + _AFTERWARDS
    return video_of(production.recipe(start, director, min(frames, MAX_FRAMES)))


def _lines(steps: Any, whose: str) -> list[Line]:
    if isinstance(steps, str) or not isinstance(steps, Sequence):
        raise SVLTAError('Steps come as a list, such as ["open fridge", "close fridge"].')
    if len(steps) > _MOST_LINES:
        raise SVLTAError(f"A person's script has {len(steps):,} steps, and the limit is {_MOST_LINES:,}.")
    return [read_line(text, f"{whose} {number}, {text!r:.80}") for number, text in enumerate(steps, start=1)]


def _wishes(track: list[Line], director: Director, person: int, chance: str) -> Iterator[Wish]:
    for line in track:
        label = f"{line.label}, is impossible"
        if not line.routine:
            yield Wish(line.action, line.frames, label)
            continue
        rng = Random(f"{chance} {line.routine}")
        wishes = routine(line.routine, director.layout, director.situation, person, rng)
        if not wishes:
            raise SVLTAError(f"{label}: the things that it needs are not in this home, or not as it needs them.")
        yield from (replace(wish, label=label) for wish in wishes)
