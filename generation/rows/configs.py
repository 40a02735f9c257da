"""The registry of configs. Whatever lists them, or needs a config's prompt or frames, asks here."""

from dataclasses import dataclass

PAPER_PROMPT = (
    "Which time period does the event '{query}' appear in the video? Please return its start time and end time."
)
PAPER_FRAMES = 32
PAPER_STREAM = "paper"

_ALL_SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Config:
    splits: tuple[str, ...]
    tab: str
    """Where the leaderboard ranks its runs."""
    stream: str
    """Names its random numbers and its planner. Configs of one stream are planned together, and touch no others."""
    fit_on: str | None = None
    """The config on whose training rows the blind baselines are fitted. Without one, five folds are used."""
    is_subset: bool = False
    """Whether all of its rows are in another config too."""
    prompt: str = PAPER_PROMPT
    frames: int = PAPER_FRAMES


CONFIGS = {
    "default": Config(_ALL_SPLITS, "Whole test", PAPER_STREAM, fit_on="default"),
    "qa": Config(("test",), "Question answering", PAPER_STREAM, fit_on="default", is_subset=True),
    "shift_high_bias": Config(_ALL_SPLITS, "Shift", PAPER_STREAM, fit_on="shift_high_bias", is_subset=True),
    "shift_low_bias": Config(("test",), "Shift", PAPER_STREAM, fit_on="shift_high_bias", is_subset=True),
    "needle": Config(("test",), "Needle", PAPER_STREAM),
}
SHIFT_TESTS = ("shift_high_bias", "shift_low_bias")
