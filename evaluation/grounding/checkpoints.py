"""A trained model's folder: its record, its best weights, and what training needs to resume."""

import json
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, ConfigDict, Field, field_validator
from safetensors import safe_open
from safetensors.torch import load_file, save

from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.models.blocks import Grounder, Shapes
from svlta.evaluation.grounding.store import Encoding
from svlta.evaluation.pretrained import library_errors
from svlta.evaluation.runs.differences import differences, listed
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import read_record
from svlta.generation.common.hub import fetched, publish
from svlta.generation.common.outputs import Output

FORMAT = 1
RECORD = "config.json"
WEIGHTS = "model.safetensors"
LOG = "log.jsonl"
CARD = "README.md"
_RESUME = "resume.safetensors"
_PUBLISHED = [RECORD, WEIGHTS, LOG, CARD]


class Training(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    lr: float = Field(alias="rate")  # its name in stored records
    batch: int
    epochs: int
    clip: float | None = None
    decay: float = 0.0
    schedule: Literal["constant", "linear", "cosine", "step"] = "constant"
    step: int = 1


class ModelRecord(BaseModel):
    """Everything that decides the weights. Training resumes only under the same."""

    format: int = FORMAT
    model: str
    size: str
    network: dict[str, int | float]
    training: Training
    seed: int
    processes: int
    encoding: Encoding
    text_width: int
    trained_on: dict[str, Any]

    @field_validator("encoding")
    @classmethod
    def _names_no_folder(cls, encoding: Encoding) -> Encoding:
        return encoding.public()

    def build(self) -> Grounder:
        check_choice("model", self.model, MODELS)
        return MODELS[self.model](Shapes(self.encoding.clips, self.encoding.width, self.text_width), **self.network)


def check_room(output: Output) -> ModelRecord | None:
    """Refuse a folder whose files may not be replaced. Gives the record of the training that was begun there."""
    if earlier := output.record(RECORD, ModelRecord, FORMAT):
        output.adopt([*_PUBLISHED, _RESUME])
    output.claim_folder()
    output.claim([*_PUBLISHED, _RESUME])
    return earlier


def begin(output: Output, record: ModelRecord) -> None:
    """Afterwards, any weights in the folder were trained under this record. The caller holds the lock."""
    earlier = check_room(output)
    changed = differences(earlier, record) if earlier else {}
    if changed and (has_progress(output.folder) or (output.folder / WEIGHTS).exists()):
        output.refuse(f"{output.folder} holds a model trained otherwise: {listed(changed)}.")
    if changed or not earlier:
        output.remove([_RESUME, WEIGHTS, LOG, CARD])
    output.write({RECORD: record})


def _packed(tensors: dict[str, torch.Tensor], notes: dict[str, str] | None = None) -> bytes:
    # Cloned, because on a GPU an LSTM's weights share one block of memory.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return save(copies, notes)


def save_weights(output: Output, model: Grounder) -> None:
    output.write({WEIGHTS: _packed(model.state_dict())})


def save_progress(output: Output, model: Grounder, optimiser: torch.optim.Optimizer, log: list[dict[str, Any]]) -> None:
    """One file, so that the weights, the optimiser and the log can never be of different epochs."""
    moments = {
        f"optimiser.{index}.{name}": value
        for index, state in optimiser.state_dict()["state"].items()
        for name, value in state.items()
    }
    output.write({_RESUME: _packed(model.state_dict() | moments, {"log": json.dumps(log)})})


def has_progress(folder: Path) -> bool:
    return (folder / _RESUME).exists()


def load_progress(folder: Path, model: Grounder, optimiser: torch.optim.Optimizer) -> list[dict[str, Any]]:
    """Put both back as they were after the last whole epoch, and give the log so far."""
    if not has_progress(folder):
        return []
    with library_errors(f"Cannot resume from {folder / _RESUME}"), safe_open(folder / _RESUME, "pt") as file:
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key in file.keys():  # noqa: SIM118
            if key.startswith("optimiser."):
                _, index, name = key.split(".")
                state.setdefault(int(index), {})[name] = file.get_tensor(key)
        model.load_state_dict({key: file.get_tensor(key) for key in model.state_dict()})
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return json.loads(file.metadata()["log"])


def locate(name: str, revision: str | None = None) -> Path:
    """The folder of a trained model: local, or fetched from the Hub."""
    folder = Path(name) if Path(name).is_dir() else fetched(name, "model", revision, _PUBLISHED)
    if not (folder / RECORD).is_file() or not (folder / WEIGHTS).is_file():
        raise SVLTAError(f"{name} is not a model that `svlta train` wrote: it lacks {RECORD} or {WEIGHTS}.")
    return folder


def load(folder: Path) -> tuple[ModelRecord, Grounder]:
    record = read_record(folder / RECORD, ModelRecord, FORMAT)
    with library_errors(f"Cannot load {folder / WEIGHTS}"):
        model = record.build()
        model.load_state_dict(load_file(folder / WEIGHTS))
    return record, model


def push(folder: Path, repo: str, public: bool, overwrite: bool = False) -> str:
    return publish(repo, "model", {name: folder / name for name in _PUBLISHED}, public, overwrite)
