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


def as_ends(boxes: Tensor) -> Tensor:
    """From centre and width to start and end."""
    return boxes[..., :1] + boxes[..., 1:] * boxes.new_tensor([-0.5, 0.5])


def matched(boxes: Tensor, classes: Tensor, truth: Tensor) -> Tensor:
    """With one true span, the best assignment is the cheapest anchor."""
    iou = span_iou(as_ends(boxes), as_ends(truth)[:, None], generalised=True)
    return (10 * (boxes - truth[:, None]).abs().sum(-1) - iou - 4 * classes.softmax(-1)[..., 0]).argmin(1)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.out, self.dropout = (
            Attention(width, heads, dropout),
            nn.Linear(width, width),
            nn.Dropout(dropout),
        )
        self.forward_branch = nn.Sequential(
            nn.Linear(width, hidden), nn.PReLU(), self.dropout, nn.Linear(hidden, width), self.dropout
        )
        self.first, self.last = nn.LayerNorm(width), nn.LayerNorm(width)

    def read_words(self, clips: Tensor, places: Tensor, words: Tensor, real: Tensor) -> Tensor:
        clips = clips + self.dropout(self.out(self.attention(clips + places, words, words, real)))
        return self.last(clips + self.forward_branch(self.first(clips)))

    def read_itself(self, x: Tensor, places: Tensor) -> Tensor:
        return self.first(x + self.dropout(self.out(self.attention(x + places, x + places, x))))

    def finish(self, x: Tensor) -> Tensor:
        return self.last(x + self.forward_branch(x))


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float, is_first: bool) -> None:
        super().__init__(width, heads, hidden, dropout)
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.query, self.query_code, self.key, self.key_place, self.value, self.merge = (
            nn.Linear(width, width) for _ in range(6)
        )
        self.query_place = nn.Linear(width, width) if is_first else None

    def decode(self, content: Tensor, places: Tensor, code: Tensor, clips: Tensor, clip_places: Tensor) -> Tensor:
        content = self.read_itself(content, places)
        queries, keys, key_places = self.query(content), self.key(clips), self.key_place(clip_places).expand_as(clips)
        if self.query_place:
            queries, keys = queries + self.query_place(places), keys + key_places
        # Each head sets a content part beside a position part.
        queries, keys = (
            torch.cat([part.unflatten(-1, (self.heads, -1)) for part in parts], -1).flatten(-2)
            for parts in ((queries, self.query_code(code)), (keys, key_places))
        )
        return self.finish(
            self.norm(content + self.dropout(self.merge(attend(queries, keys, self.value(clips), self.heads))))
        )


