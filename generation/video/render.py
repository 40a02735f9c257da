"""Recipes as MP4 files."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import BaseModel

from svlta.generation.activity.home import FPS
from svlta.generation.common.errors import NotFilmed, SVLTAError
from svlta.generation.common.files import read_record
from svlta.generation.common.outputs import Output
from svlta.generation.common.parallel import Cores, Spread, run_shards
from svlta.generation.common.release import LOOK
from svlta.generation.recipes.stored import recipe_of, video_id_of
from svlta.generation.rows.table import Rows
from svlta.generation.video.files import encode
from svlta.generation.video.frames import draw

FORMAT = 2
RECORD = "render.json"
MIN_FPS = 0.001

Camera = Callable[[str, str, tuple[int, int]], bytes]
"""Gives the MP4 file of a video's id, its recipe and a size."""

type Videos = Mapping[str, Any] | Rows
"""A video from `svlta.script` or a row, or several of them."""


class Rendering(BaseModel):
    """What a folder's videos have in common, so that a rerun never mixes in others."""

    format: int
    look: int | None
    """None for VirtualHome's pictures."""
    size: tuple[int, int]
    fps: float = FPS

    @classmethod
    def of(cls, look: int | None, size: tuple[int, int], fps: float) -> "Rendering":
        # A release that reads only format 1 knows no other rate, and would add its own videos to the folder.
        return cls(format=1 if fps == FPS else FORMAT, look=look, size=size, fps=fps)

    def __str__(self) -> str:
        rate = "" if self.fps == FPS else f" at {self.fps:g} frames a second"
        pictures = f"in look {self.look}" if self.look else "filmed in VirtualHome"
        return f"{self.size[0]}x{self.size[1]}{rate}, {pictures}"


def rendering_of(folder: Path) -> Rendering | None:
    return read_record(folder / RECORD, Rendering, FORMAT) if (folder / RECORD).exists() else None


def videos_of(rows: pa.Table) -> dict[str, str]:
    """Each video's recipe, in the order of the rows."""
    return dict(zip(rows["video_id"].to_pylist(), rows["recipe"].to_pylist(), strict=True))


def listed(videos: Videos) -> list[dict[str, Any]]:
    """Each with the `video_id` and `duration` of its recipe, which the user may have edited."""
    if isinstance(videos, pa.Table):
        videos = videos.to_pylist()
    rows: list[Any] = [videos] if isinstance(videos, Mapping) or not isinstance(videos, Iterable) else list(videos)
    durations = [recipe_of(row).duration for row in rows]
    return [
        {**row, "video_id": video_id_of(row["recipe"]), "duration": duration}
        for row, duration in zip(rows, durations, strict=True)
    ]


def check_file_names(videos: dict[str, str]) -> None:
    if unsafe := [name for name in videos if not re.fullmatch(r"\w[\w-]{0,99}", name)]:
        raise SVLTAError(f"The video id {unsafe[0][:100]!r} cannot be a file name.")


def render_videos(
    videos: dict[str, str],
    folder: Path,
    size: tuple[int, int],
    spread: Spread | None = None,
    film: Camera | None = None,
    overwrite: bool = False,
    fps: float = FPS,
) -> dict[str, str]:
    """Write `<video_id>.mp4` for each video that the folder lacks: drawn, or by `film`. Gives why any failed."""
    _check_encoding(size, fps)
    check_file_names(videos)
    failures = {}
    with Output(folder, "render", overwrite).locked() as output:
        _make_room(output, Rendering.of(None if film else LOOK, size, fps), videos)
        shards = [(name, recipe) for name, recipe in videos.items() if not (folder / f"{name}.mp4").exists()]
        # The last few go longest first, so that the workers finish together.
        shards[-64:] = sorted(shards[-64:], key=lambda shard: -recipe_of({"recipe": shard[1]}).frames)
        work = partial(_render_one, film or partial(_drawn, fps), size)
        for name, outcome in run_shards(work, shards, len(videos), "Rendering videos", spread or Cores()):
            if isinstance(outcome, bytes):
                output.write({f"{name}.mp4": outcome})
            else:
                failures[name] = outcome
    return failures


def render_file(recipe: str, path: Path, size: tuple[int, int], overwrite: bool, fps: float) -> None:
    """Write one video under a name of the user's choice."""
    _check_encoding(size, fps)
    # Under a name of its own in the ledger, so that it is never taken for one of a folder's videos.
    output = Output.of_file(path, "render --out FILE", overwrite)
    output.claim([path.name])
    output.write({path.name: _drawn(fps, path.stem, recipe, size)})


def _check_encoding(size: tuple[int, int], fps: float) -> None:
    if size[0] % 2 or size[1] % 2:
        raise SVLTAError(f"H.264 needs an even width and height, not {size[0]}x{size[1]}.")
    if not (isinstance(fps, int | float) and MIN_FPS <= fps <= FPS):
        raise SVLTAError(f"--fps must be from {MIN_FPS} to {FPS}, the simulator's own rate, and not {fps!r}.")


def _make_room(output: Output, wanted: Rendering, videos: Iterable[str]) -> None:
    """Afterwards, any of the videos that the folder has was made by us, as `wanted`."""
    if found := output.record(RECORD, Rendering, FORMAT):
        output.adopt([RECORD, *(path.name for path in output.folder.glob("v*.mp4"))])
    ours = {name for name in output.names if name.endswith(".mp4")}
    if ours and found != wanted:
        output.refuse(f"{output.folder} holds videos of {found or 'an unknown size'}.")
        output.remove(ours)
    # Finished videos are not read again, which would take minutes, unless the user asks to have changed ones replaced.
    files = [f"{name}.mp4" for name in videos]
    output.remove(name for name in files if name not in ours or (output.overwrite and output.changed(name)))
    output.write({RECORD: wanted})


def _render_one(camera: Camera, size: tuple[int, int], shard: tuple[str, str]) -> tuple[str, bytes | str]:
    name, recipe = shard
    try:
        return name, camera(name, recipe, size)
    except NotFilmed as reason:
        return name, str(reason)


def _drawn(fps: float, name: str, text: str, size: tuple[int, int]) -> bytes:
    recipe = recipe_of({"recipe": text})
    rate = Fraction(fps).limit_denominator(round(1 / MIN_FPS))
    duration = Fraction(recipe.frames, FPS)
    times = [index / rate for index in range(math.ceil(duration * rate))]
    on_show = [math.floor(time * FPS) for time in times]
    return encode(draw(recipe, on_show, size), size, fps=rate, duration=duration)
