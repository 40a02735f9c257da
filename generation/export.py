"""Recipes as MP4 files."""

import re
from functools import partial
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel

from generation.errors import SVLTAError
from generation.files import read_record, sole_writer, write_text
from generation.frames import draw
from generation.recipe import recipe_of
from generation.shards import run_shards
from generation.simulator import LOOK
from generation.video import encode

FORMAT = 1
_RECORD = "render.json"


class Rendering(BaseModel):
    """What a folder's videos have in common, so that a rerun never mixes in others."""

    format: int = FORMAT
    look: int
    size: tuple[int, int]


def rendering_of(folder: Path) -> Rendering | None:
    return read_record(folder / _RECORD, Rendering, FORMAT) if (folder / _RECORD).exists() else None


def videos_of(rows: pa.Table) -> dict[str, str]:
    """Each video's recipe, in the order of the rows."""
    return dict(zip(rows["video_id"].to_pylist(), rows["recipe"].to_pylist(), strict=True))


def render(videos: dict[str, str], folder: Path, size: tuple[int, int], workers: int | None = None) -> None:
    """Write `<video_id>.mp4` for each video that the folder lacks."""
    if size[0] % 2 or size[1] % 2:
        raise SVLTAError(f"H.264 needs an even width and height, not {size[0]}x{size[1]}.")
    if unsafe := [name for name in videos if not re.fullmatch(r"\w[\w-]{0,99}", name)]:
        raise SVLTAError(f"The video id {unsafe[0][:100]!r} cannot be a file name.")
    with sole_writer(folder):
        wanted = Rendering(look=LOOK, size=size)
        if (found := rendering_of(folder)) and found != wanted:
            raise SVLTAError(
                f"{folder} holds videos of {found.size[0]}x{found.size[1]} in look {found.look}. Choose another --out."
            )
        write_text(folder / _RECORD, wanted.model_dump_json())
        shards = [(folder / f"{name}.mp4", recipe) for name, recipe in videos.items()]
        # The last few go longest first, so that the workers finish together.
        shards[-64:] = sorted(shards[-64:], key=lambda shard: -recipe_of({"recipe": shard[1]}).frames)
        list(
            run_shards(partial(_render_one, size), shards, lambda shard: shard[0].exists(), "Rendering videos", workers)
        )


def _render_one(size: tuple[int, int], shard: tuple[Path, str]) -> None:
    recipe = recipe_of({"recipe": shard[1]})
    encode(draw(recipe, range(recipe.frames), size), size, shard[0])
