"""A run's records, and reading its folder."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict, field_validator

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.runs.differences import Differences, differences
from svlta.evaluation.runs.names import plain_name
from svlta.evaluation.scoring.prediction_files import FILE, by_id
from svlta.evaluation.scoring.predictions import Prediction
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import read_record
from svlta.generation.common.privacy import public_model
from svlta.generation.corpus.reader import Look

FORMAT = 2
PROTOCOL = "protocol.json"
RESULT = "result.json"
REPORT = "report.html"
SUBMISSION = "submission.jsonl"
MARKS = "marks.parquet"
LABEL_COLUMNS = ("id", "video_id", "query", "duration", "start", "end", "windows", "spans", "kind")
"""With these in its marks, a run's answers can be read and scored again without the corpus."""
_LIBRARIES = "svlta numpy panda3d pillow av torch torchvision transformers accelerate openai"
# Names, which change no answer: the rows and the encoders are known by their hashes.
_ONLY_NAMES = {"format", "data.corpus", "data.config", "model.encoding.encoder", "model.encoding.text_encoder"}


class Subject(BaseModel):
    """The rows that a run is about."""

    config: str
    split: str
    corpus: str
    """The fingerprint of the corpus's configs that were planned with this one."""
    rows: str
    """The split's own fingerprint."""
    windows: str | None = None
    """That of the further true windows, where rows have several."""
    look: Look | None
    """None for somebody else's videos."""

    @property
    def is_outside(self) -> bool:
        """Whether the rows are those of another dataset."""
        return self.look is None


class RunProtocol(BaseModel):
    """Everything that can change an answer. A run resumes only under the same."""

    format: int = FORMAT
    model: dict[str, Any]
    asking: Asking | None
    data: Subject
    paraphrases: str | None = None
    """Their fingerprint, if they were what was asked."""

    @field_validator("model")
    @classmethod
    def _has_nothing_private(cls, model: dict[str, Any]) -> dict[str, Any]:
        return public_model(model)

    def conflicts(self, other: "RunProtocol") -> Differences:
        """The differences that can change an answer or its score."""
        ignored = set(_ONLY_NAMES)
        if 1 in (self.format, other.format):
            # Format 1 recorded no windows, and took VirtualHome's pictures for our own.
            ignored.add("data.windows")
            if self.data.is_outside:
                ignored.add("model.features_look")
            if "virtualhome" in (self.data.look, other.data.look):
                ignored |= {"data.look", "model.features_look"}
        if self.model.get("route") == other.model.get("route") == "blind":
            ignored |= {"model.baseline", "model.rows", "model.fitted_on"}
        return {key: pair for key, pair in differences(self, other).items() if key not in ignored}

    def is_about(self, subject: Subject) -> bool:
        return self.data.rows == subject.rows and (self.format == 1 or self.data.windows == subject.windows)


class Result(BaseModel):
    """result.json. Its other keys are those of `svlta.score`."""

    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    name: str | None = None
    """The user's. It is no part of the protocol, so it can be changed without asking anything again."""
    protocol: RunProtocol
    limit: int | None
    running: dict[str, Any]
    versions: dict[str, str]
    n: int

    @property
    def title(self) -> str:
        return plain_name(self.protocol.model.get("name", "") if self.name is None else self.name)


def versions() -> dict[str, str]:
    found = {}
    for library in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def holding(cls, predictions: Path) -> "RunFolder | None":
        """The finished run that this folder is, or whose predictions this file is."""
        folder = predictions.parent if predictions.name == FILE else predictions
        return cls(folder) if (folder / PROTOCOL).is_file() and (folder / RESULT).is_file() else None

    def result(self) -> Result:
        if not (self.path / RESULT).is_file():
            raise SVLTAError(f"{self.path} is not a finished run: it has no {RESULT}.")
        return read_record(self.path / RESULT, Result, FORMAT)

    def predictions(self) -> dict[str, Prediction]:
        return by_id(self.path / FILE)

    def marks(self) -> pa.Table:
        """Each row's id, video_id, status and iou. Since format 2, also its query, labels and error type."""
        try:
            return pq.ParquetFile(self.path / MARKS).read()
        except (pa.ArrowException, FileNotFoundError):
            raise SVLTAError(
                f"{self.path / MARKS} is missing or damaged. Run the same `svlta eval` with --overwrite to rewrite it."
            ) from None
