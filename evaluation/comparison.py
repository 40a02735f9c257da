"""Two runs side by side, on the same rows."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evaluation.metrics import METRICS, flipped_sums, interval, named, resampled_means, row_scores, sign_flip_p
from evaluation.predictions import Prediction
from evaluation.records import Differences, differences
from evaluation.runs import RunFolder, RunProtocol
from evaluation.scoring import mark
from evaluation.task import Task
from evaluation.terminal import gap, print_grid
from evaluation.verdicts import MIN_VIDEOS, against_another
from generation.console import out
from generation.corpus import Corpus
from generation.errors import SVLTAError
from generation.files import digest
from generation.rows import classes


def compare(first: Path, second: Path, data: str | Path = "svlta") -> dict[str, Any]:
    """Each run's scores, and the first's lead with a paired interval and test."""
    runs = RunFolder(first), RunFolder(second)
    one, other = (run.result().protocol for run in runs)
    if not (one.is_about(other.data) or other.is_about(one.data)):
        about = (f"{own.config} {own.split} of corpus {own.corpus}" for own in (one.data, other.data))
        raise SVLTAError("These runs answered different questions, or have other labels: {} and {}.".format(*about))
    # With different --limit values, the shorter run's rows are the longer's first.
    marks = [run.marks() for run in runs]
    marks = [table.slice(0, min(map(len, marks))) for table in marks]
    answers = [_answers(run, marks[0]) for run in runs]
    rows = _labelled_rows(marks, one, data)
    ious = [mark(own, rows).ious for own in answers] if rows else [table["iou"].to_numpy() for table in marks]
    scores = [row_scores(own) for own in ious]
    lead = scores[0] - scores[1]
    videos, video = classes(marks[0], "video_id")
    return {
        "n": len(lead),
        "videos": len(videos),
        "runs": [{"run": str(run.path), **named(own.mean(axis=0))} for run, own in zip(runs, scores, strict=True)],
        "difference": named(lead.mean(axis=0)),
        "ci": named(interval(resampled_means(lead, video)), np.ndarray.tolist),
        "p": named(sign_flip_p(flipped_sums(lead, video))),
        "read_again": rows is not None,
        "protocols_differ_in": differences(one, other) | _other_inputs(*answers),
    }


def _answers(run: RunFolder, rows: pa.Table) -> dict[str, Prediction]:
    predictions = run.predictions()
    try:
        return {name: predictions[name] for name in rows["id"].to_pylist()}
    except KeyError as missing:
        raise SVLTAError(f"{run.path} has no prediction for {missing}. Is `svlta eval` writing to it?") from None


def _labelled_rows(marks: list[pa.Table], protocol: RunProtocol, data: str | Path) -> pa.Table | None:
    """The rows with which to read the answers again. Runs of format 1 do not hold them, but their corpus does."""
    for table in marks:
        if "duration" in table.column_names:
            return table
    with suppress(SVLTAError):
        if task := Task.of_subject(Corpus.open(data), protocol.data):
            return task.first(len(marks[0])).rows
    return None


def _other_inputs(*answers: dict[str, Prediction]) -> Differences:
    one, other = ([answer.seen or "" for answer in own.values()] for own in answers)
    if one == other or not (any(one) and any(other)):
        return {}
    return {"video files or features": (digest(*one), digest(*other))}


def print_comparison(found: dict[str, Any]) -> None:
    first, second = (run["run"] for run in found["runs"])
    rows = [
        [
            metric,
            *(f"{run[metric]:.1f}" for run in found["runs"]),
            f"{found['difference'][metric]:+z.1f}",
            "{:+z.1f} to {:+z.1f}".format(*found["ci"][metric]),
            f"{found['p'][metric]:.3f}".replace("0.000", "<0.001"),
        ]
        for metric in METRICS
    ]
    print_grid(["", first, second, "difference", "95% interval", "p"], rows)
    lead = found["difference"]["mIoU"]
    verdict = against_another(lead, found["p"]["mIoU"], found["videos"])
    words = {
        "too early": f"With under {MIN_VIDEOS} videos, it is too early to say which is better",
        "unclear": "Neither is clearly better",
    }.get(verdict, f"{first} is {verdict} than {second}")
    out.print(f"{words}: {gap(lead, *found['ci']['mIoU'])}, on {found['n']:,} queries.")
    for key, (one, other) in found["protocols_differ_in"].items():
        out.print(f"They differ in {key}: {one!r} and {other!r}.")
    if not found["read_again"]:
        out.print(
            "These are the scores that release 0.1 stored. To read the answers again, give their corpus as --data."
        )
