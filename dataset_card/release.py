"""The files of a published corpus, and of a published set of videos."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

from svlta.dataset_card.cards.corpus import card, pictures
from svlta.dataset_card.cards.videos import VideoSet, labels_of
from svlta.generation.common.console import progress
from svlta.generation.common.files import Location
from svlta.generation.common.hub import Files, Upload, check_id, publish
from svlta.generation.common.outputs import as_bytes
from svlta.generation.corpus.reader import CARD, MANIFEST, Corpus, films_in
from svlta.generation.video.files import content_of
from svlta.generation.video.render import RECORD, rendering_of, videos_of

# Archives, because the Hub limits how many files a reader may fetch in a minute.
_VIDEOS_AN_ARCHIVE = 500
# It sorts after every video id. Else `datasets` would take an archive with one video for a JSON dataset.
_LABELS = "videos.jsonl"


def push(
    repo: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    videos: Location | None = None,
    config: str = "qa",
    split: str = "test",
    data: Location = "svlta",
    overwrite: bool = False,
) -> Upload:
    """Upload a corpus and its card to the Hub in one commit, privately unless `public`.

    With `videos`, a folder that `svlta.render` wrote, it uploads those and their rows as a video dataset instead.

    Example:
        svlta.push("my-org/svlta", dry_run=True).files
    """
    check_id(repo)
    corpus = Corpus.open(data)
    with TemporaryDirectory(prefix="svlta-") as scratch:
        if corpus.films:
            files = _filmed_files(corpus, repo, Path(scratch))
        elif videos:
            files = _rendered_files(corpus, config, split, Path(videos), repo, Path(scratch))
        else:
            files = _corpus_files(corpus, repo)
        return Upload.of(files, None if dry_run else publish(repo, "dataset", files, public, overwrite))


def _corpus_files(corpus: Corpus, repo: str) -> Files:
    configs = corpus.configs()
    corpus.mention_look()
    return _own(corpus) | {
        **pictures(configs, corpus.manifest.drawn),
        CARD: card(corpus.manifest, configs, repo).encode(),
    }


def _filmed_files(corpus: Corpus, repo: str, scratch: Path) -> Files:
    videos = VideoSet.of(corpus, corpus.configs(), corpus.films, rendering_of(corpus.folder))
    return _own(corpus) | {RECORD: corpus.folder / RECORD} | _packed(videos, repo, scratch)


def _rendered_files(corpus: Corpus, config: str, split: str, folder: Path, repo: str, scratch: Path) -> Files:
    """The split's rows whose videos are in the folder."""
    films = films_in(folder)
    videos = VideoSet.of(corpus, {config: {split: corpus.planned(config, split)}}, films, rendering_of(folder))
    return _packed(videos, repo, scratch)


def _own(corpus: Corpus) -> Files:
    """As they were when the corpus was opened, even if another command is replacing them."""
    return {
        MANIFEST: as_bytes(corpus.manifest),
        **{name: content.to_pybytes() for name, content in corpus.contents.items()},
    }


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
