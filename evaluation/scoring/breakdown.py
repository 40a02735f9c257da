"""Where a score comes from: by verb, length and position, and whether one answer is given to everything."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.generation.rows.table import classes, spans

_LENGTHS = {"under 10% of the video": 0.1, "10 to 25%": 0.25, "25 to 50%": 0.5, "50% or more": np.inf}
_POSITIONS = {"first third": 1 / 3, "middle third": 2 / 3, "last third": np.inf}
_MAX_VERBS = 12


def breakdown(rows: pa.Table, ious: np.ndarray, blind: np.ndarray) -> dict[str, dict[str, dict[str, Any]]]:
    """Rows, mIoU and the best blind baseline's mIoU in each group. A moment's position is that of its middle."""
    start, end, duration = spans(rows)
    groupings = {
        "verb": classes(rows, "verb"),
        "length": (list(_LENGTHS), np.digitize((end - start) / duration, list(_LENGTHS.values()))),
        "position": (list(_POSITIONS), np.digitize((start + end) / 2 / duration, list(_POSITIONS.values()))),
    }
    found = {}
    for title, (names, group) in groupings.items():
        counts, own, guessed = (np.bincount(group, weights) for weights in (None, ious, blind))
        found[title] = {
            names[index] or "none": {
                "n": int(counts[index]),
                "mIoU": float(100 * own[index] / counts[index]),
                "blind": float(100 * guessed[index] / counts[index]),
            }
            for index in sorted(np.argsort(-counts, kind="stable")[:_MAX_VERBS])
            if counts[index]
        }
    return found


def commonest(given: np.ndarray, answers: list[str | None]) -> dict[str, Any]:
    """The most frequent answer, and its percentage: a span however it was worded, or else the text itself."""
    counts = Counter(
        f"{start:g} to {end:g} s" if not np.isnan(start) else repr(text)
        for (start, end), text in zip(given.round(1).tolist(), answers, strict=True)
        if text is not None or not np.isnan(start)
    )
    answer, count = counts.most_common(1)[0] if counts else ("none", 0)
    return {"answer": answer if len(answer) <= 82 else f"{answer[:81]}…", "share": 100 * count / len(answers)}
