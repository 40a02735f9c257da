"""Rows beside their MP4 files, in the layout that `datasets` loads without our package."""

import json
from dataclasses import dataclass

import pyarrow as pa

from svlta.evaluation.reports.pages import filled
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.corpus.reader import Corpus, fingerprint, with_films
from svlta.generation.rows.table import Configs
from svlta.generation.video.files import bytes_in
from svlta.generation.video.render import Rendering


@dataclass(frozen=True)
class VideoSet:
    corpus: Corpus
    films: dict[str, str]
    rendering: Rendering
    configs: Configs
    """Only the rows that have a film, and only the splits that have such rows."""

    @classmethod
    def of(cls, corpus: Corpus, configs: Configs, films: dict[str, str], rendering: Rendering | None) -> "VideoSet":
        kept = {
            config: {
                split: filmed.drop_columns("video")
                for split, rows in splits.items()
                if len(filmed := with_films(rows, films))
            }
            for config, splits in configs.items()
        }
        if not (rendering and any(kept.values())):
            raise SVLTAError(f"That folder has no videos of {', '.join(configs)} that `svlta render` wrote.")
        return cls(corpus, films, rendering, {config: splits for config, splits in kept.items() if splits})

    def splits(self) -> list[tuple[str, str, pa.Table]]:
        return [(config, split, rows) for config, splits in self.configs.items() for split, rows in splits.items()]

    def content(self) -> str:
        """Changes with the rows, and with the files: VirtualHome films no video the same way twice."""
        sizes = [bytes_in(film) for film in self.films.values()]
        return digest(fingerprint(*(rows for _, _, rows in self.splits())), str(self.rendering), str(sizes))

    def card(self, files: dict[tuple[str, str], list[str]], labels: list[str], repo: str, content: str) -> str:
        """`files` has the patterns of each config's splits, and `labels` the names of the files of rows among them."""
        return filled(__file__, "videos.md", videos=self, files=files, labels=labels, repo=repo, content=content)


def labels_of(rows: pa.Table) -> str:
    return "".join(json.dumps({"file_name": f"{row['video_id']}.mp4"} | row) + "\n" for row in rows.to_pylist())
