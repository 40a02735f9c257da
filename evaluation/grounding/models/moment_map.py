"""What 2D-TAN and DCM share: a map whose cell (i, j) is the candidate from clip i to clip j."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import Batch, Grounder, SentenceLSTM, Shapes, span_iou

GRID = 16


def scaled_iou(ious: Tensor) -> Tensor:
    """The soft target: 0 up to an IoU of 0.5, rising to 1."""
    return (2 * ious - 1).clamp(0, 1)


class MapGrounder(Grounder):
    """Per-cell layers run on the list of the 136 valid cells; only convolutions see the square."""

    grid = GRID

    def __init__(self, shapes: Shapes, width: int, lstm_layers: int) -> None:
        super().__init__(shapes)
        self.clip = nn.Linear(shapes.video, width)
        self.lstm = SentenceLSTM(shapes.text, width, lstm_layers, bidirectional=False)
        first, last = torch.triu_indices(GRID, GRID)
        self.register_buffer("valid", torch.ones(GRID, GRID).triu(), persistent=False)
        self.register_buffer("places", first * GRID + last, persistent=False)
        self.register_buffer("candidates", torch.stack([first, last + 1], 1) / GRID, persistent=False)
        # Cells are built diagonal by diagonal, and this puts them in the order of `places`.
        self.register_buffer("order", ((last - first) * GRID + first).argsort().argsort(), persistent=False)

    def cells(self, batch: Batch) -> Tensor:
        clips = F.adaptive_avg_pool1d(self.clip(self.standard(batch)).relu().transpose(1, 2), GRID)
        return self.maxima(clips)

    def maxima(self, clips: Tensor) -> Tensor:
        """From [B, W, GRID], each cell's channel-wise maximum: [B, cells, W]."""
        diagonals = [clips]
        while diagonals[-1].shape[-1] > 1:
            diagonals.append(F.max_pool1d(diagonals[-1], 2, stride=1))
        return torch.cat(diagonals, -1).transpose(1, 2).index_select(1, self.order)

    def square(self, cells: Tensor) -> Tensor:
        flat = cells.new_zeros(len(cells), GRID * GRID, cells.shape[-1]).index_copy(1, self.places, cells)
        return flat.unflatten(1, (GRID, GRID)).permute(0, 3, 1, 2)

    def listed(self, square: Tensor) -> Tensor:
        return square.permute(0, 2, 3, 1).flatten(1, 2).index_select(1, self.places)

    def scores(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def map_loss(self, scores: Tensor, batch: Batch) -> Tensor:
        return F.binary_cross_entropy_with_logits(scores, scaled_iou(span_iou(self.candidates, batch.spans[:, None])))

    def spans(self, batch: Batch) -> Tensor:
        return self.candidates[self.scores(batch).argmax(1)]


def unit_length(cells: Tensor) -> Tensor:
    """To unit length, times √width: the next layer then sees values of about 1, as its initial weights expect."""
    return F.normalize(cells, dim=-1) * cells.shape[-1] ** 0.5
