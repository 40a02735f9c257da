"""What an evaluation gives back."""

from collections import Counter
from pathlib import Path
from typing import Any

from svlta.evaluation.runs.records import RunFolder
from svlta.evaluation.scoring.error_types import RIGHT
from svlta.evaluation.scoring.score import Score, Skipped, about_skipped
from svlta.generation.common.console import counted
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.findings import Findings


class Run(Score):
    """A `Score`, with the protocol that it was got under. Its keys are those of result.json.

    Example:
        run = svlta.evaluate("blind", config="qa", out="runs/blind")
        print(run["mIoU"], run.protocol["model"], run.predictions[0], run.report)
    """

    name: str | None
    protocol: dict[str, Any]
    limit: int | None
    running: dict[str, Any]
    versions: dict[str, str]
    error_types: dict[str, int]
    """How many answers are right, and how many of the others pointed at what."""
    frames_used: float
    """For a question, on average."""
    frames_ceiling: float
    """The mIoU of a viewer who makes no mistake about the frames that were shown."""

    predictions: list[dict[str, Any]]
    """The model's answers, in the order of the rows and in the form that `svlta.score` takes."""
    report: Path | None = None
    """The page, if the run has a folder."""

    def folder(self) -> RunFolder:
        if self.report is None:
            raise SVLTAError("This run was not kept in a folder. Give `out` to `svlta.evaluate`.")
        return RunFolder(self.report.parent)

    def lines(self) -> list[str]:
        return [*super().lines(), *filter(None, [self.about_errors()])] + (
            [f"Open {self.report} for the report."] if self.report else []
        )

    def about_errors(self) -> str:
        wrong = Counter({name: count for name, count in self.get("error_types", {}).items() if name != RIGHT})
        shares = ", ".join(f"{name} ({count / wrong.total():.0%})" for name, count in wrong.most_common(3))
        return shares and f"The commonest errors among its {counted(wrong.total(), 'wrong answer')}: {shares}."

    def remarks(self) -> list[str]:
        lines = super().remarks()
        if pairs := self.get("pairs_read_as_seconds"):
            unit = self.protocol["asking"]["unit"]
            lines.append(f"{pairs:,} answers were pairs of numbers, which are always seconds, and not {unit}.")
        for change, count in (self.running.get("adjusted") or {}).items():
            lines.append(f"For {count:,} of the answers, {change}.")
        lines.append(f"Answers kept from before: {self.running['kept']:,}. Asked now: {self.running['asked']:,}.")
        if unseen := self.get("between_frames"):
            lines.append(f"{unseen:.1f}% of the moments fell between the frames that the model saw.")
        if "refused_requests" in self:
            lines.append(
                f"It searched with {self.frames_used:.1f} of its {self.protocol['asking']['search']:,} frames on "
                f"average. Requests that were refused: {self['refused_requests']:,}."
            )
        if "frames_ceiling" in self:
            lines.append(f"A viewer who made no mistake about these frames would score {self.frames_ceiling:.1f} mIoU.")
        if self.get("grid_ceiling", 100) < 100:
            lines.append(f"The model's grid of clips allows at most {self['grid_ceiling']:.1f} mIoU.")
        return lines


class Unscored(Findings):
    """What an evaluation gives back for a test file without labels."""

    n: int
    submission: str | None
    """The file, if the run has a folder."""
    skipped: Skipped | None
    predictions: list[dict[str, Any]]

    def lines(self) -> list[str]:
        where = f" They are in {self.submission}, in QVHighlights' format." if self.submission else ""
        unscored = f"The file has no labels, so its {self.n:,} answers are not scored.{where}"
        return [unscored, *filter(None, [about_skipped(self.skipped)])]
