"""Any image-text or video-text model that `transformers` loads."""

import os
from pathlib import Path
from typing import Any

import torch
import transformers

from evaluation.predictions import Prediction
from evaluation.pretrained import hardware, library_errors, pinned
from evaluation.questions import Asking, Model, Question
from evaluation.vidllm.feeding import Way, feed
from evaluation.vidllm.routes import Choice
from evaluation.vidllm.selftest import checked_way
from generation.errors import SVLTAError

# A model's own generation settings often sample or penalise; scores must not depend on them.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0}


class LocalModel(Model):
    def __init__(self, choice: Choice, asking: Asking, durations: tuple[float, float] | None) -> None:
        self._name, self._most_tokens = choice.model, asking.max_new_tokens
        device, dtype = hardware()
        # Alone, a process may spread a large model over every GPU.
        placement = "auto" if device.startswith("cuda") and int(os.environ.get("WORLD_SIZE", "1")) == 1 else device
        self.batch = choice.batch or (1 if placement == "cpu" else 4)
        with library_errors(f"Cannot load {self._name}"):
            revision = pinned(choice.model, choice.revision)
            source = {"trust_remote_code": choice.trust_remote_code} | (
                {} if Path(choice.model).is_dir() else {"revision": revision}
            )
            config = transformers.AutoConfig.from_pretrained(choice.model, **source)
            self._processor = transformers.AutoProcessor.from_pretrained(choice.model, **source)
            self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
            if durations and self._tokenizer is self._processor:
                raise SVLTAError(f"{choice.model} does not take pictures.")
            self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
            self._way: Way = checked_way(self._processor, asking, durations) if durations else "text"
            self._model = (
                _auto_class(config).from_pretrained(choice.model, dtype=dtype, device_map=placement, **source).eval()
            )
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.identity = {
            "route": "transformers",
            "name": Path(choice.model).resolve().name if Path(choice.model).is_dir() else choice.model,
            "revision": revision,
            "dtype": str(dtype),
            "fed_as": self._way,
            "decoding": "greedy",
        }

    def answer(self, questions: list[Question]) -> list[Prediction]:
        with library_errors(f"Cannot run {self._name}"):
            inputs = feed(self._processor, self._way, questions).to(self._model.device)
            inputs = {
                name: value.to(self._model.dtype) if name.startswith("pixel_values") else value
                for name, value in inputs.items()
            }
            length = inputs["input_ids"].shape[1]
            if self._context and length > self._context:
                raise SVLTAError(
                    f"A question takes {length:,} tokens, and {self._name} reads {self._context:,}. Lower --frames "
                    "or --size."
                )
            output = self._model.generate(**inputs, max_new_tokens=self._most_tokens, **_GREEDY)
        written = output if self._model.config.is_encoder_decoder else output[:, length:]
        ends = torch.tensor(self._model.generation_config.eos_token_id or [], device=written.device)
        cut_off = (~torch.isin(written[:, -self._most_tokens :], ends).any(dim=1)).tolist()
        # Reasoning tags are special tokens in some vocabularies, and must reach the parser.
        hidden = [token for token in self._tokenizer.all_special_ids if not _is_markup(self._tokenizer.decode(token))]
        texts = [
            self._tokenizer.decode([token for token in tokens if token not in hidden and token not in ends])
            for tokens in written.tolist()
        ]
        return [question.said(text.strip(), cut) for question, text, cut in zip(questions, texts, cut_off, strict=True)]


def _is_markup(token: str) -> bool:
    return any(word in token.lower() for word in ("think", "thought", "answer", "channel", "of_box"))


def _auto_class(config: Any) -> Any:
    """Models with their own code register under whichever class their authors chose."""
    names = ("AutoModelForImageTextToText", "AutoModelForMultimodalLM", "AutoModelForCausalLM", "AutoModel")
    own = getattr(config, "auto_map", {})
    classes = [getattr(transformers, name) for name in names]
    return next((auto for auto in classes if auto.__name__ in own or type(config) in auto._model_mapping), classes[0])
