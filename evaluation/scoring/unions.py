"""The IoU of answers that are lists of spans: that of one list's union with the other's."""

from collections.abc import Sequence

import numpy as np

from svlta.generation.rows.span_lists import Spans


def merged(spans: Spans) -> np.ndarray:
    """The same times as spans that do not overlap: [spans, 2]."""
    apart: list[list[float]] = []
    for start, end in sorted(spans):
        if apart and start <= apart[-1][1]:
            apart[-1][1] = max(apart[-1][1], end)
        else:
            apart.append([start, end])
    return np.array(apart, dtype=float).reshape(-1, 2)


def padded(lists: Sequence[Spans]) -> np.ndarray:
    """Each list merged, and filled up with spans of no length: [lists, spans, 2]."""
    each = list(map(merged, lists))
    filled = np.zeros((len(each), max(map(len, each), default=0), 2))
    for row, spans in zip(filled, each, strict=True):
        row[: len(spans)] = spans
    return filled


def union_iou(given: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Of merged lists, each [..., spans, 2]. Two that cover no time agree, and score 1."""
    one, other = given[..., :, None, :], true[..., None, :, :]
    overlaps = np.minimum(one[..., 1], other[..., 1]) - np.maximum(one[..., 0], other[..., 0])
    overlap = np.maximum(overlaps, 0).sum(axis=(-2, -1))
    union = _length(given) + _length(true) - overlap
    return np.where(union > 0, overlap / np.maximum(union, 1e-12), 1.0)


def _length(spans: np.ndarray) -> np.ndarray:
    return (spans[..., 1] - spans[..., 0]).sum(axis=-1)
