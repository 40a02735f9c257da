"""Temporal Jensen–Shannon divergence: how far the positions of moments are from uniform."""

import numpy as np
import pyarrow as pa
from scipy.special import rel_entr

from svlta.generation.common.errors import SVLTAError
from svlta.generation.rows.span_lists import moments
from svlta.generation.rows.table import Rows, as_table, classes, spans

PARTS = 10
FIRST_PART, LAST_PART = np.triu_indices(PARTS)
CELLS = len(FIRST_PART)
SPANNED = LAST_PART - FIRST_PART
UNIFORM = np.full(CELLS, 1 / CELLS)
LEVELS = {"process": None, "verb": "verb", "object": "object", "composition": "action"}

CELL_OF_PARTS = np.zeros((PARTS, PARTS), dtype=np.int64)
CELL_OF_PARTS[FIRST_PART, LAST_PART] = np.arange(CELLS)


def part(time: np.ndarray, duration: np.ndarray) -> np.ndarray:
    return np.minimum(PARTS * time / duration, PARTS - 1).astype(np.int64)


def cells(table: pa.Table) -> np.ndarray:
    start, end, duration = spans(table)
    return CELL_OF_PARTS[part(start, duration), part(end, duration)]


def count_cells(cell: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """Rows in each cell of each group: [groups, CELLS]."""
    return np.bincount(group * CELLS + cell, minlength=groups * CELLS).reshape(groups, CELLS)


def counts_at(table: pa.Table, level: str) -> dict[str, np.ndarray]:
    """Each class's rows in each cell. A row without a class, as `stand up` has no object, is in none."""
    column = LEVELS[level]
    if column is None:
        return {"all": np.bincount(cells(table), minlength=CELLS)}
    names, group = classes(table, column)
    return {name: row for name, row in zip(names, count_cells(cells(table), group, len(names)), strict=True) if name}


def divergence(counts: np.ndarray) -> np.ndarray:
    """The base-2 divergence from uniform, along the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    middle = (shares + UNIFORM) / 2
    return (rel_entr(shares, middle) + rel_entr(UNIFORM, middle)).sum(axis=-1) / (2 * np.log(2))


def _tables(table: pa.Table) -> dict[str, np.ndarray]:
    """The counts of [classes, CELLS] at each level that the table has a column and a class for."""
    tables = {}
    for level, column in LEVELS.items():
        if column is not None and column not in table.column_names:
            continue
        if counts := counts_at(table, level):
            tables[level] = np.array(list(counts.values()))
    return tables


def tjsd(rows: Rows) -> dict[str, float]:
    """TJSD at the process, verb, object and composition levels, as far as the rows have the columns for them.

    Example:
        svlta.tjsd(rows)["process"]
    """
    table = moments(as_table(rows))
    if not len(table):
        raise SVLTAError("Nothing happens in any of these rows, so they have no temporal bias.")
    return {level: float(divergence(counts).mean()) for level, counts in _tables(table).items()}


def tjsd_by_chance(table: pa.Table, rng: np.random.Generator, draws: int = 50) -> dict[str, float]:
    """What uniform draws of the same sizes would score: small classes look biased by chance."""
    chance = {}
    for level, counts in _tables(table).items():
        sizes, repeats = np.unique(counts.sum(axis=1), return_counts=True)
        scores = divergence(rng.multinomial(sizes, UNIFORM, size=(draws, len(sizes)))).mean(axis=0)
        chance[level] = float(np.average(scores, weights=repeats))
    return chance
