"""What an evaluation gives back."""

from pathlib import Path
from typing import Any

from svlta.evaluation.scoring.score import Score


class Run(Score):
    """A `Score`, with the protocol that it was got under. Its keys are those of result.json.

    Example:
        run = svlta.evaluate("blind", config="qa", out="runs/blind")
        print(run["mIoU"], run.protocol["model"], run.predictions[0], run.report)
    """

    protocol: dict[str, Any]
    limit: int | None
    running: dict[str, Any]
    versions: dict[str, str]

    predictions: list[dict[str, Any]]
    """The model's answers, in the order of the rows and in the form that `svlta.score` takes."""
    report: Path | None = None
    """The page, if the run has a folder."""

    def lines(self) -> list[str]:
        return super().lines() + ([f"Open {self.report} for the report."] if self.report else [])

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
        if self.get("grid_ceiling", 100) < 100:
            lines.append(f"The model's grid of clips allows at most {self['grid_ceiling']:.1f} mIoU.")
        return lines
