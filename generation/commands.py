"""`svlta render`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from generation import console


def render(
    config: console.Config,
    out: Annotated[Path, typer.Option(help="The folder for the videos.")],
    split: console.Split = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many videos.")] = None,
    size: console.Size = "448x336",
    workers: console.Workers = None,
    data: console.Data = "svlta",
) -> None:
    """Export a split's videos as H.264 MP4 files. Run it again to resume.

    Example: `svlta render --config qa --split test --out videos --limit 10`
    """
    from generation import export
    from generation.corpus import Corpus

    corpus = Corpus.open(data)
    videos = dict(islice(export.videos_of(corpus.rows(config, split)).items(), limit))
    corpus.mention_look()
    export.render(videos, out, console.read_size(size), workers)
    console.out.print(f"{len(videos):,} videos are in {out}")
