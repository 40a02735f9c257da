"""Choosing rows: the filtered corpus, the `qa` sample and the two sides of the distribution shift."""

import numpy as np
import pyarrow as pa

from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.balance.filters import Filter, closest, groups, keep_rows
from svlta.generation.balance.tjsd import CELLS, SPANNED, cells
from svlta.generation.rows.table import classes, spans

_HIGH_BIAS_SHARE = 0.21
_TAIL = 0.035  # the distance from an action's favourite place, in videos, at which a row's weight has fallen to 1/8


def filtered(table: pa.Table, method: Filter, shares: np.ndarray, rate: float, rng: np.random.Generator) -> pa.Table:
    """Filter each action's rows towards the shares, dropping at most `rate` of them."""
    cell = cells(table)
    _, action = classes(table, "action")
    _, video = classes(table, "video_id")
    # Within a cell, rows go from the videos that have most, so that hardly any video is lost.
    priority = rng.random(len(table)) - np.bincount(video)[video]
    keep = []
    for rows in groups(action):
        max_dropped = int(rate * len(rows) + 1e-9)
        kept = method(np.bincount(cell[rows], minlength=CELLS), shares, max_dropped, rng)
        keep.append(rows[keep_rows(cell[rows], kept, priority[rows])])
    return table.take(np.sort(np.concatenate(keep)))


def even_sample(table: pa.Table, size: int, rng: np.random.Generator) -> pa.Table:
    """`size` rows, even over actions, that keep the table's spread over the cells."""
    cell = cells(table)
    names, action = classes(table, "action")
    sizes = closest(np.bincount(action), np.zeros(len(names)), min(size, len(table)), rng)
    keep = []
    for rows, count in zip(groups(action), sizes, strict=True):
        # Every so-manyth row, in the order of length and then of position.
        rows = rows[np.lexsort((rng.random(len(rows)), cell[rows], SPANNED[cell[rows]]))]
        positions = (np.arange(count) + rng.random()) * len(rows) / max(count, 1)
        keep.append(rows[positions.astype(int)])
    return table.take(np.sort(np.concatenate(keep)))


def favourite_places(rng: np.random.Generator) -> dict[str, float]:
    """For each action, the fraction of the video at which its high-bias moments gather."""
    return dict(zip(ACTIONS, rng.permutation(np.linspace(0.02, 0.98, len(ACTIONS))).tolist(), strict=True))


def _strata(table: pa.Table) -> np.ndarray:
    """Rows of one action that span equally many parts are equally hard."""
    return classes(table, "action")[1] * CELLS + SPANNED[cells(table)]


def long_tailed(table: pa.Table, favourites: dict[str, float], rng: np.random.Generator) -> np.ndarray:
    """The indices of a sample that has the table's mix of actions and lengths, but gathers at the favourite places."""
    start, end, duration = spans(table)
    half = (end - start) / duration / 2
    wanted = np.clip([favourites[action] for action in table["action"].to_pylist()], half, 1 - half)
    away = 1 + abs(start / duration + half - wanted) / _TAIL
    # The largest of weight / exponential noise are a weighted sample without replacement.
    priority = 1 / (away * away * away * rng.exponential(size=len(table)))
    stratum = _strata(table)
    sizes = np.bincount(stratum)
    # At most half of a stratum, which leaves as many for the low-bias test.
    kept = np.minimum((sizes * _HIGH_BIAS_SHARE + rng.random(len(sizes))).astype(int), sizes // 2)
    return np.sort(keep_rows(stratum, kept, priority)) if kept.any() else np.array([priority.argmax()])


def evened(table: pa.Table, taken: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """ICGF on the rows not taken: in each stratum as many rows as were taken, as even over positions as they can be."""
    cell = cells(table)
    stratum = _strata(table)
    wanted = np.bincount(stratum[taken], minlength=stratum.max() + 1)
    rest = np.setdiff1d(np.arange(len(table)), taken)
    keep = []
    for group in groups(stratum[rest]):
        rows = rest[group]
        alike = SPANNED[cell[rows[0]]] == SPANNED
        kept = closest(np.bincount(cell[rows], minlength=CELLS), alike / alike.sum(), wanted[stratum[rows[0]]], rng)
        keep.append(rows[keep_rows(cell[rows], kept, rng.random(len(rows)))])
    chosen = np.sort(np.concatenate(keep))
    return chosen if len(chosen) else rest[:1]
