"""What `svlta.features`, `train`, `shift` and `adapt` return."""

from typing import Any

from svlta.evaluation.scoring.metrics import RC_METRICS
from svlta.evaluation.scoring.score import about_skipped
from svlta.evaluation.scoring.shift import MIN_SHIFT_ROWS
from svlta.generation.common.console import counted
from svlta.generation.common.findings import Findings, Grid

_TABLE_5 = ("R1@0.3", "R1@0.5", "R1@0.7", "mIoU")


class Features(Findings):
    folder: str
    videos: int
    """How many the store holds, with those of earlier calls."""

    def lines(self) -> list[str]:
        return [f"{self.folder} holds the features of {counted(self.videos, 'video')}."]


class Trained(Findings):
    folder: str
    features: str
    config: str
    epoch: int
    """The one that was kept, counted from 1."""
    validation_mIoU: float
    by_seed: dict[str, float]
    """Each seed's folder, with its validation mIoU. The other keys are of the first."""
    seeds_ci: list[float] | None
    """The 95% interval of their mean, if there are several."""
    address: str | None
    """Where on the Hub it went, if it was pushed."""

    def lines(self) -> list[str]:
        command = f"svlta eval --model {self.folder} --features {self.features} --config {self.config} --out RUN"
        lines = [
            f"Kept epoch {self.epoch}, with a validation mIoU of {self.validation_mIoU:.1f}.",
            f"Score it with: {command}",
        ]
        if self.seeds_ci:
            scores = ", ".join(f"{score:.1f} in {folder}" for folder, score in self.by_seed.items())
            lines.append("By seed: {}. Their mean's 95% interval is {:.1f} to {:.1f}.".format(scores, *self.seeds_ci))
        if self.address:
            lines.append(f"Uploaded to {self.address}")
        return lines


class Shift(Findings):
    n: dict[str, int]
    """The rows of the "high bias" and the "low bias" test."""
    seeds: list[int]
    models: dict[str, dict[str, Any]]
    """Each one's scores on both tests, and its `RC` and `RC_ci`, which are None on few rows."""

    def grids(self) -> list[Grid]:
        rows = [row for name in self.models for row in self._rows_of(name)]
        return [(["", "bias", *RC_METRICS, "RC, 95%"], rows)]

    def _rows_of(self, name: str) -> list[list[str]]:
        model = self.models[name]
        high, low = model["high bias"], model["low bias"]
        rc = bounds = ""
        if model["RC"] is not None:
            rc = f"{model['RC']:z.1f}"
            bounds = "{:z.1f} to {:z.1f}".format(*model["RC_ci"])
        return [
            [name, "high", *(f"{high[metric]:.1f}" for metric in RC_METRICS), rc],
            ["", "low", *(f"{low[metric]:.1f}" for metric in RC_METRICS), bounds],
            ["", "change", *(f"{low[metric] - high[metric]:+z.1f}" for metric in RC_METRICS), ""],
        ]

    def lines(self) -> list[str]:
        fewest = min(self.n.values())
        if fewest >= MIN_SHIFT_ROWS:
            return [_about_seeds(self.seeds)]
        return [
            f"A test has only {fewest} rows, so RC is withheld and this table is not for publishing. "
            f"{MIN_SHIFT_ROWS} rows take a --scale of about 0.17."
        ]


class Adaptation(Findings):
    n: dict[str, int]
    """The rows of each test."""
    seeds: list[int]
    models: dict[str, dict[str, dict[str, Any]]]
    """Each one's scores on each test, with their intervals under `ci`."""

    def grids(self) -> list[Grid]:
        return [self._grid_of(test) for test in self.n]

    def lines(self) -> list[str]:
        return [_about_seeds(self.seeds), *filter(None, [about_skipped(self.get("skipped"))])]

    def _grid_of(self, test: str) -> Grid:
        rows = []
        for name, by_test in self.models.items():
            scores = by_test[test]
            bounds = "{:.1f}–{:.1f}".format(*scores["ci"]["mIoU"])
            rows.append([name, *(f"{scores[metric]:.1f}" for metric in _TABLE_5), bounds])
        return [f"{test}, {self.n[test]:,} rows", *_TABLE_5, "95% interval"], rows


def _about_seeds(seeds: list[int]) -> str:
    if len(seeds) > 1:
        return f"These are means of {len(seeds)} seeds. The intervals cover the choice of videos and of seeds."
    return "This is one seed, so the intervals cover only the choice of videos. To publish, use --seeds 3 or more."
