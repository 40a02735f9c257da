"""Any image-text or video-text model that `transformers` loads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.pretrained import hardware, library_errors, pinned
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.vidllm.feeding import Way, feed
from svlta.evaluation.vidllm.generating import Generator, Inputs
from svlta.evaluation.vidllm.selftest import checked_way
from svlta.generation.common.errors import SVLTAError


class LocalModel(Model):
    takes_whole_videos = True

    def __init__(self, choice: ModelChoice, asking: Asking, durations: tuple[float, float] | None) -> None:
        """`durations` are the shortest and the longest video's; None where there is only text."""
        revision = None
        if choice.route == "loaded":
            self._model, self._processor = choice.model
            self._name = name = self._model.name_or_path or type(self._model).__name__
            # Its weights may have been trained since they were loaded.
            self.resumes = "if it answers the same"
            self._way = self._checked_way(asking, durations)
        else:
            self._name = name = choice.model
            with library_errors(f"Cannot load {name}"):
                revision = pinned(name, choice.revision)
                source = {"trust_remote_code": choice.trust_remote_code}
                source |= {} if Path(name).is_dir() else {"revision": revision}  # type: ignore[dict-item]
                config = transformers.AutoConfig.from_pretrained(name, **source)
                self._processor = transformers.AutoProcessor.from_pretrained(name, **source)
                self._way = self._checked_way(asking, durations)
                self._model = _load_weights(name, config, source)
        self.batch = choice.batch or (1 if self._model.device.type == "cpu" else 4)
        self._context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self._generator = Generator(self._model, self._inputs, self.batch, asking.max_new_tokens)
        self.identity = {
            "route": choice.route,
            "name": Path(name).resolve().name if Path(name).is_dir() else name,
            "revision": revision,
            "dtype": str(self._model.dtype),
            "fed_as": self._way,
            "decoding": "greedy",
        }

    @property
    def _tokenizer(self) -> Any:
        return getattr(self._processor, "tokenizer", self._processor)

    def _checked_way(self, asking: Asking, durations: tuple[float, float] | None) -> Way:
        if durations and self._tokenizer is self._processor:
            raise SVLTAError(f"{self._name} does not take pictures, or was given with a tokenizer for its processor.")
        with library_errors(f"Cannot feed {self._name}"):
            self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
            return checked_way(self._processor, asking, durations) if durations else "text"

    def answer(self, questions: list[Question]) -> list[Prediction]:
        with library_errors(f"Cannot run {self._name}"), _in_eval_mode(self._model):
            written = self._generator.write(questions)
        return [self._said(question, tokens) for question, tokens in zip(questions, written, strict=True)]

    def _inputs(self, questions: list[Question]) -> Inputs:
        inputs = feed(self._processor, self._way, questions).to(self._model.device)
        length = inputs["input_ids"].shape[1]
        if self._context and length > self._context:
            raise SVLTAError(
                f"A question takes {length:,} tokens, and {self._name} reads {self._context:,}. "
                "Lower --frames or --size."
            )
        return {
            name: value.to(self._model.dtype) if name.startswith("pixel_values") else value
            for name, value in inputs.items()
        }

    def _said(self, question: Question, tokens: list[int]) -> Prediction:
        ends = torch.tensor(self._model.generation_config.eos_token_id or []).flatten().tolist()
        end = next((index for index, token in enumerate(tokens) if token in ends), None)
        # Reasoning tags are special tokens in some vocabularies, and must reach the parser.
        hidden = [token for token in self._tokenizer.all_special_ids if not _is_markup(self._tokenizer.decode(token))]
        text = self._tokenizer.decode([token for token in tokens[:end] if token not in hidden])
        return question.said(text.strip(), cut_off=end is None)


def _load_weights(name: str, config: Any, source: dict[str, Any]) -> Any:
    device, dtype = hardware()
    # Alone, a process may spread a large model over every GPU.
    placement = "auto" if device.startswith("cuda") and int(os.environ.get("WORLD_SIZE", "1")) == 1 else device
    return _auto_class(config).from_pretrained(name, dtype=dtype, device_map=placement, **source)


@contextmanager
def _in_eval_mode(model: Any) -> Iterator[None]:
    """A model that is in the middle of its training gets each module's mode back."""
    training = [module for module in model.modules() if module.training]
    model.eval()
    try:
        yield
    finally:
        for module in training:
            module.training = True


def _is_markup(token: str) -> bool:
    return any(word in token.lower() for word in ("think", "thought", "answer", "channel", "of_box"))


def _auto_class(config: Any) -> Any:
    """Models with their own code register under whichever class their authors chose."""
    names = ("AutoModelForImageTextToText", "AutoModelForMultimodalLM", "AutoModelForCausalLM", "AutoModel")
    own = getattr(config, "auto_map", {})
    classes = [getattr(transformers, name) for name in names]
    return next((auto for auto in classes if auto.__name__ in own or type(config) in auto._model_mapping), classes[0])
