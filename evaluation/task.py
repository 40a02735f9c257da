"""The rows to score or to ask about, with the rows that their blind baselines are fitted on."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evaluation.annotations.reading import describe_faults, read_annotations
from evaluation.annotations.video_files import with_videos
from evaluation.blind import blind_ious
from evaluation.runs import RunFolder, Subject
from generation.console import err
from generation.corpus import Corpus, fingerprint
from generation.errors import SVLTAError, check_choice
from generation.files import digest, well_formed
from generation.rows import SCHEMA
from generation.vocabulary import AGENTS, SCENES

LEAST_SHIFT_ROWS = 500  # in each test, for RC to be published
_HOLD_OUTS: dict[str, dict[str, Any]] = {
    "scene": {str(scene): scene for scene in SCENES},
    "agent": {agent: agent for agent in AGENTS},
}


def unseen_rows(spelling: str) -> pc.Expression:
    column, _, value = spelling.partition("=")
    check_choice("hold-out", column, _HOLD_OUTS)
    check_choice(column, value, _HOLD_OUTS[column])
    return pc.field(column) == _HOLD_OUTS[column][value]


@dataclass(frozen=True)
class Task:
    rows: pa.Table
    fit: pa.Table | None
    subject: Subject
    limit: int | None
    paraphrases: str | None = None

    @classmethod
    def of_corpus(cls, corpus: Corpus, config: str, split: str, limit: int | None = None) -> "Task":
        corpus.mention_look()
        rows = corpus.rows(config, split)
        subject = Subject(
            config=config,
            split=split,
            corpus=corpus.manifest.fingerprint,
            rows=fingerprint(rows.select(SCHEMA.names)),
            look=corpus.look,
        )
        return cls(rows, corpus.training_rows(config), subject, None, corpus.manifest.paraphrases).first(limit)

    @classmethod
    def of_subject(cls, corpus: Corpus, subject: Subject) -> "Task | None":
        """The rows that a run was asked, if this corpus has them."""
        split, _, part = subject.split.partition(", ")
        if split not in corpus.manifest.rows.get(subject.config, ()):
            return None
        task = cls.of_corpus(corpus, subject.config, split)
        task = task.held_out(part) if part else task
        return task if task.subject.rows == subject.rows else None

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
        windows = file.rows["windows"]
        further = digest(json.dumps(windows.to_pylist())) if windows.null_count < len(windows) else None
        name = well_formed(annotations.name)
        subject = Subject(config=name, split="all", corpus=content, rows=content, windows=further, look=None)
        rows = with_videos(file.rows, videos) if videos else file.rows
        return cls(rows, read_annotations(fit, durations).rows if fit else None, subject, None).first(limit)

    @cached_property
    def blind(self) -> dict[str, np.ndarray]:
        """Each blind baseline's IoU on each row."""
        return blind_ious(self.rows, self.fit)

    @property
    def is_outside(self) -> bool:
        """Whether the rows are somebody else's."""
        return self.subject.look is None

    def check_answers_are_its_own(self, predictions: Path) -> None:
        """Answers of format 1 do not record their questions, so their run must be of this very file."""
        if not (self.is_outside and (run := RunFolder.holding(predictions))):
            return
        protocol = run.result().protocol
        if protocol.format == 1 and not protocol.is_about(self.subject):
            raise SVLTAError(
                f"{run.path} was asked from other rows than these, or in another order. Score it on its own "
                f"{protocol.data.config}."
            )

    def held_out(self, spelling: str) -> "Task":
        """The rows of one home or agent, as in scene=6, or with != the rest. The baselines are fitted without it."""
        unseen = unseen_rows(spelling.replace("!=", "="))
        rows = self.rows.filter(~unseen if "!=" in spelling else unseen)
        if not len(rows):
            raise SVLTAError(f"The test split has no rows with {spelling}. Generate a larger corpus.")
        update = {"split": f"{self.subject.split}, {spelling}", "rows": fingerprint(rows.select(SCHEMA.names))}
        return Task(rows, self.fit and self.fit.filter(~unseen), self.subject.model_copy(update=update), None)

    def first(self, limit: int | None) -> "Task":
        return replace(self, rows=self.rows.slice(0, limit), limit=limit) if limit and limit < len(self.rows) else self
