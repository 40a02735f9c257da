"""Scores, as the terminal shows them."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table

from evaluation.metrics import METRICS
from evaluation.verdicts import MIN_VIDEOS, against_guessing
from generation.console import out

AGAINST_GUESSING = {"better": "beats", "worse": "is worse than", "unclear": "does not beat"}

Grid = tuple[Sequence[str], Sequence[Sequence[str]]]
"""A table's header and rows. The terminal and the pages show the same ones."""


def print_grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        table.add_column(title, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table, soft_wrap=False)


def score_grid(name: str, score: dict[str, Any]) -> Grid:
    def line(label: str, values: dict[str, float]) -> list[str]:
        return [label, *(f"{values[metric]:.1f}" for metric in METRICS)]

    intervals = ["95% interval", *("{:.1f}–{:.1f}".format(*score["ci"][metric]) for metric in METRICS)]
    return ["", *METRICS], [
        line(name, score),
        intervals,
        *(line(label, values) for label, values in score["blind_scores"].items()),
    ]


def gap(value: float, low: float, high: float) -> str:
    return f"{value:+z.1f} mIoU (95% interval {low:+z.1f} to {high:+z.1f})"


def verdict(score: dict[str, Any]) -> str:
    lead, found = score["lead"], against_guessing(score)
    if found == "too early":
        return f"With under {MIN_VIDEOS} videos, it is too early to say whether it beats the blind baselines."
    return f"It {AGAINST_GUESSING[found]} the best blind baseline, {lead['over']}: {gap(lead['mIoU'], *lead['ci'])}."


def answer_lines(score: dict[str, Any]) -> list[str]:
    counts, rows = score["answers"], score["n"]
    faults = ", ".join(
        f"{counts[status] / rows:.1%} {status}" for status in ("refused", "unreadable", "missing") if counts[status]
    )
    lines = [
        f"{rows:,} queries in {score['videos']:,} videos. Answers read: "
        f"{(counts['parsed'] + counts['clipped']) / rows:.1%}" + (f" ({faults})." if faults else "."),
        f"Clipped to the video: {counts['clipped'] / rows:.1%}. Cut off at the token limit: "
        f"{score['cut_off'] / rows:.1%}.",
        f"The commonest answer, {score['commonest']['answer']}, is {score['commonest']['share']:.1f}% of all.",
    ]
    if empty := score.get("empty"):
        lines.append("Empty replies: " + ", ".join(f"{count:,} {reason}" for reason, count in empty.items()) + ".")
    if pairs := score.get("pairs_read_as_seconds"):
        unit = score["protocol"]["asking"]["unit"]
        lines.append(f"{pairs:,} answers were pairs of numbers, which are always seconds. The unit {unit} is for text.")
    if "kept" in (running := score.get("running", {})):
        lines.append(f"Answers kept from before: {running['kept']:,}. Asked now: {running['asked']:,}.")
    if unseen := score.get("between_frames"):
        lines.append(f"{unseen:.1f}% of the moments fell between the frames that the model saw.")
    if score.get("grid_ceiling", 100) < 100:
        lines.append(f"The model's grid of clips allows at most {score['grid_ceiling']:.1f} mIoU.")
    return lines


def breakdown_grids(score: dict[str, Any]) -> list[Grid]:
    return [
        (
            [f"By {title}", "rows", "mIoU", "blind"],
            [
                [name, f"{group['n']:,}", f"{group['mIoU']:.1f}", f"{group['blind']:.1f}"]
                for name, group in groups.items()
            ],
        )
        for title, groups in score["by"].items()
    ]


def print_score(name: str, score: dict[str, Any]) -> None:
    # The totals come last, where the eye is when the command ends.
    for grid in (*breakdown_grids(score), score_grid(name, score)):
        print_grid(*grid)
    out.print("\n".join([verdict(score), *answer_lines(score)]))
