"""The best guesses that need no video."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from svlta.evaluation.scoring.metrics import best_iou, iou
from svlta.evaluation.scoring.unions import padded, union_iou
from svlta.evaluation.scoring.wording_guess import WordWeights
from svlta.generation.rows.span_lists import has_spans, moments, true_spans
from svlta.generation.rows.table import classes, spans

BASELINES = ("whole_video", "text", "text_duration")
NEVER = "never"
"""A further one, for rows whose answer may be that nothing happens."""
FOLDS = 5
_GRID = np.column_stack(np.triu_indices(21, 1)) / 20
_NO_SPAN = [0.0, 0.0]
_CHUNK = 512
_COLUMNS = ("video_id", "start", "end", "spans", "duration", "action", "verb", "query")


def guesses(rows: pa.Table, fit: pa.Table | None = None) -> dict[str, np.ndarray]:
    """Each baseline's spans in seconds, [rows, 2], fitted on `fit` or else on five folds by video.

    A span of no length says "never".
    """
    rows = rows.select([name for name in _COLUMNS if name in rows.column_names])
    fractions = {name: np.tile([0.0, 1.0], (len(rows), 1)) for name in BASELINES}
    if fit is not None:
        fractions |= _fitted(rows, fit if has_spans(rows) else moments(fit))
    else:
        for held_out in _folds(rows):
            for name, guess in _fitted(rows.filter(held_out), rows.filter(~held_out)).items():
                fractions[name][held_out] = guess
    if has_spans(rows):
        fractions[NEVER] = np.tile(_NO_SPAN, (len(rows), 1))
    return {name: guess * spans(rows)[2][:, None] for name, guess in fractions.items()}


def blind_ious(guessed: dict[str, np.ndarray], rows: pa.Table) -> dict[str, np.ndarray]:
    """What each baseline's `guesses` score on each row."""
    if not has_spans(rows):
        return {name: best_iou(guess, rows) for name, guess in guessed.items()}
    true = padded(true_spans(rows))
    return {name: union_iou(guess[:, None], true) for name, guess in guessed.items()}


def best_of(ious: dict[str, np.ndarray]) -> str:
    return max(ious, key=lambda name: ious[name].mean())


def _folds(rows: pa.Table) -> list[np.ndarray]:
    """Which rows each fold holds out. One video has no others to learn from."""
    videos, video = classes(rows, "video_id")
    hashes = [hashlib.sha256(str(name).encode()).digest() for name in videos]
    fold = np.argsort(sorted(range(len(videos)), key=hashes.__getitem__))[video] % FOLDS
    return [fold == index for index in np.unique(fold) if len(videos) > 1]


def _fitted(rows: pa.Table, fit: pa.Table) -> dict[str, np.ndarray]:
    """The constant span that did best for rows like each, in fractions."""
    options = np.vstack([_GRID, _NO_SPAN]) if has_spans(rows) else _GRID
    learners = _learners(rows, fit, len(options))
    # The IoUs are most of the work, so the baselines share them.
    for part, ious in _ious_of(options, fit):
        for learner in learners.values():
            learner.add(part, ious)
    return {name: options[learner.best()] for name, learner in learners.items()}


def _learners(rows: pa.Table, fit: pa.Table, options: int) -> dict[str, "_Totals | WordWeights"]:
    both = pa.concat_tables([table.select(["action", "verb"]) for table in (fit, rows)], promote_options="permissive")
    _, action = classes(both, "action")
    _, verb = classes(both, "verb")
    duration = spans(fit)[2]
    edges = np.quantile(duration, np.arange(1, 10) / 10)
    decile = np.searchsorted(edges, np.concatenate([duration, spans(rows)[2]]), side="right")

    def by_class(key: np.ndarray) -> _Totals:
        return _Totals(key[: len(fit)], key[len(fit) :], options)

    # A paper's query says no more than its action. A story's also has an order, a condition or a person.
    by_words = has_spans(rows) and all("query" in table.column_names for table in (rows, fit))
    text = WordWeights(fit["query"], rows["query"], options) if by_words else by_class(action)
    return {"text": text, "text_duration": by_class(verb * 10 + decile)}


def _ious_of(options: np.ndarray, fit: pa.Table) -> Iterator[tuple[slice, np.ndarray]]:
    """Each row's IoU with each option. A chunk of rows at a time keeps the memory flat."""
    start, end, duration = spans(fit)
    start, end = start / duration, end / duration
    for first in range(0, len(fit), _CHUNK):
        part = slice(first, first + _CHUNK)
        if has_spans(fit):
            true = padded(true_spans(fit[part])) / duration[part, None, None]
            yield part, union_iou(options[:, None], true[:, None])
        else:
            yield part, iou(options[:, 0], options[:, 1], start[part, None], end[part, None])


class _Totals:
    """For each class, the summed IoU of its fitting rows with every option."""

    def __init__(self, fitted: np.ndarray, asked: np.ndarray, options: int) -> None:
        """From the class of each row that is fitted on, and of each that is asked about."""
        # Only the classes that are asked about get a slot. The others share the last.
        wanted, self._asked_slots = np.unique(asked, return_inverse=True)
        self._fitted_slots = np.where(np.isin(fitted, wanted), np.searchsorted(wanted, fitted), len(wanted))
        self._sums = np.zeros((len(wanted) + 1, options))

    def add(self, part: slice, ious: np.ndarray) -> None:
        present, slot = np.unique(self._fitted_slots[part], return_inverse=True)
        # A sparse product sums the rows by slot much faster than np.add.at.
        membership = csr_array((np.ones(len(ious)), (slot, np.arange(len(ious)))))
        self._sums[present] += membership @ ious

    def best(self) -> np.ndarray:
        """The best option's index, for each row that is asked about. A class never seen gets the best for all rows."""
        # Rounded, so that the order of the rows cannot break a tie.
        best_of_class = self._sums.round(6).argmax(axis=1)
        best_of_all = self._sums.sum(axis=0).round(6).argmax()
        best = np.where(self._sums.any(axis=1), best_of_class, best_of_all)
        return best[self._asked_slots]


def blind_scores(rows: pa.Table, fit: pa.Table | None) -> dict[str, float]:
    """Each baseline's mIoU."""
    return {name: float(100 * ious.mean()) for name, ious in blind_ious(guesses(rows, fit), rows).items()}
