"""A run's folder: its protocol, the answers as they came, and at the end its predictions and result."""

import json
import uuid
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict

from evaluation.predictions import FILE, Prediction
from evaluation.questions import Asking
from evaluation.records import require_same
from evaluation.scoring import Marked
from generation.errors import SVLTAError
from generation.files import atomic, read_record, write_text

FORMAT = 1
RESULT, REPORT = "result.json", "report.html"
_PROTOCOL, _ANSWERS, _MARKS = "protocol.json", "answers", "marks.parquet"
_LIBRARIES = (
    "svlta",
    "numpy",
    "panda3d",
    "pillow",
    "av",
    "torch",
    "torchvision",
    "transformers",
    "accelerate",
    "openai",
)


class Subject(BaseModel):
    """The rows that a run is about."""

    config: str
    split: str
    corpus: str
    """The corpus's fingerprint."""
    rows: str
    """The split's own fingerprint."""
    look: int | None
    """None for somebody else's videos."""


class RunProtocol(BaseModel):
    """Everything that can change an answer. A run resumes only under the same."""

    format: int = FORMAT
    model: dict[str, Any]
    asking: Asking | None
    data: Subject
    paraphrases: str | None = None
    """Their fingerprint, if they were what was asked."""


class Result(BaseModel):
    """result.json. Its other keys are those of `svlta.score`."""

    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    protocol: RunProtocol
    limit: int | None
    running: dict[str, Any]
    versions: dict[str, str]
    n: int


def versions() -> dict[str, str]:
    found = {}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._log: Path | None = None

    def refuse_if_foreign(self) -> None:
        if self.path.is_dir() and not (self.path / _PROTOCOL).exists():
            ours = (FILE, RESULT, REPORT, _ANSWERS, _MARKS)
            if taken := [name for name in ours if (self.path / name).exists()]:
                raise SVLTAError(f"{self.path} holds a {taken[0]} that is not of an svlta run. Choose another --out.")

    def begin(self, protocol: RunProtocol) -> None:
        """Start the run, or check that this is the run that was started."""
        # Read first, so that a newer release's run is refused even if its answers are not where ours are.
        earlier = (self.path / _PROTOCOL).exists() and read_record(self.path / _PROTOCOL, RunProtocol, FORMAT)
        if earlier and self.saved():
            require_same(earlier, protocol, f"{self.path} holds answers given otherwise, so choose another --out")
        write_text(self.path / _PROTOCOL, protocol.model_dump_json(indent=2) + "\n")

    def saved(self) -> dict[str, Prediction]:
        answers = {}
        for log in sorted((self.path / _ANSWERS).glob("*.jsonl")):
            # What follows the last line break is an answer that a kill cut short.
            for number, line in enumerate(log.read_bytes().split(b"\n")[:-1], start=1):
                try:
                    prediction = Prediction.model_validate(json.loads(line))
                except ValueError:
                    raise SVLTAError(
                        f"{log}, line {number} is damaged. Delete that line, and it will be asked again."
                    ) from None
                answers[prediction.id] = prediction
        return answers

    def save(self, predictions: list[Prediction]) -> None:
        # Each process of each attempt has a log of its own, and leaves it if a write fails: a torn line must stay last.
        log, self._log = self._log or self.path / _ANSWERS / f"{uuid.uuid4().hex}.jsonl", None
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            file.write("".join(prediction.line() for prediction in predictions))
        self._log = log

    def finish(self, marked: Marked, result: Result) -> None:
        # Without its result a run counts as unfinished, so a kill between these writes cannot pair old with new.
        (self.path / RESULT).unlink(missing_ok=True)
        write_text(self.path / FILE, "".join(prediction.line() for prediction in marked.predictions if prediction))
        marks = (
            marked.rows.select(["id", "video_id"])
            .append_column("status", [marked.statuses])
            .append_column("iou", [marked.ious])
        )
        with atomic(self.path / _MARKS) as scratch:
            pq.write_table(marks, scratch)
        write_text(self.path / RESULT, result.model_dump_json(indent=2) + "\n")

    def marks(self) -> pa.Table:
        """Each row's id, video_id, status and iou."""
        try:
            return pq.read_table(self.path / _MARKS, columns=["id", "video_id", "status", "iou"])
        except pa.ArrowException:
            raise SVLTAError(
                f"{self.path / _MARKS} is damaged. Run the same `svlta eval` again to rewrite it."
            ) from None

    def result(self) -> Result:
        if not (self.path / RESULT).is_file():
            raise SVLTAError(f"{self.path} is not a finished run: it has no {RESULT}.")
        return read_record(self.path / RESULT, Result, FORMAT)
