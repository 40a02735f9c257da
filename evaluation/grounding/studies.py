"""The paper's second and third tasks: distribution shift (table 4) and adaptation (table 5)."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.grounding.features import extract
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.results import Adaptation, Shift
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.grounding.trained import TrainedModel
from svlta.evaluation.grounding.trainer import TrainingData, train
from svlta.evaluation.running.evaluator import run_evaluation
from svlta.evaluation.running.processes import Processes
from svlta.evaluation.runs.eval_set import EvalSet, unseen_rows
from svlta.evaluation.runs.records import RunFolder
from svlta.evaluation.scoring.blind import best_of
from svlta.evaluation.scoring.metrics import METRICS, interval, named, resampled_means, row_scores
from svlta.evaluation.scoring.shift import drop_between
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.findings import Findings
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.table import classes

_TESTS = {"high bias": "shift_high_bias", "low bias": "shift_low_bias"}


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
        cls, names: str | Sequence[str], size: str | None, seed: int, epochs: int | None, features: Path, output: Output
    ) -> "Study":
        names = [names] if isinstance(names, str) else list(names)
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
        store = Store(self.features)
        # Missing features are reported before any training.
        for eval_set in tests.values():
            store.slots(eval_set.rows)
        found = {}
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

    def save(self, found: Findings) -> None:
        self.output.write({f"{self.output.command}.json": json.dumps(found, indent=2) + "\n"})


def shift(study: Study, corpus: Corpus) -> Shift:
    tests = {label: EvalSet.of_corpus(corpus, config, "test") for label, config in _TESTS.items()}
    models = {}
    for name, ious in study.ious(TrainingData.of(corpus, "shift_high_bias"), tests).items():
        drop = drop_between(ious["high bias"], ious["low bias"], tests["high bias"].rows, tests["low bias"].rows)
        models[name] = {
            "high bias": drop.high,
            "low bias": drop.low,
            "RC": drop.rc,
            "RC_ci": None if drop.samples is None else interval(drop.samples).tolist(),
        }
    found = Shift(n=_row_counts(tests), models=models)
    study.save(found)
    return found


def adapt(study: Study, corpus: Corpus, target: str | EvalSet) -> Adaptation:
    """`target` is another dataset, or what to hold out of ours, such as scene=6."""
    training_data = TrainingData.of(corpus, "default")
    if isinstance(target, EvalSet):
        if "video" in target.rows.column_names:
            extract(target.rows, Output(study.features, "features"), Store(study.features).record.encoding)
        tests = {f"on {target.subject.config}": target}
    else:
        training_data, tests = _held_out(target, training_data, EvalSet.of_corpus(corpus, "default", "test"))
    models = {}
    for name, ious in study.ious(training_data, tests).items():
        models[name] = {label: _scores(ious[label], eval_set.rows) for label, eval_set in tests.items()}
    found = Adaptation(n=_row_counts(tests), models=models)
    study.save(found)
    return found


def _row_counts(tests: dict[str, EvalSet]) -> dict[str, int]:
    return {label: len(eval_set.rows) for label, eval_set in tests.items()}


def _scores(ious: np.ndarray, rows: pa.Table) -> dict[str, Any]:
    scores = row_scores(ious)
    _, video = classes(rows, "video_id")
    bounds = interval(resampled_means(scores, video))
    return named(scores.mean(axis=0)) | {"ci": dict(zip(METRICS, bounds.tolist(), strict=True))}


def _held_out(spelling: str, training_data: TrainingData, test: EvalSet) -> tuple[TrainingData, dict[str, EvalSet]]:
    seen = ~unseen_rows(spelling)
    training_data = TrainingData(
        training_data.train.filter(seen),
        training_data.validation.filter(seen),
        training_data.about | {"held_out": spelling},
    )
    return training_data, {spelling: test.held_out(spelling), "the rest": test.held_out(spelling.replace("=", "!="))}
