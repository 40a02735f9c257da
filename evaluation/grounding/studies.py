"""The paper's second and third tasks: distribution shift (table 4) and adaptation (table 5)."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.grounding.features import extract
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.grounding.trained import TrainedModel
from svlta.evaluation.grounding.trainer import TrainingData, train
from svlta.evaluation.running.evaluator import run_evaluation
from svlta.evaluation.running.processes import Processes
from svlta.evaluation.runs.eval_set import MIN_SHIFT_ROWS, EvalSet, unseen_rows
from svlta.evaluation.runs.records import RunFolder
from svlta.evaluation.scoring.blind import best_of
from svlta.evaluation.scoring.metrics import (
    METRICS,
    RC_METRICS,
    interval,
    named,
    rc,
    resampled_drops,
    resampled_means,
    row_scores,
)
from svlta.generation.common.console import out
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.findings import print_grid
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.table import classes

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
        if Processes().size > 1:
            raise SVLTAError("Run this in one process. To spread a model over several GPUs, use `svlta train`.")
        table = [f"{output.command}.json"]
        output.adopt(table, lambda path: any(output.folder.glob("*/model/config.json")))
        output.claim(table)
        return cls(models, size, seed, epochs, features, output)

    def ious(self, training_data: TrainingData, tests: dict[str, EvalSet]) -> dict[str, dict[str, np.ndarray]]:
        """Each model's IoUs on each test. The last model is the blind baseline that does best on the first test."""
        store, found = Store(self.features), {}
        for eval_set in tests.values():
            store.slots(eval_set.rows)
        for name in self.models:
            folder = self.output.folder / name
            train(
                name, self.size, self.seed, self.epochs, training_data, store, folder / "model", self.output.overwrite
            )
            runs = {label: folder / label.replace(" ", "-").replace("=", "-") for label in tests}
            for label, eval_set in tests.items():
                load = partial(TrainedModel, str(folder / "model"), None, self.features, eval_set.rows, "query")
                run_evaluation(load, eval_set, Asking(), runs[label], self.output.overwrite)
            found[name] = {label: RunFolder(run).marks()["iou"].to_numpy() for label, run in runs.items()}
        blind = {label: eval_set.blind for label, eval_set in tests.items()}
        best = best_of(next(iter(blind.values())))
        return found | {f"blind ({best})": {label: ious[best] for label, ious in blind.items()}}

    def save(self, found: dict[str, Any]) -> dict[str, Any]:
        self.output.write({f"{self.output.command}.json": json.dumps(found, indent=2) + "\n"})
        return found


def shift(study: Study, corpus: Corpus) -> dict[str, Any]:
    tests = {label: EvalSet.of_corpus(corpus, config, "test") for label, config in _TESTS.items()}
    enough = min(len(eval_set.rows) for eval_set in tests.values()) >= MIN_SHIFT_ROWS
    _, video = classes(pa.concat_tables(eval_set.rows for eval_set in tests.values()), "video_id")
    models = {}
    for name, ious in study.ious(TrainingData.of(corpus, "shift_high_bias"), tests).items():
        high, low = (row_scores(ious[label]) for label in _TESTS)
        scores = dict(zip(_TESTS, (named(high.mean(axis=0)), named(low.mean(axis=0))), strict=True))
        models[name] = scores | {
            "RC": rc(*scores.values()) if enough else None,
            "RC_ci": interval(resampled_drops(high, low, video)).tolist() if enough else None,
        }
    return study.save({"n": {label: len(eval_set.rows) for label, eval_set in tests.items()}, "models": models})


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
    if (fewest := min(found["n"].values())) < MIN_SHIFT_ROWS:
        out.print(
            f"A test has only {fewest} rows, so RC is withheld and this table is not for publishing. "
            f"{MIN_SHIFT_ROWS} rows take a --scale of about 0.17."
        )


def adapt(study: Study, corpus: Corpus, target: str | EvalSet) -> dict[str, Any]:
    """`target` is another dataset, or what to hold out of ours, such as scene=6."""
    training_data = TrainingData.of(corpus, "default")
    if isinstance(target, EvalSet):
        if "video" in target.rows.column_names:
            extract(target.rows, Output(study.features, "features"), Store(study.features).record.encoding)
        tests = {f"on {target.subject.config}": target}
    else:
        training_data, tests = _held_out(target, training_data, EvalSet.of_corpus(corpus, "default", "test"))
    models: dict[str, dict[str, Any]] = {}
    for name, by_test in study.ious(training_data, tests).items():
        for label, ious in by_test.items():
            scores = row_scores(ious)
            bounds = interval(resampled_means(scores, classes(tests[label].rows, "video_id")[1]))
            models.setdefault(name, {})[label] = named(scores.mean(axis=0)) | {
                "ci": dict(zip(METRICS, bounds.tolist(), strict=True))
            }
    return study.save({"n": {label: len(eval_set.rows) for label, eval_set in tests.items()}, "models": models})


def _held_out(spelling: str, training_data: TrainingData, test: EvalSet) -> tuple[TrainingData, dict[str, EvalSet]]:
    seen = ~unseen_rows(spelling)
    training_data = TrainingData(
        training_data.train.filter(seen),
        training_data.validation.filter(seen),
        training_data.about | {"held_out": spelling},
    )
    return training_data, {spelling: test.held_out(spelling), "the rest": test.held_out(spelling.replace("=", "!="))}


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
