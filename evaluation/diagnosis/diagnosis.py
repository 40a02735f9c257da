"""What `svlta.diagnose` gives, and how it is shown."""

from pathlib import Path
from typing import Any

from svlta.evaluation.diagnosis.checks import MIN_PAIRS, Check, from_to
from svlta.evaluation.runs.run import Run
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.planning.families import QUESTIONS_A_FAMILY

_VERDICTS = ("fails", "holds", "unclear")


class Diagnosis(Findings):
    format: int
    seed: int
    checks: dict[str, Check]
    first_questions: dict[str, Any]
    """Their number `n`, their `mIoU`, and how many were `right`."""
    run: Run
    """The score and the protocol of all the questions."""

    page: Path | None = None

    def named(self, verdict: str) -> list[str]:
        return [name for name, check in self.checks.items() if check["verdict"] == verdict]

    def worst_first(self) -> list[str]:
        return [name for verdict in _VERDICTS for name in self.named(verdict)]

    def headline(self) -> str:
        fails, holds, unclear = map(self.named, _VERDICTS)
        parts = [
            f"It fails {len(fails)} of the {len(self.checks)} checks: {', '.join(fails)}." if fails else "",
            f"It passes all {len(holds)} checks." if len(holds) == len(self.checks) else "",
            f"It passes {', '.join(holds)}." if 0 < len(holds) < len(self.checks) else "",
            f"Unclear: {', '.join(unclear)}." if unclear else "",
        ]
        return " ".join(filter(None, parts))

    def basis(self) -> str:
        first = self.first_questions
        return (
            f"Of {first['n']:,} first questions it got {first['right']:,} right, with an mIoU of {first['mIoU']:.1f}. "
            f"Of all its {self.run.n:,} answers, {self.run.share_read:.0%} could be read."
        )

    def advice(self) -> str:
        """What would settle the checks that are unclear."""
        if not self.named("unclear"):
            return ""
        if self.run.n < (fewest := MIN_PAIRS * QUESTIONS_A_FAMILY):
            return f"A verdict takes {fewest} --questions at the least."
        if self.run.share_read < 0.5:
            return "Most answers cannot be read. See them in the report, and try another --prompt or --unit."
        return "More --questions would settle more, and so would more right answers, as from more --frames."

    def grids(self) -> list[Grid]:
        header = ["Check", "verdict", "statistic", "95% interval", "margin", "pairs"]
        return [(header, [_line(name, check) for name, check in self.checks.items()])]

    def lines(self) -> list[str]:
        measured = [name for name in self.worst_first() if self.checks[name]["value"] is not None]
        return [
            *(self.checks[name]["finding"] for name in measured),
            self.basis(),
            f"{self.headline()} {self.advice()}".strip(),
            *([f"Open {self.page} to watch the pairs."] if self.page else []),
        ]


def _line(name: str, check: Check) -> list[str]:
    unit, side = (" mIoU", "over") if name == "frames" else ("%", "under")
    value = "" if check["value"] is None else f"{check['value']:z.0f}{unit}"
    bounds = "" if check["ci"] is None else from_to(check["ci"])
    margin = f"{side} {check['margin']:g}{unit}"
    return [name, check["verdict"], value, bounds, margin, f"{check['pairs']} of {check['asked']}"]