class QDDETR(Grounder):
    weights: ClassVar = {"l1": 10, "class": 4, "hinge": 2, "contrast": 1 / 12}

    def __init__(
        self, shapes: Shapes, width: int, heads: int, hidden: int, layers: int, dropout: float, input_dropout: float
    ) -> None:
        super().__init__(shapes)
        self.width, sizes = width, (width, heads, hidden, dropout)

        def stage(size: int) -> list[nn.Module]:
            return [nn.LayerNorm(size), nn.Dropout(input_dropout), nn.Linear(size, width)]

        self.video, self.text = (
            nn.Sequential(*stage(size), nn.ReLU(), *stage(width)) for size in (shapes.video + 2, shapes.text)
        )
        self.cross, self.encoder = (nn.ModuleList(Layer(*sizes) for _ in range(layers)) for _ in range(2))
        self.decoder = nn.ModuleList(DecoderLayer(*sizes, is_first=not layer) for layer in range(2))
        self.token, self.token_place, self.anchors = (
            nn.Parameter(torch.randn(*shape)) for shape in ((1, width), (1, width), (ANCHORS, 2))
        )
        self.salient_clip, self.salient_token = nn.Linear(width, width), nn.Linear(width, width)
        self.anchor_place, self.code_scale, self.code_width = (
            mlp(width, width, width),
            mlp(width, width, width),
            mlp(width, width, 1),
        )
        self.refine, self.offset = (mlp(width, width, width, 2) for _ in range(2))
        self.norm, self.classify = nn.LayerNorm(width), nn.Linear(width, 2)
        for last in (self.refine[-1], self.offset[-1]):
            nn.init.zeros_(last.weight)
        edges = torch.linspace(0, 1, shapes.clips + 1)
        self.register_buffer("edges", torch.stack([edges[:-1], edges[1:]], 1), persistent=False)
        self.register_buffer("places", sine_code(edges[1:], width), persistent=False)

    def inputs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        # At unit length, or hundreds of features would drown the two numbers that say where a clip is.
        clips = torch.cat([F.normalize(self.standard(batch), dim=-1), self.edges.expand(len(batch.clips), -1, -1)], -1)
        return self.video(clips), self.text(batch.words)

    def read_query(self, clips: Tensor, words: Tensor, real: Tensor) -> Tensor:
        for layer in self.cross:
            clips = layer.read_words(clips, self.places, words, real)
        return clips

    def encode(self, clips: Tensor, words: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The clips, and each one's saliency."""
        x = torch.cat([self.token.expand(len(clips), 1, -1), self.read_query(clips, words, real)], 1)
        for layer in self.encoder:
            x = layer.finish(layer.read_itself(x, torch.cat([self.token_place, self.places])))
        return x[:, 1:], (self.salient_clip(x[:, 1:]) * self.salient_token(x[:, :1])).sum(-1) / self.width**0.5

    def decode(self, clips: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each decoder layer's centres and widths, and class logits."""
        logits, content = self.anchors.expand(len(clips), -1, -1), clips.new_zeros(len(clips), ANCHORS, self.width)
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
            outputs.append(((logits + self.offset(self.norm(content))).sigmoid(), self.classify(self.norm(content))))
            if layer is not self.decoder[-1]:
                logits = logits.detach() + self.refine(content)
                anchors = logits.sigmoid().detach()
        return outputs

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        video, words = self.inputs(batch)
        clips, saliency = self.encode(video, words, batch.real)
        wrong = self.encode(video.roll(-1, 0), words, batch.real)[1]
        truth = torch.stack([batch.spans.mean(1), batch.spans.diff(dim=1)[:, 0]], 1)
        layers = [_span_losses(boxes, classes, truth) for boxes, classes in self.decode(clips)]
        return {name: sum(terms[name] for terms in layers) for name in layers[0]} | _saliency_losses(
            saliency, wrong, batch
        )

    def spans(self, batch: Batch) -> Tensor:
        boxes, classes = self.decode(self.encode(*self.inputs(batch), batch.real)[0])[-1]
        return as_ends(boxes[torch.arange(len(boxes)), classes.softmax(-1)[..., 0].argmax(1)]).clamp(0, 1)


def _span_losses(boxes: Tensor, classes: Tensor, truth: Tensor) -> dict[str, Tensor]:
    best = matched(boxes.detach(), classes.detach(), truth)
    chosen, background = boxes[torch.arange(len(boxes)), best], 1 - F.one_hot(best, ANCHORS)
    return {
        "l1": F.l1_loss(chosen, truth),
        "iou": 1 - span_iou(as_ends(chosen), as_ends(truth), generalised=True).mean(),
        "class": (F.cross_entropy(classes.mT, background, reduction="none") * (1 - 0.9 * background)).mean(),
    }


def _saliency_losses(saliency: Tensor, wrong: Tensor, batch: Batch) -> dict[str, Tensor]:
    moment = inside(*clip_bounds(batch.spans, saliency.shape[1]), saliency.shape[1])
    within, without = (
        saliency.gather(1, torch.multinomial(mask + 1e-9, 2, replacement=True)) for mask in (moment, ~moment)
    )
    rivals = torch.cat([saliency, wrong.masked_fill(~batch.foreign[:, None], -1e4)], 1) / 0.5
    return {
        "hinge": ((0.2 + without - within).relu().mean(1) * ~moment.all(1)).mean(),
        "wrong_query": (F.softplus(wrong).sum(1) * batch.foreign).mean(),
        "contrast": -((rivals.log_softmax(1)[:, : moment.shape[1]] * moment).sum(1) / moment.sum(1)).mean(),
    }
