"""A row's pictures: drawn from its recipe, or decoded from its video file."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from svlta.generation.activity.home import FPS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.recipes.recipe import Recipe
from svlta.generation.recipes.stored import recipe_of

if TYPE_CHECKING:
    from svlta.generation.simulator.acting.playback import Playback
    from svlta.generation.simulator.drawing.stage import Stage


SIZE = (448, 336)
MIN_SIDE, MAX_SIDE = 16, 2048
MAX_BYTES = 8 * 2**30  # in one call

# The process has one renderer. A fork waits for the frame in hand, or the child would inherit the lock for good.
_DRAWING = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_DRAWING.acquire, after_in_parent=_DRAWING.release, after_in_child=_DRAWING.release)


def frames(row: Mapping[str, Any], times: Iterable[float], size: tuple[int, int] | None = None) -> np.ndarray:
    """The frames shown at `times`, in seconds, as uint8 [len(times), height, width, 3]. `size` is (width, height).

    They are all black for a row whose `black` is true, as some of a diagnosis are.

    Example:
        svlta.frames(row, [row["start"], row["end"]], size=(224, 168))
    """
    size = None if size is None else checked_size(size)
    try:
        if isinstance(row, Mapping) and row.get("black"):
            return _black(row, times, size or SIZE)
        if isinstance(row, Mapping) and row.get("video"):
            return _decoded(row, times, size)
        return _drawn(row, times, size)
    except MemoryError:
        raise SVLTAError("There is not enough memory for these frames. Lower their number or their size.") from None


def _black(row: Mapping[str, Any], times: Iterable[float], size: tuple[int, int]) -> np.ndarray:
    result = _blank(len(_checked_times(times, row["duration"], size)), size)
    result.fill(0)
    return result


def _decoded(row: Mapping[str, Any], times: Iterable[float], size: tuple[int, int] | None) -> np.ndarray:
    from svlta.generation.video.decoding.reading import decode

    seconds = _checked_times(times, row["duration"], size)
    # A clip's times count from where it begins in its file.
    offset = row.get("offset") or 0
    return decode(row["video"], offset + row["duration"], offset + seconds, size, _blank)


def _drawn(row: Mapping[str, Any], times: Iterable[float], size: tuple[int, int] | None) -> np.ndarray:
    recipe = recipe_of(row)
    indices = frame_indices(recipe, times, size or SIZE)
    result = _blank(len(indices), size or SIZE)
    for slot, picture in zip(result, draw(recipe, indices, size or SIZE), strict=True):
        slot[:] = picture
    return result


def frame_indices(recipe: Recipe, times: Iterable[float], size: tuple[int, int]) -> list[int]:
    seconds = _checked_times(times, recipe.duration, size)
    # The tiny allowance keeps a time such as 0.1 × 3 × 10 from falling a hair short of its frame.
    return np.minimum(seconds * FPS + 1e-6, recipe.frames - 1).astype(int).tolist()


def _blank(count: int, size: tuple[int, int]) -> np.ndarray:
    _check_count(count, size)
    width, height = size
    return np.empty((count, height, width, 3), dtype=np.uint8)


def even_times(duration: float, count: int) -> list[float]:
    return [index * duration / count for index in range(count)]


def draw(recipe: Recipe, indices: Iterable[int], size: tuple[int, int] = SIZE) -> Iterator[np.ndarray]:
    return staged(recipe, indices, lambda stage, playback, index: stage.draw(playback, index, size))


def staged[Taken](
    recipe: Recipe, indices: Iterable[int], take: Callable[["Stage", "Playback", int], Taken]
) -> Iterator[Taken]:
    """What `take` makes of each frame, while it has the renderer to itself."""
    if recipe.simulator != "builtin":
        raise SVLTAError(
            "This video is planned for VirtualHome and not yet filmed. Film it with `svlta render --address "
            "HOST:PORT`, and use the folder that it writes."
        )
    with _DRAWING:
        # Imported here so that generating and scoring never load Panda3D.
        from svlta.generation.simulator.drawing.stage import stage

        playback = _playback(recipe)
    for index in indices:
        with _DRAWING:
            taken = take(stage(playback.layout), playback, index)
        yield taken


@lru_cache(maxsize=16)
def _playback(recipe: Recipe) -> "Playback":
    from svlta.generation.simulator.acting.playback import Playback

    return Playback(recipe)


def jpeg(frame: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(frame).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def checked_size(size: Any) -> tuple[int, int]:
    sides = tuple(size) if isinstance(size, Iterable) else ()
    if len(sides) != 2 or not all(isinstance(side, Integral) and MIN_SIDE <= int(side) <= MAX_SIDE for side in sides):
        raise SVLTAError(
            f"The size must be (width, height) in whole pixels from {MIN_SIDE} to {MAX_SIDE}, not {size!r}."
        )
    return int(sides[0]), int(sides[1])


def _checked_times(times: Iterable[float], duration: float, size: tuple[int, int] | None) -> np.ndarray:
    try:
        if isinstance(times, str | bytes):
            raise TypeError
        seconds = np.fromiter(islice(times, _max_frames(size or SIZE) + 1), dtype=float)
    except (TypeError, ValueError):
        raise SVLTAError("`times` must be a list of seconds, such as [0, 1.5, 3].") from None
    _check_count(len(seconds), size or SIZE)
    outside = seconds[~((seconds >= 0) & (seconds <= duration + 1e-4))]
    if len(outside):
        raise SVLTAError(f"The time {outside[0]:g} s is outside the video, which runs from 0 to {duration:g} s.")
    return seconds


def _max_frames(size: tuple[int, int]) -> int:
    width, height = size
    return MAX_BYTES // (3 * width * height)


def _check_count(count: int, size: tuple[int, int]) -> None:
    limit = _max_frames(size)
    if count > limit:
        raise SVLTAError(
            f"One call returns at most {MAX_BYTES // 2**30} GB: {limit:,} frames of {size[0]}×{size[1]}. Ask in parts."
        )
