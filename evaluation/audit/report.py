"""An audit's findings as tables, for the terminal and for the page."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from svlta.evaluation.audit.shortcuts import TOLERANCE
from svlta.evaluation.reports.pages import Page
from svlta.evaluation.scoring.blind import BASELINES
from svlta.generation.balance.tjsd import LEVELS, counts_at
from svlta.generation.common.console import out
from svlta.generation.common.findings import Grid, print_grid

_ORACLES = {
    "random_step": "a true step, at random",
    "longest_step": "the longest true step",
    "room_oracle": "the longest stay in the query's room",
}
_CUTS = {"jumps": "jumps in frame differences", "lulls": "lulls in frame differences", "chance": "random cuts"}


def headline(findings: dict[str, Any]) -> list[str]:
    video, moment = findings["video_seconds"], findings["moment_seconds"]
    lines = [
        f"{findings['n']:,} rows in {findings['videos']:,} videos.",
        f"Videos last {video['mean']:.1f} s on average and {video['most']:.1f} s at most; moments "
        f"{moment['mean']:.1f} s on average and {moment['least']:.1f} s at least.",
    ]
    if "shared" in findings:
        lines.append(
            "In more than one split: "
            + ", ".join(f"{count:,} {kind}" for kind, count in findings["shared"].items())
            + "."
        )
    return lines + findings.get("notes", [])


def grids(findings: dict[str, Any]) -> list[Grid]:
    chance = findings["tjsd_by_chance"]
    found: list[Grid] = [
        (
            ["TJSD", "these rows", "by chance"],
            [[level, f"{value:.3f}", f"{chance[level]:.3f}"] for level, value in findings["tjsd"].items()],
        ),
        (["Blind baseline", "mIoU"], [[name, f"{value:.1f}"] for name, value in findings["blind"].items()]),
        (
            ["Even frames", "moments that fall between them"],
            [[count, f"{share:.1f}%"] for count, share in findings["between_frames"].items()],
        ),
    ]
    return found + (_corpus_grids(findings) if "configs" in findings else [])


def _corpus_grids(findings: dict[str, Any]) -> list[Grid]:
    configs = [
        [
            name,
            f"{split['n']:,}",
            f"{split['tjsd']:.3f}",
            *(f"{split['blind'][baseline]:.1f}" if "blind" in split else "" for baseline in BASELINES),
        ]
        for name, split in findings["configs"].items()
    ]
    shortcuts = findings["shortcuts"]
    found: list[Grid] = [
        (
            ["Evenness", "least", "most"],
            [[name, f"{ends['least']:,}", f"{ends['most']:,}"] for name, ends in findings["counts"].items()],
        ),
        (["Config", "rows", "TJSD", *BASELINES], configs),
        (
            ["An oracle that answers", "mIoU"],
            [[label, f"{shortcuts[name]:.1f}"] for name, label in _ORACLES.items() if name in shortcuts],
        ),
    ]
    if cuts := shortcuts.get("change_points"):
        header = ["Cutting without a query at", f"of {cuts['boundaries']} boundaries, found within {TOLERANCE:g} s"]
        found.append((header, [[label, f"{cuts[name]:.0f}%"] for name, label in _CUTS.items()]))
    return found


def print_audit(findings: dict[str, Any]) -> None:
    out.print("\n".join(headline(findings)))
    for grid in grids(findings):
        print_grid(*grid)


def write_audit(findings: dict[str, Any], rows: pa.Table, title: str, page: Page) -> Path:
    from svlta.evaluation.reports import plots

    maps = {
        level: plots.heat_maps(counts) for level in LEVELS if level != "process" and (counts := counts_at(rows, level))
    }
    values = {
        "title": title,
        "lines": headline(findings),
        "grids": grids(findings),
        "overview": plots.overview(rows),
        "maps": maps,
    }
    return page.write(__file__, "audit.html", **values)
