"""What `svlta.compare` gives, and how it is shown."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from svlta.evaluation.comparing.tables import FORMATS
from svlta.evaluation.runs.differences import Differences
from svlta.evaluation.scoring.metrics import METRICS
from svlta.evaluation.scoring.score import gap
from svlta.evaluation.scoring.verdicts import MIN_VIDEOS, Verdict, against_another
from svlta.generation.common.console import counted
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import Location
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.common.outputs import Output

_PICTURES = (".png", ".pdf", ".svg")


class Comparison(Findings):
    n: int
    videos: int
    runs: list[dict[str, Any]]
    """Each run's folder, name, frames and scores. After the first, `behind_first` has the five keys below."""
    blind: dict[str, Any] | None
    """The best blind baseline's scores."""
    read_again: bool

    difference: dict[str, float]
    """The first's lead over the second, in each metric."""
    ci: dict[str, list[float]]
    p: dict[str, float]
    by_kind: dict[str, dict[str, Any]]
    """For rows that have kinds: each one's rows `n`, both runs' `mIoU`, and its `difference`, `ci` and `p`."""
    protocols_differ_in: Differences

    format = "table"
    """That in which it prints."""

    @property
    def verdict(self) -> Verdict:
        """Of the first run against the second."""
        return self._verdict(self)

    @property
    def is_sweep(self) -> bool:
        return len({run["frames"] for run in self.runs} - {None}) > 1

    def table(self, format: str = "markdown") -> str:
        """A line for each run and for the best blind baseline, as `markdown`, `latex` or `csv`."""
        check_choice("format", format, FORMATS)
        return FORMATS[format](self._by_run(self._kinds(), ("R1@0.5", "mIoU") if self._kinds() else METRICS))

    def plot(self, path: Location, overwrite: bool = False) -> Path:
        """Draw each model's mIoU against its frames, as a PNG, PDF or SVG file."""
        from svlta.evaluation.reports.plots import curves

        path = Path(path)
        check_choice("kind of picture", path.suffix.lower(), _PICTURES)
        if not self.is_sweep:
            raise SVLTAError("A plot needs runs with different numbers of --frames.")
        points: dict[str, list[tuple[float, ...]]] = {}
        for run in filter(lambda run: run["frames"], self.runs):
            points.setdefault(run["model"], []).append((run["frames"], run["mIoU"], *run["ci"]["mIoU"]))
        picture = curves(
            points, "frames", self.blind["mIoU"] if self.blind else None, path.suffix.lower().removeprefix(".")
        )
        Output.of_file(path, "compare", overwrite).write({path.name: picture})
        return path

    def print(self, console: Console) -> None:
        if self.format == "table":
            super().print(console)
        else:
            console.print(self.table(self.format), end="", soft_wrap=True)

    def grids(self) -> list[Grid]:
        if len(self.runs) != 2:
            # Together they would be too wide for a terminal.
            return [*([self._by_run(self._kinds(), ())] if self._kinds() else []), self._by_run((), METRICS[1:])]
        header = [*map(_label, self.runs), "difference", "95% interval", "p"]
        kinds = [_line(kind, own["mIoU"], own["difference"], own["ci"], own["p"]) for kind, own in self.by_kind.items()]
        totals = [
            _line(metric, [run[metric] for run in self.runs], self.difference[metric], self.ci[metric], self.p[metric])
            for metric in METRICS
        ]
        grids: list[Grid] = [(["mIoU by kind", *header], kinds)] if kinds else []
        return [*grids, (["", *header], totals)]

    def lines(self) -> list[str]:
        lines = [line for other in self.runs[1:] for line in self._against(other)]
        if not self.read_again:
            lines.append("These are the scores that release 0.1 stored. To read the answers again, give --data.")
        return lines

    def _kinds(self) -> list[str]:
        return list(self.runs[0]["by_kind"])

    def _by_run(self, kinds: Sequence[str], metrics: Sequence[str]) -> Grid:
        header = ["Run", "Frames", *kinds, *metrics, "95% interval"]
        lines = []
        for run in filter(None, (*self.runs, self.blind)):
            scores = [*(run["by_kind"][kind] for kind in kinds), *(run[metric] for metric in metrics)]
            bounds = "{:.1f}–{:.1f}".format(*run["ci"]["mIoU"]) if "ci" in run else ""
            lines.append([_label(run), str(run.get("frames") or ""), *(f"{score:.1f}" for score in scores), bounds])
        return (header, lines) if metrics else (header[:-1], [line[:-1] for line in lines])

    def _against(self, other: dict[str, Any]) -> list[str]:
        lead, first, second = other["behind_first"], _label(self.runs[0]), _label(other)
        verdict = self._verdict(lead)
        words = {
            "too early": f"With under {MIN_VIDEOS} videos, it is too early to say which is better",
            "unclear": "Neither is clearly better",
        }.get(verdict, f"{first} is {verdict} than {second}")
        pair = f"{first} against {second}. " if len(self.runs) > 2 and first not in words else ""
        return [
            f"{pair}{words}: {gap(lead['difference']['mIoU'], *lead['ci']['mIoU'])}, on {counted(self.n, 'query')}.",
            *(f"They differ in {key}: {one!r} and {its!r}." for key, (one, its) in lead["protocols_differ_in"].items()),
        ]

    def _verdict(self, lead: dict[str, Any]) -> Verdict:
        return against_another(lead["difference"]["mIoU"], lead["p"]["mIoU"], self.videos)


def _label(run: dict[str, Any]) -> str:
    skipped = f" ({counted(run['skipped']['videos'], 'video')} missing)" if run.get("skipped") else ""
    return f"{run['name'] or run['run']}{skipped}"


def _line(label: str, scores: list[float], difference: float, ci: list[float], p: float) -> list[str]:
    bounds = f"{ci[0]:+z.1f} to {ci[1]:+z.1f}"
    chance = f"{p:.3f}".replace("0.000", "<0.001")
    return [label, *(f"{score:.1f}" for score in scores), f"{difference:+z.1f}", bounds, chance]
