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
    start, end, duration = spans(fit)
    edges = np.quantile(duration, np.arange(1, 10) / 10)
    decile = np.searchsorted(edges, np.concatenate([duration, spans(rows)[2]]), side="right")
    keys = {"text": classes(both, "action")[1], "text_duration": classes(both, "verb")[1] * 10 + decile}
    # Only the classes that are asked about get a total. The others share the last.
    asked = {name: np.unique(key[len(fit) :], return_inverse=True) for name, key in keys.items()}
    totals = {name: np.zeros((len(own) + 1, len(_GRID))) for name, (own, _) in asked.items()}
    slots = {
        name: np.where(np.isin(keys[name], own), np.searchsorted(own, keys[name]), len(own))
        for name, (own, _) in asked.items()
    }
    for first in range(0, len(fit), _CHUNK):
        part = slice(first, min(first + _CHUNK, len(fit)))
        ious = iou(
            _GRID[:, 0], _GRID[:, 1], (start[part] / duration[part])[:, None], (end[part] / duration[part])[:, None]
        )
        for name, total in totals.items():
            present, slot = np.unique(slots[name][part], return_inverse=True)
            total[present] += csr_array((np.ones(len(ious)), (slot, np.arange(len(ious))))) @ ious
    fractions = {"whole_video": np.tile([0.0, 1.0], (len(rows), 1))}
    for name, total in totals.items():
        # Rounded, so that the order of the rows cannot break a tie.
        best = np.where(total.any(axis=1), total.round(6).argmax(axis=1), total.sum(axis=0).round(6).argmax())
        fractions[name] = _GRID[best[asked[name][1]]]
    return fractions


def blind_scores(rows: pa.Table, fit: pa.Table | None) -> dict[str, float]:
    """Each baseline's mIoU."""
    return {name: float(100 * ious.mean()) for name, ious in blind_ious(rows, fit).items()}
