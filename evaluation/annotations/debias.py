"""A fairer subset of an annotation file."""

from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.annotations.reading import Annotations
from svlta.evaluation.scoring.blind import blind_scores
from svlta.generation.balance.filters import icgf
from svlta.generation.balance.subsets import filtered
from svlta.generation.balance.tjsd import UNIFORM, tjsd
from svlta.generation.common.outputs import Output
from svlta.generation.rows.table import classes

# A class with fewer rows than a few for each cell has no distribution to speak of.
MIN_CLASS = 100


def debias(file: Annotations, rate: float, seed: int, output: Output, name: str) -> dict[str, Any]:
    """Write the rows that ICGF keeps, in the file's own format, and give the bias before and after."""
    rows = file.rows.append_column("index", [np.arange(len(file.rows))])
    classed = rows.set_column(rows.column_names.index("action"), "action", [_classes(rows)])
    kept = np.zeros(len(rows), dtype=bool)
    kept[filtered(classed, icgf, UNIFORM, rate, np.random.default_rng(seed))["index"].to_numpy()] = True
    output.write({name: file.container.subset(kept.tolist())})
    return {
        when: {"n": len(own), "tjsd": tjsd(own), "blind": blind_scores(own, None)}
        for when, own in (("before", rows), ("after", rows.filter(kept)))
    }


def _classes(rows: pa.Table) -> np.ndarray:
    """ICGF works per action. In free text most actions are rare, so those go with their verb, or else all together."""
    (actions, action), (_, verb) = classes(rows, "action"), classes(rows, "verb")
    group = np.where(np.bincount(action)[action] >= MIN_CLASS, 1 + action, 1 + len(actions) + verb)
    return np.where(np.bincount(group)[group] >= MIN_CLASS, group, 0)
