"""A run's report page."""

from typing import Any

import numpy as np

from svlta.evaluation.reports.pages import filled
from svlta.evaluation.runs.differences import flattened
from svlta.evaluation.runs.records import Result
from svlta.evaluation.runs.run import Run
from svlta.evaluation.scoring.scorer import Marked
from svlta.generation.common.findings import Grid
from svlta.generation.video.frames import frames, jpeg

_EXAMPLES, _FRAMES, _SIZE = 4, 4, (240, 180)


def report_page(result: Result, marked: Marked) -> str:
    run = Run(result.model_dump())
    order = np.argsort(marked.ious, kind="stable").tolist()
    count = min(_EXAMPLES, len(order) // 2)
    # A model that saw no frames needs no renderer.
    pictured = result.protocol.asking is not None
    chosen = {"Best": order[::-1][: count or 1], "Worst": order[:count]}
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
            for title, indices in chosen.items()
            if indices
        },
        protocol=protocol_grid(result, "Setting"),
    )


def protocol_grid(result: Result, heading: str) -> Grid:
    settings = flattened(result.model_dump(mode="json", include={"protocol", "limit", "running", "versions"}))
    given = {name.removeprefix("protocol."): value for name, value in settings.items() if value is not None}
    return [heading, "Value"], [[name[:100], str(value)[:2000]] for name, value in given.items()]


def _example(marked: Marked, index: int, pictured: bool) -> dict[str, Any]:
    row, prediction, span = marked.rows.slice(index, 1).to_pylist()[0], marked.predictions[index], marked.spans[index]
    moments = {"true": (row["start"], row["end"])} | ({} if np.isnan(span[0]) else {"answered": tuple(span)})
    strips = {}
    for label, (start, end) in moments.items():
        times = np.minimum(start + (end - start) * (np.arange(_FRAMES) + 0.5) / _FRAMES, row["duration"])
        strips[label] = start, end, [jpeg(frame) for frame in frames(row, times, _SIZE)] if pictured else []
    return row | {
        "iou": marked.ious[index],
        "status": marked.statuses[index],
        "answer": prediction and prediction.answer,
        "strips": strips,
    }
