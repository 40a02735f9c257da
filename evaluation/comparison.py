"""Two runs side by side, on the same rows."""

from pathlib import Path
from typing import Any

import numpy as np

from evaluation.metrics import METRICS, interval, named, resampled_means, row_scores, sign_flip_p
from evaluation.records import differences
from evaluation.runs import RunFolder
from evaluation.terminal import LEAST_VIDEOS, gap, print_grid
from generation.console import out
from generation.errors import SVLTAError
from generation.rows import classes


def compare(first: Path, second: Path) -> dict[str, Any]:
    """Each run's scores, and the first's lead with a paired interval and test."""
    runs = RunFolder(first), RunFolder(second)
    one, other = (run.result().protocol for run in runs)
    if one.data.rows != other.data.rows:
        about = (f"{data.config} {data.split} of corpus {data.corpus}" for data in (one.data, other.data))
        raise SVLTAError("These runs answered different questions: {} and {}.".format(*about))
    # With different --limit values, the shorter run's rows are the longer's first.
    marks = [run.marks() for run in runs]
    marks = [table.slice(0, min(map(len, marks))) for table in marks]
    videos, video = classes(marks[0], "video_id")
    scores = [row_scores(table["iou"].to_numpy()) for table in marks]
    lead = scores[0] - scores[1]
    return {
        "n": len(lead),
        "videos": len(videos),
        "runs": [{"run": str(run.path), **named(own.mean(axis=0))} for run, own in zip(runs, scores, strict=True)],
        "difference": named(lead.mean(axis=0)),
        "ci": named(interval(resampled_means(lead, video)), np.ndarray.tolist),
        "p": named(sign_flip_p(lead, video)),
        "protocols_differ_in": differences(one, other),
    }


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
    if found["videos"] < LEAST_VIDEOS:
        words = f"With under {LEAST_VIDEOS} videos, it is too early to say which is better"
    elif found["p"]["mIoU"] >= 0.05:
        words = "Neither is clearly better"
    else:
        words = f"{first} is {'better' if lead > 0 else 'worse'} than {second}"
    out.print(f"{words}: {gap(lead, *found['ci']['mIoU'])}, on {found['n']:,} queries.")
    for key, (one, other) in found["protocols_differ_in"].items():
        out.print(f"They differ in {key}: {one!r} and {other!r}.")
