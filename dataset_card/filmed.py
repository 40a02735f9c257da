"""The folder that VirtualHome films into: a copy of the corpus, whose rows are those with a video beside them."""

import shutil
from pathlib import Path

import pyarrow as pa

from dataset_card.card import card
from dataset_card.videos import VideoSet, labels_of
from generation.corpus import CARD, MANIFEST, Corpus
from generation.errors import SVLTAError
from generation.export import render, rendering_of
from generation.files import digest, sole_writer, write_text
from generation.rows import tables_of
from generation.virtualhome.studio import Studio
from generation.writer import write_corpus

_FAILED, _RECORDINGS = "failed.txt", ".recordings"
_SHOWN = 10


def film(
    corpus: Corpus,
    videos: dict[str, str],
    folder: Path,
    size: tuple[int, int],
    addresses: list[str],
    recordings: Path | None,
    patience: float,
) -> None:
    configs = corpus.configs()
    rows = pa.concat_tables(tables_of(configs))
    annotated = rows.group_by("video_id").aggregate([("action", "distinct")]).to_pydict()
    actions = dict(zip(annotated["video_id"], annotated["action_distinct"], strict=True))
    studio = Studio(addresses, recordings or folder / _RECORDINGS, actions, patience)
    if not (folder / MANIFEST).exists():
        write_corpus(folder, corpus.manifest.settings, lambda: configs, card, corpus.manifest)
    elif Corpus.open(folder).manifest.fingerprint != corpus.manifest.fingerprint:
        raise SVLTAError(f"{folder} holds another corpus. Choose another --out.")
    try:
        failures = render(videos, folder, size, studio.side_by_side, studio.film)
    finally:
        list_films(folder)
    if not failures:
        (folder / _FAILED).unlink(missing_ok=True)
        return
    lines = [f"{name}: {reason}\n" for name, reason in sorted(failures.items())]
    write_text(folder / _FAILED, "".join(lines))
    raise SVLTAError(
        f"{len(failures):,} of {len(videos):,} videos could not be filmed, and have no rows. The others are ready in "
        f"{folder}. A rerun tries these again; {folder / _FAILED} lists them.\n{''.join(lines[:_SHOWN]).rstrip()}"
    )


def list_films(folder: Path) -> None:
    """Point the card at what is filmed, so that `load_dataset` gives the same rows as --data does."""
    with sole_writer(folder):
        shutil.rmtree(folder / _RECORDINGS, ignore_errors=True)
        corpus = Corpus.open(folder)
        if not corpus.films:
            return
        videos = VideoSet.of(corpus, corpus.configs(), corpus.films, rendering_of(folder))
        files = {}
        for config, split, rows in videos.splits():
            write_text(folder / (labels := f"{config}-{split}.jsonl"), labels_of(rows))
            # `datasets` finds the videos through the rows. It only has to see more of them here than of anything else.
            files[config, split] = [labels, *[f"{rows['video_id'][0]}.mp4"] * 2]
        labels_files = [names[0] for names in files.values()]
        # `datasets` caches the videos' full paths under the card, so a like folder elsewhere needs another card.
        content = digest(videos.content(), str(folder.resolve()))
        write_text(folder / CARD, videos.card(files, labels_files, folder.resolve().name, content))
