"""The best guess that needs no video, as a model that can be run."""

from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Question
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.scoring.blind import best_of
from svlta.evaluation.scoring.predictions import Prediction


class BlindModel(Model):
    sees_frames = False
    batch = 1000
    # Its answers cost nothing, and depend on which rows are asked.
    resumes = "never"

    def __init__(self, eval_set: EvalSet) -> None:
        best = best_of(eval_set.blind)
        self.identity = {"route": "blind", "name": "blind", "baseline": best}
        self._spans = dict(zip(eval_set.rows["id"].to_pylist(), eval_set.guesses[best].tolist(), strict=True))

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        start, end = self._spans[question.id]
        return question.spanned(start, end) if start < end else question.listed([])
