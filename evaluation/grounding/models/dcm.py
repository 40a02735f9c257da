"""DCM (Yang et al., 2021): split each candidate into content and location, and intervene on location."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import Batch, Shapes, attend, sine_code
from svlta.evaluation.grounding.models.moment_map import GRID, MapGrounder, unit_length

_SAMPLED_CELLS = 256  # for the distance correlation, whose cost is quadratic


def distance_correlation(one: Tensor, other: Tensor) -> Tensor:
    def centred(points: Tensor) -> Tensor:
        distances = torch.cdist(points.float(), points.float())
        return distances - distances.mean(0) - distances.mean(1, keepdim=True) + distances.mean()

    a, b = centred(one), centred(other)
    return ((a * b).mean().clamp_min(1e-12) / ((a * a).mean() * (b * b).mean() + 1e-12).sqrt()).sqrt()


class DCM(MapGrounder):
    weights: ClassVar = {"independence": 1e-3, "size": 1e-5}

    def __init__(self, shapes: Shapes, width: int, context: int, lstm_layers: int, dropout: float) -> None:
        super().__init__(shapes, width, lstm_layers)
        self.dropout = dropout
        self.content = nn.Linear(width, width)
        self.location = nn.Linear(width, width)
        self.query = nn.Linear(width, width)
        self.ask_sentence = nn.Linear(width, width)
        self.ask_content = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.context = nn.ModuleList(
            nn.Conv2d(context if layer else width, context, 5, padding=2) for layer in range(3)
        )
        self.skip = nn.Linear(width, context)
        self.head = nn.Linear(context, 1)
        ends = self.candidates + torch.tensor([1 / GRID, 0])
        self.register_buffer("codes", sine_code(ends, width // 2).flatten(1), persistent=False)
        nn.init.constant_(self.head.bias, -3)

    def disentangle(self, batch: Batch) -> tuple[Tensor, Tensor]:
        cells = self.cells(batch)
        return self.content(cells), self.location(cells).tanh()

    def adjust(self, content: Tensor, location: Tensor, sentence: Tensor) -> Tensor:
        """Each cell looks at every location, which stays on at inference."""
        queries = self.ask_sentence(sentence.relu())[:, None] + self.ask_content(content.relu())
        values = self.value(location).relu()
        dropout = self.dropout if self.training else 0.0
        return content + attend(queries, self.key(location), values, heads=4, dropout=dropout) + values

    def scores_of(self, content: Tensor, location: Tensor, sentence: Tensor) -> Tensor:
        fused = unit_length(self.adjust(content, location, sentence) * self.query(sentence)[:, None])
        square = self.square(fused)
        for convolution in self.context:
            square = convolution(square).relu() * self.valid
        return self.head(self.listed(square) + self.skip(fused).relu()).squeeze(-1)

    def scores(self, batch: Batch) -> Tensor:
        content, location = self.disentangle(batch)
        _, sentence = self.lstm(batch.words, batch.mask)
        return self.scores_of(content, location, sentence)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        content, location = self.disentangle(batch)
        _, sentence = self.lstm(batch.words, batch.mask)
        elsewhere = self.scores_of(content.roll(-1, 0), location.roll(-1, 0), sentence)
        sampled = torch.randperm(content.shape[0] * content.shape[1], device=content.device)[:_SAMPLED_CELLS]
        return {
            "map": self.map_loss(self.scores_of(content, location, sentence), batch),
            "other_video": (F.softplus(elsewhere).mean(1) * batch.foreign).mean(),
            "location": (location - self.codes).norm(dim=-1).mean(),
            "independence": distance_correlation(content.flatten(0, 1)[sampled], location.flatten(0, 1)[sampled]),
            "size": content.norm() + location.norm(),
        }
