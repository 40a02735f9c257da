"""Two runs side by side, on the same rows."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.runs.differences import Differences, differences
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.runs.records import RunFolder, RunProtocol
from svlta.evaluation.runs.run import Run
from svlta.evaluation.scoring.breakdown import kinds_of
from svlta.evaluation.scoring.metrics import (
    METRICS,
    flipped_sums,
    interval,
    named,
    resampled_means,
    row_scores,
    sign_flip_p,
)
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.score import gap
from svlta.evaluation.scoring.scorer import mark
from svlta.evaluation.scoring.verdicts import MIN_VIDEOS, Verdict, against_another
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location, digest
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.table import classes


class Comparison(Findings):
    n: int
    videos: int
    runs: list[dict[str, Any]]
    """Each run's folder and scores."""
    difference: dict[str, float]
    """The first's lead in each metric."""
    ci: dict[str, list[float]]
    p: dict[str, float]
    by_kind: dict[str, dict[str, Any]]
    """For rows that have kinds: each one's rows `n`, both runs' `mIoU`, and its `difference`, `ci` and `p`."""
    read_again: bool
    protocols_differ_in: Differences

    @property
    def verdict(self) -> Verdict:
        """Of the first run against the second."""
        return against_another(self.difference["mIoU"], self.p["mIoU"], self.videos)

    def grids(self) -> list[Grid]:
        header = [*(run["run"] for run in self.runs), "difference", "95% interval", "p"]
        kinds = [_line(kind, own["mIoU"], own["difference"], own["ci"], own["p"]) for kind, own in self.by_kind.items()]
        totals = [
            _line(metric, [run[metric] for run in self.runs], self.difference[metric], self.ci[metric], self.p[metric])
            for metric in METRICS
        ]
        grids: list[Grid] = [(["mIoU by kind", *header], kinds)] if kinds else []
        return [*grids, (["", *header], totals)]

    def lines(self) -> list[str]:
        first, second = (run["run"] for run in self.runs)
        words = {
            "too early": f"With under {MIN_VIDEOS} videos, it is too early to say which is better",
            "unclear": "Neither is clearly better",
        }.get(self.verdict, f"{first} is {self.verdict} than {second}")
        lines = [f"{words}: {gap(self.difference['mIoU'], *self.ci['mIoU'])}, on {self.n:,} queries."]
        lines += [
            f"They differ in {key}: {one!r} and {other!r}." for key, (one, other) in self.protocols_differ_in.items()
        ]
        if not self.read_again:
            lines.append("These are the scores that release 0.1 stored. To read the answers again, give --data.")
        return lines


def _line(label: str, scores: list[float], difference: float, ci: list[float], p: float) -> list[str]:
    bounds = f"{ci[0]:+z.1f} to {ci[1]:+z.1f}"
    chance = f"{p:.3f}".replace("0.000", "<0.001")
    return [label, *(f"{score:.1f}" for score in scores), f"{difference:+z.1f}", bounds, chance]


def compare(first: Location | Run, second: Location | Run, data: Location = "svlta") -> Comparison:
    """Two runs on the same rows: their scores, and the first's lead with a paired interval and test.

    `data` is needed only for two runs of release 0.1, whose answers are read again on their corpus.

    Example:
        svlta.evaluate(lambda duration: (0, duration), config="qa", frames=1, limit=20, out="runs/whole")
        svlta.compare("runs/whole", svlta.evaluate("blind", config="qa", out="runs/blind")).verdict
    """
    runs = _folder(first), _folder(second)
    one, other = (run.result().protocol for run in runs)
    marks = [run.marks() for run in runs]
    if not (one.is_about(other.data) or other.is_about(one.data) or _hold_the_same_rows(*marks)):
        about = (f"{own.config} {own.split} of corpus {own.corpus}" for own in (one.data, other.data))
        raise SVLTAError("These runs answered different questions, or have other labels: {} and {}.".format(*about))
    # With different --limit values, the shorter run's rows are the longer's first.
    marks = [table.slice(0, min(map(len, marks))) for table in marks]
    answers = [_answers(run, marks[0]) for run in runs]
    rows = _labelled_rows(marks, one, data)
    ious = [mark(own, rows).ious for own in answers] if rows else [table["iou"].to_numpy() for table in marks]
    scores = [row_scores(own) for own in ious]
    lead = scores[0] - scores[1]
    videos, video = classes(marks[0], "video_id")
    return Comparison(
        {
            "n": len(lead),
            "videos": len(videos),
            "runs": [{"run": str(run.path), **named(own.mean(axis=0))} for run, own in zip(runs, scores, strict=True)],
            "difference": named(lead.mean(axis=0)),
            "ci": named(interval(resampled_means(lead, video)), np.ndarray.tolist),
            "p": named(sign_flip_p(flipped_sums(lead, video))),
            "by_kind": {kind: _within(group, ious, video) for kind, group in kinds_of(marks[0]).items()},
            "read_again": rows is not None,
            "protocols_differ_in": differences(one, other) | _other_inputs(*answers),
        }
    )


def _within(group: np.ndarray, ious: list[np.ndarray], video: np.ndarray) -> dict[str, Any]:
    """The comparison of mIoU on some of the rows."""
    first, second = (100 * own[group] for own in ious)
    lead = (first - second)[:, None]
    _, video = np.unique(video[group], return_inverse=True)
    return {
        "n": len(lead),
        "mIoU": [float(first.mean()), float(second.mean())],
        "difference": float(lead.mean()),
        "ci": interval(resampled_means(lead, video))[0].tolist(),
        "p": float(sign_flip_p(flipped_sums(lead, video))[0]),
    }


def _folder(run: Location | Run) -> RunFolder:
    if not isinstance(run, Run):
        return RunFolder(Path(run))
    if run.report is None:
        raise SVLTAError("A run is compared from its folder. Give `out` to `svlta.evaluate`.")
    return RunFolder(run.report.parent)


def _hold_the_same_rows(*marks: pa.Table) -> bool:
    """One run may have had as its own rows what another reached with a --limit."""
    one, other = (table.drop_columns(["status", "iou"]) for table in marks)
    return "duration" in one.column_names and one.to_pydict() == other.to_pydict()


def _answers(run: RunFolder, rows: pa.Table) -> dict[str, Prediction]:
    predictions = run.predictions()
    try:
        return {name: predictions[name] for name in rows["id"].to_pylist()}
    except KeyError as missing:
        raise SVLTAError(f"{run.path} has no prediction for {missing}. Is `svlta eval` writing to it?") from None


def _labelled_rows(marks: list[pa.Table], protocol: RunProtocol, data: Location) -> pa.Table | None:
    """The rows with which to read the answers again. Runs of format 1 do not hold them, but their corpus does."""
    for table in marks:
        if "duration" in table.column_names:
            return table
    with suppress(SVLTAError):
        if eval_set := EvalSet.of_subject(Corpus.open(data), protocol.data):
            return eval_set.first(len(marks[0])).rows
    return None


def _other_inputs(*answers: dict[str, Prediction]) -> Differences:
    one, other = ([answer.seen or "" for answer in own.values()] for own in answers)
    if one == other or not (any(one) and any(other)):
        return {}
    return {"video files or features": (digest(*one), digest(*other))}
