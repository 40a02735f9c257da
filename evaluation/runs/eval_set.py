"""The rows to score or to ask about, with the rows that their blind baselines are fitted on."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svlta.evaluation.annotations.naming import Fields
from svlta.evaluation.annotations.own_rows import completed, with_classes
from svlta.evaluation.annotations.reading import Annotations, describe_faults, read_annotations
from svlta.evaluation.annotations.video_files import VideoFiles
from svlta.evaluation.runs.records import RunFolder, Subject
from svlta.evaluation.scoring.blind import blind_ious, guesses
from svlta.evaluation.scoring.field_metrics import add_field_metrics
from svlta.evaluation.scoring.score import Score, Skipped
from svlta.evaluation.scoring.scorer import Marked, summary
from svlta.generation.activity.vocabulary import AGENTS, SCENES
from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import Location, digest, well_formed
from svlta.generation.common.release import LOOK
from svlta.generation.corpus.reader import Corpus, fingerprint
from svlta.generation.rows.span_lists import has_spans, has_windows
from svlta.generation.rows.table import Rows, as_table, own_columns, schema_of

_OWN_ROWS = "own rows"
_UNKNOWN_SECONDS = 1e6  # for a missing video, whose rows are only counted
_DECIDING = ("id", "video_id", "recipe", "query", "sentence", "duration", "start", "end", "spans")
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
class EvalSet:
    rows: pa.Table
    fit: pa.Table | None
    subject: Subject
    limit: int | None
    paraphrases: str | None = None
    skipped: Skipped | None = None
    skipped_ids: frozenset[str] = frozenset()

    @classmethod
    def of_corpus(cls, corpus: Corpus, config: str, split: str, limit: int | None = None) -> "EvalSet":
        corpus.mention_look()
        rows = corpus.rows(config, split)
        subject = Subject(
            config=config,
            split=split,
            corpus=corpus.manifest.stream(config).fingerprint,
            rows=fingerprint(own_columns(rows)),
            look=corpus.look,
        )
        return cls(rows, corpus.training_rows(config), subject, None, corpus.manifest.paraphrases).first(limit)

    @classmethod
    def of_subject(cls, corpus: Corpus, subject: Subject) -> "EvalSet | None":
        """The rows that a run was asked, if this corpus has them."""
        split, _, part = subject.split.partition(", ")
        if split not in corpus.manifest.rows.get(subject.config, ()):
            return None
        eval_set = cls.of_corpus(corpus, subject.config, split)
        eval_set = eval_set.held_out(part) if part else eval_set
        return eval_set if eval_set.subject.rows == subject.rows else None

    @classmethod
    def of_annotations(
        cls, file: Annotations, fit: pa.Table | None = None, as_written: Annotations | None = None
    ) -> "EvalSet":
        """The subject is the file `as_written`, with no measured duration, so it stays when more videos come."""
        for line in describe_faults([file]):
            err.print(line)
        return cls(file.rows, fit, _subject_of(as_written or file), None)

    @classmethod
    def of_rows(cls, rows: Rows, fit: pa.Table | None = None) -> "EvalSet":
        """The user's own. A split of a corpus keeps its fingerprint, so runs on it compare however it was given."""
        table = completed(rows)
        ours = schema_of(table).names
        columns = ours if set(ours) <= set(table.column_names) else _DECIDING
        content = fingerprint(table.select([name for name in columns if name in table.column_names]))
        is_drawn = "recipe" in table.column_names and "video" not in table.column_names
        look = LOOK if is_drawn else None
        subject = Subject(
            config=_OWN_ROWS, split="all", corpus=content, rows=content, windows=_windows(table), look=look
        )
        paraphrases = fingerprint(table.select(["paraphrase"])) if "paraphrase" in table.column_names else None
        return cls(table, fit, subject, None, paraphrases)

    @classmethod
    def chosen(
        cls,
        *,
        config: str | None = None,
        split: str = "test",
        data: Location = "svlta",
        rows: Rows | None = None,
        annotations: Location | None = None,
        durations: Location | None = None,
        videos: Location | None = None,
        fields: Fields = None,
        skip_missing: bool = False,
        fit: Rows | Location | None = None,
        limit: int | None = None,
        needs_labels: bool = True,
    ) -> "EvalSet":
        """What the user's options name: a config of our corpus, rows of their own, or another dataset's file."""
        sources = [source for source in (config, rows, annotations) if source is not None]
        if len(sources) != 1 or (config and (durations or videos or fields or fit is not None)):
            raise SVLTAError(
                "Give either --config, or --annotations with its --durations, --videos and --fit. "
                "From Python, `rows` can take the place of either."
            )
        if skip_missing and not videos:
            raise SVLTAError("--skip-missing needs --videos, the folder that lacks some.")
        if config:
            return cls.of_corpus(Corpus.open(data), config, split, limit)
        lengths = Path(durations) if durations else None
        files = VideoFiles(Path(videos)) if videos else None
        if isinstance(fit, str | Path):
            training = read_annotations(Path(fit), lengths, fields).rows
        else:
            training = None if fit is None else with_classes(as_table(fit))
        if annotations:
            read = partial(read_annotations, Path(annotations), lengths, fields, needs_labels=needs_labels)
            eval_set = cls._of_file(read, files, skip_missing, training)
        else:
            assert rows is not None
            eval_set = cls.of_rows(files.given_to(completed(rows)) if files else rows, training)
        return (eval_set.without_missing() if skip_missing else eval_set).first(limit)

    @classmethod
    def _of_file(
        cls, read: Callable[..., Annotations], files: VideoFiles | None, skip_missing: bool, fit: pa.Table | None
    ) -> "EvalSet":
        if not files:
            return cls.of_annotations(read(), fit)
        measure = cache(partial(_measured, files, skip_missing))
        file = read(measure=measure)
        as_written = read(measure=lambda name: _UNKNOWN_SECONDS) if measure.cache_info().currsize else file
        return replace(cls.of_annotations(file, fit, as_written), rows=files.given_to(file.rows))

    @property
    def has_labels(self) -> bool:
        return has_spans(self.rows) or not self.rows["start"].null_count

    def without_missing(self) -> "EvalSet":
        """It is still about the whole file, so a run goes on when more of the videos come."""
        is_there = self.rows["video"].is_valid()
        there, lost = self.rows.filter(is_there), self.rows.filter(pc.invert(is_there))
        if not len(there):
            raise SVLTAError(f"--videos has none of the videos, such as {lost['video_id'][0]}.")
        skipped = Skipped(videos=len(lost["video_id"].unique()), rows=len(lost), of_rows=len(self.rows))
        return (
            replace(self, rows=there, skipped=skipped, skipped_ids=frozenset(lost["id"].to_pylist())) if lost else self
        )

    @cached_property
    def guesses(self) -> dict[str, np.ndarray]:
        """Each blind baseline's span for each row."""
        return guesses(self.rows, self.fit)

    @cached_property
    def blind(self) -> dict[str, np.ndarray]:
        """Each blind baseline's IoU on each row."""
        return blind_ious(self.guesses, self.rows)

    def scored(self, marked: Marked, strict: bool = False) -> Score:
        score = summary(marked, self.blind, strict)
        add_field_metrics(score, marked, self.guesses, strict)
        if self.skipped:
            score["skipped"] = self.skipped
        return score

    def check_answers_are_its_own(self, predictions: Path) -> None:
        """Answers of format 1 do not record their questions, so their run must be of this very file."""
        if not (
            self.subject.is_outside and self.subject.config != _OWN_ROWS and (run := RunFolder.holding(predictions))
        ):
            return
        protocol = run.result().protocol
        if protocol.format == 1 and not protocol.is_about(self.subject):
            raise SVLTAError(
                f"{run.path} was asked from other rows than these, or in another order. Score it on its own "
                f"{protocol.data.config}."
            )

    def held_out(self, spelling: str) -> "EvalSet":
        """The rows of one home or agent, as in scene=6, or with != the rest. The baselines are fitted without it."""
        unseen = unseen_rows(spelling.replace("!=", "="))
        rows = self.rows.filter(~unseen if "!=" in spelling else unseen)
        if not len(rows):
            raise SVLTAError(f"The test split has no rows with {spelling}. Generate a larger corpus.")
        update = {"split": f"{self.subject.split}, {spelling}", "rows": fingerprint(own_columns(rows))}
        return EvalSet(rows, self.fit and self.fit.filter(~unseen), self.subject.model_copy(update=update), None)

    def first(self, limit: int | None) -> "EvalSet":
        if limit is not None and not (isinstance(limit, int) and limit >= 1):
            raise SVLTAError(f"The limit must be a whole number from 1, not {limit!r}.")
        return replace(self, rows=self.rows.slice(0, limit), limit=limit) if limit and limit < len(self.rows) else self


def _subject_of(file: Annotations) -> Subject:
    content = fingerprint(file.rows.drop_columns(["windows", "action", "verb", "object"]))
    name = well_formed(file.path.name)
    return Subject(config=name, split="all", corpus=content, rows=content, windows=_windows(file.rows), look=None)


def _measured(files: VideoFiles, skip_missing: bool, name: str) -> float:
    from svlta.generation.video.decoding.reading import duration_of

    if path := files.find(name):
        return duration_of(path)
    if not skip_missing:
        raise SVLTAError(f"--videos lacks {name}, whose duration is not given. To go on without it, add --skip-missing")
    return _UNKNOWN_SECONDS


def _windows(rows: pa.Table) -> str | None:
    if not has_windows(rows):
        return None
    return digest(json.dumps(rows["windows"].to_pylist()))
