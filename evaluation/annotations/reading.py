"""From annotation files to our rows.

One rule cleans them: times are clipped to the video, and a moment that ends before it starts has no length.
No row with a query is dropped.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from svlta.evaluation.annotations.containers import Container, opened
from svlta.evaluation.annotations.naming import Fields, Naming, how_to_name
from svlta.evaluation.annotations.tagging import classes_of
from svlta.evaluation.annotations.times import cut_of, number, timing
from svlta.evaluation.annotations.video_files import loosely
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import as_text
from svlta.generation.rows.span_lists import SPANS_TYPE

_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("id", "video_id", "query", "action", "verb", "object")]
    + [(name, pa.float64()) for name in ("duration", "start", "end")]
    + [("windows", SPANS_TYPE), ("spans", SPANS_TYPE), ("file", pa.string()), ("offset", pa.float64())]
)
_IF_USED = ("spans", "file", "offset")
_BATCH = 20_000
_LEFT_OUT = "have no query and are left out"

type Measure = Callable[[str], float]
"""Gives a video's duration from its file."""


@dataclass(frozen=True)
class Annotations:
    path: Path
    rows: pa.Table
    """A clip has its `file`, and its `offset` in that. Without labels, `start` and `end` are null."""
    faults: Counter[str]
    """How many rows have each kind of dirt."""
    tagged: bool
    """Some verbs and objects come from the tagger."""
    container: Container
    taken: list[bool]
    """Which of the file's records are rows."""

    def subset(self, kept: Sequence[bool]) -> bytes:
        """The file again, with only the rows that are marked."""
        marks = iter(kept)
        return self.container.subset([is_row and next(marks) for is_row in self.taken])


def read_annotations(
    path: Path,
    durations: Path | None = None,
    fields: Fields = None,
    measure: Measure | None = None,
    needs_labels: bool = True,
) -> Annotations:
    naming = Naming(fields)
    container = opened(path, {"video", "text"}, naming)
    reader = _Reader(naming, read_durations(durations) if durations else {}, measure, needs_labels)
    batches, rows, taken = [], [], []
    for where, record in container.records:
        try:
            row = reader.row(record)
        except ValueError as error:
            raise SVLTAError(f"{path}, {where}: {str(error).rstrip('.')}.") from None
        taken.append(row is not None)
        rows += [row] if row else []
        if len(rows) == _BATCH:
            batches.append(_batch(rows))
    table = pa.Table.from_batches([*batches, _batch(rows)], _SCHEMA)
    if not len(table):
        raise SVLTAError(f"{path} has no annotations.")
    table = table.drop_columns([name for name in _IF_USED if table[name].null_count == len(table)])
    return Annotations(path, _with_own_ids(table), +reader.faults, reader.tagged, container, taken)


def _batch(rows: list[tuple]) -> pa.RecordBatch:
    columns = list(zip(*rows, strict=True)) or [()] * len(_SCHEMA)
    rows.clear()
    return pa.record_batch(columns, schema=_SCHEMA)


def _with_own_ids(rows: pa.Table) -> pa.Table:
    """Some datasets number the questions of each video anew."""
    if len(rows["id"].unique()) == len(rows) or len(rows.group_by(["video_id", "id"]).aggregate([])) < len(rows):
        return rows
    pairs = zip(rows["video_id"].to_pylist(), rows["id"].to_pylist(), strict=True)
    return rows.set_column(0, "id", [[f"{video}-{name}" for video, name in pairs]])


