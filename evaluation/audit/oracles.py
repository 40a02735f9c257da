"""Oracles that know a part of what happens in each video. What they score is how little the rest is needed."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svlta.evaluation.audit.deeds import Tracks, steps_in, tracks_of
from svlta.evaluation.scoring.unions import padded, union_iou
from svlta.generation.activity.vocabulary import action_named
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.span_lists import Spans, has_spans, true_spans

CHOOSING_KINDS = ("nth", "relative", "who")
"""The kinds of question that pick among the times that an event happens."""
_MAX_ROWS = 20_000

Row = dict[str, Any]
Span = tuple[float, float]
Oracle = Callable[[Row, Tracks], Iterator[Span]]
"""It gives the spans that fit what it knows of a row."""


def by_object(row: Row, tracks: Tracks) -> Iterator[Span]:
    """It knows the steps, which are moves and which object each concerns, but no verb."""
    asked = row["object"], action_named(row["action"]).is_move
    for deed in steps_in(tracks):
        if (deed.object, deed.action.is_move) == asked:
            yield deed.start, deed.end


def by_room(row: Row, tracks: Tracks) -> Iterator[Span]:
    """It knows only each person's room, and whether they are moving. A move counts for the room where it ends."""
    asked = row["room"], action_named(row["action"]).is_move
    for track in tracks:
        for known, deeds in groupby(track, lambda deed: (deed.room, deed.action.is_move)):
            if known == asked:
                stay = list(deeds)
                yield stay[0].start, stay[-1].end


def by_event(row: Row, tracks: Tracks) -> Iterator[Span]:
    """It knows verb, object and place, but not the order, the condition or the person that is asked for."""
    asked = action_named(row["action"]).kind, row["object"]
    alike = [deed for deed in steps_in(tracks) if (deed.action.kind, deed.object) == asked]
    # The query says where a walk begins, and no column does.
    places = {deed.place for deed in alike if deed.start == row["start"]}
    return ((deed.start, deed.end) for deed in alike if deed.place in places)


def _length(span: Span) -> float:
    return span[1] - span[0]


# From the spans that fit, in order, to the answers among which a strategy picks at random.
_STRATEGIES: dict[str, Callable[[Spans], list[Spans]]] = {
    "first": lambda fits: [fits[:1]],
    "last": lambda fits: [fits[-1:]],
    "longest": lambda fits: [(max(fits, key=_length),)],
    "shortest": lambda fits: [(min(fits, key=_length),)],
    "random": lambda fits: [(span,) for span in fits],
    "hull": lambda fits: [((fits[0][0], max(end for _, end in fits)),)],
    "all": lambda fits: [fits],
}


class Oracles:
    """It keeps each video that it has read, since configs share them."""

    def __init__(self) -> None:
        self._tracks: dict[str, Tracks] = {}

    def scores(self, rows: pa.Table) -> dict[str, dict[str, Any]]:
        """Each oracle's best strategy, with the mIoU of that and of all the others."""
        rows = rows.slice(0, _MAX_ROWS)
        found = {"object": _best(self.ious(by_object, rows)), "room": _best(self.ious(by_room, rows))}
        if has_spans(rows) and len(choosing := rows.filter(pc.field("kind").isin(CHOOSING_KINDS))):
            found["event"] = _best(self.ious(by_event, choosing))
        return found

    def ious(self, oracle: Oracle, rows: pa.Table) -> dict[str, np.ndarray]:
        """For each strategy, the IoU that each row can expect."""
        known = rows.select(["video_id", "recipe", "action", "object", "room", "start"]).to_pylist()
        fitting = [tuple(sorted(oracle(row, self._read(row)))) for row in known]
        true = padded(true_spans(rows))
        # The paper's metric takes one span.
        allowed = [name for name in _STRATEGIES if name != "all" or has_spans(rows)]
        return {name: _expected_ious(_STRATEGIES[name], fitting, true) for name in allowed}

    def _read(self, row: Row) -> Tracks:
        if row["video_id"] not in self._tracks:
            self._tracks[row["video_id"]] = tracks_of(recipe_of(row))
        return self._tracks[row["video_id"]]


def _expected_ious(strategy: Callable[[Spans], list[Spans]], fitting: list[Spans], true: np.ndarray) -> np.ndarray:
    """Where nothing fits, every strategy says never."""
    options = [strategy(fits) if fits else [()] for fits in fitting]
    row = np.repeat(np.arange(len(options)), [len(own) for own in options])
    ious = union_iou(padded([answer for own in options for answer in own]), true[row])
    return np.bincount(row, ious) / np.bincount(row)


def _best(ious: dict[str, np.ndarray]) -> dict[str, Any]:
    scores = {name: float(100 * own.mean()) for name, own in ious.items()}
    best = max(scores, key=scores.__getitem__)
    return {"mIoU": scores[best], "strategy": best, "strategies": scores}
