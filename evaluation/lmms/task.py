"""What a written task does when lmms-eval calls it: shows a question, marks a reply, and sums up."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from PIL import Image

from svlta.evaluation.asking.questions import Question
from svlta.evaluation.lmms.records import FORMAT, TaskRecord
from svlta.evaluation.scoring.blind import blind_scores
from svlta.evaluation.scoring.lmms_samples import FAILED, QUESTION, from_reply
from svlta.evaluation.scoring.matching import question_hashes
from svlta.evaluation.scoring.metrics import named, row_scores
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.scorer import mark
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import read_record
from svlta.generation.rows.table import spans

_KEPT_BYTES = 2**30  # of frames, as back ends put the questions in an order of their own

Doc = Mapping[str, Any]
"""A line of the task's file of questions. Only its `id` is trusted: the row comes from the corpus."""


def open_task(path: Path) -> "Task":
    return _task_of(read_record(path, TaskRecord, FORMAT).model_dump_json())


# lmms-eval runs a task's module anew for each function that it takes from it, and they must share their frames.
@lru_cache
def _task_of(record: str) -> "Task":
    return Task(TaskRecord.model_validate_json(record))


class Task:
    def __init__(self, record: TaskRecord) -> None:
        self._asking = record.asking
        self._videos = record.videos
        self._config = record.subject.config
        self._eval_set = record.eval_set()
        rows = self._eval_set.rows
        self._rows = {row["id"]: row for row in rows.to_pylist()}
        self._index = {name: index for index, name in enumerate(self._rows)}
        self._asked = dict(zip(self._rows, question_hashes(rows), strict=True))
        self._rows_of_video = defaultdict(list)
        for row in self._rows.values():
            self._rows_of_video[row["video_id"]].append(row)
        self._questions_about = lru_cache(self._videos_to_keep())(self._draw)
        self._drawing = threading.Lock()

    def messages(self, doc: Doc) -> list[dict[str, Any]]:
        """For chat back ends: what `svlta eval` sends to an endpoint, or else the video's file."""
        if self._videos:
            content = [{"type": "video", "url": self._file(doc)}, {"type": "text", "text": self.text(doc)}]
        else:
            content = self._with_frames(doc).with_times(lambda frame: {"type": "image", "url": Image.fromarray(frame)})
        return [{"role": "user", "content": content}]

    def visuals(self, doc: Doc) -> list[str] | list[Image.Image]:
        """For simple back ends, which take the pictures apart from the `text`."""
        if self._videos:
            return [self._file(doc)]
        return [Image.fromarray(frame) for frame in self._with_frames(doc).frames]

    def text(self, doc: Doc) -> str:
        """The prompt, after all that is known of the times of the `visuals`."""
        (question,) = self._asking.questions([self._rows[doc["id"]]], with_frames=False)
        if not self._videos:
            return question.after_listed_times()
        # lmms-eval takes every text before it asks the model, so a missing file costs no answers.
        self._file(doc)
        return f"The video lasts {question.duration:g} seconds.\n{question.prompt}"

    def marks(self, doc: Doc, replies: Sequence[str]) -> dict[str, Any]:
        """What one reply adds to each metric. lmms-eval also copies this into its samples log."""
        row = self._rows[doc["id"]]
        question = {
            "id": row["id"],
            "asked": self._asked[row["id"]],
            "unit": self._asking.unit,
            "n_frames": len(self._asking.times(row["duration"])),
        }
        prediction = Prediction.model_validate(from_reply(question, replies[0]))
        marked = mark({row["id"]: prediction}, self._eval_set.rows.slice(self._index[row["id"]], 1))
        scores = named(row_scores(marked.ious)[0])
        scores["read"] = 100.0 * (marked.given[0] is not None)
        scores["failed"] = 100.0 * (prediction.why_empty == FAILED)
        # With its video beside each score, lmms-eval gives a standard error that is clustered by video.
        marks = {metric: {"score": score, "video_id": row["video_id"]} for metric, score in scores.items()}
        return marks | {"blind_mIoU": row["id"], QUESTION: question}

    def blind(self, ids: Sequence[str]) -> float:
        """The best blind baseline's mIoU, on just the rows that were asked."""
        asked = set(ids)
        rows = self._eval_set.rows.filter([name in asked for name in self._rows])
        return max(blind_scores(rows, self._eval_set.fit).values())

    def _file(self, doc: Doc) -> str:
        assert self._videos
        path = self._videos.file_of(self._rows[doc["id"]]["video_id"])
        if not path.is_file():
            fps = self._videos.rendering.fps
            raise SVLTAError(f"{path} is missing. Add it with `svlta render --config {self._config} --fps {fps:g}`.")
        return str(path)

    def _with_frames(self, doc: Doc) -> Question:
        # Some back ends ask from several threads, each of which would draw the same video.
        with self._drawing:
            return self._questions_about(self._rows[doc["id"]]["video_id"])[doc["id"]]

    def _draw(self, video_id: str) -> dict[str, Question]:
        questions = self._asking.questions(self._rows_of_video[video_id], with_frames=True)
        return {question.id: question for question in questions}

    def _videos_to_keep(self) -> int:
        longest = float(spans(self._eval_set.rows)[2].max())
        width, height = self._asking.size
        video_bytes = len(self._asking.times(longest)) * width * height * 3
        return max(_KEPT_BYTES // video_bytes, 1)


def mean_score(marks: Sequence[Mapping[str, Any]]) -> float:
    return fmean(mark["score"] for mark in marks)
