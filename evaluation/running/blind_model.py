"""The best guess that needs no video, as a model that can be run."""

import pyarrow as pa

from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Question
from svlta.evaluation.scoring.blind import best_of, blind_ious, guesses
from svlta.evaluation.scoring.predictions import Prediction


class BlindModel(Model):
    sees_frames = False
    batch = 1000
    # Its answers cost nothing, and depend on which rows are asked.
    resumes = "never"

    def __init__(self, rows: pa.Table, fit: pa.Table | None) -> None:
        best = best_of(blind_ious(rows, fit))
        self.identity = {"route": "blind", "name": "blind", "baseline": best}
        self._spans = dict(zip(rows["id"].to_pylist(), guesses(rows, fit)[best].tolist(), strict=True))

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        start, end = self._spans[question.id]
        return question.spanned(start, end) if start < end else question.listed([])
