"""From predictions and rows to a score that never stands alone."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from evaluation.blind import best_of, blind_ious
from evaluation.breakdown import breakdown, commonest
from evaluation.matching import matched
from evaluation.metrics import best_iou, interval, named, resampled_means, row_scores
from evaluation.predictions import Prediction, Predictions, by_id
from generation.labels import check_labels
from generation.rows import Rows, as_table, classes, spans

STATUSES = ("parsed", "clipped", "refused", "unreadable", "missing")


@dataclass(frozen=True)
class Marked:
    """Each row with its prediction, how that was read, and its IoU."""

    rows: pa.Table
    predictions: list[Prediction | None]
    statuses: list[str]
    spans: np.ndarray
    ious: np.ndarray


def score(predictions: Predictions, rows: Rows, fit: Rows | None = None, strict: bool = False) -> dict[str, Any]:
    """R1 and mIoU in percent, with 95% intervals and the blind baselines.

    The baselines are fitted on the training rows `fit`, or else on five folds of `rows`. A missing answer scores 0.
    `strict` counts a hit only above a threshold, and not on it, as some published figures do.
    """
    table = as_table(rows, "id", "video_id", "action", "verb")
    check_labels(table)
    marked = mark(by_id(predictions), table)
    return summary(marked, blind_ious(table, None if fit is None else as_table(fit, "action", "verb")), strict)


def mark(predictions: dict[str, Prediction], rows: pa.Table) -> Marked:
    ordered = matched(predictions, rows)
    queries = rows["query"].to_pylist() if "query" in rows.column_names else [None] * len(rows)
    readings = [
        prediction and prediction.read(duration, query)
        for prediction, duration, query in zip(ordered, spans(rows)[2].tolist(), queries, strict=True)
    ]
    given = np.array([reading.span if reading and reading.span else (np.nan, np.nan) for reading in readings])
    statuses = [reading.status if reading else "missing" for reading in readings]
    return Marked(rows, ordered, statuses, given, best_iou(given, rows))


def summary(marked: Marked, blind: dict[str, np.ndarray], strict: bool = False) -> dict[str, Any]:
    videos, video = classes(marked.rows, "video_id")
    best = best_of(blind)
    scores, lead = row_scores(marked.ious, strict), 100 * (marked.ious - blind[best])
    bounds = interval(resampled_means(np.column_stack([scores, lead]), video))
    counts = Counter(marked.statuses)
    return {
        "n": len(marked.rows),
        "videos": len(videos),
        **named(scores.mean(axis=0)),
        "threshold": ">" if strict else ">=",
        "ci": named(bounds[:-1], np.ndarray.tolist),
        "blind": {name: float(100 * ious.mean()) for name, ious in blind.items()},
        "blind_scores": {name: named(row_scores(ious, strict).mean(axis=0)) for name, ious in blind.items()},
        "lead": {"over": best, "mIoU": float(lead.mean()), "ci": bounds[-1].tolist()},
        "answers": {status: counts[status] for status in STATUSES},
        "cut_off": sum(prediction.cut_off for prediction in marked.predictions if prediction),
        "empty": dict(Counter(own.why_empty for own in marked.predictions if own and own.why_empty)),
        "commonest": commonest(
            marked.spans, [prediction.answer if prediction else None for prediction in marked.predictions]
        ),
        "by": breakdown(marked.rows, marked.ious, blind[best]),
    }
