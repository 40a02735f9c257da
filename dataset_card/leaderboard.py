"""The leaderboard. It trusts no submitted score: every run is scored again from its predictions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dataset_card.placing import TABS, Entry, Table, Tables
from dataset_card.ranking import SHIFT_COLUMNS, Line, lines_by_miou, lines_by_rc
from dataset_card.submissions import Submission, run_folders
from evaluation.metrics import METRICS
from evaluation.pages import Page
from evaluation.report import protocol_grid
from evaluation.terminal import AGAINST_GUESSING, breakdown_grids
from generation.errors import SVLTAError
from generation.files import data_file

_ONLY_WITH_RUNS = ("default", "outside")


@dataclass(frozen=True)
class Board:
    page: Path
    runs: int
    left_out: dict[Path, str]
    """The runs that fit no table, each with the reason."""
    unranked: dict[Path, str]
    """Those that are shown without a rank."""


def write_leaderboard(
    runs: Sequence[str | Path],
    out: Path,
    data: Sequence[str | Path] = (),
    annotations: Sequence[Path] = (),
    durations: Path | None = None,
    fit: Sequence[Path] = (),
    overwrite: bool = False,
) -> Board:
    page = Page.claim(out, "leaderboard", "SVLTA leaderboard", overwrite)
    entries, left_out = _enter(run_folders(runs), Tables(data, annotations, durations, fit))
    tabs: dict[str, list[dict[str, Any]]] = {tab: [] for tab in TABS}
    unranked: dict[Path, str] = {}
    for table in sorted(entries):
        lines = lines_by_rc(entries[table]) if table.tab == "shift" else lines_by_miou(entries[table])
        tabs[table.tab].append(_shown(table, entries[table], lines))
        unranked |= {
            own.entry.submission.folder: own.unranked_because for own in lines if own.entry and own.unranked_because
        }
    written = page.write(
        Path(__file__).parent,
        "leaderboard.html",
        tabs={TABS[tab]: tables for tab, tables in tabs.items() if tables or tab not in _ONLY_WITH_RUNS},
        paper=data_file(__file__, "paper"),
        verdicts=AGAINST_GUESSING,
        details_of=_details,
    )
    return Board(written, sum(map(len, entries.values())), left_out, unranked)


def _enter(folders: list[Path], tables: Tables) -> tuple[dict[Table, list[Entry]], dict[Path, str]]:
    entries, left_out = defaultdict(list), {}
    for folder in folders:
        try:
            entry = tables.enter(Submission.read(folder))
        except (SVLTAError, OSError) as reason:
            left_out[folder] = str(reason)
        else:
            entries[entry.table].append(entry)
    if not entries:
        reasons = "".join(f"\n{folder}: {reason}" for folder, reason in left_out.items())
        raise SVLTAError(f"No run fits the board.{reasons}")
    return entries, left_out


def _shown(table: Table, entries: list[Entry], lines: list[Line]) -> dict[str, Any]:
    is_shift = table.tab == "shift"
    ends = [end for line in lines if line.bounds is not None for end in line.bounds]
    low, high = min([0, *ends]), max([1, *ends])
    return {
        "title": table.heading if is_shift else f"{table.heading}: {len(entries[0].task.rows):,} queries",
        "columns": SHIFT_COLUMNS if is_shift else METRICS,
        "lines": lines,
        "runs_at_rank": Counter(line.rank for line in lines),
        "low": low,
        "range": 1.03 * (high - low),
    }


def _details(entry: Entry) -> dict[str, Any]:
    counts = entry.score["answers"]
    worst = int(entry.marked.ious.argmin())
    prediction = entry.marked.predictions[worst]
    query = entry.marked.rows["query"][worst].as_py()
    return {
        "protocol": protocol_grid(entry.submission.result, "As submitted"),
        "breakdowns": breakdown_grids(entry.score),
        "read": 100 * (counts["parsed"] + counts["clipped"]) / entry.score["n"],
        "example": prediction and prediction.answer and (query, prediction.answer[:400]),
    }
