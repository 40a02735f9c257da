"""What other benchmarks report: R5 and QVHighlights' mAP for ranked windows, and `set_IoU` for several spans."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from svlta.evaluation.scoring.metrics import THRESHOLDS, interval, iou, resampled_means, row_scores
from svlta.evaluation.scoring.score import Score
from svlta.evaluation.scoring.scorer import Marked
from svlta.evaluation.scoring.unions import merged, union_iou
from svlta.generation.rows.span_lists import Spans, has_spans, has_windows, true_spans
from svlta.generation.rows.table import classes

RANKED_METRICS = (*(f"R5@{threshold}" for threshold in THRESHOLDS), "mAP@0.5", "mAP@0.75", "mAP")
_AP_THRESHOLDS = np.arange(50, 100, 5) / 100
_MOST_RANKED = 10  # QVHighlights scores no more

type Window = tuple[float, float, float]
"""A start, an end and a confidence."""


def add_field_metrics(score: Score, marked: Marked, guesses: dict[str, np.ndarray], strict: bool = False) -> None:
    """Those that suit the answers and the labels, each with its interval and its blind baselines."""
    rows = marked.rows
    if has_spans(rows):
        # Here the IoU of unions is the usual one.
        score["set_IoU"], score.ci["set_IoU"] = score.mIoU, score.ci["mIoU"]
        for own in score.blind_scores.values():
            own["set_IoU"] = own["mIoU"]
        return
    is_ranked = any(own and own.has_alternatives for own in marked.predictions)
    metrics: list[tuple[Sequence[str], Callable[[list[Window], Spans], Sequence[float]]]] = []
    if is_ranked:
        metrics.append((RANKED_METRICS, lambda given, true: _ranked_scores(given, true, strict)))
    # The union of alternatives that are ranked would mean nothing.
    if has_windows(rows) and not any(own and own.ranked for own in marked.predictions):
        metrics.append((["set_IoU"], _set_iou))
    if not metrics:
        return
    names, truth = [name for own, _ in metrics for name in own], _windows_of(rows)

    def by_row(answers: Sequence[list[Window]]) -> np.ndarray:
        pairs = zip(answers, truth, strict=True)
        return np.array([[value for _, metric in metrics for value in metric(*pair)] for pair in pairs])

    values = by_row(_answered(marked))
    score.update(zip(names, values.mean(axis=0).tolist(), strict=True))
    bounds = interval(resampled_means(values, classes(rows, "video_id")[1]))
    score.ci.update(zip(names, bounds.tolist(), strict=True))
    for baseline, spans in guesses.items():
        blind = by_row([[(start, end, 1.0)] for start, end in spans.tolist()])
        score.blind_scores[baseline].update(zip(names, blind.mean(axis=0).tolist(), strict=True))


def _answered(marked: Marked) -> list[list[Window]]:
    answers = zip(marked.predictions, marked.readings, marked.rows["duration"].to_pylist(), strict=True)
    return [own.windows(duration, reading) if own and reading else [] for own, reading, duration in answers]


def _windows_of(rows: pa.Table) -> list[Spans]:
    several = rows["windows"].to_pylist() if "windows" in rows.column_names else [None] * len(rows)
    return [tuple(map(tuple, own)) if own else one for own, one in zip(several, true_spans(rows), strict=True)]


def _set_iou(given: list[Window], true: Spans) -> list[float]:
    return [100 * float(union_iou(merged(tuple(window[:2] for window in given)), merged(true))) if given else 0]


def _ranked_scores(given: list[Window], true: Spans, strict: bool) -> list[float]:
    if not given:
        return [0] * len(RANKED_METRICS)
    windows = np.array(given[:_MOST_RANKED])
    ious = iou(windows[:, :1], windows[:, 1:2], *np.array(true).T)
    [recalls] = row_scores(ious[:5].max(keepdims=True)[0], strict)[:, : len(THRESHOLDS)]
    by_confidence = ious[np.argsort(-windows[:, 2], kind="stable")]
    precisions = {own: 100 * _average_precision(by_confidence, own) for own in _AP_THRESHOLDS.tolist()}
    return [*recalls, precisions[0.5], precisions[0.75], sum(precisions.values()) / len(precisions)]


def _average_precision(ious: np.ndarray, threshold: float) -> float:
    """From the IoUs [answers, true windows]. Each true window is found once, and precision is interpolated."""
    if ious.max() < threshold:
        return 0
    is_free = np.ones(ious.shape[1], bool)
    hits = np.zeros(len(ious))
    for rank, own in enumerate(ious):
        best = np.argmax(own * is_free)
        if is_free[best] and own[best] >= threshold:
            is_free[best], hits[rank] = False, 1
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ hits / len(is_free))
