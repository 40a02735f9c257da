"""`svlta.training_set`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset
from PIL import Image

from svlta.evaluation.asking.questions import Asking, asking_with, text_part
from svlta.evaluation.training.rewarding import answer_for
from svlta.generation.common.errors import SVLTAError, check_choice, check_whole
from svlta.generation.common.files import digest
from svlta.generation.homes.caching import KEPT_HOMES
from svlta.generation.planning.lessons import Lessons
from svlta.generation.questions.asking import checked_kinds
from svlta.generation.recipes.recipe import MAX_PEOPLE, MAX_SEED
from svlta.generation.rows.configs import STORIES
from svlta.generation.rows.table import KINDS, STORY_SCHEMA
from svlta.generation.stories.production import CAMERAS
from svlta.generation.video.frames import checked_size

MAX_SAMPLES = 100_000_000
_SHORTEST, _LONGEST = 5, 1_800  # seconds
_COLUMNS = ("images", "prompt", "completion", *STORY_SCHEMA.names)


def training_set(
    n: int,
    seed: int = 0,
    *,
    kinds: str | Sequence[str] | None = None,
    seconds: float | tuple[float, float] = (25, 50),
    people: int | Sequence[int] = (1, 2, 3),
    cameras: str | Sequence[str] = CAMERAS,
    frames: int = 16,
    size: tuple[int, int] = (224, 168),
    homes: int | None = KEPT_HOMES,
    prompt: str = STORIES.prompt,
) -> Dataset:
    """`n` samples for TRL's trainers or a DataLoader, each made as it is read, from the seed and its index alone.

    A sample has `images`, a chat `prompt` as `eval --feed images` builds it, the right `completion`, and the columns
    of a row of `stories`. It asks only what its even `frames` show, in homes, people and words that no test has.

    `kinds`, `people` and `cameras` are those to choose from, and `seconds` is a length or its limits. The stories are
    set in a pool of `homes`. With None, each has a new one, which takes longer than the rest of the sample.

    Example:
        samples = svlta.training_set(1_000_000, kinds=["once", "state"], seconds=(10, 20), frames=8)
        print(samples[7]["query"], samples[7]["completion"])
    """
    check_whole("n", n, 1, MAX_SAMPLES)
    check_whole("seed", seed, 0, MAX_SEED)
    if homes is not None:
        check_whole("homes", homes, 1, MAX_SEED)
    counts = _some("people", people, lambda count: check_whole("people", count, 1, MAX_PEOPLE))
    chosen = _some("cameras", cameras, lambda camera: check_choice("camera", camera, CAMERAS))
    lessons = Lessons(int(seed), _kinds(kinds, max(counts)), _limits(seconds), counts, chosen, homes)
    asking = asking_with({"prompt": prompt, "frames": frames, "size": checked_size(size)})
    # Every column stores the index, in one shared array, so a sample can be made from whichever a trainer keeps.
    table = pa.table(dict.fromkeys(_COLUMNS, pa.array(np.arange(n, dtype=np.int32))))
    samples = Dataset(table, fingerprint=digest(repr((n, lessons, asking))))
    return samples.with_transform(_Maker(lessons, asking))


@dataclass(frozen=True)
class _Maker:
    lessons: Lessons
    asking: Asking

    def __call__(self, stored: dict[str, list[int]]) -> dict[str, list[Any]]:
        indices = next(iter(stored.values()))
        samples = [self._sample(index, with_frames="images" in stored) for index in indices]
        return {column: [sample.get(column) for sample in samples] for column in stored}

    def _sample(self, index: int, with_frames: bool) -> dict[str, Any]:
        row = self.lessons.row(index, self.asking.times).as_dict()
        [question] = self.asking.questions([row], with_frames)
        placeholders = [{"type": "image"} for _ in question.times]
        return row | {
            "images": [Image.fromarray(frame) for frame in question.frames],
            "prompt": [{"role": "user", "content": question.timed_parts(placeholders)}],
            "completion": [{"role": "assistant", "content": [text_part(answer_for(row["spans"]))]}],
        }


def _some(name: str, given: Any, check: Callable[[Any], None]) -> tuple[Any, ...]:
    """One choice or several."""
    choices = tuple(given) if isinstance(given, Collection) and not isinstance(given, str) else (given,)
    if not choices:
        raise SVLTAError(f"`{name}` needs at least one choice.")
    for choice in choices:
        check(choice)
    return choices


def _kinds(given: Any, most_people: int) -> tuple[str, ...]:
    possible = tuple(kind for kind in KINDS if most_people > 1 or kind != "who")
    kinds = possible if given is None else checked_kinds(given)
    if not set(kinds) <= set(possible):
        raise SVLTAError("A `who` question needs two people or more.")
    return kinds


def _limits(seconds: Any) -> tuple[float, float]:
    limits = tuple(seconds) if isinstance(seconds, Collection) else (seconds, seconds)
    are_numbers = len(limits) == 2 and all(isinstance(limit, Real) for limit in limits)
    if not are_numbers or not _SHORTEST <= limits[0] <= limits[1] <= _LONGEST:
        raise SVLTAError(
            f"`seconds` is a length, or the least and the most, from {_SHORTEST} to {_LONGEST:,}: not {seconds!r:.40}."
        )
    return float(limits[0]), float(limits[1])
