"""Greedy decoding that pays for a video once.

The questions about a video begin with the same tokens, which hold all of its frames. Those are computed once, and each
question goes on from a copy of their cache.
"""

from collections.abc import Callable
from copy import deepcopy
from itertools import groupby
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer
from transformers.generation import GenerateDecoderOnlyOutput

from svlta.evaluation.asking.questions import Question
from svlta.generation.common.console import err

Inputs = dict[str, Any]
Tokens = list[int]

# A model's own generation settings often sample or penalise; scores must not depend on them.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "use_cache": True}
# `transformers` renamed it within the releases that we support.
_CACHE = "cache" if "cache" in GenerateDecoderOnlyOutput.__dataclass_fields__ else "past_key_values"
_CHECKED_TOKENS = 4
# How far rounding may move the logits, as a share of their spread.
_ROUNDING = {torch.float32: 0.001, torch.float16: 0.02, torch.bfloat16: 0.1}


class Generator:
    """`inputs_of` gives the model's inputs for a batch of questions, padded on the left."""

    def __init__(self, model: Any, inputs_of: Callable[[list[Question]], Inputs], batch: int, max_tokens: int) -> None:
        self._model = model
        self._inputs_of = inputs_of
        self._batch = batch
        self._max_tokens = max_tokens
        self.shares: bool | None = False if model.config.is_encoder_decoder else None
        """Whether sharing gives this model's own answers. None until a video with two questions has shown it."""

    def write(self, questions: list[Question]) -> list[Tokens]:
        """The tokens of each answer."""
        written: dict[Question, Tokens] = {}
        for _, same_frames in groupby(questions, key=lambda question: id(question.frames)):
            video = list(same_frames)
            if len(video) > 1 and len(video[0].frames) and self.shares is not False:
                written |= zip(video, self._shared(video), strict=False)
        for batch in _batches([question for question in questions if question not in written], self._batch):
            tokens, _ = _generate(self._model, self._inputs_of(batch), self._max_tokens)
            written |= zip(batch, tokens, strict=True)
        return [written[question] for question in questions]

    def _shared(self, questions: list[Question]) -> list[Tokens]:
        """Nothing, if this model turns out not to allow it."""
        inputs = [self._inputs_of([question]) for question in questions]
        prefix = _Prefix(self._model, inputs) if self.shares else self._checked_prefix(inputs)
        if prefix is None:
            return []
        batches = _batches(inputs, self._batch if prefix.allows_padding else 1)
        return [tokens for batch in batches for tokens in prefix.generate(batch, self._max_tokens)[0]]

    def _checked_prefix(self, inputs: list[Inputs]) -> "_Prefix | None":
        """Models keep state of many kinds, so sharing is tried against the plain way before it is relied on."""
        shortest, *_, longest = sorted(inputs, key=_length)
        _, plain = _generate(self._model, shortest, _CHECKED_TOKENS, output_logits=True)
        try:
            prefix = _Prefix(self._model, inputs)
            padded = [shortest, longest] if self._batch > 1 and prefix.allows_padding else [shortest]
            _, shared = prefix.generate(padded, _CHECKED_TOKENS, output_logits=True)
            self.shares = _agree(plain.logits, shared.logits, _ROUNDING[self._model.dtype])
        except torch.OutOfMemoryError:
            raise
        except Exception:  # whatever a model's code raises when it is given a cache
            self.shares = False
        if not self.shares:
            err.print("This model cannot share a video between questions, so each is computed in full.")
        return prefix if self.shares else None


class _Prefix:
    """The model's state after the tokens that all of `inputs` begin with."""

    def __init__(self, model: Any, inputs: list[Inputs]) -> None:
        self._model = model
        self._length = _common_length(inputs)
        start = {name: value[:, : self._length] for name, value in _per_token(inputs[0]).items()}
        # Through `generate`, which knows how each model numbers its positions. The token that it writes is not cached.
        self._cache = _generate(model, inputs[0] | start, 1)[1][_CACHE]
        # A sliding window or a recurrent state would count the padding between the prefix and a question.
        self.allows_padding = all(type(layer) is DynamicLayer for layer in self._cache.layers)

    def generate(self, batch: list[Inputs], max_tokens: int, **options: Any) -> tuple[list[Tokens], Any]:
        cache = deepcopy(self._cache)
        if len(batch) > 1:
            cache.batch_repeat_interleave(len(batch))
        width = max(map(_length, batch))
        inputs = {name: torch.cat([self._padded(own, name, width) for own in batch]) for name in _per_token(batch[0])}
        return _generate(self._model, inputs, max_tokens, **{_CACHE: cache}, **options)

    def _padded(self, inputs: Inputs, name: str, width: int) -> torch.Tensor:
        """Masked copies of the last token go after the prefix, so that every question ends where its answer begins."""
        values = inputs[name]
        padding = values[:, -1:].expand(-1, width - values.shape[1])
        padding = torch.zeros_like(padding) if name == "attention_mask" else padding
        return torch.cat([values[:, : self._length], padding, values[:, self._length :]], dim=1)


def _generate(model: Any, inputs: Inputs, max_tokens: int, **options: Any) -> tuple[list[Tokens], Any]:
    """The new tokens of each sequence, and the whole output."""
    output = model.generate(**inputs, max_new_tokens=max_tokens, return_dict_in_generate=True, **_GREEDY, **options)
    # An encoder-decoder's sequence holds none of the input, but begins with a start token.
    first = 1 if model.config.is_encoder_decoder else _length(inputs)
    return output.sequences[:, first:].tolist(), output


def _agree(plain: tuple[torch.Tensor, ...], shared: tuple[torch.Tensor, ...], rounding: float) -> bool:
    """Whether the first sequence has the same logits both ways, as far as it has the same tokens."""
    for own, other in zip(plain, shared, strict=False):
        if not (own[0] - other[0]).std() <= rounding * own[0].std():
            return False
        if own[0].argmax() != other[0].argmax():
            break
    return True


def _length(inputs: Inputs) -> int:
    return inputs["input_ids"].shape[1]


def _per_token(inputs: Inputs) -> Inputs:
    """Such as the ids and their mask. The other inputs describe the frames."""
    return {name: value for name, value in inputs.items() if getattr(value, "shape", None) == inputs["input_ids"].shape}


def _common_length(inputs: list[Inputs]) -> int:
    # Each question must have a token of its own left to compute.
    most = min(map(_length, inputs)) - 1
    tokens = torch.cat([own["input_ids"][:, :most] for own in inputs])
    return int((tokens == tokens[0]).all(dim=0).cumprod(dim=0).sum())


def _batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[first : first + size] for first in range(0, len(items), size)]
