"""The board's tables, and which of them a run fits. A heading holds no word of a submission's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dataset_card.submissions import Submission
from evaluation.annotations.reading import read_annotations
from evaluation.runs import RunProtocol
from evaluation.scoring import Marked, mark, summary
from evaluation.task import Task
from generation.corpus import Corpus
from generation.errors import SVLTAError
from generation.simulator import LOOK

TABS = {
    "qa": "Question answering",
    "needle": "Needle",
    "shift": "Shift",
    "adaptation": "Adaptation",
    "default": "Whole test",
    "outside": "Other datasets",
}
SHIFT_TESTS = ("shift_high_bias", "shift_low_bias")


@dataclass(frozen=True, order=True)
class Table:
    tab: str
    position: tuple[int, ...]
    """Its place in the tab, which follows the order of the board's own corpora and files."""
    heading: str


@dataclass(frozen=True)
class Entry:
    """A run, scored again on the board's own rows."""

    submission: Submission
    table: Table
    task: Task
    marked: Marked
    unranked_because: str | None = None

    @cached_property
    def score(self) -> dict[str, Any]:
        return summary(self.marked, self.task.blind)


class Tables:
    def __init__(
        self, data: Sequence[str | Path], annotations: Sequence[Path], durations: Path | None, fit: Sequence[Path]
    ) -> None:
        self._given = [Corpus.open(name) for name in data]
        self._tasks: dict[tuple[str, str, str], tuple[int, Corpus, Task]] = {}
        self._outside: list[tuple[str, Task]] = []
        fits = {f", guesses fitted on {path.name}": read_annotations(path, durations).rows for path in fit}
        for path in annotations:
            task = Task.chosen("", None, "test", None, path, durations)
            self._outside.append((f"On {path.name}", task))
            self._outside += [(f"On {path.name}{words}", replace(task, fit=rows)) for words, rows in fits.items()]

    @cached_property
    def _corpora(self) -> list[Corpus]:
        return self._given or [Corpus.open("svlta")]

    def enter(self, submission: Submission) -> Entry:
        """Raises with the reason if the run fits no table."""
        protocol = submission.result.protocol
        doubt = None
        if protocol.data.look is None:
            table, task, doubt = self._on_another_dataset(submission)
        else:
            table, task = self._on_our_corpus(protocol)
        marked = mark(submission.predictions, task.rows)
        if "missing" in marked.statuses:
            raise SVLTAError("it is a partial run.")
        return Entry(submission, table, task, marked, doubt)

    def _on_our_corpus(self, protocol: RunProtocol) -> tuple[Table, Task]:
        data = protocol.data
        split, _, part = data.split.partition(", ")
        if split != "test":
            raise SVLTAError("only runs on a test split are ranked.")
        position, corpus, task = self._task(protocol)
        look = _look(protocol) if corpus.manifest.drawn else 0
        heading = f"Corpus {corpus.manifest.fingerprint}, " + (f"look {look}" if look else "filmed in VirtualHome")
        if not part:
            return Table("shift" if data.config in SHIFT_TESTS else data.config, (position, -look), heading), task
        trained_on = protocol.model.get("trained_on")
        held_out = trained_on.get("held_out") if isinstance(trained_on, dict) else None
        if data.config != "default" or held_out != part.replace("!=", "="):
            raise SVLTAError("a part of the test is ranked only for a model that `svlta adapt` trained without it.")
        # The task was found by this spelling, so it is one of our own.
        return Table("adaptation", (position, -look), f"{heading}, {part}"), task

    def _task(self, protocol: RunProtocol) -> tuple[int, Corpus, Task]:
        data = protocol.data
        key = data.config, data.split, data.rows
        for position, corpus in enumerate(self._corpora):
            if key not in self._tasks and (task := Task.of_subject(corpus, data)):
                self._tasks[key] = position, corpus, task
        if key not in self._tasks:
            raise SVLTAError("its rows are not among those of --data.")
        return self._tasks[key]

    def _on_another_dataset(self, submission: Submission) -> tuple[Table, Task, str | None]:
        protocol = submission.result.protocol
        tab = "adaptation" if protocol.model.get("route") == "grounding" else "outside"
        fitting = [
            (Table(tab, (len(self._given) + 1, position), heading), task)
            for position, (heading, task) in enumerate(self._outside)
            if protocol.is_about(task.subject)
        ]
        if not fitting:
            raise SVLTAError("its rows are not among those of --annotations.")
        for table, task in fitting:
            if _has_the_same_baselines(submission, task):
                return table, task, None
        return *fitting[0], "Its own blind baselines were fitted on other rows, which the board needs as --fit."


def _look(protocol: RunProtocol) -> int:
    """That of the pictures that the model, or its encoder, saw."""
    looks: tuple[Any, Any] = protocol.data.look, protocol.model.get("features_look", protocol.data.look)
    if not all(type(look) is int and 1 <= look <= LOOK for look in looks):
        raise SVLTAError("it names a look that no release up to this one has drawn.")
    return looks[1]


def _has_the_same_baselines(submission: Submission, task: Task) -> bool:
    submitted = submission.result.model_dump().get("blind", {})
    try:
        return all(np.isclose(submitted[name], 100 * ious.mean()) for name, ious in task.blind.items())
    except (TypeError, KeyError, ValueError):
        return False
