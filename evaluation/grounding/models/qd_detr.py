"""QD-DETR (Moon et al., 2023): clips read the words before one another, and wrong queries must find nothing salient."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from svlta.evaluation.grounding.models.blocks import (
    Attention,
    Batch,
    Grounder,
    Shapes,
    attend,
    clip_bounds,
    inside,
    mlp,
    sine_code,
    span_iou,
)

ANCHORS = 10
# Saliency starts this low. From 0, the wrong query's loss would swamp the others in the first steps.
_SALIENCY_PRIOR = -6
# The sine and cosine of the two fastest waves: where they are in an anchor's code, and in a clip's.
_ANCHOR_WAVES, _CLIP_WAVES = (0, 1, 2, 3), (0, 1, 4, 5)
_LOCALITY = 3


def as_ends(boxes: Tensor) -> Tensor:
    """From centre and width to start and end."""
    return boxes[..., :1] + boxes[..., 1:] * boxes.new_tensor([-0.5, 0.5])


def even_anchors() -> Tensor:
    """Centres and widths, evenly along the video, each reaching its neighbours' centres.

    Random ones, as in the reference, bunch together. Several then compete for the same moments, the match moves
    between them, and the surest one is often not the one that has learned the span.
    """
    centres = (torch.arange(ANCHORS) + 0.5) / ANCHORS
    widths = torch.full_like(centres, 2 / ANCHORS)
    return torch.stack([centres, widths], 1)


def matched(boxes: Tensor, classes: Tensor, truth: Tensor) -> Tensor:
    """With one true span, the best assignment is the cheapest anchor."""
    iou = span_iou(as_ends(boxes), as_ends(truth)[:, None], generalised=True)
    distance = (boxes - truth[:, None]).abs().sum(-1)
    confidence = classes.softmax(-1)[..., 0]
    return (10 * distance - iou - 4 * confidence).argmin(1)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(width, heads, dropout)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)
        self.forward_branch = nn.Sequential(
            nn.Linear(width, hidden),
            nn.PReLU(),
            self.dropout,
            nn.Linear(hidden, width),
            self.dropout,
        )
        self.first = nn.LayerNorm(width)
        self.last = nn.LayerNorm(width)

    def read_words(self, clips: Tensor, places: Tensor, words: Tensor, mask: Tensor) -> Tensor:
        clips = clips + self.dropout(self.out(self.attention(clips + places, words, words, mask)))
        return self.last(clips + self.forward_branch(self.first(clips)))

    def read_itself(self, x: Tensor, places: Tensor) -> Tensor:
        return self.first(x + self.dropout(self.out(self.attention(x + places, x + places, x))))

    def finish(self, x: Tensor) -> Tensor:
        return self.last(x + self.forward_branch(x))


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float, is_first: bool) -> None:
        super().__init__(width, heads, hidden, dropout)
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.query_code = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.key_place = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.merge = nn.Linear(width, width)
        self.query_place = nn.Linear(width, width) if is_first else None
        self._start_local()

    @torch.no_grad()
    def _start_local(self) -> None:
        """Every head begins by attending to the clips around its anchor.

        From random weights all anchors see the same, so none can learn to outrank the others until chance parts them.
        """
        for projection, waves in ((self.query_code, _ANCHOR_WAVES), (self.key_place, _CLIP_WAVES)):
            by_head = projection.weight.unflatten(0, (self.heads, -1))
            by_head[:, : len(waves)] = _LOCALITY * F.one_hot(torch.tensor(waves), projection.in_features)

    def decode(self, content: Tensor, places: Tensor, code: Tensor, clips: Tensor, clip_places: Tensor) -> Tensor:
        content = self.read_itself(content, places)
        queries = self.query(content)
        keys = self.key(clips)
        key_places = self.key_place(clip_places).expand_as(clips)
        if self.query_place:
            queries = queries + self.query_place(places)
            keys = keys + key_places
        queries = self._side_by_side(queries, self.query_code(code))
        keys = self._side_by_side(keys, key_places)
        attended = self.merge(attend(queries, keys, self.value(clips), self.heads))
        return self.finish(self.norm(content + self.dropout(attended)))

    def _side_by_side(self, content: Tensor, position: Tensor) -> Tensor:
        """Each head gets its part of the content beside its part of the position."""
        parts = [part.unflatten(-1, (self.heads, -1)) for part in (content, position)]
        return torch.cat(parts, -1).flatten(-2)


def input_projection(size: int, width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(size),
        nn.Dropout(dropout),
        nn.Linear(size, width),
        nn.ReLU(),
        nn.LayerNorm(width),
        nn.Dropout(dropout),
        nn.Linear(width, width),
    )


class QDDETR(Grounder):
    weights: ClassVar = {"l1": 10, "class": 4, "hinge": 2, "contrast": 1 / 12}

    def __init__(
        self, shapes: Shapes, width: int, heads: int, hidden: int, layers: int, dropout: float, input_dropout: float
    ) -> None:
        super().__init__(shapes)
        self.width = width
        self.video = input_projection(shapes.video + 2, width, input_dropout)
        self.text = input_projection(shapes.text, width, input_dropout)
        self.cross = nn.ModuleList(Layer(width, heads, hidden, dropout) for _ in range(layers))
        self.encoder = nn.ModuleList(Layer(width, heads, hidden, dropout) for _ in range(layers))
        self.decoder = nn.ModuleList(
            DecoderLayer(width, heads, hidden, dropout, is_first=layer == 0) for layer in range(2)
        )
        self.token = nn.Parameter(torch.randn(1, width))
        self.token_place = nn.Parameter(torch.randn(1, width))
        self.anchors = nn.Parameter(even_anchors().logit())
        self.salient_clip = nn.Linear(width, width)
        self.salient_token = nn.Linear(width, width)
        self.anchor_place = mlp(width, width, width)
        self.code_scale = mlp(width, width, width)
        self.code_width = mlp(width, width, 1)
        self.refine = mlp(width, width, width, 2)
        self.offset = mlp(width, width, width, 2)
        self.norm = nn.LayerNorm(width)
        self.classify = nn.Linear(width, 2)
        for last in (self.refine[-1], self.offset[-1], self.code_scale[-1]):
            nn.init.zeros_(last.weight)
        nn.init.ones_(self.code_scale[-1].bias)
        edges = torch.linspace(0, 1, shapes.clips + 1)
        self.register_buffer("edges", torch.stack([edges[:-1], edges[1:]], 1), persistent=False)
        self.register_buffer("places", sine_code(edges[1:], width), persistent=False)

    def inputs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        # At unit length, or hundreds of features would drown the two numbers that say where a clip is.
        clips = torch.cat([F.normalize(self.standard(batch), dim=-1), self.edges.expand(len(batch.clips), -1, -1)], -1)
        return self.video(clips), self.text(batch.words)

    def read_query(self, clips: Tensor, words: Tensor, mask: Tensor) -> Tensor:
        for layer in self.cross:
            clips = layer.read_words(clips, self.places, words, mask)
        return clips

    def encode(self, clips: Tensor, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The clips, and each one's saliency."""
        x = torch.cat([self.token.expand(len(clips), 1, -1), self.read_query(clips, words, mask)], 1)
        for layer in self.encoder:
            x = layer.finish(layer.read_itself(x, torch.cat([self.token_place, self.places])))
        products = (self.salient_clip(x[:, 1:]) * self.salient_token(x[:, :1])).sum(-1)
        return x[:, 1:], products / self.width**0.5 + _SALIENCY_PRIOR

    def decode(self, clips: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each decoder layer's centres and widths, and class logits."""
        logits = self.anchors.expand(len(clips), -1, -1)
        content = clips.new_zeros(len(clips), ANCHORS, self.width)
        outputs: list[tuple[Tensor, Tensor]] = []
        anchors = logits.sigmoid()
        for layer in self.decoder:
            code = sine_code(anchors, self.width // 2).flatten(-2)
            scaled = (
                code
                * (self.code_scale(content) if outputs else 1)
                * self.code_width(content).sigmoid()
                / anchors[..., 1:].clamp_min(1e-3)
            )
            content = layer.decode(content, self.anchor_place(code), scaled, clips, self.places)
            boxes = (logits + self.offset(self.norm(content))).sigmoid()
            classes = self.classify(self.norm(content))
            outputs.append((boxes, classes))
            if layer is not self.decoder[-1]:
                logits = logits.detach() + self.refine(content)
                anchors = logits.sigmoid().detach()
        return outputs

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        video, words = self.inputs(batch)
        clips, saliency = self.encode(video, words, batch.mask)
        wrong = self.encode(video.roll(-1, 0), words, batch.mask)[1]
        truth = torch.stack([batch.spans.mean(1), batch.spans.diff(dim=1)[:, 0]], 1)
        layers = [_span_losses(boxes, classes, truth) for boxes, classes in self.decode(clips)]
        span_losses = {name: sum(terms[name] for terms in layers) for name in layers[0]}
        return span_losses | _saliency_losses(saliency, wrong, batch)

    def spans(self, batch: Batch) -> Tensor:
        clips, _ = self.encode(*self.inputs(batch), batch.mask)
        boxes, classes = self.decode(clips)[-1]
        surest = classes.softmax(-1)[..., 0].argmax(1)
        return as_ends(boxes[torch.arange(len(boxes)), surest]).clamp(0, 1)


def _span_losses(boxes: Tensor, classes: Tensor, truth: Tensor) -> dict[str, Tensor]:
    best = matched(boxes.detach(), classes.detach(), truth)
    chosen = boxes[torch.arange(len(boxes)), best]
    background = 1 - F.one_hot(best, ANCHORS)
    return {
        "l1": F.l1_loss(chosen, truth),
        "iou": 1 - span_iou(as_ends(chosen), as_ends(truth), generalised=True).mean(),
        "class": (F.cross_entropy(classes.mT, background, reduction="none") * (1 - 0.9 * background)).mean(),
    }


def _saliency_losses(saliency: Tensor, wrong: Tensor, batch: Batch) -> dict[str, Tensor]:
    moment = inside(*clip_bounds(batch.spans, saliency.shape[1]), saliency.shape[1])
    within = saliency.gather(1, torch.multinomial(moment + 1e-9, 2, replacement=True))
    without = saliency.gather(1, torch.multinomial(~moment + 1e-9, 2, replacement=True))
    rivals = torch.cat([saliency, wrong.masked_fill(~batch.foreign[:, None], -1e4)], 1) / 0.5
    return {
        "hinge": ((0.2 + without - within).relu().mean(1) * ~moment.all(1)).mean(),
        "wrong_query": (F.softplus(wrong).sum(1) * batch.foreign).mean(),
        "contrast": -((rivals.log_softmax(1)[:, : moment.shape[1]] * moment).sum(1) / moment.sum(1)).mean(),
    }
