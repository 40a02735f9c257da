"""The paper's second and third tasks: distribution shift (table 4) and adaptation (table 5)."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evaluation.blind import best_of
from evaluation.evaluator import evaluate
from evaluation.grounding.features import extract
from evaluation.grounding.models import MODELS
from evaluation.grounding.store import Store
from evaluation.grounding.trainer import Lesson, train
from evaluation.metrics import METRICS, RC_METRICS, interval, named, rc, resampled_drops, resampled_means, row_scores
from evaluation.questions import Asking
from evaluation.runs import RunFolder
from evaluation.task import LEAST_SHIFT_ROWS, Task, unseen_rows
from evaluation.team import Team
from evaluation.terminal import print_grid
from evaluation.vidllm.routes import Choice
from generation.console import out
from generation.corpus import Corpus
from generation.errors import SVLTAError, check_choice
from generation.outputs import Output
from generation.rows import classes

_TESTS = {"high bias": "shift_high_bias", "low bias": "shift_low_bias"}
_TABLE_5 = ("R1@0.3", "R1@0.5", "R1@0.7", "mIoU")


@dataclass(frozen=True)
class Study:
    """Several models, trained and scored alike."""

    models: list[str]
    size: str | None
    seed: int
    epochs: int | None
    features: Path
    output: Output

    @classmethod
    def of(
        cls, names: list[str], size: str | None, seed: int, epochs: int | None, features: Path, output: Output
    ) -> "Study":
        models = list(MODELS) if names == ["all"] else list(dict.fromkeys(names))
        for name in models:
            check_choice("model", name, MODELS)
        if Team().size > 1:
            raise SVLTAError("Run this in one process. To spread a model over several GPUs, use `svlta train`.")
        table = [f"{output.command}.json"]
        output.adopt(table, lambda path: any(output.folder.glob("*/model/config.json")))
        output.claim(table)
        return cls(models, size, seed, epochs, features, output)

    def ious(self, lesson: Lesson, tests: dict[str, Task]) -> dict[str, dict[str, np.ndarray]]:
        """Each model's IoUs on each test. The last model is the blind baseline that does best on the first test."""
        store, found = Store(self.features), {}
        for task in tests.values():
            store.slots(task.rows)
        for name in self.models:
            folder = self.output.folder / name
            train(name, self.size, self.seed, self.epochs, lesson, store, folder / "model", self.output.overwrite)
            runs = {label: folder / label.replace(" ", "-").replace("=", "-") for label in tests}
            for label, task in tests.items():
                choice = Choice(str(folder / "model"), features=self.features)
                evaluate(choice, task, Asking(), runs[label], self.output.overwrite)
            found[name] = {label: RunFolder(run).marks()["iou"].to_numpy() for label, run in runs.items()}
        blind = {label: task.blind for label, task in tests.items()}
        best = best_of(next(iter(blind.values())))
        return found | {f"blind ({best})": {label: ious[best] for label, ious in blind.items()}}

    def save(self, found: dict[str, Any]) -> dict[str, Any]:
        self.output.write({f"{self.output.command}.json": json.dumps(found, indent=2) + "\n"})
        return found


def shift(study: Study, corpus: Corpus) -> dict[str, Any]:
    tests = {label: Task.of_corpus(corpus, config, "test") for label, config in _TESTS.items()}
    enough = min(len(task.rows) for task in tests.values()) >= LEAST_SHIFT_ROWS
    _, video = classes(pa.concat_tables(task.rows for task in tests.values()), "video_id")
    models = {}
    for name, ious in study.ious(Lesson.of(corpus, "shift_high_bias"), tests).items():
        high, low = (row_scores(ious[label]) for label in _TESTS)
        scores = dict(zip(_TESTS, (named(high.mean(axis=0)), named(low.mean(axis=0))), strict=True))
        models[name] = scores | {
            "RC": rc(*scores.values()) if enough else None,
            "RC_ci": interval(resampled_drops(high, low, video)).tolist() if enough else None,
        }
    return study.save({"n": {label: len(task.rows) for label, task in tests.items()}, "models": models})


def print_shift(found: dict[str, Any]) -> None:
    rows = []
    for name, model in found["models"].items():
        high, low = (model[label] for label in _TESTS)
        robustness = (
            ["", ""] if model["RC"] is None else [f"{model['RC']:z.1f}", "{:z.1f} to {:z.1f}".format(*model["RC_ci"])]
        )
        rows += [
            [name, "high", *(f"{high[metric]:.1f}" for metric in RC_METRICS), robustness[0]],
            ["", "low", *(f"{low[metric]:.1f}" for metric in RC_METRICS), robustness[1]],
            ["", "change", *(f"{low[metric] - high[metric]:+z.1f}" for metric in RC_METRICS), ""],
        ]
    print_grid(["", "bias", *RC_METRICS, "RC, 95%"], rows)
    if (fewest := min(found["n"].values())) < LEAST_SHIFT_ROWS:
        out.print(
            f"A test has only {fewest} rows, so RC is withheld and this table is not for publishing. "
            f"{LEAST_SHIFT_ROWS} rows take a --scale of about 0.17."
        )


def adapt(study: Study, corpus: Corpus, target: str | Task) -> dict[str, Any]:
    """`target` is another dataset, or what to hold out of ours, such as scene=6."""
    lesson = Lesson.of(corpus, "default")
    if isinstance(target, Task):
        if "video" in target.rows.column_names:
            extract(target.rows, Output(study.features, "features"), Store(study.features).record.encoding)
        tests = {f"on {target.subject.config}": target}
    else:
        lesson, tests = _held_out(target, lesson, Task.of_corpus(corpus, "default", "test"))
    models: dict[str, dict[str, Any]] = {}
    for name, by_test in study.ious(lesson, tests).items():
        for label, ious in by_test.items():
            scores = row_scores(ious)
            bounds = interval(resampled_means(scores, classes(tests[label].rows, "video_id")[1]))
            models.setdefault(name, {})[label] = named(scores.mean(axis=0)) | {
                "ci": dict(zip(METRICS, bounds.tolist(), strict=True))
            }
    return study.save({"n": {label: len(task.rows) for label, task in tests.items()}, "models": models})


def _held_out(spelling: str, lesson: Lesson, test: Task) -> tuple[Lesson, dict[str, Task]]:
    seen = ~unseen_rows(spelling)
    lesson = Lesson(lesson.train.filter(seen), lesson.validation.filter(seen), lesson.about | {"held_out": spelling})
    return lesson, {spelling: test.held_out(spelling), "the rest": test.held_out(spelling.replace("=", "!="))}


def print_adaptation(found: dict[str, Any]) -> None:
    for label, count in found["n"].items():
        rows = [
            [
                name,
                *(f"{tests[label][metric]:.1f}" for metric in _TABLE_5),
                "{:.1f}–{:.1f}".format(*tests[label]["ci"]["mIoU"]),
            ]
            for name, tests in found["models"].items()
        ]
        print_grid([f"{label}, {count:,} rows", *_TABLE_5, "95% interval"], rows)
