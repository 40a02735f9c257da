"""2D-TAN (Zhang et al., 2020): convolve across neighbouring candidates on the start-end map."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import Batch, Shapes
from svlta.evaluation.grounding.models.moment_map import MapGrounder, unit_length


class TAN(MapGrounder):
    def __init__(self, shapes: Shapes, width: int, context: int, layers: int, kernel: int, lstm_layers: int) -> None:
        super().__init__(shapes, width, lstm_layers)
        self.query = nn.Linear(width, width)
        self.cell = nn.Linear(width, width)
        self.head = nn.Linear(context, 1)
        self.context = nn.ModuleList()
        valid = self.valid[None, None]
        for layer in range(layers):
            # The map grows for half the layers and then shrinks: the same valid cells as padding all at once.
            padding = kernel - 1 if layer < layers // 2 else 0
            self.context.append(nn.Conv2d(context if layer else width, context, kernel, padding=padding))
            counts = F.conv2d(valid, torch.ones(1, 1, kernel, kernel), padding=padding)
            # Dividing by the count alone would erase the signal, so the window's size is multiplied back in.
            self.register_buffer(f"share{layer}", torch.where(counts > 0, kernel**2 / counts, 0), persistent=False)
            valid = (counts > 0).float()
        nn.init.constant_(self.head.bias, -3)

    def scores(self, batch: Batch) -> Tensor:
        return self.scores_of(self.cells(batch), self.lstm(batch.words, batch.mask)[1])

    def scores_of(self, cells: Tensor, sentence: Tensor) -> Tensor:
        square = self.square(unit_length(self.cell(cells) * self.query(sentence)[:, None]))
        for layer, convolution in enumerate(self.context):
            square = convolution(square).relu() * self.get_buffer(f"share{layer}")
        return self.head(self.listed(square)).squeeze(-1)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"map": self.map_loss(self.scores(batch), batch)}
