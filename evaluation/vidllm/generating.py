"""Greedy decoding that pays for a video once.

The questions about a video begin with the same tokens, which hold all of its frames. Those are computed once, and each
question goes on from a copy of their cache.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import batched, groupby
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer
from transformers.generation import GenerateDecoderOnlyOutput

from svlta.evaluation.asking.questions import Question
from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError

Inputs = dict[str, Any]
Tokens = list[int]

# A model's own generation settings often sample or penalise; scores must not depend on them.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "remove_invalid_values": False}
# They may also ask for a kind of cache, which `generate` refuses together with a cache that it is given.
_OWN_CACHE = {"use_cache": True, "cache_implementation": None}
# `transformers` renamed it within the releases that we support.
_CACHE = "cache" if "cache" in GenerateDecoderOnlyOutput.__dataclass_fields__ else "past_key_values"
_CHECKED_TOKENS = 4
_CHECKED_PADDING = 8
# How far rounding may move the logits, as a share of their spread.
_ROUNDING = {torch.float32: 0.001, torch.float16: 0.02, torch.bfloat16: 0.1}


@dataclass(frozen=True)
class Decoder:
    """A model, with the tokens that end and pad its answers."""

    model: Any
    ends: Tokens
    padding: int

    def generate(self, inputs: Inputs, max_tokens: int, **options: Any) -> tuple[list[Tokens], Any]:
        """The new tokens of each sequence, and the whole output."""
        output = self.model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            max_length=None,
            eos_token_id=self.ends or None,
            pad_token_id=self.padding,
            logits_processor=[self._finite],
            return_dict_in_generate=True,
            **_GREEDY,
            **_OWN_CACHE,
            **options,
        )
        # An encoder-decoder's sequence holds none of the input, but begins with a start token.
        first = 1 if self.model.config.is_encoder_decoder else _length(inputs)
        return output.sequences[:, first:].tolist(), output

    def _finite(self, tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        """After an overflow a model writes padding, which would be scored as an empty answer."""
        # Only the greatest, because a forbidden token has minus infinity. Any NaN makes it NaN.
        if not logits.amax(dim=-1).isfinite().all():
            dtype = str(self.model.dtype).removeprefix("torch.")
            advice = "No --dtype is wider, so check its weights" if dtype == "float32" else "Try --dtype float32"
            raise SVLTAError(f"The model's logits are not finite in {dtype}. {advice}.")
        return logits


class Generator:
    """`inputs_of` gives the model's inputs for a batch of questions, padded on the left."""

    def __init__(
        self, decoder: Decoder, inputs_of: Callable[[list[Question]], Inputs], batch: int, max_tokens: int
    ) -> None:
        self._decoder = decoder
        self._inputs_of = inputs_of
        self._batch = batch
        self._max_tokens = max_tokens
        self.shares: bool | None = False if decoder.model.config.is_encoder_decoder else None
        """Whether sharing gives this model's own answers. None until a video with two questions has shown it."""

    def write(self, questions: list[Question]) -> list[Tokens]:
        """The tokens of each answer."""
        written: dict[Question, Tokens] = {}
        for _, same_frames in groupby(questions, key=lambda question: id(question.frames)):
            video = list(same_frames)
            if len(video) > 1 and len(video[0].frames) and self.shares is not False:
                written |= zip(video, self._shared(video), strict=False)
        for batch in _even_batches([question for question in questions if question not in written], self._batch):
            tokens, _ = self._decoder.generate(self._inputs_of(batch), self._max_tokens)
            written |= zip(batch, tokens, strict=True)
        return [written[question] for question in questions]

    def _shared(self, questions: list[Question]) -> list[Tokens]:
        """Nothing, if this model turns out not to allow it."""
        inputs = [self._inputs_of([question]) for question in questions]
        prefix = _Prefix(self._decoder, inputs) if self.shares else self._checked_prefix(inputs)
        if prefix is None:
            return []
        batches = map(list, batched(inputs, self._batch if prefix.allows_padding else 1, strict=False))
        return [tokens for batch in batches for tokens in prefix.generate(batch, self._max_tokens)[0]]

    def _checked_prefix(self, inputs: list[Inputs]) -> "_Prefix | None":
        """Models keep state of many kinds, so sharing is tried against the plain way before it is relied on."""
        shortest, *_, longest = sorted(inputs, key=_length)
        _, plain = self._decoder.generate(shortest, _CHECKED_TOKENS, output_logits=True)
        try:
            prefix = _Prefix(self._decoder, inputs)
            if self._batch > 1 and prefix.allows_padding:
                # Later questions will need padding even if these are equally long.
                _, shared = prefix.generate([shortest, longest], _CHECKED_TOKENS, _CHECKED_PADDING, output_logits=True)
            else:
                _, shared = prefix.generate([shortest], _CHECKED_TOKENS, output_logits=True)
            self.shares = _agree(plain.logits, shared.logits, _ROUNDING[self._decoder.model.dtype])
        except torch.OutOfMemoryError:
            raise
        except Exception:  # whatever a model's code raises when it is given a cache
            self.shares = False
        if not self.shares:
            err.print("This model cannot share a video between questions, so each is computed in full.")
        return prefix if self.shares else None


