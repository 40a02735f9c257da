"""Filling a feature store, on every core or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from svlta.evaluation.grounding.store import Encoding, Entry, Store, StoreRecord, one_row_a_video
from svlta.evaluation.pretrained import hardware, library_errors, pinned
from svlta.generation.common.console import counted, err
from svlta.generation.common.errors import SVLTAError, UnreadableVideo
from svlta.generation.common.outputs import Output
from svlta.generation.common.parallel import Cores, cores, run_shards
from svlta.generation.common.ray_cluster import Cluster
from svlta.generation.common.release import LOOK
from svlta.generation.video.files import content_of
from svlta.generation.video.frames import SIZE, frames

ENCODER = "microsoft/resnet-18"
ENCODER_SIZE = (112, 84)
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CLIPS = 64
_MAX_GPU_WORKERS = 6  # each holds a copy of the encoder


def choose_encoding(
    output: Output, encoder: str | None, text_encoder: str | None, size: tuple[int, int] | None, clips: int | None
) -> Encoding:
    """What is not given is as in the folder's store, if it has one. For a new store the width is 0, not yet known."""
    stored = Store.record_in(output)
    known = stored.encoding if stored else None
    encoder = encoder or (known.encoder if known else ENCODER)
    text_encoder = text_encoder or (known.text_encoder if known else TEXT_ENCODER)
    same = known if known and (known.encoder, known.text_encoder) == (encoder, text_encoder) else None
    if same:
        size = size or same.size
        revision, text_revision = same.encoder_revision, same.text_revision
    else:
        size = size or (ENCODER_SIZE if encoder == ENCODER else None)
        with library_errors("Cannot find the encoders"):
            revision, text_revision = pinned(encoder), pinned(text_encoder)
    clips = clips or (known.clips if known else CLIPS)
    return Encoding(
        encoder=encoder,
        encoder_revision=revision,
        size=size,
        clips=clips,
        width=same.width if same else 0,
        text_encoder=text_encoder,
        text_revision=text_revision,
    )


def extract(
    rows: pa.Table, output: Output, encoding: Encoding, workers: int | None = None, cluster: Cluster | None = None
) -> Store:
    """Add the rows' videos that the store lacks. Any that cannot be read are named, after the rest are saved."""
    faults = []
    workers = workers or (cores() if hardware()[0] == "cpu" else min(cores(), _MAX_GPU_WORKERS))
    work = partial(_encode_video, encoding, 1 if cluster else max(cores() // workers, 1))
    spread = partial(_with_their_files, cluster) if cluster else Cores(workers)
    with output.locked():
        wanted = StoreRecord(encoding=encoding, look=LOOK)
        Store.make_room(output, wanted)
        store = Store.for_writing(output, wanted) if Store.exists(output.folder) else None
        videos = one_row_a_video(rows)
        todo = [video for video in videos if not (store and store.has(video, output.overwrite))]
        if todo:
            err.print(f"Loading {encoding.encoder} and {encoding.text_encoder}")
        for outcome in run_shards(work, todo, len(videos), "Encoding videos", spread):
            if isinstance(outcome, str):
                faults.append(outcome)
                continue
            # Loading an encoder takes seconds, so only the workers do, and the first result shows its width.
            measured = encoding.model_copy(update={"width": outcome[1].shape[1]})
            store = store or Store.for_writing(output, StoreRecord(encoding=measured, look=LOOK))
            store.append(*outcome)
    if faults or not store:
        listed = "\n".join(sorted(faults)[:50])
        raise SVLTAError(
            f"{counted(len(faults), 'video')} could not be read. The others' features are saved.\n{listed}"
        )
    return store


def _with_their_files(cluster: Cluster, work: Callable[[Any], Any], rows: Iterable[Any]) -> Iterator[Any]:
    """The nodes may not see our disk, so a video's file travels with its row."""

    def with_its_file(row: dict[str, Any]) -> dict[str, Any]:
        # A file that cannot be opened goes by its name alone, and is reported with the other unreadable ones.
        with suppress(OSError):
            if row.get("video"):
                return row | {"video": {"path": row["video"], "bytes": content_of(row["video"])}}
        return row

    sent = map(with_its_file, rows)
    return replace(cluster, gpus=1 / _MAX_GPU_WORKERS)(work, sent)


def _encode_video(encoding: Encoding, threads: int, row: dict[str, Any]) -> tuple[Entry, np.ndarray] | str:
    if not row.get("video") and not row.get("recipe"):
        return f"{row['video_id']}: there is no such file among the videos"
    middles = (np.arange(encoding.clips) + 0.5) * row["duration"] / encoding.clips
    try:
        pictures = frames(row, middles, encoding.size or SIZE)
    except UnreadableVideo as error:
        return f"{row['video_id']}: {error}"
    torch.set_num_threads(threads)
    return Entry.of(row), _encoder(encoding)(pictures)


@lru_cache(maxsize=1)
def _encoder(encoding: Encoding) -> Callable[[np.ndarray], np.ndarray]:
    from svlta.evaluation.grounding.encoders import ImageEncoder, encode_sentences

    # Tried now, so that a wrong name fails before any long work.
    encode_sentences(encoding.text_encoder, encoding.text_revision, ["A test."])
    return ImageEncoder(encoding.encoder, encoding.encoder_revision, as_drawn=encoding.size is not None)
