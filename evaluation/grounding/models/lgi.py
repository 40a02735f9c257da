"""LGI (Mun et al., 2020): several phrases, each with local and then global context, and direct regression."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import (
    AdditiveAttention,
    Attention,
    Batch,
    Grounder,
    SentenceLSTM,
    Shapes,
    clip_bounds,
    inside,
    mlp,
)

PHRASES = 3


def distinctness(attentions: Tensor) -> Tensor:
    gram = attentions @ attentions.mT
    return (gram - 0.3 * torch.eye(PHRASES, device=gram.device)).square().sum((1, 2)).mean()


class LGI(Grounder):
    def __init__(
        self, shapes: Shapes, width: int, lstm_layers: int, kernel: int, dropout: float, smoothing: float
    ) -> None:
        super().__init__(shapes)
        self.smoothing = smoothing
        stacked_width = PHRASES * width

        def per_phrase(size: int = 1) -> nn.Conv1d:
            """Separate weights for each phrase, as one grouped convolution."""
            return nn.Conv1d(stacked_width, stacked_width, size, padding=size // 2, groups=PHRASES)

        self.video = nn.Linear(shapes.video, width)
        self.dropout = nn.Dropout(dropout)
        # Positions start as ramps, from which a time can be read at once. From noise, that takes hundreds of epochs.
        self.positions = nn.Parameter(torch.linspace(-2, 2, shapes.clips)[:, None] * torch.randn(width))
        self.lstm = SentenceLSTM(shapes.text, width, lstm_layers, bidirectional=True, dropout=dropout)
        self.steps = nn.ModuleList(nn.Linear(width, width) for _ in range(PHRASES))
        self.guide = nn.Linear(2 * width, width)
        self.over_words = AdditiveAttention(width, width // 2, guided=True)
        self.clip = nn.Linear(width, stacked_width)
        self.phrase = per_phrase()
        self.fused = per_phrase()
        self.local = nn.Sequential(
            per_phrase(kernel),
            nn.BatchNorm1d(stacked_width),
            nn.ReLU(),
            per_phrase(kernel),
            nn.BatchNorm1d(stacked_width),
        )
        self.over_phrases = AdditiveAttention(width, width // 2, guided=False)
        self.over_time = AdditiveAttention(width, width // 2, guided=False)
        self.globals = nn.ModuleList(Attention(width, 4) for _ in range(2))
        self.head = nn.Sequential(nn.Linear(width, width), mlp(width, width, 2), nn.Sigmoid())

    def phrases(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each phrase is drawn from the words in the light of the one before: [B, PHRASES, W], and its attention."""
        words, sentence = self.lstm(batch.words, batch.mask)
        phrases = [torch.zeros_like(sentence)]
        attentions = []
        for step in self.steps:
            guide = self.guide(torch.cat([step(sentence), phrases[-1]], -1)).relu()
            attentions.append(self.over_words(words, batch.mask, guide[:, None]))
            phrases.append((attentions[-1] @ words)[:, 0])
        return torch.stack(phrases[1:], 1), torch.cat(attentions, 1)

    def local_context(self, batch: Batch, phrases: Tensor) -> Tensor:
        """[B, PHRASES, W, T]."""
        clips = self.dropout(self.video(self.standard(batch)).relu()) + self.dropout(self.positions.relu())
        clips = self.clip(clips).relu().mT
        phrases = self.phrase(phrases.flatten(1)[..., None]).relu()
        fused = self.fused(clips * phrases).relu()
        return (fused + self.local(fused)).relu().unflatten(1, (PHRASES, -1))

    def global_context(self, streams: Tensor, phrases: Tensor) -> Tensor:
        clips = (self.over_phrases(phrases).mT[..., None] * streams).sum(1).mT
        for attention in self.globals:
            clips = clips + attention(clips, clips, clips)
        return clips

    def regress(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        phrases, over_words = self.phrases(batch)
        clips = self.global_context(self.local_context(batch, phrases), phrases)
        over_time = self.over_time(clips)
        return self.head((over_time @ clips)[:, 0]), over_time[:, 0], over_words

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        spans, over_time, over_words = self.regress(batch)
        moment = inside(*clip_bounds(batch.spans, over_time.shape[1]), over_time.shape[1])
        return {
            "regression": 2 * F.smooth_l1_loss(spans, batch.spans, beta=self.smoothing),
            "guidance": -((over_time.clamp_min(1e-8).log() * moment).sum(1) / moment.sum(1)).mean(),
            "distinctness": distinctness(over_words),
        }

    def spans(self, batch: Batch) -> Tensor:
        # Nothing makes the start come first, so the two are put in order.
        return self.regress(batch)[0].sort(1).values
