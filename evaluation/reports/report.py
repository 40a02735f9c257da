"""A run's report page."""

from typing import Any

import numpy as np

from svlta.evaluation.reports.pages import filled
from svlta.evaluation.runs.differences import flattened
from svlta.evaluation.runs.records import Result
from svlta.evaluation.runs.run import Run
from svlta.evaluation.scoring.breakdown import in_words
from svlta.evaluation.scoring.scorer import Marked
from svlta.generation.common.findings import Grid
from svlta.generation.rows.span_lists import Spans, true_spans
from svlta.generation.video.frames import frames, jpeg

_EXAMPLES, _FRAMES, _SIZE = 4, 4, (240, 180)


def report_page(result: Result, marked: Marked) -> str:
    run = Run(result.model_dump())
    # A model that saw no frames needs no renderer.
    pictured = result.protocol.asking is not None
    return filled(
        __file__,
        "report.html",
        name=result.protocol.model["name"],
        data=result.protocol.data,
        verdict=run.headline(),
        lines=run.remarks(),
        scores=run.totals(),
        breakdowns=run.breakdowns(),
        examples={
            title: [_example(marked, index, pictured) for index in indices]
            for title, indices in _chosen(marked).items()
            if indices
        },
        protocol=protocol_grid(result, "Setting"),
    )


def protocol_grid(result: Result, heading: str) -> Grid:
    settings = flattened(result.model_dump(mode="json", include={"protocol", "limit", "running", "versions"}))
    given = {name.removeprefix("protocol."): value for name, value in settings.items() if value is not None}
    return [heading, "Value"], [[name[:100], str(value)[:2000]] for name, value in given.items()]


def _example(marked: Marked, index: int, pictured: bool) -> dict[str, Any]:
    rows, prediction = marked.rows.slice(index, 1), marked.predictions[index]
    (row,), (true,) = rows.to_pylist(), true_spans(rows)
    strips = {
        label: (spans, in_words(spans), _pictures(row, spans) if pictured and spans else [])
        for label, spans in (("true", true), ("answered", marked.given[index]))
        if spans is not None
    }
    return row | {
        "kind": row.get("kind"),
        "iou": marked.ious[index],
        "status": marked.statuses[index],
        "answer": prediction and prediction.answer,
        "strips": strips,
    }


def _pictures(row: dict[str, Any], spans: Spans) -> list[bytes]:
    """Even frames of one span. Several share them out."""
    places = (np.arange(_FRAMES) + 0.5) / _FRAMES * min(len(spans), _FRAMES)
    which, share = np.divmod(places, 1)
    start, end = np.array(spans)[which.astype(int)].T
    times = np.minimum(start + (end - start) * share, row["duration"])
    return [jpeg(frame) for frame in frames(row, times, _SIZE)]


def _chosen(marked: Marked) -> dict[str, list[int]]:
    """The best rows and the worst. A rightly said "never" has no frames to show, so one of those is enough."""
    order = np.argsort(marked.ious, kind="stable").tolist()
    count = min(_EXAMPLES, len(order) // 2)
    nothing_to_show = [index for index in order if marked.given[index] == () and marked.ious[index]]
    left_out = {*nothing_to_show[1:], *order[:count]}
    return {"Best": [index for index in order[::-1] if index not in left_out][: count or 1], "Worst": order[:count]}
