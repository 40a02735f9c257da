"""The leaderboard. It trusts no submitted score: every run is scored again from its predictions."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dataset_card.submissions import Submission
from evaluation.blind import blind_ious
from evaluation.breakdown import breakdown
from evaluation.metrics import METRICS, interval, named, rc, resampled_drops, resampled_means, row_scores
from evaluation.pages import write_page
from evaluation.records import flattened
from evaluation.runs import Subject
from evaluation.scoring import Marked, mark
from evaluation.task import LEAST_SHIFT_ROWS, Task
from evaluation.terminal import breakdown_grids
from generation.corpus import Corpus
from generation.errors import SVLTAError
from generation.files import data_file
from generation.rows import classes

TABS = {
    "qa": "Question answering",
    "needle": "Needle",
    "shift": "Shift",
    "adaptation": "Adaptation",
    "default": "Whole test",
}
_SHIFT = ("shift_high_bias", "shift_low_bias")

Runs = list[tuple[Submission, Marked]]


@dataclass
class Line:
    """One row of a table. `samples` are resamples of the value that it is ranked by."""

    name: str
    cells: list[float]
    samples: np.ndarray
    details: dict[str, Any] | None
    """None for a blind baseline."""
    rank: str = ""

    @property
    def bounds(self) -> np.ndarray:
        return interval(self.samples)


def write_leaderboard(submissions: list[Submission], corpora: list[Corpus], others: list[Task], folder: Path) -> Path:
    tasks: dict[str, Task] = {}
    groups: dict[tuple, Runs] = defaultdict(list)
    for submission in submissions:
        data = submission.result.protocol.data
        key = data.model_dump_json()
        try:
            task = tasks[key] = tasks.get(key) or _task(data, corpora, others)
            marked = mark(submission.predictions, task.rows)
            if "missing" in marked.statuses:
                raise SVLTAError("it is a partial run.")
        except SVLTAError as error:
            raise SVLTAError(f"{submission.folder}: {error}") from None
        look = submission.result.protocol.model.get("features_look", data.look) if data.look is not None else None
        groups[data.corpus, str(look), data.config, data.split, key].append((submission, marked))
    tabs: dict[str, list[dict[str, Any]]] = {tab: [] for tab in TABS}
    for (corpus, look, config, split, key), runs in groups.items():
        ours = tasks[key].subject.look is not None
        title = (
            f"Corpus {corpus}, look {look}" + (split.removeprefix("test") if split != "test" else "")
            if ours
            else f"On {config}"
        )
        if ours and config in _SHIFT:
            pair = [next((group for group in groups if group[:3] == (corpus, look, name)), None) for name in _SHIFT]
            if None in pair:
                raise SVLTAError(f"{runs[0][0].folder}: a shift needs a run on each of {' and '.join(_SHIFT)}.")
            if config == _SHIFT[0]:
                tabs["shift"].append(
                    _shift_table(title, [(tasks[group[-1]], groups[group]) for group in pair if group])
                )
        else:
            tabs[config if ours and split == "test" else "adaptation"].append(_table(title, tasks[key], runs))
    values = {
        "tabs": {TABS[tab]: tables for tab, tables in tabs.items() if tables or tab != "default"},
        "paper": data_file(__file__, "paper"),
    }
    return write_page(folder / "index.html", Path(__file__).parent, "leaderboard.html", **values)


def _task(data: Subject, corpora: list[Corpus], others: list[Task]) -> Task:
    if data.look is None:
        found = next((task for task in others if task.subject.rows == data.rows), None)
    elif corpus := next((corpus for corpus in corpora if corpus.manifest.fingerprint == data.corpus), None):
        split, _, part = data.split.partition(", ")
        if split != "test":
            raise SVLTAError("only runs on a test split are ranked.")
        found = Task.of_corpus(corpus, data.config, split)
        found = found.held_out(part) if part else found
    else:
        found = None
    if found is None or found.subject.rows != data.rows:
        raise SVLTAError(f"its rows, {data.config} of {data.corpus}, are not among those of --data or --annotations.")
    return found


def _details(submission: Submission, marked: Marked, blind: np.ndarray) -> dict[str, Any]:
    protocol = flattened(submission.result.model_dump(mode="json", include={"protocol", "versions"}))
    worst = int(marked.ious.argmin())
    prediction = marked.predictions[worst]
    return {
        "protocol": (
            ["As submitted", ""],
            [[key.removeprefix("protocol."), str(value)[:500]] for key, value in protocol.items() if value is not None],
        ),
        "breakdowns": breakdown_grids({"by": breakdown(marked.rows, marked.ious, blind)}),
        "read": 100 * float(np.mean(~np.isnan(marked.spans[:, 0]))),
        "example": prediction and prediction.answer and (marked.rows["query"][worst].as_py(), prediction.answer[:400]),
    }


def _entries(task: Task, runs: Runs) -> list[tuple[str, np.ndarray, dict[str, Any] | None]]:
    """Each run's and each blind baseline's name, row scores and details."""
    blind = blind_ious(task.rows, task.fit)
    best = max(blind.values(), key=np.mean)
    own = [
        (submission.name, row_scores(marked.ious), _details(submission, marked, best)) for submission, marked in runs
    ]
    return [*own, *((f"blind: {name}", row_scores(ious), None) for name, ious in blind.items())]


def _table(title: str, task: Task, runs: Runs) -> dict[str, Any]:
    entries = _entries(task, runs)
    samples = resampled_means(
        np.column_stack([scores[:, -1] for _, scores, _ in entries]), classes(task.rows, "video_id")[1]
    )
    lines = [
        Line(name, scores.mean(axis=0).tolist(), own, details)
        for (name, scores, details), own in zip(entries, samples.T, strict=True)
    ]
    return _ranked(f"{title}: {len(task.rows):,} queries", list(METRICS), lines, 1)


def _shift_table(title: str, sides: list[tuple[Task, Runs]]) -> dict[str, Any]:
    if min(len(task.rows) for task, _ in sides) < LEAST_SHIFT_ROWS:
        raise SVLTAError(
            f"{title} has under {LEAST_SHIFT_ROWS} rows in a shift test, too few to publish. "
            "Leave those runs out, or use a corpus of --scale 0.17 or more."
        )

    def model(run: tuple[Submission, Marked]) -> str:
        return run[0].result.protocol.model_dump_json(exclude={"data"})

    if sorted(map(model, sides[0][1])) != sorted(map(model, sides[1][1])):
        raise SVLTAError(f"{title}: each model needs one run on each shift test, under the same protocol.")
    video = classes(pa.concat_tables(task.rows for task, _ in sides), "video_id")[1]
    lines = []
    for (name, high, _), (_, low, details) in zip(
        *(_entries(task, sorted(runs, key=model)) for task, runs in sides), strict=True
    ):
        drop = rc(named(high.mean(axis=0)), named(low.mean(axis=0)))
        lines.append(
            Line(name, [high[:, -1].mean(), low[:, -1].mean(), drop], resampled_drops(high, low, video), details)
        )
    return _ranked(
        f"{title}. A low RC is good only beside a high mIoU", ["mIoU, high bias", "mIoU, low bias", "RC"], lines, -1
    )


def _ranked(title: str, columns: list[str], lines: list[Line], better: int) -> dict[str, Any]:
    """A line shares the rank of its group's leader, unless it is behind that one in 97.5% of paired resamples."""
    lines.sort(key=lambda line: -better * line.cells[-1])
    ranks, leader = [], 0
    for index, line in enumerate(lines):
        if interval(better * (lines[leader].samples - line.samples))[0] > 1e-9:
            leader = index
        ranks.append(leader + 1)
    for line, rank in zip(lines, ranks, strict=True):
        line.rank = f"{rank}{'=' if ranks.count(rank) > 1 else ''}"
    bounds = np.array([line.bounds for line in lines])
    low, high = min(bounds.min(), 0), max(bounds.max(), 1)
    return {"title": title, "columns": columns, "lines": lines, "low": low, "range": 1.03 * (high - low)}
