"""An audit's findings, for the terminal, a notebook and the page."""

from html import escape
from typing import Any

from rich.console import Console

from svlta.evaluation.audit.oracles import CHOOSING_KINDS
from svlta.evaluation.audit.shortcuts import TOLERANCE
from svlta.evaluation.scoring.blind import BASELINES, NEVER
from svlta.generation.common.console import counted
from svlta.generation.common.findings import Findings, Grid

_BLIND = (*BASELINES, NEVER)
_ORACLES = {
    "random_step": "a true step, at random",
    "longest_step": "the longest true step",
    "room_oracle": "the longest stay in the query's room",
}
_KNOWING = {"object": "objects, but no verb", "room": "rooms and moves"}
_CUTS = {"jumps": "jumps in frame differences", "lulls": "lulls in frame differences", "chance": "random cuts"}


class Audit(Findings):
    n: int
    videos: int
    video_seconds: dict[str, float]
    moment_seconds: dict[str, float]
    tjsd: dict[str, float]
    tjsd_by_chance: dict[str, float]
    between_frames: dict[str, float]
    """By the number of even frames, the percentage of moments that none of them shows."""
    blind: dict[str, float]

    # Only of annotation files.
    faults: dict[str, int]
    repeated: int
    leaks: list[dict[str, Any]]
    notes: list[str]

    # Only of a corpus.
    config: str
    """The one that the figures above, the counts and the shortcuts are of."""
    shared: dict[str, int]
    """How many videos, chains and homes of stories are in more than one split."""
    counts: dict[str, dict[str, int]]
    configs: dict[str, dict[str, Any]]
    """By config and split. A test split has `blind` and `oracles`, and one of stories `never_auc` and `starts`."""
    shortcuts: dict[str, Any]

    def headline(self) -> list[str]:
        """The sentences that come before the tables."""
        video, moment = self.video_seconds, self.moment_seconds
        lines = [
            f"{counted(self.n, 'row')} in {counted(self.videos, 'video')}"
            + (f" of {self.config}." if "config" in self else "."),
            f"Videos last {video['mean']:.1f} s on average and {video['most']:.1f} s at most; moments "
            f"{moment['mean']:.1f} s on average and {moment['least']:.1f} s at least.",
        ]
        if "shared" in self:
            counts = ", ".join(f"{count:,} {kind}" for kind, count in self.shared.items())
            lines.append(f"In more than one split: {counts}.")
        return lines + self.get("notes", [])

    def finding(self) -> str:
        bias, chance = self.tjsd["process"], self.tjsd_by_chance["process"]
        best = max(self.blind, key=self.blind.__getitem__)
        return (
            f"A guess that never sees the videos scores {self.blind[best]:.1f} mIoU ({best}). The moments have a "
            f"temporal bias (TJSD) of {bias:.3f}, where evenly drawn ones would have {chance:.3f}."
        )

    def lines(self) -> list[str]:
        return [self.finding()]

    def grids(self) -> list[Grid]:
        levels = [[level, f"{value:.3f}", f"{self.tjsd_by_chance[level]:.3f}"] for level, value in self.tjsd.items()]
        baselines = [[name, f"{value:.1f}"] for name, value in self.blind.items()]
        missed = [[count, f"{share:.1f}%"] for count, share in self.between_frames.items()]
        grids: list[Grid] = [
            (["TJSD", "these rows", "by chance"], levels),
            (["Blind baseline", "mIoU"], baselines),
            (["Even frames", "moments that fall between them"], missed),
        ]
        return grids + (self._corpus_grids() if "configs" in self else [])

    def _corpus_grids(self) -> list[Grid]:
        counts = [[name, f"{ends['least']:,}", f"{ends['most']:,}"] for name, ends in self.counts.items()]
        configs = [_config_row(name, split) for name, split in self.configs.items()]
        oracles = [[label, f"{self.shortcuts[name]:.1f}"] for name, label in _ORACLES.items() if name in self.shortcuts]
        tests = {name: split for name, split in self.configs.items() if "oracles" in split}
        grids: list[Grid] = [
            (["Evenness", "least", "most"], counts),
            (["Config", "rows", "TJSD", "within actions", *_BLIND], configs),
            _oracle_grid(tests),
            _story_grid({name: split for name, split in tests.items() if "starts" in split}),
            (["An oracle that answers", "mIoU"], oracles),
        ]
        if cuts := self.shortcuts.get("change_points"):
            header = ["Cutting without a query at", f"of {cuts['boundaries']} boundaries, found within {TOLERANCE:g} s"]
            grids.append((header, [[label, f"{cuts[name]:.0f}%"] for name, label in _CUTS.items()]))
        return [grid for grid in grids if grid[1]]

    def print(self, console: Console) -> None:
        console.print("\n".join(self.headline()), soft_wrap=True)
        super().print(console)

    def _repr_html_(self) -> str:
        return "".join(f"<div>{escape(line)}</div>" for line in self.headline()) + super()._repr_html_()


def _config_row(name: str, split: dict[str, Any]) -> list[str]:
    scores = split.get("blind", {})
    blind = [f"{scores[baseline]:.1f}" if baseline in scores else "" for baseline in _BLIND]
    return [name, f"{split['n']:,}", f"{split['tjsd']:.3f}", f"{split['tjsd_of_actions']:.3f}", *blind]


def _oracle_grid(tests: dict[str, dict[str, Any]]) -> Grid:
    rows = [[name, *(_with_strategy(split["oracles"][oracle]) for oracle in _KNOWING)] for name, split in tests.items()]
    return ["mIoU of an oracle that knows", *_KNOWING.values()], rows


def _story_grid(tests: dict[str, dict[str, Any]]) -> Grid:
    columns = list(map(_story_column, tests.values()))
    labels = columns[0] if columns else []
    return ["Shortcut", *tests], [[label, *(column[label] for column in columns)] for label in labels]


def _story_column(split: dict[str, Any]) -> dict[str, str]:
    """A figure is left blank where the rows are too few to give it."""
    event, auc, ratio = split["oracles"].get("event"), split["never_auc"], split["starts"]["ratio"]
    return {
        "best blind mIoU": f"{max(split['blind'].values()):.1f}",
        f"mIoU knowing verb and object, on {', '.join(CHOOSING_KINDS)}": _with_strategy(event) if event else "",
        "AUC of telling never from the text": "" if auc is None else f"{auc:.3f}",
        "starts in the fullest tenth over the emptiest": "" if ratio is None else f"{ratio:.2f}",
    }


def _with_strategy(oracle: dict[str, Any]) -> str:
    return f"({oracle['strategy']}) {oracle['mIoU']:.1f}"
