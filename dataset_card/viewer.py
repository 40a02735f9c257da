"""The page that plays videos beside their timelines."""

import os
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from svlta.dataset_card.failures import failures_of
from svlta.dataset_card.timelines import Timeline, timelines_of
from svlta.evaluation.reports.pages import Page, filled
from svlta.evaluation.runs.records import RunFolder
from svlta.evaluation.runs.run import Run
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location, digest
from svlta.generation.common.outputs import Output
from svlta.generation.common.parallel import Cores, run_shards
from svlta.generation.corpus.reader import Corpus, with_films
from svlta.generation.recipes.timed import steps
from svlta.generation.rows.configs import CONFIGS
from svlta.generation.video.clips import Stretch, clip
from svlta.generation.video.files import content_of
from svlta.generation.video.frames import SIZE
from svlta.generation.video.render import Videos, listed, render_videos

_SAMPLE = 4
_CLIP_FPS = 5
_MOST_INLINE = 50 * 2**20  # bytes of video, beyond which a notebook becomes slow to open and to save
# A frame keeps the page's styles and the notebook's apart.
_FRAME = '<iframe srcdoc="{}" title="SVLTA videos" style="width: 100%; height: 560px; border: 0"></iframe>'


class Shown(Path):
    """The page's path. In a notebook, it displays as the page itself, with the videos inside it."""

    timelines: Sequence[Timeline] = ()

    def _repr_html_(self) -> str | None:
        if not self.timelines:
            return None
        files = {video.file: self.parent / "videos" / video.file for video in self.timelines}
        if sum(path.stat().st_size for path in files.values()) > _MOST_INLINE:
            return f"These videos are too large for a notebook. Open {escape(str(self))} in a browser."
        sources = {
            name: f"data:video/mp4;base64,{b64encode(path.read_bytes()).decode()}" for name, path in files.items()
        }
        page = filled(__file__, "viewer.html", sentence="", videos=self.timelines, inline=sources)
        return _FRAME.format(escape(page))


def show(
    ids: Location | Run | Sequence[str] | Videos = (),
    out: Location | None = None,
    *,
    data: Location = "svlta",
    videos: Location | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a page of videos, each with a timeline of its steps, and give its path. In a notebook, that plays them.

    Give a video from `svlta.script`, a row, or a list of them. Without `out`, their page lasts until Python exits.

    Or give a run or its folder, to watch some of its wrong answers; one on another dataset needs its `videos`. Or give
    the ids of the corpus's videos or rows, or nothing for four videos of its test split. For these, `out` is "show" by
    default. Of a video of over five minutes, only the stretch around each answer is played.

    Example:
        svlta.show(svlta.script(["open fridge"], home=3))
    """
    given: Any = [ids] if isinstance(ids, str | Path) else ids
    sentence = ""
    if run := _run_named(given):
        page = _claimed(out or "show", overwrite)
        sentence, rows = failures_of(run, data, videos)
    elif _are_ids(given):
        page = _claimed(out or "show", overwrite)
        rows = listed(_from_corpus(Corpus.open(data), list(given)))
        rows = [row | {"chosen": row["id"] in given} for row in rows]
    else:
        rows = listed(given)
        page = _claimed(out or Path(_scratch().name, digest(*(row["video_id"] for row in rows))), overwrite)
    timelines = list(timelines_of(rows))
    _write_videos(timelines, page.output.folder / "videos", overwrite)
    shown = Shown(page.write(__file__, "viewer.html", sentence=sentence, videos=timelines, inline={}))
    shown.timelines = timelines
    return shown


def _run_named(given: Any) -> RunFolder | None:
    """No id has a folder's separator in it."""
    if isinstance(given, Run):
        return given.folder()
    if isinstance(given, list) and len(given) == 1 and isinstance(name := given[0], str | Path):
        return RunFolder(Path(name)) if isinstance(name, Path) or os.sep in name or Path(name).is_dir() else None
    return None


def _are_ids(given: Any) -> bool:
    return (
        isinstance(given, Collection)
        and not isinstance(given, Mapping)
        and all(isinstance(name, str) for name in given)
    )


def _claimed(folder: Location, overwrite: bool) -> Page:
    return Page.claim(Path(folder), "show", "SVLTA videos", overwrite)


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="svlta-")


def _write_videos(timelines: list[Timeline], folder: Path, overwrite: bool) -> None:
    """Our own whole videos are drawn, or copied if they have a file, as VirtualHome's do. Others are cut as clips."""
    whole = [own.row for own in timelines if own.is_as_rendered]
    if drawn := {row["video_id"]: row["recipe"] for row in whole if not row.get("video")}:
        render_videos(drawn, folder, SIZE, overwrite=overwrite)
    output = Output(folder, "show", overwrite)
    films = {f"{row['video_id']}.mp4": content_of(row["video"]) for row in whole if row.get("video")}
    output.adopt(films, lambda path: path.read_bytes() == films[path.name])
    output.write(films)
    # A video file may have been replaced since its clip was cut.
    kept = {own.file for own in timelines if own.is_as_rendered or (own.is_drawn and not output.changed(own.file))}
    clips = [(own.file, own.row, own.stretch) for own in timelines if own.file not in kept]
    for name, content in run_shards(_cut, clips, len(clips), "Cutting clips", Cores()):
        output.write({name: content})


def _cut(shard: tuple[str, Mapping[str, Any], Stretch]) -> tuple[str, bytes]:
    name, row, stretch = shard
    return name, clip(row, stretch, SIZE, _CLIP_FPS)


def _from_corpus(corpus: Corpus, ids: list[str]) -> pa.Table:
    rows = _everything(corpus) if ids or corpus.films else corpus.rows("default", "test")
    rows = _named(rows, ids) if ids else _sample(rows)
    corpus.mention_look()
    return rows


def _everything(corpus: Corpus) -> pa.Table:
    """The rows of every video that can be shown."""
    whole = [name for name, config in CONFIGS.items() if name in corpus.manifest.rows and not config.is_subset]
    tables = [corpus.planned(config, split) for config in whole for split in corpus.manifest.rows[config]]
    # Stories have columns that the paper's configs lack, and the other way round.
    rows = pa.concat_tables(tables, promote_options="default")
    return with_films(rows, corpus.films) if corpus.films else rows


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
