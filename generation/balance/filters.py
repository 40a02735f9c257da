"""Filters that trim a class's rows towards a target distribution: ICGF, and the paper's two comparisons.

Each takes the rows in each cell, the cells' target shares and the most rows that may go, and says how many to keep.
"""

from collections.abc import Callable

import numpy as np

Filter = Callable[[np.ndarray, np.ndarray, int, np.random.Generator], np.ndarray]


def closest(counts: np.ndarray, shares: np.ndarray, total: int, rng: np.random.Generator) -> np.ndarray:
    """The `total` rows that minimise Σ |kept − share × total|. Equal cells are chosen between at random.

    The sum is convex in each cell, so taking rows in the order of what each adds to it is optimal.
    """
    cell = np.repeat(np.arange(len(counts)), counts)
    rank = np.arange(len(cell)) - np.repeat(counts.cumsum() - counts, counts)
    # A row's excess over its cell's target decides what it adds: −1 below −1, +1 above 0, and linear between.
    excess = (rank - shares[cell] * total).round(9)
    taken = np.lexsort((rng.permutation(len(counts))[cell], excess))[:total]
    return np.bincount(cell[taken], minlength=len(counts))


def icgf(counts: np.ndarray, shares: np.ndarray, max_dropped: int, rng: np.random.Generator) -> np.ndarray:
    """Inequality constrained global filtering, exactly: the best total, and the best cells for that total."""
    totals = counts.sum() - np.arange(max_dropped + 1)
    gaps = np.concatenate(
        [_min_gaps(counts, shares, some) for some in np.array_split(totals, 1 + len(totals) // 10_000)]
    )
    return closest(counts, shares, int(totals[gaps.round(6).argmin()]), rng)


def _min_gaps(counts: np.ndarray, shares: np.ndarray, totals: np.ndarray) -> np.ndarray:
    targets = totals[:, None] * shares
    # At any total, every cell first takes what it can below its target. Of the rows that remain to be placed,
    # one to a cell may go where the target has a fraction left, and the rest each add 1.
    floors = np.minimum(np.floor(targets), counts)
    cheap = np.sort(np.where(floors < counts, 1 - 2 * (targets - floors), 1), axis=1)
    remaining = totals - floors.sum(axis=1)
    used = np.arange(len(counts)) < remaining[:, None]
    return (targets - floors).sum(axis=1) + (cheap * used).sum(axis=1) + remaining - used.sum(axis=1)


def adversarial(counts: np.ndarray, shares: np.ndarray, max_dropped: int, rng: np.random.Generator) -> np.ndarray:
    """Drop one row after another from the most over-represented cell."""
    kept = counts.copy()
    for _ in range(max_dropped):
        kept[np.where(kept > 0, kept - shares * kept.sum(), -np.inf).argmax()] -= 1
    return kept


def at_random(counts: np.ndarray, shares: np.ndarray, max_dropped: int, rng: np.random.Generator) -> np.ndarray:
    return counts - rng.multivariate_hypergeometric(counts, max_dropped)


FILTERS: dict[str, Filter] = {"icgf": icgf, "adversarial": adversarial, "random": at_random}


def keep_rows(cell: np.ndarray, kept: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """The indices of `kept[c]` rows from each cell c, those of the highest priority."""
    order = np.lexsort((-priority, cell))
    ordered = cell[order]
    return order[np.arange(len(cell)) - np.searchsorted(ordered, ordered) < kept[ordered]]


def groups(group: np.ndarray) -> list[np.ndarray]:
    """The indices of each group's rows."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
