"""IoU, recall and mIoU, with intervals that resample videos rather than rows."""

from collections.abc import Callable

import numpy as np

THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
METRICS = (*(f"R1@{threshold}" for threshold in THRESHOLDS), "mIoU")
RESAMPLES = 1000
_ROUNDING = 1e-9  # an IoU of exactly 0.5 must not miss because 0.1 has no exact binary form


def iou(start: np.ndarray, end: np.ndarray, true_start: np.ndarray, true_end: np.ndarray) -> np.ndarray:
    """Intersection over union. A prediction that is NaN, for no answer, scores 0."""
    overlap = np.maximum(np.minimum(end, true_end) - np.maximum(start, true_start), 0)
    return np.nan_to_num(overlap / np.maximum(np.maximum(end, true_end) - np.minimum(start, true_start), 1e-12))


def row_scores(ious: np.ndarray) -> np.ndarray:
    """What each row adds to each metric, in percent: [rows, METRICS]."""
    return 100 * np.column_stack([ious[:, None] >= np.array(THRESHOLDS) - _ROUNDING, ious])


def named(values: np.ndarray, show: Callable = float) -> dict:
    return {name: show(value) for name, value in zip(METRICS, values, strict=True)}


def resampled_means(values: np.ndarray, video: np.ndarray) -> np.ndarray:
    """The columns' means over bootstrap samples of the videos: [RESAMPLES, columns]."""
    # A fixed seed, so that the same predictions always get the same interval.
    rng = np.random.default_rng(0)
    sums = np.column_stack([np.bincount(video, column) for column in (*values.T, np.ones(len(video)))])
    videos = len(sums)
    totals = np.array(
        [np.bincount(rng.integers(videos, size=videos), minlength=videos) @ sums for _ in range(RESAMPLES)]
    )
    return totals[:, :-1] / totals[:, -1:]


def sign_flip_p(differences: np.ndarray, video: np.ndarray, flips: int = 4000) -> np.ndarray:
    """For each column, the two-sided p of a paired test: how often swapping whole videos gives so large a sum."""
    rng = np.random.default_rng(0)
    sums = np.column_stack([np.bincount(video, column) for column in differences.T])
    swapped = np.array([rng.choice((-1.0, 1.0), len(sums)) @ sums for _ in range(flips)])
    return (1 + (abs(swapped) >= abs(sums.sum(axis=0)) - 1e-6).sum(axis=0)) / (1 + flips)


def interval(samples: np.ndarray) -> np.ndarray:
    """The middle 95% of each column: [columns, 2]."""
    return np.percentile(samples, [2.5, 97.5], axis=0).T
