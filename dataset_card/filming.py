"""The folder that VirtualHome films into: a copy of the corpus, whose rows are those with a video beside them."""

import shutil
from pathlib import Path

import pyarrow as pa

from svlta.dataset_card.cards.corpus import card
from svlta.dataset_card.cards.videos import VideoSet, labels_of
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import CARD, FAILED, MANIFEST, Corpus, labels_file
from svlta.generation.corpus.writer import corpus_output, write_corpus
from svlta.generation.rows.table import tables_of
from svlta.generation.video.render import render_videos, rendering_of
from svlta.generation.virtualhome.client import TIMEOUT
from svlta.generation.virtualhome.studio import Studio

_RECORDINGS = ".svlta-recordings"
_SHOWN = 10


def film(
    corpus: Corpus,
    videos: dict[str, str],
    folder: Path,
    size: tuple[int, int],
    addresses: list[str],
    recordings: Path | None,
    timeout: float | None,
    overwrite: bool,
) -> None:
    configs = corpus.configs()
    rows = pa.concat_tables(tables_of(configs))
    annotated = rows.group_by("video_id").aggregate([("action", "distinct")]).to_pydict()
    actions = dict(zip(annotated["video_id"], annotated["action_distinct"], strict=True))
    studio = Studio(addresses, recordings or folder / _RECORDINGS, actions, timeout or TIMEOUT)
    with corpus_output(folder, overwrite) as output:
        output.claim(corpus.manifest.beside_films())
        found = Corpus.open(folder).manifest.fingerprint if MANIFEST in output.names else None
        if found not in (None, corpus.manifest.fingerprint):
            output.refuse(f"{folder} holds another corpus.")
        if found != corpus.manifest.fingerprint:
            write_corpus(output, corpus.manifest.settings_by_stream, configs, card, corpus.manifest)
    try:
        failures = render_videos(videos, folder, size, studio.side_by_side, studio.film, overwrite)
    finally:
        with corpus_output(folder, overwrite) as output:
            shutil.rmtree(folder / _RECORDINGS, ignore_errors=True)
            list_films(output)
    if not failures:
        output.remove([FAILED])
        return
    lines = [f"{name}: {reason}\n" for name, reason in sorted(failures.items())]
    output.write({FAILED: "".join(lines)})
    raise SVLTAError(
        f"{len(failures):,} of {len(videos):,} videos could not be filmed, and have no rows. The others are ready in "
        f"{folder}. A rerun tries these again; {folder / FAILED} lists them.\n{''.join(lines[:_SHOWN]).rstrip()}"
    )


def list_films(output: Output) -> None:
    """Point the card at what is filmed, so that `load_dataset` gives the same rows as --data does."""
    folder = output.folder
    corpus = Corpus.open(folder)
    if not corpus.films:
        return
    videos = VideoSet.of(corpus, corpus.configs(), corpus.films, rendering_of(folder))
    labels, patterns = {}, {}
    for config, split, rows in videos.splits():
        name = labels_file(config, split)
        labels[name] = labels_of(rows)
        # `datasets` finds the videos through the rows. It only has to see more of them here than of anything else.
        patterns[config, split] = [name, *[f"{rows['video_id'][0]}.mp4"] * 2]
    # `datasets` caches the videos' full paths under the card, so a like folder elsewhere needs another card.
    content = digest(videos.content(), str(folder.resolve()))
    output.write({**labels, CARD: videos.card(patterns, list(labels), folder.resolve().name, content)})
