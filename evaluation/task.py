"""The rows to score or to ask about, with the rows that their blind baselines are fitted on."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from evaluation.annotations.reading import describe_faults, read_annotations, with_videos
from evaluation.runs import Subject
from generation.console import err
from generation.corpus import Corpus, fingerprint
from generation.errors import SVLTAError
from generation.simulator import LOOK


@dataclass(frozen=True)
class Task:
    rows: pa.Table
    fit: pa.Table | None
    subject: Subject
    limit: int | None

    @classmethod
    def of_corpus(cls, corpus: Corpus, config: str, split: str, limit: int | None = None) -> "Task":
        corpus.mention_look()
        rows = corpus.rows(config, split)
        subject = Subject(
            config=config, split=split, corpus=corpus.manifest.fingerprint, rows=fingerprint(rows), look=LOOK
        )
        return cls(rows, corpus.training_rows(config), subject, None).first(limit)

    @classmethod
    def chosen(
        cls,
        data: str,
        config: str | None,
        split: str,
        limit: int | None,
        annotations: Path | None,
        durations: Path | None = None,
        videos: Path | None = None,
        fit: Path | None = None,
    ) -> "Task":
        """The task that a command's options name: a config of our corpus, or somebody else's file."""
        if config and not (annotations or durations or videos or fit):
            return cls.of_corpus(Corpus.open(data), config, split, limit)
        if config or not annotations:
            raise SVLTAError("Give either --config, or --annotations with its --durations, --videos and --fit.")
        file = read_annotations(annotations, durations)
        for line in describe_faults([file]):
            err.print(line)
        content = fingerprint(file.rows.drop_columns(["windows", "action", "verb", "object"]))
        subject = Subject(config=annotations.name, split="all", corpus=content, rows=content, look=None)
        rows = with_videos(file.rows, videos) if videos else file.rows
        return cls(rows, read_annotations(fit, durations).rows if fit else None, subject, None).first(limit)

    def first(self, limit: int | None) -> "Task":
        return (
            Task(self.rows.slice(0, limit), self.fit, self.subject, limit) if limit and limit < len(self.rows) else self
        )
