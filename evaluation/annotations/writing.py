"""Our rows in other datasets' formats, so that existing training code runs on them unchanged."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

Records = list[dict[str, Any]]
Files = dict[Path, str]

_CLIP = 2  # seconds, in QVHighlights


def charades(rows: Records, column: str, out: Path) -> Files:
    """The text has no durations, so they go beside it, as Charades' own JSON has them."""
    lines = "".join(f"{row['video_id']} {row['start']} {row['end']}##{row[column]}\n" for row in rows)
    durations = {row["video_id"]: {"duration": row["duration"]} for row in rows}
    return {out.with_name(f"{out.stem}.durations.json"): json.dumps(durations), out: lines}


def activitynet(rows: Records, column: str, out: Path) -> Files:
    videos: dict[str, dict[str, Any]] = {}
    for row in rows:
        video = videos.setdefault(row["video_id"], {"duration": row["duration"], "timestamps": [], "sentences": []})
        video["timestamps"].append([row["start"], row["end"]])
        video["sentences"].append(row[column])
    return {out: json.dumps(videos)}


def qvhighlights(rows: Records, column: str, out: Path) -> Files:
    """Its training code also wants the relevant clips, and three people's saliency for each: here the top grade."""
    lines = []
    for number, row in enumerate(rows):
        spans = row.get("spans", [[row["start"], row["end"]]])
        clips = sorted({clip for start, end in spans for clip in _clips(start, end, row["duration"])})
        record = {"qid": number, "query": row[column], "duration": row["duration"], "vid": row["video_id"]}
        windows = {
            "relevant_windows": spans,
            "relevant_clip_ids": clips,
            "saliency_scores": [[4, 4, 4]] * len(clips),
        }
        lines.append(json.dumps(record | windows) + "\n")
    return {out: "".join(lines)}


def _clips(start: float, end: float, duration: float) -> range:
    last = max(int(duration // _CLIP) - 1, 0)
    return range(min(int(start // _CLIP), last), min(math.ceil(end / _CLIP) - 1, last) + 1)


def authors(rows: Records, column: str, out: Path) -> Files:
    records = [
        {
            "vid": row["video_id"],
            "timestamp": [row["start"], row["end"]],
            "moment_ratio": [row["start"] / row["duration"], row["end"] / row["duration"]],
            "sentence": row[column],
            "action": row["action"],
            "duration": row["duration"],
        }
        for row in rows
    ]
    return {out: json.dumps(records)}


FORMATS: dict[str, Callable[[Records, str, Path], Files]] = {
    "charades": charades,
    "activitynet": activitynet,
    "qvhighlights": qvhighlights,
    "svlta": authors,
}
