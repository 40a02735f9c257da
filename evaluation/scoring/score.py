"""A score, and how it is shown."""

from typing import TypedDict

from svlta.evaluation.scoring.metrics import METRICS
from svlta.evaluation.scoring.verdicts import AGAINST_GUESSING, MIN_VIDEOS, Verdict, against_guessing
from svlta.generation.common.findings import Findings, Grid


class Lead(TypedDict):
    over: str
    mIoU: float
    ci: list[float]


class Commonest(TypedDict):
    answer: str
    share: float


class Group(TypedDict):
    n: int
    mIoU: float
    blind: float


class Score(Findings):
    """R1 and mIoU in percent, with all that is needed to judge them. It is a dictionary, and displays as a table.

    Example:
        score = svlta.score([{"id": row["id"], "start": 0, "end": 9} for row in rows], rows)
        print(score["R1@0.5"], score.mIoU, score.ci["mIoU"], score.verdict)
    """

    n: int
    videos: int
    mIoU: float
    threshold: str
    ci: dict[str, list[float]]
    """Each metric's 95% interval."""
    blind: dict[str, float]
    """Each blind baseline's mIoU."""
    blind_scores: dict[str, dict[str, float]]
    lead: Lead
    """Over the best blind baseline."""
    answers: dict[str, int]
    """How many have each status."""
    cut_off: int
    empty: dict[str, int]
    """How many replies were empty, for each reason."""
    commonest: Commonest
    by: dict[str, dict[str, Group]]
    """By verb, length and position."""

    @property
    def verdict(self) -> Verdict:
        """Against the best blind baseline."""
        return against_guessing(self.lead["ci"], self.videos)

    @property
    def share_read(self) -> float:
        return (self.answers["parsed"] + self.answers["clipped"]) / self.n

    def grids(self) -> list[Grid]:
        # The totals come last, where the eye is when a command ends.
        return [*self.breakdowns(), self.totals()]

    def lines(self) -> list[str]:
        return [self.headline(), *self.remarks()]

    def totals(self) -> Grid:
        def line(label: str, values: dict[str, float]) -> list[str]:
            return [label, *(f"{values[metric]:.1f}" for metric in METRICS)]

        intervals = ["95% interval", *("{:.1f}–{:.1f}".format(*self.ci[metric]) for metric in METRICS)]
        baselines = [line(name, values) for name, values in self.blind_scores.items()]
        return ["", *METRICS], [line("model", self), intervals, *baselines]

    def breakdowns(self) -> list[Grid]:
        def line(name: str, group: Group) -> list[str]:
            return [name, f"{group['n']:,}", f"{group['mIoU']:.1f}", f"{group['blind']:.1f}"]

        return [
            ([f"By {title}", "rows", "mIoU", "blind"], [line(name, group) for name, group in groups.items()])
            for title, groups in self.by.items()
        ]

    def headline(self) -> str:
        if self.verdict == "too early":
            return f"With under {MIN_VIDEOS} videos, it is too early to say whether it beats the blind baselines."
        lead = gap(self.lead["mIoU"], *self.lead["ci"])
        return f"It {AGAINST_GUESSING[self.verdict]} the best blind baseline, {self.lead['over']}: {lead}."

    def remarks(self) -> list[str]:
        shares = {status: count / self.n for status, count in self.answers.items()}
        faults = [f"{shares[status]:.1%} {status}" for status in ("refused", "unreadable", "missing") if shares[status]]
        read = f"{self.share_read:.1%}" + (f" ({', '.join(faults)})" if faults else "")
        lines = [
            f"{self.n:,} queries in {self.videos:,} videos. Answers read: {read}.",
            f"Clipped to the video: {shares['clipped']:.1%}. Cut off at the token limit: {self.cut_off / self.n:.1%}.",
            f"The commonest answer, {self.commonest['answer']}, is {self.commonest['share']:.1f}% of all.",
        ]
        if self.empty:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.empty.items())
            lines.append(f"Empty replies: {reasons}.")
        return lines


def gap(value: float, low: float, high: float) -> str:
    return f"{value:+z.1f} mIoU (95% interval {low:+z.1f} to {high:+z.1f})"
