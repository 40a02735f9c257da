"""From annotation files to our rows.

One rule cleans them: times are clipped to the video, and a moment that ends before it starts has no length.
No row is dropped.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from svlta.evaluation.annotations.containers import Container, opened
from svlta.evaluation.annotations.fields import named, number, timing
from svlta.evaluation.annotations.tagging import classes_of
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import well_formed

_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("id", "video_id", "query", "action", "verb", "object")]
    + [(name, pa.float64()) for name in ("duration", "start", "end")]
    + [("windows", pa.list_(pa.list_(pa.float64())))]
)
_BATCH = 20_000


@dataclass(frozen=True)
class Annotations:
    path: Path
    rows: pa.Table
    faults: Counter[str]
    """How many rows have each kind of dirt."""
    tagged: bool
    """Some verbs and objects come from the tagger."""
    container: Container


def read_annotations(path: Path, durations: Path | None = None) -> Annotations:
    container = opened(path, {"video", "start", "end", "text"})
    reader = _Reader(read_durations(durations) if durations else {})
    batches = []
    rows = []
    for where, record in container.records:
        try:
            rows.append(reader.row(named(record)))
        except ValueError as error:
            raise SVLTAError(f"{path}, {where}: {error}.") from None
        if len(rows) == _BATCH:
            batches.append(_batch(rows))
    table = pa.Table.from_batches([*batches, _batch(rows)], _SCHEMA)
    if not len(table):
        raise SVLTAError(f"{path} has no annotations.")
    return Annotations(path, table, +reader.faults, reader.tagged, container)


def _batch(rows: list[tuple]) -> pa.RecordBatch:
    columns = list(zip(*rows, strict=True)) or [()] * len(_SCHEMA)
    rows.clear()
    return pa.record_batch(columns, schema=_SCHEMA)


class _Reader:
    def __init__(self, durations: dict[str, float]) -> None:
        self.durations = durations
        self.faults = Counter[str]()
        self.tagged = False
        self._seen: dict[str, int] = defaultdict(int)
        self._words = cache(classes_of)

    def row(self, fields: dict[str, Any]) -> tuple:
        video = _text(fields, "video")
        text = " ".join(_text(fields, "text").split())
        windows, duration = timing(fields)
        if not video or "text" not in fields:
            raise ValueError(f"it names no {'text' if video else 'video'}")
        if not text and video.lower() in ("total", "totals", "grand total", "sum", "average"):
            raise ValueError("this looks like a spreadsheet's row of totals. Delete it")
        if duration is None and (duration := self.durations.get(video)) is None:
            raise ValueError(
                f"the duration of {video} is missing"
                + (" from --durations" if self.durations else ". Give a file of them with --durations")
            )
        if duration <= 0:
            raise ValueError(f"the duration of {video} is {duration:g}")
        clipped = [_clipped(start, end, duration) for start, end in windows]
        if clipped != windows or any(start == end for start, end in clipped):
            self._count_faults(windows, duration)
        self.faults["have no text"] += not text
        start, end = clipped[0] if len(clipped) == 1 else _most_agreed(clipped)
        name = _text(fields, "id") or f"{video}-{self._seen[video]}"
        self._seen[video] += 1
        *words, is_tagged = self._words(text, str(fields.get("action", "")))
        self.tagged |= is_tagged
        return name, video, text, *words, duration, start, end, clipped if len(clipped) > 1 else None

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
    return well_formed(str(fields.get(name, ""))).strip()


def _most_agreed(windows: list[tuple[float, float]]) -> tuple[float, float]:
    """Of several windows, the one that stands for the row is the most agreed on, and then the longest."""
    votes = Counter(windows)
    return max(votes, key=lambda window: (votes[window], window[1] - window[0]))


def read_durations(path: Path) -> dict[str, float]:
    """Charades' JSON, keyed by video, or any table with an `id` or `video` and a `length` or `duration`."""
    durations = {}
    for where, record in opened(path, {"duration"}).records:
        try:
            fields = named(record)
            durations[str(fields.get("video") or fields["id"]).strip()] = number(fields["duration"], "duration")
        except KeyError:
            raise SVLTAError(f"{path}, {where}: it has no video or no duration.") from None
        except ValueError as error:
            raise SVLTAError(f"{path}, {where}: {error}.") from None
    return durations


def describe_faults(files: Sequence[Annotations]) -> list[str]:
    faults = sum((file.faults for file in files), Counter[str]())
    if not faults:
        return []
    counted = "; ".join(f"{count:,} {kind}" for kind, count in faults.items())
    return [
        f"Of the rows, {counted}. All are kept: times are clipped to the video, and a moment with no length scores 0."
    ]
