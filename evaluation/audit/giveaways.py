"""What the text of story rows, or the place of their answers, could give away."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.stats import rankdata

from svlta.evaluation.scoring.wording_guess import WordWeights, words_of
from svlta.generation.rows.span_lists import span_counts, with_one_span
from svlta.generation.rows.table import spans

_MAX_FITTED_ROWS = 100_000
_ROUNDING = 1e-9  # a start on the edge of a tenth belongs to the later one


def never_auc(rows: pa.Table, fit: pa.Table) -> float | None:
    """How well the words of a query, and their pairs, tell that it never happens. Chance is 0.5."""
    fit = fit.slice(0, _MAX_FITTED_ROWS)
    weights = WordWeights(fit["query"], rows["query"], 1, terms=_words_and_pairs)
    weights.add(slice(None), (span_counts(fit) == 0)[:, None].astype(float))
    return auc(weights.expected()[:, 0], span_counts(rows) == 0)


def auc(scores: np.ndarray, is_positive: np.ndarray) -> float | None:
    """The chance that a positive row outscores a negative one. It takes one of each."""
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    if not positives or not negatives:
        return None
    return float((rankdata(scores)[is_positive].mean() - (positives + 1) / 2) / negatives)


def starts_by_tenth(rows: pa.Table) -> dict[str, Any]:
    """How many single spans begin in each tenth of their video, and the most over the least if no tenth is empty."""
    start, _, duration = spans(with_one_span(rows.drop_columns("recipe")))
    counts = np.bincount((10 * start / duration + _ROUNDING).astype(int), minlength=10)
    return {"counts": counts.tolist(), "ratio": float(counts.max() / counts.min()) if counts.min() else None}


def _words_and_pairs(query: str) -> list[str]:
    words = words_of(query)
    return [*words, *map(" ".join, pairwise(words))]
