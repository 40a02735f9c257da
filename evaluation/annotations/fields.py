"""One record's fields, whatever its dataset calls them, as a video, a text and windows in seconds."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from svlta.evaluation.parsing.clocks import clock_seconds

MAX_WINDOWS = 1000
_CHUNK = 5.0  # seconds, in DiDeMo
# For each field its names, the preferred first.
_NAMES = {
    "id": ("qid", "desc_id", "annotation_id", "query_id", "id"),
    "video": ("video_id", "vid", "vid_name", "video_name", "video"),
    "text": ("query", "text", "sentence", "desc", "description", "caption"),
    "start": ("start", "start_time", "start_s", "start_sec", "start_seconds"),
    "end": ("end", "end_time", "end_s", "end_sec", "end_seconds"),
    "duration": (
        "video_duration",
        "duration",
        "duration_s",
        "duration_sec",
        "duration_seconds",
        "video_length",
        "length",
    ),
    "window": ("timestamp", "ts"),
    "windows": ("relevant_windows",),
    "chunks": ("times",),
    **{name: (name,) for name in ("num_segments", "fps", "num_frames", "action")},
}
_FIELDS = {name.replace("_", ""): (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names)}
_TIMES = ("start", "end", "duration")
_GROUPED = {mark: re.compile(rf"\s*[1-9]\d{{0,2}}\{mark}\d{{3}}\s*") for mark in ".,"}


def _ranked(name: str) -> tuple[str, int] | None:
    return _FIELDS.get(re.sub(r"[\W_]", "", name.lower()))


def field_of(name: str) -> str | None:
    return ranked[0] if (ranked := _ranked(name)) else None


@lru_cache(maxsize=64)
def _sources(names: tuple[str, ...]) -> dict[str, str]:
    known = sorted((ranked[::-1], name) for name in names if (ranked := _ranked(name)))
    return {field: name for (_, field), name in reversed(known)}


def named(record: Any) -> dict[str, Any]:
    """The record under our names for its fields. A container gives an error in place of a record that is broken."""
    if isinstance(record, ValueError):
        raise record
    if not isinstance(record, Mapping):
        raise ValueError("expected an object with a video, a text and times")
    if isinstance(record.get("spans"), list):
        raise ValueError("an annotation file cannot hold `spans`. Use --config, or from Python give it as `rows`")
    return {field: record[name] for field, name in _sources(tuple(record)).items() if record[name] is not None}


def number(value: Any, what: str) -> float:
    """A finite number, or a clock time."""
    try:
        if isinstance(value, str) and re.fullmatch(r"\s*\d+(?::[0-5]\d){1,2}(?:\.\d+)?\s*", value):
            return clock_seconds(value)
        if not isinstance(value, bool) and math.isfinite(result := float(value)):
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"the {what} is not a number: {value!r:.40}")


def timing(fields: dict[str, Any]) -> tuple[list[tuple[float, float]], float | None]:
    """The windows, and the duration if the record has it, in seconds."""
    given = fields.get("duration")
    duration = None if given is None or not str(given).strip() else number(given, "duration")
    pairs: Any
    if "start" in fields and "end" in fields:
        pairs = [(fields["start"], fields["end"])]
    elif "window" in fields:
        pairs = [fields["window"]]
    elif not (pairs := fields.get("windows") or fields.get("chunks")):
        raise ValueError("it has no start and end")
    if not isinstance(pairs, list) or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise ValueError(f"expected pairs of start and end, not {pairs!r:.60}")
    if len(pairs) > MAX_WINDOWS:
        raise ValueError(f"it has {len(pairs):,} windows, and the limit is {MAX_WINDOWS:,}")
    windows = [(number(start, "start"), number(end, "end")) for start, end in pairs]
    if pairs is fields.get("chunks"):
        chunks = number(fields.get("num_segments"), "num_segments")
        return [(_CHUNK * first, _CHUNK * (last + 1)) for first, last in windows], _CHUNK * chunks
    if duration is None and "fps" in fields and "num_frames" in fields:
        if (rate := number(fields["fps"], "fps")) <= 0:
            raise ValueError("the fps must be above 0")
        return [(start / rate, end / rate) for start, end in windows], number(fields["num_frames"], "num_frames") / rate
    return windows, duration


def with_decimal_points(header: list[str], rows: list[list[str]], separator: str) -> Iterator[Any]:
    """A table's rows as records, with its times written as 1234.5 however the spreadsheet wrote them."""
    timed = [index for index, name in enumerate(header) if field_of(name) in _TIMES]
    # 1,234 may be a thousand or one. A cell that cannot have a thousands mark shows which mark is the decimal one.
    cells = (row[index] for row in rows for index in timed if index < len(row))
    marks = {
        mark for cell in cells if (mark := max(".,", key=cell.rfind)) in cell and not _GROUPED[mark].fullmatch(cell)
    }
    decimal = marks.pop() if len(marks) == 1 else "" if marks or separator == ";" else "."
    for row in rows:
        if len(row) < len(header) or any(map(str.strip, row[len(header) :])):
            yield ValueError(f"it has {len(row)} cells, and the header {len(header)}")
            continue
        try:
            for index in timed:
                row[index] = _with_point(row[index], decimal)
            yield dict(zip(header, row, strict=False))
        except ValueError as error:
            yield error


def _with_point(cell: str, decimal: str) -> str:
    cell = re.sub(r"(?<=\d)[ '\u00a0\u202f](?=\d{3})", "", cell)
    mark = max(".,", key=cell.rfind)
    if mark not in cell:
        return cell
    if _GROUPED[mark].fullmatch(cell) and mark != decimal:
        raise ValueError(f"the time {cell.strip()} may have a decimal mark or a thousands mark. Write times as 1234.5")
    return cell.replace("," if mark == "." else ".", "").replace(mark, ".")
