"""Any image-text or video-text model that `transformers` loads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.pretrained import library_errors
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.vidllm.chat import Chat, template_options
from svlta.evaluation.vidllm.feeding import Way, feed
from svlta.evaluation.vidllm.generating import Decoder, Generator, Inputs
from svlta.evaluation.vidllm.loading import Checkpoint, context_of, writer_of
from svlta.evaluation.vidllm.selftest import checked_way
from svlta.generation.common.errors import SVLTAError

MAX_THINKING_TOKENS = 16_384
_LONG_QUERY = "the person opens the door, " * 8


class LocalModel(Model):
    takes_whole_videos = True

    def __init__(self, choice: ModelChoice, asking: Asking, durations: tuple[float, float] | None) -> None:
        """`durations` are the shortest and the longest video's; None where there is only text."""
        options = template_options(choice.template_options)
        revision = None
        if choice.route == "loaded":
            model, processor = choice.model
            self._name = model.name_or_path or type(model).__name__
            self._chat = Chat(processor, options)
            self._way = self._checked_way(asking, durations, choice.feed)
            self._model = writer_of(model)
            # Its weights may have been trained since they were loaded.
            self.resumes = "if it answers the same"
        else:
            self._name = choice.model
            source = "" if Path(self._name).is_dir() else ", which is no folder here, from the Hub"
            with library_errors(f"Cannot load {self._name}{source}"):
                checkpoint = Checkpoint(choice)
                revision = checkpoint.revision
                self._chat = Chat(checkpoint.processor, options)
                self._way = self._checked_way(asking, durations, choice.feed)
                self._model = checkpoint.load()
        self.batch = choice.batch or (1 if self._model.device.type == "cpu" else 4)
        self._context = context_of(self._model.config)
        with library_errors(f"Cannot feed {self._name}"):
            self._opening = self._chat.open_reasoning()
            max_tokens = self._max_tokens(asking, durations)
        self._decoder = Decoder(self._model, self._ends(), self._chat.tokenizer.pad_token_id)
        self._generator = Generator(self._decoder, self._inputs, self.batch, max_tokens)
        self.identity = {
            "route": choice.route,
            "name": Path(self._name).resolve().name if Path(self._name).is_dir() else self._name,
            "revision": revision,
            "dtype": str(self._model.dtype),
            "fed_as": self._way,
            "decoding": "greedy",
        }
        unusual = {
            "template": self._chat.borrows_roles and "USER: ASSISTANT:",
            "template_options": options,
            "answers_open_with": self._opening.strip(),
            "max_new_tokens": max_tokens != asking.max_new_tokens and max_tokens,
        }
        # Only where they apply, since a run resumes on an equal identity.
        self.identity |= {name: value for name, value in unusual.items() if value}

    def _checked_way(self, asking: Asking, durations: tuple[float, float] | None, only: str | None) -> Way:
        if durations and not self._chat.takes_pictures:
            raise SVLTAError(f"{self._name} does not take pictures, or was given with a tokenizer for its processor.")
        with library_errors(f"Cannot feed {self._name}"):
            tokenizer = self._chat.tokenizer
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
            return checked_way(self._chat, asking, durations, only) if durations else "text"

    def _max_tokens(self, asking: Asking, durations: tuple[float, float] | None) -> int:
        """The user's limit, or else for a thinking model as much as its context leaves after the longest video."""
        if "max_new_tokens" in asking.model_fields_set or not self._chat.thinks():
            return asking.max_new_tokens
        if not self._context:
            return MAX_THINKING_TOKENS
        longest = _long_question(asking, durations[1] if durations else None)
        room = self._context - self._inputs([longest])["input_ids"].shape[1]
        return max(1, min(room, MAX_THINKING_TOKENS))

    def _ends(self) -> list[int]:
        for ends in (self._model.generation_config.eos_token_id, self._chat.tokenizer.eos_token_id):
            if ends is not None:
                return torch.tensor(ends).flatten().tolist()
        return []

    def answer(self, questions: list[Question]) -> list[Prediction]:
        with library_errors(f"Cannot run {self._name}"), _in_eval_mode(self._model):
            written = self._generator.write(questions)
        return [self._said(question, tokens) for question, tokens in zip(questions, written, strict=True)]

    def _inputs(self, questions: list[Question]) -> Inputs:
        inputs = feed(self._chat, self._way, questions).to(self._model.device)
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
        tokenizer = self._chat.tokenizer
        end = next((index for index, token in enumerate(tokens) if token in self._decoder.ends), None)
        # Reasoning tags are special tokens in some vocabularies, and must reach the parser.
        hidden = [token for token in tokenizer.all_special_ids if not _is_markup(tokenizer.decode(token))]
        text = tokenizer.decode([token for token in tokens[:end] if token not in hidden])
        # Without the tag that the prompt opened, an unfinished draft would be read as the answer.
        return question.said((self._opening + text).strip(), cut_off=end is None)


def _long_question(asking: Asking, duration: float | None) -> Question:
    """About a blank video, or about none."""
    times = asking.times(duration) if duration else []
    width, height = asking.size
    frames = np.zeros((len(times), height, width, 3), np.uint8)
    prompt = asking.prompt.replace("{query}", _LONG_QUERY)
    return Question("probe", _LONG_QUERY, prompt, duration or 0, times, frames, asking.unit)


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
    return any(word in token.lower() for word in ("think", "thought", "answer", "channel", "of_box", "reasoning"))
