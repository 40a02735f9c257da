"""The files of a published corpus, and of a published set of videos."""

import json
import zipfile
from collections import defaultdict
from pathlib import Path

import pyarrow.compute as pc

from dataset_card.card import card, pictures
from evaluation.pages import templates
from generation.console import progress
from generation.corpus import CARD, MANIFEST, Corpus, fingerprint
from generation.errors import SVLTAError
from generation.export import rendering_of, videos_of
from generation.hub import Files

# Archives, because the Hub limits how many files a reader may fetch in a minute.
_VIDEOS_AN_ARCHIVE = 500


def corpus_files(corpus: Corpus, repo: str) -> Files:
    configs = corpus.configs()
    corpus.mention_look()
    own = {name: corpus.folder / name for name in (MANIFEST, *corpus.manifest.files())}
    return {**own, **pictures(configs), CARD: card(corpus.manifest, configs, repo).encode()}


def video_files(corpus: Corpus, config: str, split: str, folder: Path, repo: str, scratch: Path) -> Files:
    """The split's rows whose videos are in the folder, as a dataset that loads without our package."""
    rows, rendering = corpus.rows(config, split), rendering_of(folder)
    names = [name for name in videos_of(rows) if (folder / f"{name}.mp4").is_file()]
    # With one video, `datasets` takes the folder for a JSON dataset.
    if len(names) < 2 or rendering is None:
        raise SVLTAError(f"{folder} needs at least two videos of {config} {split}, written by `svlta render`.")
    rows = rows.filter(pc.field("video_id").isin(names))
    content, lines = f"{fingerprint(rows)}-{rendering.look}-{rendering.size[0]}x{rendering.size[1]}", defaultdict(list)
    for row in rows.to_pylist():
        lines[row["video_id"]].append(json.dumps({"file_name": f"{row['video_id']}.mp4"} | row) + "\n")
    files: Files = {}
    with progress("Packing videos", len(names)) as advance:
        for first in range(0, len(names), _VIDEOS_AN_ARCHIVE):
            some, path = names[first : first + _VIDEOS_AN_ARCHIVE], scratch / f"{first // _VIDEOS_AN_ARCHIVE:04}.zip"
            # A bare ZipInfo has a fixed date, so a second push finds its archives already uploaded.
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr(
                    zipfile.ZipInfo("metadata.jsonl"), "".join(line for name in some for line in lines[name])
                )
                for name in some:
                    archive.writestr(zipfile.ZipInfo(f"{name}.mp4"), (folder / f"{name}.mp4").read_bytes())
                    advance()
            files[f"videos/{content}/{path.name}"] = path
    values = {"repo": repo, "config": config, "split": split, "content": content, "corpus": corpus.manifest.fingerprint}
    text = (
        templates(Path(__file__).parent)
        .get_template("videos.md")
        .render(values, schema=rows.schema, rows=len(rows), videos=len(names), rendering=rendering)
    )
    return files | {CARD: text.encode()}
