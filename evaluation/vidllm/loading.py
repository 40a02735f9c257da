"""Loading a `transformers` model: which files, which class, and in what precision."""

import os
from pathlib import Path
from typing import Any

import torch
import transformers

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.pretrained import hardware, pinned, safe_dtype

_AUTO_CLASSES = ("AutoModelForImageTextToText", "AutoModelForMultimodalLM", "AutoModelForCausalLM", "AutoModel")
_STRETCHING_ROPES = ("linear", "dynamic", "yarn")


class Checkpoint:
    """The weights are loaded apart from the processor, so that a failed self-test costs no download."""

    def __init__(self, choice: ModelChoice) -> None:
        self._name = choice.model
        self._dtype = choice.dtype
        self.revision = pinned(self._name, choice.revision)
        self._source: dict[str, Any] = {"trust_remote_code": choice.trust_remote_code}
        if not Path(self._name).is_dir():
            self._source["revision"] = self.revision
        self._config = transformers.AutoConfig.from_pretrained(self._name, **self._source)
        self.processor = transformers.AutoProcessor.from_pretrained(self._name, **self._source)

    def load(self) -> Any:
        device, _ = hardware()
        saved = self._config.dtype or self._config.get_text_config().dtype
        dtype = getattr(torch, self._dtype) if self._dtype else safe_dtype(device, saved)
        # Alone, a process may spread a large model over every GPU.
        alone = int(os.environ.get("WORLD_SIZE", "1")) == 1
        options = self._source | {
            "dtype": dtype,
            "device_map": "auto" if alone and device.startswith("cuda") else device,
        }
        # A model that also speaks has its text written by a "thinker", and the rest need not be loaded.
        if thinker := getattr(self._config, "thinker_config", None):
            return _auto_class(thinker).from_pretrained(self._name, config=thinker, **options)
        return _auto_class(self._config).from_pretrained(self._name, **options)


def writer_of(model: Any) -> Any:
    """The part of a loaded model that writes text."""
    return getattr(model, "thinker", model)


def context_of(config: Any) -> int | None:
    """How many tokens the model reads, if its config tells."""
    text = config.get_text_config()
    positions = getattr(text, "max_position_embeddings", None)
    rope = getattr(text, "rope_parameters", None) or {}
    if not positions or rope.get("rope_type") not in _STRETCHING_ROPES:
        return positions
    # Some configs count the positions before they are stretched, and some after.
    unstretched = rope.get("original_max_position_embeddings") or positions
    return max(positions, int(unstretched * (rope.get("factor") or 1)))


def _auto_class(config: Any) -> Any:
    """Models with their own code register under whichever class their authors chose."""
    own = getattr(config, "auto_map", {})
    classes = [getattr(transformers, name) for name in _AUTO_CLASSES]
    return next((auto for auto in classes if auto.__name__ in own or type(config) in auto._model_mapping), classes[0])
