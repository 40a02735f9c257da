"""A trained model, as the evaluator runs it."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluation.grounding import checkpoints
from evaluation.grounding.examples import Examples
from evaluation.grounding.store import Store
from evaluation.metrics import iou
from evaluation.predictions import Prediction
from evaluation.pretrained import files_digest, hardware
from evaluation.questions import Model, Question
from evaluation.records import require_same


class TrainedModel(Model):
    sees_frames, batch = False, 128

    def __init__(self, name: str, revision: str | None, features: Path, rows: pa.Table, column: str) -> None:
        folder, store = checkpoints.locate(name, revision), Store(features)
        record, self._model = checkpoints.load(folder)
        require_same(
            store.record.encoding, record.encoding, f"The features in {features} were not made as the model's were"
        )
        self._model.to(hardware()[0])
        self._examples = Examples(rows, store, column)
        self._index = {name: index for index, name in enumerate(rows["id"].to_pylist())}
        self.grid_ceiling = self._ceiling()
        self.identity = {
            "route": "grounding",
            "name": record.model,
            "revision": files_digest(folder / checkpoints.WEIGHTS),
            "column": column,
            "features_look": store.record.look,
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

    def answer(self, questions: list[Question]) -> list[Prediction]:
        spans = self._examples.predict(self._model, np.array([self._index[question.id] for question in questions]))
        return [
            question.spanned(*(span * question.duration).tolist())
            for question, span in zip(questions, spans, strict=True)
        ]
