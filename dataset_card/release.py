"""The files of a published corpus, and of a published set of videos."""

import zipfile
from pathlib import Path

import pyarrow.compute as pc

from dataset_card.card import card, pictures
from dataset_card.videos import VideoSet, labels_of
from generation.console import progress
from generation.corpus import CARD, MANIFEST, Corpus, films_in
from generation.export import RECORD, rendering_of, videos_of
from generation.hub import Files
from generation.video import content_of

# Archives, because the Hub limits how many files a reader may fetch in a minute.
_VIDEOS_AN_ARCHIVE = 500
# It sorts after every video id. Else `datasets` would take an archive with one video for a JSON dataset.
_LABELS = "videos.jsonl"


def corpus_files(corpus: Corpus, repo: str) -> Files:
    configs = corpus.configs()
    corpus.mention_look()
    return _own(corpus) | {
        **pictures(configs, corpus.manifest.drawn),
        CARD: card(corpus.manifest, configs, repo).encode(),
    }


def filmed_files(corpus: Corpus, repo: str, scratch: Path) -> Files:
    videos = VideoSet.of(corpus, corpus.configs(), corpus.films, rendering_of(corpus.folder))
    return _own(corpus) | {RECORD: corpus.folder / RECORD} | _packed(videos, repo, scratch)


def rendered_files(corpus: Corpus, config: str, split: str, folder: Path, repo: str, scratch: Path) -> Files:
    """The split's rows whose videos are in the folder."""
    films = films_in(folder)
    videos = VideoSet.of(corpus, {config: {split: corpus.planned(config, split)}}, films, rendering_of(folder))
    return _packed(videos, repo, scratch)


def _own(corpus: Corpus) -> Files:
    return {name: corpus.folder / name for name in (MANIFEST, *corpus.manifest.files())}


def _packed(videos: VideoSet, repo: str, scratch: Path) -> Files:
    """Each split has archives of its own, so that a reader fetches no others."""
    content, files, patterns = videos.content(), Files(), {}
    for config, split, rows in videos.splits():
        names, prefix = list(videos_of(rows)), f"videos/{content}/{config}-{split}"
        patterns[config, split] = [f"{prefix}-*.zip"]
        with progress(f"Packing {config} {split}", len(names)) as advance:
            for first in range(0, len(names), _VIDEOS_AN_ARCHIVE):
                some, name = names[first : first + _VIDEOS_AN_ARCHIVE], f"{prefix}-{first:07}.zip"
                path = files[name] = scratch / Path(name).name
                # A bare ZipInfo has a fixed date, so a second push finds its archives already uploaded.
                with zipfile.ZipFile(path, "w") as archive:
                    for video in some:
                        archive.writestr(zipfile.ZipInfo(f"{video}.mp4"), content_of(videos.films[video]))
                        advance()
                    archive.writestr(zipfile.ZipInfo(_LABELS), labels_of(rows.filter(pc.field("video_id").isin(some))))
    return files | {CARD: videos.card(patterns, [_LABELS], repo, content).encode()}
