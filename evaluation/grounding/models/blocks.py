"""What several models share. Every video has the same number of clips, so only words are ever padded."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


@dataclass(frozen=True)
class Batch:
    clips: Tensor  # [B, T, video width]
    words: Tensor  # [B, L, text width]
    mask: Tensor  # [B, L], False on padding
    spans: Tensor  # [B, 2], in fractions of the video
    foreign: Tensor  # [B], True where the next row's video does not show this row's action


@dataclass(frozen=True)
class Shapes:
    clips: int
    video: int
    text: int


class Grounder(nn.Module):
    """A model needs two operations: named loss terms from a batch, and spans from a batch."""

    weights: ClassVar[dict[str, float]] = {}
    """Of the loss terms; 1 where not given."""
    grid: int | None = None
    """Its spans start and end on so many equal parts of the video, if on any grid."""

    def __init__(self, shapes: Shapes) -> None:
        super().__init__()
        # The training features' mean and spread, which the trainer sets.
        self.register_buffer("centre", torch.zeros(shapes.video))
        self.register_buffer("spread", torch.ones(shapes.video))

    def standard(self, batch: Batch) -> Tensor:
        return (batch.clips - self.centre) / self.spread

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {name: self.weights.get(name, 1.0) * term for name, term in self.losses(batch).items()}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        raise NotImplementedError

    def spans(self, batch: Batch) -> Tensor:
        raise NotImplementedError


def mlp(*widths: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class SentenceLSTM(nn.Module):
    """Gives each word's state, and the sentence's vector: the last layer's final states."""

    def __init__(self, text: int, width: int, layers: int, bidirectional: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.directions = 2 if bidirectional else 1
        self.lstm = nn.LSTM(
            text,
            width // self.directions,
            layers,
            batch_first=True,
            bidirectional=bidirectional,
            dropout=dropout if layers > 1 else 0,
        )

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        packed = pack_padded_sequence(words, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        packed_states, (final, _) = self.lstm(packed)
        states, _ = pad_packed_sequence(packed_states, batch_first=True, total_length=words.shape[1])
        return states, torch.cat(final[-self.directions :].unbind(), -1)


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, mask: Tensor | None = None, dropout: float = 0.0
) -> Tensor:
    """Multi-head attention on inputs that are already projected."""
    queries, keys, values = (tensor.unflatten(-1, (heads, -1)).transpose(1, 2) for tensor in (queries, keys, values))
    attn_mask = None if mask is None else mask[:, None, None]
    attended = F.scaled_dot_product_attention(queries, keys, values, attn_mask=attn_mask, dropout_p=dropout)
    return attended.transpose(1, 2).flatten(2)


class Attention(nn.Module):
    """Multi-head attention, with no output projection."""

    def __init__(self, width: int, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads = heads
        self.dropout = dropout
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
        dropout = self.dropout if self.training else 0.0
        return attend(self.query(queries), self.key(keys), self.value(values), self.heads, mask, dropout)


def masked_softmax(scores: Tensor, mask: Tensor | None) -> Tensor:
    return (scores if mask is None else scores.masked_fill(~mask, -math.inf)).softmax(-1)


class AdditiveAttention(nn.Module):
    """Weights over items [B, N, W], for each guide [B, G, W], or once for no guide: [B, G, N]."""

    def __init__(self, width: int, hidden: int, guided: bool) -> None:
        super().__init__()
        self.item = nn.Linear(width, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)
        self.guide = nn.Linear(width, hidden, bias=False) if guided else None

    def forward(self, items: Tensor, mask: Tensor | None = None, guides: Tensor | None = None) -> Tensor:
        hidden = self.item(items)[:, None] + (self.guide(guides)[:, :, None] if self.guide else 0)
        return masked_softmax(self.score(hidden.tanh()).squeeze(-1), None if mask is None else mask[:, None])


def sine_code(fractions: Tensor, width: int) -> Tensor:
    rates = 10_000 ** -torch.linspace(0, 1, width // 2 + 1, device=fractions.device)[:-1]
    angles = math.tau * fractions[..., None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(-2)


def span_iou(one: Tensor, other: Tensor, generalised: bool = False) -> Tensor:
    overlap = torch.minimum(one[..., 1], other[..., 1]) - torch.maximum(one[..., 0], other[..., 0])
    hull = (torch.maximum(one[..., 1], other[..., 1]) - torch.minimum(one[..., 0], other[..., 0])).clamp_min(1e-6)
    # On a line, generalised IoU is IoU with the gap counted as a negative overlap.
    return (overlap if generalised else overlap.clamp_min(0)) / hull


def clip_bounds(spans: Tensor, clips: int) -> tuple[Tensor, Tensor]:
    """The first and last clip of the run of clips that fits each span best."""
    first = (spans[:, 0] * clips).round()
    last = (spans[:, 1] * clips).round() - 1
    # A span too short to round to a clip gets the one at its middle.
    middle = (spans.mean(1) * clips).floor().clamp_max(clips - 1)
    is_run = first <= last
    return torch.where(is_run, first, middle).long(), torch.where(is_run, last, middle).long()


def inside(first: Tensor, last: Tensor, clips: int) -> Tensor:
    index = torch.arange(clips, device=first.device)
    return (first[:, None] <= index) & (index <= last[:, None])


def boundary_loss(starts: Tensor, ends: Tensor, first: Tensor, last: Tensor) -> Tensor:
    return F.cross_entropy(starts, first) + F.cross_entropy(ends, last)


def best_ordered_pair(starts: Tensor, ends: Tensor) -> Tensor:
    """The span with the highest sum of start and end score, by a running maximum over starts."""
    best, first = starts.cummax(1)
    last = (best + ends).argmax(1, keepdim=True)
    return torch.cat([first.gather(1, last), last + 1], 1) / starts.shape[1]
