"""A trained model, as the evaluator runs it."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Question
from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.examples import Examples
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.pretrained import files_digest, hardware
from svlta.evaluation.runs.differences import listed
from svlta.evaluation.scoring.metrics import iou
from svlta.evaluation.scoring.predictions import Prediction
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.rows.span_lists import has_spans


class TrainedModel(Model):
    sees_frames = False
    batch = 128

    def __init__(self, name: str, revision: str | None, features: Path, rows: pa.Table, column: str) -> None:
        folder = checkpoints.locate(name, revision)
        store = Store(features)
        weights = files_digest(folder / checkpoints.WEIGHTS)
        record, self._model = checkpoints.load(folder)
        if files_digest(folder / checkpoints.WEIGHTS) != weights:
            raise SVLTAError(f"`svlta train` is writing to {folder}. Wait for it.")
        if changed := store.record.encoding.conflicts(record.encoding):
            raise SVLTAError(f"The features in {features} were not made as the model's were: {listed(changed)}.")
        self._model.to(hardware()[0])
        self._examples = Examples(rows, store, column)
        self._index = {name: index for index, name in enumerate(rows["id"].to_pylist())}
        self.grid_ceiling = None if has_spans(rows) else self._ceiling()
        self.identity = {
            "route": "grounding",
            "name": record.model,
            "revision": weights,
            "column": column,
            "features_look": None if "video" in rows.column_names else store.record.look,
            **record.model_dump(mode="json", include={"size", "seed", "encoding", "trained_on"}),
        }

    def _ceiling(self) -> float:
        if not (grid := self._model.grid):
            return 100.0
        start, end = self._examples.fractions.T
        options = [
            (first(start * grid) / grid, last(end * grid) / grid)
            for first in (np.floor, np.ceil)
            for last in (np.floor, np.ceil)
        ]
        return float(100 * np.max([iou(*option, start, end) for option in options], axis=0).mean())

    def source_of(self, row: dict[str, Any]) -> str:
        slot = self._examples.slots[self._index[row["id"]]]
        return digest(self._examples.features[slot].tobytes())

    def answer(self, questions: list[Question]) -> list[Prediction]:
        spans = self._examples.predict(self._model, np.array([self._index[question.id] for question in questions]))
        return [
            question.spanned(*(span * question.duration).tolist())
            for question, span in zip(questions, spans, strict=True)
        ]
