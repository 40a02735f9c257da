"""Which saved answers may be kept: only those of this model, on these inputs."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.running import inference
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.scorer import what_counts
from svlta.generation.common.console import counted, err
from svlta.generation.common.errors import SVLTAError
from svlta.generation.rows.span_lists import Spans

_ASKED_AGAIN = 5
_SAME_SECONDS = 0.01  # a GPU's arithmetic wavers

Row = dict[str, Any]
Gist = Spans | str | None
"""What must stay the same in an answer: its spans, or for a rewritten query its text."""


def other_inputs(saved: dict[str, Prediction], rows: list[Row], sources: dict[str, str | None]) -> str | None:
    """`sources` has a hash of each video's file or features."""
    changed = {
        row["video_id"]
        for row in rows
        if row["id"] in saved and (seen := saved[row["id"]].seen) and sources[row["video_id"]] not in (None, seen)
    }
    if not changed:
        return None
    videos = counted(len(changed), "video")
    return f"Its answers were given on other files or features for {videos}, such as {min(changed)}."


def _spans(answer: Prediction, row: Row) -> Gist:
    return what_counts(answer.read(row["duration"], row["query"]), as_list="spans" in row)[1]


def other_answers(
    saved: dict[str, Prediction],
    rows: list[Row],
    model: Model,
    asking: Asking,
    gist: Callable[[Prediction, Row], Gist] = _spans,
) -> str | None:
    """Ask a few saved questions again. That is the only way to notice new weights behind the same code."""
    if model.resumes != "if it answers the same":
        return None
    chosen = _varied([row for row in rows if row["id"] in saved], lambda row: gist(saved[row["id"]], row))
    if not chosen:
        return None
    err.print(f"Asking {len(chosen)} saved questions again, to check that the model is the same.")
    again: list[Prediction] = []
    if failures := inference.ask(model, asking, inference.units(chosen, model.batch), again.extend, lambda count: None):
        raise SVLTAError(f"The saved answers could not be checked: {failures[-1]}")
    answers = {answer.id: answer for answer in again}
    for row in chosen:
        before, now = gist(saved[row["id"]], row), gist(answers[row["id"]], row)
        if not _same(before, now):
            return (
                f"The model answered {row['id']} with {_told(before)}, and now gives {_told(now)}. "
                "If it is the same model and its answers vary, resume with --keep-answers."
            )
    return None


def servers_models(answers: Iterable[Prediction]) -> list[str]:
    """The models that an endpoint said had answered."""
    return sorted({answer.served_by for answer in answers if answer.served_by})


def _varied(rows: list[Row], gist_of: Callable[[Row], Gist]) -> list[Row]:
    """Rows from all over the run. One of each different answer comes first, as those are the likeliest to change."""
    spread = _evenly(rows, 40 * _ASKED_AGAIN)
    different = list({gist_of(row): row for row in spread}.values())
    chosen = _evenly(different, _ASKED_AGAIN)
    return chosen + _evenly([row for row in spread if row not in chosen], _ASKED_AGAIN - len(chosen))


def _evenly(rows: list[Row], count: int) -> list[Row]:
    return [rows[index] for index in np.linspace(0, len(rows) - 1, min(count, len(rows)), dtype=int)]


def _same(one: Gist, other: Gist) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and np.allclose(one, other, rtol=0, atol=_SAME_SECONDS)
    return one == other


def _told(gist: Gist) -> str:
    if isinstance(gist, tuple):
        return ", ".join(f"{start:g} to {end:g} s" for start, end in gist)[:200] or "never"
    return f"{gist!r:.100}" if gist else "no span"