class _Prefix:
    """The model's state after the tokens that all of `inputs` begin with."""

    def __init__(self, decoder: Decoder, inputs: list[Inputs]) -> None:
        self._decoder = decoder
        self._length = _common_length(inputs)
        start = {name: value[:, : self._length] for name, value in _per_token(inputs[0]).items()}
        # Through `generate`, which knows how each model numbers its positions. The token that it writes is not cached.
        with _calls_of(decoder.model) as calls:
            self._cache = decoder.generate(inputs[0] | start, 1)[1][_CACHE]
        self._positions: Any = calls[-1].get("position_ids") if calls else None
        # A sliding window or a recurrent state would count the padding between the prefix and a question.
        self.allows_padding = all(type(layer) is DynamicLayer for layer in self._cache.layers)

    def generate(
        self, batch: list[Inputs], max_tokens: int, min_padding: int = 0, **options: Any
    ) -> tuple[list[Tokens], Any]:
        cache = deepcopy(self._cache)
        if len(batch) > 1:
            cache.batch_repeat_interleave(len(batch))
        width = max(map(_length, batch)) + min_padding
        inputs = {name: torch.cat([self._padded(own, name, width) for own in batch]) for name in _per_token(batch[0])}
        if self._positions is not None and self._positions.dim() == 3:
            inputs["position_ids"] = self._continued_positions(inputs["attention_mask"])
        return self._decoder.generate(inputs, max_tokens, **{_CACHE: cache}, **options)

    def _continued_positions(self, mask: torch.Tensor) -> torch.Tensor:
        """Positions in time, height and width go on from the prefix's last token.

        Some models would go on from its greatest position, which differs only for long videos and so escapes the check.
        """
        prefix = self._positions.expand(-1, len(mask), -1)
        steps = mask[:, self._length :].cumsum(dim=1).to(prefix.device)
        return torch.cat([prefix, prefix[..., -1:] + steps], dim=-1)

    def _padded(self, inputs: Inputs, name: str, width: int) -> torch.Tensor:
        """Masked copies of the last token go after the prefix, so that every question ends where its answer begins."""
        values = inputs[name]
        padding = values[:, -1:].expand(-1, width - values.shape[1])
        padding = torch.zeros_like(padding) if name == "attention_mask" else padding
        return torch.cat([values[:, : self._length], padding, values[:, self._length :]], dim=1)


@contextmanager
def _calls_of(model: Any) -> Iterator[list[Inputs]]:
    """The keyword arguments of each of its forward passes."""
    calls: list[Inputs] = []
    with model.register_forward_pre_hook(lambda _, __, given: calls.append(given), with_kwargs=True):
        yield calls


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


def _even_batches(questions: list[Question], size: int) -> list[list[Question]]:
    """Many processors stack the videos of a batch, so those must have the same shape."""
    by_shape: dict[tuple[int, ...], list[Question]] = {}
    for question in questions:
        by_shape.setdefault(question.frames.shape, []).append(question)
    return [list(batch) for alike in by_shape.values() for batch in batched(alike, size, strict=False)]
