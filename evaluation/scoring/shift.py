"""RC: how far a model's scores drop from the high-bias to the low-bias test."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from svlta.evaluation.scoring.metrics import named, rc, resampled_drops, row_scores
from svlta.generation.rows.table import classes

MIN_SHIFT_ROWS = 500  # in each test, for RC to be published


@dataclass(frozen=True)
class Drop:
    high: dict[str, float]
    low: dict[str, float]
    rc: float | None = None
    """None where a test has too few rows."""
    samples: np.ndarray | None = None
    """Resamples of RC."""


def drop_between(high_ious: np.ndarray, low_ious: np.ndarray, high_rows: pa.Table, low_rows: pa.Table) -> Drop:
    high_scores, low_scores = row_scores(high_ious), row_scores(low_ious)
    high, low = named(high_scores.mean(axis=0)), named(low_scores.mean(axis=0))
    if min(len(high_ious), len(low_ious)) < MIN_SHIFT_ROWS:
        return Drop(high, low)
    both = pa.concat_tables(rows.select(["video_id"]) for rows in (high_rows, low_rows))
    _, video = classes(both, "video_id")
    return Drop(high, low, rc(high, low), resampled_drops(high_scores, low_scores, video))
