"""VSLNet (Zhang et al., 2020): span-based question answering, with query-guided highlighting."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import (
    Attention,
    Batch,
    Grounder,
    Shapes,
    best_ordered_pair,
    boundary_loss,
    clip_bounds,
    inside,
    masked_softmax,
    mlp,
)

_MAX_WORDS = 128


def highlight_labels(first: Tensor, last: Tensor, clips: int) -> Tensor:
    margin = (0.1 * (last - first + 1)).round()
    return inside(first - margin, last + margin, clips).float()


class Encoder(nn.Module):
    """One set of weights for the video and the query."""

    def __init__(self, length: int, width: int, convolutions: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.02 * torch.randn(length, width))
        self.dropout = nn.Dropout(dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(convolutions + 2))
        self.depthwise = nn.ModuleList(nn.Conv1d(width, width, 7, padding=3, groups=width) for _ in range(convolutions))
        self.pointwise = nn.ModuleList(nn.Linear(width, width) for _ in range(convolutions))
        self.attention = Attention(width, heads, dropout)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        x = x + self.positions[: x.shape[1]]
        for norm, depthwise, pointwise in zip(self.norms, self.depthwise, self.pointwise, strict=False):
            # Padding is zeroed, or its amount would change the words beside it.
            y = norm(x) if mask is None else norm(x) * mask[..., None]
            x = x + self.dropout(pointwise(depthwise(y.transpose(1, 2)).transpose(1, 2)).relu())
        y = self.norms[-2](x)
        x = x + self.dropout(self.attention(y, y, y, mask))
        return x + self.dropout(self.out(self.norms[-1](x)))


class VSLNet(Grounder):
    weights: ClassVar = {"highlight": 5}

    def __init__(self, shapes: Shapes, width: int, convolutions: int, heads: int, dropout: float) -> None:
        super().__init__(shapes)
        self.grid = shapes.clips
        self.video = nn.Sequential(nn.Dropout(dropout), nn.Linear(shapes.video, width))
        self.text = nn.Sequential(nn.Dropout(dropout), nn.Linear(shapes.text, width))
        self.encoder = Encoder(max(shapes.clips, _MAX_WORDS), width, convolutions, heads, dropout)
        self.trilinear = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3, width)))
        self.joined = nn.Linear(4 * width, width)
        self.with_query = nn.Linear(2 * width, width)
        self.word_weight = nn.Linear(width, 1)
        self.highlighter = nn.Linear(width, 1)
        self.start_lstm = nn.LSTM(width, width, batch_first=True)
        self.end_lstm = nn.LSTM(width, width, batch_first=True)
        self.start_head = mlp(2 * width, width, 1)
        self.end_head = mlp(2 * width, width, 1)

    def fuse(self, batch: Batch) -> Tensor:
        """Context-query attention, and then the pooled query beside every clip."""
        clips = self.encoder(self.video(self.standard(batch)))
        words = self.encoder(self.text(batch.words), batch.mask)
        of_clip, of_word, of_both = self.trilinear
        scores = (clips @ of_clip)[:, :, None] + (words @ of_word)[:, None] + (clips * of_both) @ words.mT
        over_words = masked_softmax(scores, batch.mask[:, None])
        to_query = over_words @ words
        to_context = over_words @ (scores.softmax(1).mT @ clips)
        clips = self.joined(torch.cat([clips, to_query, clips * to_query, clips * to_context], -1))
        query = masked_softmax(self.word_weight(words).mT, batch.mask[:, None]) @ words
        return self.with_query(torch.cat([clips, query.expand_as(clips)], -1))

    def logits(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        clips = self.fuse(batch)
        highlight = self.highlighter(clips)
        clips = clips * highlight.sigmoid()
        starts = self.start_lstm(clips)[0]
        ends = self.end_lstm(starts)[0]
        return (
            self.start_head(torch.cat([starts, clips], -1))[..., 0],
            self.end_head(torch.cat([ends, clips], -1))[..., 0],
            highlight[..., 0],
        )

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        starts, ends, highlight = self.logits(batch)
        first, last = clip_bounds(batch.spans, starts.shape[1])
        labels = highlight_labels(first, last, starts.shape[1])
        return {
            "span": boundary_loss(starts, ends, first, last),
            "highlight": F.binary_cross_entropy_with_logits(highlight, labels, 1 + labels),
        }

    def spans(self, batch: Batch) -> Tensor:
        # The highest sum of logits is the highest product of probabilities.
        return best_ordered_pair(*self.logits(batch)[:2])
