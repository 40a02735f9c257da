"""From predictions and rows to a score that never stands alone."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from svlta.evaluation.parsing.answers import Reading
from svlta.evaluation.scoring.blind import best_of
from svlta.evaluation.scoring.breakdown import breakdown, commonest, horizon, said_never
from svlta.evaluation.scoring.matching import matched
from svlta.evaluation.scoring.metrics import best_iou, interval, named, resampled_means, row_scores
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.score import Score
from svlta.evaluation.scoring.unions import merged, union_iou
from svlta.generation.rows.span_lists import Spans, has_spans, has_windows, true_spans
from svlta.generation.rows.table import classes

STATUSES = ("parsed", "clipped", "absent", "refused", "unreadable", "missing")


@dataclass(frozen=True)
class Marked:
    """Each row with its prediction, how that was read, and its IoU."""

    rows: pa.Table
    predictions: list[Prediction | None]
    readings: list[Reading | None]
    statuses: list[str]
    given: list[Spans | None]
    """None where there is no answer to score. An empty list is the answer "never"."""
    ious: np.ndarray


def mark(predictions: dict[str, Prediction], rows: pa.Table) -> Marked:
    ordered = matched(predictions, rows)
    queries = rows["query"].to_pylist() if "query" in rows.column_names else [None] * len(rows)
    durations = rows["duration"].cast(pa.float64()).to_pylist()
    lists_count = has_spans(rows) or has_windows(rows) or any(own and own.has_alternatives for own in ordered)
    readings = [
        prediction.read(duration, query, lists_count) if prediction else None
        for prediction, duration, query in zip(ordered, durations, queries, strict=True)
    ]
    as_list = has_spans(rows)
    counted = [what_counts(reading, as_list) for reading in readings]
    given = [spans for _, spans in counted]
    return Marked(rows, ordered, readings, [status for status, _ in counted], given, _ious(given, rows))


def what_counts(reading: Reading | None, as_list: bool) -> tuple[str, Spans | None]:
    """Its status, and the spans that count: all that it gives `as_list`, and else its one answer."""
    if reading is None:
        return "missing", None
    if as_list:
        return reading.status, reading.spans if reading.spans or reading.status == "absent" else None
    # Where the event always happens, to say that it does not is to refuse.
    status = "refused" if reading.span_status == "absent" else reading.span_status
    return status, (reading.span,) if reading.span else None


def _ious(given: list[Spans | None], rows: pa.Table) -> np.ndarray:
    if not has_spans(rows):
        return best_iou(np.array([own[0] if own else (np.nan, np.nan) for own in given]), rows)
    pairs = zip(given, true_spans(rows), strict=True)
    return np.array([0.0 if own is None else union_iou(merged(own), merged(true)) for own, true in pairs])


def summary(marked: Marked, blind: dict[str, np.ndarray], strict: bool = False) -> Score:
    videos, video = classes(marked.rows, "video_id")
    best = best_of(blind)
    scores, lead = row_scores(marked.ious, strict), 100 * (marked.ious - blind[best])
    bounds = interval(resampled_means(np.column_stack([scores, lead]), video))
    counts = Counter(marked.statuses)
    are_lists = has_spans(marked.rows)
    answers = [prediction.answer if prediction else None for prediction in marked.predictions]
    by = breakdown(marked.rows, marked.given, scores, blind[best])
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
            "answers": {status: counts[status] for status in STATUSES if are_lists or status != "absent"},
            "cut_off": sum(prediction.cut_off for prediction in marked.predictions if prediction),
            "empty": dict(Counter(own.why_empty for own in marked.predictions if own and own.why_empty)),
            "commonest": commonest(marked.given, answers),
            "by": by,
            **horizon(by.get("duration", {})),
            **({"never": said_never(marked.rows, marked.given)} if are_lists else {}),
        }
    )
