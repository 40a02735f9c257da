"""From predictions and rows to a score that never stands alone."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.parsing.answers import Reading
from svlta.evaluation.scoring.blind import best_of
from svlta.evaluation.scoring.breakdown import breakdown, commonest
from svlta.evaluation.scoring.matching import matched
from svlta.evaluation.scoring.metrics import best_iou, interval, iou, named, resampled_means, row_scores
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.score import Score
from svlta.generation.rows.table import classes, spans

STATUSES = ("parsed", "clipped", "refused", "unreadable", "missing")


@dataclass(frozen=True)
class Marked:
    """Each row with its prediction, how that was read, and its IoU."""

    rows: pa.Table
    predictions: list[Prediction | None]
    statuses: list[str]
    spans: np.ndarray
    ious: np.ndarray


def mark_one(prediction: Prediction, row: Mapping[str, Any]) -> tuple[Reading, float]:
    """How one answer is read, and its IoU."""
    reading = prediction.read(row["duration"], row.get("query"))
    if reading.span is None:
        return reading, 0.0
    windows = np.array(row.get("windows") or [(row["start"], row["end"])], dtype=float)
    start, end = np.array(reading.span)
    return reading, float(iou(start, end, windows[:, 0], windows[:, 1]).max())


def mark(predictions: dict[str, Prediction], rows: pa.Table) -> Marked:
    ordered = matched(predictions, rows)
    queries = rows["query"].to_pylist() if "query" in rows.column_names else [None] * len(rows)
    readings = [
        prediction.read(duration, query) if prediction else None
        for prediction, duration, query in zip(ordered, spans(rows)[2].tolist(), queries, strict=True)
    ]
    given = np.array([reading.span if reading and reading.span else (np.nan, np.nan) for reading in readings])
    statuses = [_status_of_one_span(reading) for reading in readings]
    return Marked(rows, ordered, statuses, given, best_iou(given, rows))


def _status_of_one_span(reading: Reading | None) -> str:
    """Where the event always happens, to say that it does not is to refuse."""
    if reading is None:
        return "missing"
    return "refused" if reading.span_status == "absent" else reading.span_status


def summary(marked: Marked, blind: dict[str, np.ndarray], strict: bool = False) -> Score:
    videos, video = classes(marked.rows, "video_id")
    best = best_of(blind)
    scores, lead = row_scores(marked.ious, strict), 100 * (marked.ious - blind[best])
    bounds = interval(resampled_means(np.column_stack([scores, lead]), video))
    counts = Counter(marked.statuses)
    return Score(
        {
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
    )
