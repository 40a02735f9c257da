"""A score, and how it is shown."""

from collections.abc import Sequence
from typing import TypedDict

from svlta.evaluation.scoring.breakdown import HORIZON_MIOU
from svlta.evaluation.scoring.metrics import METRICS
from svlta.evaluation.scoring.verdicts import AGAINST_GUESSING, MIN_VIDEOS, Verdict, against_guessing
from svlta.generation.common.console import counted
from svlta.generation.common.findings import Findings, Grid


class Lead(TypedDict):
    over: str
    mIoU: float
    ci: list[float]


class Commonest(TypedDict):
    answer: str
    share: float


class Never(TypedDict):
    rightly: float | None
    """Of the rows where nothing happens, the percentage answered "never". None if there are no such rows."""
    wrongly: float | None
    """The same of the other rows."""


class Skipped(TypedDict):
    videos: int
    rows: int
    of_rows: int


_OTHER_METRICS = ("R5@0.3", "R5@0.5", "R5@0.7", "mAP@0.5", "mAP@0.75", "mAP", "set_IoU")
_KIND_COLUMNS = ("R1@0.3", "R1@0.5", "R1@0.7", "mIoU", "blind", "said_never")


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
    by: dict[str, dict[str, dict[str, float]]]
    """By verb, length and position: `n`, `mIoU` and `blind`. By kind and by duration, each R1 too."""
    skipped: Skipped
    """Only where videos were missing: the scores are of the others."""
    horizon: int
    """Only for `long`: the most minutes at which mIoU is 50, there and at every shorter length. It may be 0."""
    never: Never
    """Only for rows that have `spans`."""

    @property
    def verdict(self) -> Verdict:
        """Against the best blind baseline."""
        return against_guessing(self.lead["ci"], self.videos)

    @property
    def share_read(self) -> float:
        return (self.answers["parsed"] + self.answers["clipped"] + self.answers.get("absent", 0)) / self.n

    def grids(self) -> list[Grid]:
        # The kinds and the totals come last, where the eye is when a command ends.
        titles = sorted(self.by, key=lambda title: (title == "duration", title == "kind"))
        return [*map(self._breakdown, titles), *self.other_totals(), self.totals()]

    def lines(self) -> list[str]:
        return [*filter(None, [self.about_horizon()]), self.headline(), *self.remarks()]

    def totals(self, metrics: Sequence[str] = METRICS) -> Grid:
        def line(label: str, values: dict[str, float]) -> list[str]:
            return [label, *(f"{values[metric]:.1f}" for metric in metrics)]

        intervals = ["95% interval", *("{:.1f}–{:.1f}".format(*self.ci[metric]) for metric in metrics)]
        baselines = [line(name, values) for name, values in self.blind_scores.items()]
        corner = f"{self.n:,} of {self.skipped['of_rows']:,} rows" if "skipped" in self else ""
        return [corner, *metrics], [line("model", self), intervals, *baselines]

    def other_totals(self) -> list[Grid]:
        """The metrics of other benchmarks, where they apply and say more than mIoU."""
        metrics = [name for name in _OTHER_METRICS if name in self and "never" not in self]
        return [self.totals(metrics)] if metrics else []

    def breakdowns(self) -> list[Grid]:
        return [self._breakdown(title) for title in self.by]

    def _breakdown(self, title: str) -> Grid:
        columns: tuple[str, ...] = _KIND_COLUMNS if title == "kind" else ("mIoU", "blind")
        if title == "duration":
            columns = ("R1@0.5", "mIoU", "blind", *(["frames_used"] if "frames_used" in self else []))
        lines = [
            [name, f"{group['n']:,}", *(f"{group[column]:.1f}" for column in columns)]
            for name, group in self.by[title].items()
        ]
        return [f"By {title}", "rows", *(column.replace("_", " ") for column in columns)], lines

    def headline(self) -> str:
        return " ".join(filter(None, [self._against_guessing(), about_skipped(self.get("skipped"))]))

    def _against_guessing(self) -> str:
        if self.verdict == "too early":
            return f"With under {MIN_VIDEOS} videos, it is too early to say whether it beats the blind baselines."
        lead = gap(self.lead["mIoU"], *self.lead["ci"])
        return f"It {AGAINST_GUESSING[self.verdict]} the best blind baseline, {self.lead['over']}: {lead}."

    def remarks(self) -> list[str]:
        shares = {status: count / self.n for status, count in self.answers.items()}
        faults = [f"{shares[status]:.1%} {status}" for status in ("refused", "unreadable", "missing") if shares[status]]
        read = f"{self.share_read:.1%}" + (f" ({', '.join(faults)})" if faults else "")
        lines = [
            f"{counted(self.n, 'query')} in {counted(self.videos, 'video')}. Answers read: {read}.",
            f"Clipped to the video: {shares['clipped']:.1%}. Cut off at the token limit: {self.cut_off / self.n:.1%}.",
            f"The commonest answer, {self.commonest['answer']}, is {self.commonest['share']:.1f}% of all.",
        ]
        if never := self.about_never():
            lines.append(never)
        if self.empty:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.empty.items())
            lines.append(f"Empty replies: {reasons}.")
        return lines

    def about_horizon(self) -> str:
        if "horizon" not in self:
            return ""
        if not self.horizon:
            return f"It has no horizon: it scores under {HORIZON_MIOU} mIoU even on the shortest videos."
        return f"Its horizon is {self.horizon} minutes: up to that length, it scores {HORIZON_MIOU} mIoU or more."

    def about_never(self) -> str:
        if "never" not in self:
            return ""
        sides = {"rightly": (self.never["rightly"], "does not happen"), "wrongly": (self.never["wrongly"], "happens")}
        said = [
            f"{name} on {share:.1f}% of the queries whose event {what}"
            for name, (share, what) in sides.items()
            if share is not None
        ]
        return f"It said never {', and '.join(said)}."


def gap(value: float, low: float, high: float) -> str:
    return f"{value:+z.1f} mIoU (95% interval {low:+z.1f} to {high:+z.1f})"


def about_skipped(skipped: Skipped | None) -> str:
    if not skipped:
        return ""
    return (
        f"This is not the whole set: {skipped['rows']:,} of its {skipped['of_rows']:,} queries were skipped, for "
        f"lack of {counted(skipped['videos'], 'video')}."
    )
