"""The page that plays videos beside their timelines."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from svlta.evaluation.reports.pages import Page
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus, with_films
from svlta.generation.recipes.timed import steps
from svlta.generation.rows.configs import CONFIGS
from svlta.generation.video.files import content_of
from svlta.generation.video.frames import SIZE
from svlta.generation.video.render import check_file_names, render_videos, videos_of

_SAMPLE = 4


def show(
    ids: str | Sequence[str] = (), out: Location = "show", *, data: Location = "svlta", overwrite: bool = False
) -> Path:
    """Write a page of videos, each with a timeline of its steps, and give its path.

    `ids` are those of videos or rows. Without any, it shows four videos of the test split.

    Example:
        svlta.show(min(rows, key=lambda row: row["duration"])["id"], out="show")
    """
    ids = [ids] if isinstance(ids, str) else list(ids)
    folder = Path(out)
    page = Page.claim(folder, "show", "SVLTA videos", overwrite)
    corpus = Corpus.open(data)
    rows = _everything(corpus) if ids or corpus.films else corpus.rows("default", "test")
    rows = _named(rows, ids) if ids else _sample(rows)
    corpus.mention_look()
    if corpus.films:
        _copy_films(corpus, videos_of(rows), Output(folder / "videos", "show", overwrite))
    else:
        render_videos(videos_of(rows), folder / "videos", SIZE, overwrite=overwrite)
    by_video = defaultdict(list)
    for row in rows.to_pylist():
        by_video[row["video_id"]].append(row)
    return page.write(__file__, "viewer.html", videos=[_video(own) for own in by_video.values()])


def _copy_films(corpus: Corpus, videos: dict[str, str], output: Output) -> None:
    check_file_names(videos)
    films = {f"{name}.mp4": content_of(corpus.films[name]) for name in videos}
    output.adopt(films, lambda path: path.read_bytes() == films[path.name])
    output.write(films)


def _everything(corpus: Corpus) -> pa.Table:
    """The rows of every video that can be shown."""
    whole = [name for name, config in CONFIGS.items() if name in corpus.manifest.rows and not config.is_subset]
    rows = pa.concat_tables(corpus.planned(config, split) for config in whole for split in corpus.manifest.rows[config])
    return with_films(rows, corpus.films) if corpus.films else rows


def _video(rows: list[dict[str, Any]]) -> dict[str, Any]:
    queries = {row["start"]: row["query"] for row in rows}
    return rows[0] | {"steps": [(step, queries.get(step.start)) for step in steps(rows[0])]}


def _sample(rows: pa.Table) -> pa.Table:
    """Videos of different homes and people, of a length that is quick to draw and to watch."""
    candidates = sorted(
        rows.slice(0, 2000).to_pylist(), key=lambda row: abs(row["duration"] - 55) // 20 - min(len(steps(row)), 6)
    )
    chosen: list[dict[str, Any]] = []
    for row in candidates:
        if len(chosen) < _SAMPLE and all(
            row["scene"] != other["scene"] and row["agent"] != other["agent"] for other in chosen
        ):
            chosen.append(row)
    return rows.filter(pc.field("video_id").isin([row["video_id"] for row in chosen]))


def _named(rows: pa.Table, ids: list[str]) -> pa.Table:
    found = rows.filter(pc.field("video_id").isin(ids) | pc.field("id").isin(ids))
    known = {*found["id"].to_pylist(), *found["video_id"].to_pylist()}
    if unknown := [name for name in ids if name not in known]:
        raise SVLTAError(f"The corpus has no video or row {unknown[0]!r}.")
    return rows.filter(pc.field("video_id").isin(found["video_id"].unique()))
