"""The best guesses that need no video."""

import hashlib

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from svlta.evaluation.scoring.metrics import best_iou, iou
from svlta.generation.rows.table import classes, spans

BASELINES = ("whole_video", "text", "text_duration")
FOLDS = 5
_GRID = np.column_stack(np.triu_indices(21, 1)) / 20
_CHUNK = 512


def guesses(rows: pa.Table, fit: pa.Table | None = None) -> dict[str, np.ndarray]:
    """Each baseline's spans in seconds, [rows, 2], fitted on `fit` or else on five folds by video."""
    rows = rows.select(
        [name for name in ("video_id", "start", "end", "duration", "action", "verb") if name in rows.column_names]
    )
    if fit is not None:
        fractions = _fitted(rows, fit)
    else:
        fractions = {name: np.tile([0.0, 1.0], (len(rows), 1)) for name in BASELINES}
        videos, video = classes(rows, "video_id")
        hashes = [hashlib.sha256(str(name).encode()).digest() for name in videos]
        fold = np.argsort(sorted(range(len(videos)), key=hashes.__getitem__))[video] % FOLDS
        for held_out in (fold == index for index in np.unique(fold) if len(videos) > 1):
            for name, guess in _fitted(rows.filter(held_out), rows.filter(~held_out)).items():
                fractions[name][held_out] = guess
    return {name: guess * spans(rows)[2][:, None] for name, guess in fractions.items()}


def blind_ious(rows: pa.Table, fit: pa.Table | None = None) -> dict[str, np.ndarray]:
    return {name: best_iou(guess, rows) for name, guess in guesses(rows, fit).items()}


def best_of(ious: dict[str, np.ndarray]) -> str:
    return max(ious, key=lambda name: ious[name].mean())


def _fitted(rows: pa.Table, fit: pa.Table) -> dict[str, np.ndarray]:
    """The constant span that did best for each class, in fractions. A class never seen gets the best for all rows."""
    both = pa.concat_tables([table.select(["action", "verb"]) for table in (fit, rows)], promote_options="permissive")
    _, action = classes(both, "action")
    _, verb = classes(both, "verb")
    start, end, duration = spans(fit)
    edges = np.quantile(duration, np.arange(1, 10) / 10)
    decile = np.searchsorted(edges, np.concatenate([duration, spans(rows)[2]]), side="right")
    keys = {"text": action, "text_duration": verb * 10 + decile}
    totals = {name: _Totals(fitted=key[: len(fit)], asked=key[len(fit) :]) for name, key in keys.items()}
    start, end = start / duration, end / duration
    # The IoUs are most of the work, so the baselines share them. A chunk at a time keeps the memory flat.
    for first in range(0, len(fit), _CHUNK):
        part = slice(first, first + _CHUNK)
        ious = iou(_GRID[:, 0], _GRID[:, 1], start[part, None], end[part, None])
        for total in totals.values():
            total.add(part, ious)
    whole_video = np.tile([0.0, 1.0], (len(rows), 1))
    return {"whole_video": whole_video} | {name: total.best_spans() for name, total in totals.items()}


class _Totals:
    """For each class, the summed IoU of its fitting rows with every span of the grid."""

    def __init__(self, fitted: np.ndarray, asked: np.ndarray) -> None:
        """From the class of each row that is fitted on, and of each that is asked about."""
        # Only the classes that are asked about get a slot. The others share the last.
        wanted, self._asked_slots = np.unique(asked, return_inverse=True)
        self._fitted_slots = np.where(np.isin(fitted, wanted), np.searchsorted(wanted, fitted), len(wanted))
        self._sums = np.zeros((len(wanted) + 1, len(_GRID)))

    def add(self, part: slice, ious: np.ndarray) -> None:
        present, slot = np.unique(self._fitted_slots[part], return_inverse=True)
        # A sparse product sums the rows by slot much faster than np.add.at.
        membership = csr_array((np.ones(len(ious)), (slot, np.arange(len(ious)))))
        self._sums[present] += membership @ ious

    def best_spans(self) -> np.ndarray:
        """For each row that is asked about."""
        # Rounded, so that the order of the rows cannot break a tie.
        best_of_class = self._sums.round(6).argmax(axis=1)
        best_of_all = self._sums.sum(axis=0).round(6).argmax()
        best = np.where(self._sums.any(axis=1), best_of_class, best_of_all)
        return _GRID[best[self._asked_slots]]


def blind_scores(rows: pa.Table, fit: pa.Table | None) -> dict[str, float]:
    """Each baseline's mIoU."""
    return {name: float(100 * ious.mean()) for name, ious in blind_ious(rows, fit).items()}
