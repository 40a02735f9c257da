"""Shuffling (Hao et al., 2022): move the moment elsewhere in its video, and require the same match there."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import (
    AdditiveAttention,
    Batch,
    Grounder,
    SentenceLSTM,
    Shapes,
    best_ordered_pair,
    boundary_loss,
    clip_bounds,
    inside,
    mlp,
)


def moved(first: Tensor, last: Tensor, clips: int) -> tuple[Tensor, Tensor]:
    """Cut each moment out and put it back at a uniform place: each new clip's old index, and the new first clip."""
    length = (last - first + 1)[:, None]
    index = torch.arange(clips, device=first.device)
    start = (torch.rand(length.shape, device=first.device) * (clips - length + 1)).long()
    rest = index - length * (index >= start)
    sources = torch.where(
        (start <= index) & (index < start + length),
        index - start + first[:, None],
        rest + length * (rest >= first[:, None]),
    )
    return sources, start[:, 0]


def consistency(original: Tensor, copy: Tensor, sources: Tensor, moment: Tensor) -> Tensor:
    """The KL divergence between the two matchings inside the moment, clip by clip."""
    back = torch.zeros_like(copy).scatter(1, sources, copy)
    one, other = (logits.float().masked_fill(~moment, -1e4).log_softmax(1) for logits in (original, back))
    return F.kl_div(other, one, reduction="batchmean", log_target=True)


class Block(nn.Module):
    """A bidirectional LSTM over the clips, gated by the words."""

    def __init__(self, size: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            size, width // 2, layers, batch_first=True, bidirectional=True, dropout=dropout if layers > 1 else 0
        )
        self.over_words = AdditiveAttention(width, width, guided=True)
        self.gate = nn.Linear(width, width)

    def forward(self, clips: Tensor, words: Tensor, mask: Tensor) -> Tensor:
        clips = self.lstm(clips)[0]
        return clips * self.gate(self.over_words(words, mask, clips) @ words).sigmoid()


class Shuffling(Grounder):
    def __init__(self, shapes: Shapes, width: int, lstm_layers: int, dropout: float) -> None:
        super().__init__(shapes)
        self.grid = shapes.clips
        self.text = nn.Linear(shapes.text, width)
        self.lstm = SentenceLSTM(width, width, lstm_layers, bidirectional=True, dropout=dropout)
        self.video = nn.Linear(shapes.video, width)
        self.blocks = nn.ModuleList(Block(width, width, lstm_layers, dropout) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.match = mlp(2 * width, 2 * width, 1)
        self.start = nn.Sequential(nn.Linear(2 * width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1))
        self.end = nn.Sequential(nn.Linear(2 * width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1))
        self.neighbours = nn.Linear(2 * width, width)
        self.order = nn.Sequential(nn.Dropout(dropout), nn.Linear(3 * width, 2))

    def encode(self, clips: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """For one or more copies of the batch's videos: the clips, each beside the sentence, and its matching logit."""
        words, sentence = self.lstm(self.text(batch.words), batch.mask)
        copies = len(clips) // len(words)
        words, sentence, mask = (torch.cat([part] * copies) for part in (words, sentence, batch.mask))
        for block in self.blocks:
            clips = block(clips, words, mask)
        clips = self.norm(clips)
        joined = torch.cat([clips, sentence[:, None].expand_as(clips)], -1)
        return clips, joined, self.match(joined)

    def boundaries(self, joined: Tensor, match: Tensor) -> tuple[Tensor, Tensor]:
        return self.start(joined * match)[..., 0], self.end(joined * match)[..., 0]

    def is_shuffled(self, clips: Tensor, first: Tensor, last: Tensor) -> Tensor:
        count = clips.shape[1]
        up_to = inside(torch.zeros_like(first), first, count)
        moment = inside(first, last, count)
        onwards = inside(last, torch.full_like(last, count), count)
        masks = torch.stack([up_to, moment, onwards], 1).to(clips.dtype)
        before, during, after = (masks / masks.sum(-1, keepdim=True) @ clips).unbind(1)
        pairs = (self.neighbours(torch.cat(pair, -1)).relu() for pair in ((before, during), (during, after)))
        return self.order(torch.cat([*pairs, during], -1))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        video = self.video(self.standard(batch))
        size, count, _ = video.shape
        first, last = clip_bounds(batch.spans, count)
        sources, start = moved(first, last, count)
        shuffled = video.gather(1, sources[..., None].expand_as(video))
        # The videos and their shuffled copies go through as one batch of twice the size.
        clips, joined, match = self.encode(torch.cat([video, shuffled]), batch)
        firsts = torch.cat([first, start])
        lasts = torch.cat([last, start + last - first])
        moments = inside(firsts, lasts, count)
        is_copy = torch.arange(2 * size, device=video.device) // size
        return {
            "span": boundary_loss(*self.boundaries(joined[:size], match[:size]), first, last),
            "matching": 2 * F.binary_cross_entropy_with_logits(match[..., 0], moments.float()),
            "consistency": consistency(match[:size, :, 0], match[size:, :, 0], sources, moments[:size]),
            "order": F.cross_entropy(self.is_shuffled(clips, firsts, lasts), is_copy),
        }

    def spans(self, batch: Batch) -> Tensor:
        _, joined, match = self.encode(self.video(self.standard(batch)), batch)
        starts, ends = self.boundaries(joined, match)
        return best_ordered_pair(starts.softmax(1), ends.softmax(1))