class _Reader:
    def __init__(
        self, naming: Naming, durations: dict[str, float], measure: Measure | None, needs_labels: bool
    ) -> None:
        self.faults = Counter[str]()
        self.tagged = False
        self._naming = naming
        self._durations = {loosely(name): seconds for name, seconds in durations.items()} | durations
        self._measure = measure
        self._labels = "windows" if needs_labels else None
        """What the rows have as labels, which must be alike: `windows`, `spans` or `nothing`."""
        self._is_first = True
        self._seen: dict[str, int] = defaultdict(int)
        self._words = cache(classes_of)

    def row(self, record: Any) -> tuple | None:
        if (fields := self._naming.named(record)) is None:
            self.faults[_LEFT_OUT] += 1
            return None
        video, text = _text(fields, "video"), " ".join(_text(fields, "text").split())
        if not video or "text" not in fields:
            raise ValueError(f"it names no {'text' if video else 'video'}. {how_to_name(record)}")
        if not text and video.lower() in ("total", "totals", "grand total", "sum", "average"):
            raise ValueError("this looks like a spreadsheet's row of totals. Delete it")
        windows, duration = timing(fields)
        self._check_labels(record, windows, "spans" in fields)
        file = offset = None
        if cut := cut_of(fields):
            file, offset, duration = _text(fields, "file") or video, cut[0], cut[1] - cut[0]
            video = video if "file" in fields else f"{video}_{cut[0]:.10g}_{cut[1]:.10g}"
        duration = self._duration_of(video) if duration is None else duration
        if duration <= 0:
            raise ValueError(f"the duration of {video} is {duration:g}")
        self.faults["have no text"] += not text
        name = _text(fields, "id") or f"{video}-{self._seen[video]}"
        self._seen[video] += 1
        *words, is_tagged = self._words(text, str(fields.get("action", "")))
        self.tagged |= is_tagged
        return name, video, text, *words, duration, *self._moments(windows or [], duration), file, offset

    def _check_labels(self, record: Any, windows: list | None, are_spans: bool) -> None:
        labels = "nothing" if windows is None else "spans" if are_spans else "windows"
        may_lack_them = self._labels in (None, "nothing")
        if windows is None and (not may_lack_them or self._naming.may_hold_times(record)):
            raise ValueError(f"it has no start and end. {how_to_name(record)}")
        if labels != self._labels and not self._is_first:
            raise ValueError(f"it has {labels} as its labels, and the rows before it have {self._labels}")
        self._labels, self._is_first = labels, False

    def _duration_of(self, video: str) -> float:
        if (duration := self._durations.get(video, self._durations.get(loosely(video)))) is not None:
            return duration
        if self._measure:
            return self._measure(video)
        advice = " from --durations" if self._durations else ". Give a file of them with --durations, or --videos"
        raise ValueError(f"the duration of {video} is missing{advice}")

    def _moments(self, windows: list[tuple[float, float]], duration: float) -> tuple:
        """The row's `start`, `end`, `windows` and `spans`."""
        clipped = [_clipped(start, end, duration) for start, end in windows]
        if clipped != windows or any(start == end for start, end in clipped):
            self._count_faults(windows, duration)
        if self._labels != "windows":
            return *(clipped[0] if clipped else (None, None)), None, clipped if self._labels == "spans" else None
        return (*clipped[0], None, None) if len(clipped) == 1 else (*_most_agreed(clipped), clipped, None)

    def _count_faults(self, windows: list[tuple[float, float]], duration: float) -> None:
        self.faults["start before their video"] += any(start < 0 for start, _ in windows)
        self.faults["end after their video"] += any(end > duration for _, end in windows)
        self.faults["have no positive length"] += any(end <= start for start, end in windows)
        self.faults["lie outside their video"] += any(
            start < end and (start >= duration or end <= 0) for start, end in windows
        )


def _clipped(start: float, end: float, duration: float) -> tuple[float, float]:
    start = min(max(start, 0.0), duration)
    return start, max(min(end, duration), start)


def _text(fields: dict[str, Any], name: str) -> str:
    return as_text(fields.get(name, "")).strip()


def _most_agreed(windows: list[tuple[float, float]]) -> tuple[float, float]:
    """Of several windows, the one that stands for the row is the most agreed on, and then the longest."""
    votes = Counter(windows)
    return max(votes, key=lambda window: (votes[window], window[1] - window[0]))


def read_durations(path: Path) -> dict[str, float]:
    """Charades' JSON, keyed by video, or any table with an `id` or `video` and a `length` or `duration`."""
    durations = {}
    naming = Naming()
    for where, record in opened(path, {"duration"}, naming).records:
        try:
            fields = naming.named(record) or {}
            durations[as_text(fields.get("video") or fields["id"]).strip()] = number(fields["duration"], "duration")
        except KeyError:
            raise SVLTAError(f"{path}, {where}: it has no video or no duration.") from None
        except ValueError as error:
            raise SVLTAError(f"{path}, {where}: {error}.") from None
    return durations


def describe_faults(files: Sequence[Annotations]) -> list[str]:
    faults = sum((file.faults for file in files), Counter[str]())
    left_out = faults.pop(_LEFT_OUT, 0)
    counted = "; ".join(f"{count:,} {kind}" for kind, count in faults.items())
    kept = (
        f"Of the rows, {counted}. All are kept: times are clipped to the video, and a moment with no length scores 0."
    )
    return [*([f"{left_out:,} records {_LEFT_OUT}."] if left_out else []), *([kept] if faults else [])]
