"""Predictions as other projects write them, and ours as QVHighlights takes them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from svlta.evaluation.scoring.predictions import Prediction


def records_in(document: Any) -> list[Any] | None:
    """Those of a JSON document that holds many. None if it is a single record."""
    if isinstance(document, list):
        return document
    if not (isinstance(document, dict) and document):
        return None
    if isinstance(document.get("results"), list):
        return document["results"]
    is_keyed = all(isinstance(record, dict) for record in document.values())
    return [record | {"id": name} for name, record in document.items()] if is_keyed else None


def as_ours(record: dict[str, Any]) -> dict[str, Any]:
    match record:
        case {"pred_relevant_windows": windows}:  # QVHighlights
            return {"id": record.get("qid"), "ranked": _ranked(windows)}
        case {"annotation_uid": name, "query_idx": index, "predicted_times": windows}:  # Ego4D NLQ
            return {"id": f"{name}_{index}", "ranked": _ranked(windows)}
        case {"query_id": name, "answer": list() as spans}:  # VUE-TR
            return {"id": name, "spans": spans}
        case {"id": name, "timestamp": list() as spans, "vid": _} if "answer" not in record:  # TimeChat
            return {"id": name, "spans": spans} if spans else {"id": name, "answer": ""}
    return record


def _ranked(windows: Any) -> Any:
    """Without confidences, they fall with the rank. What is no list of windows is left for `Prediction` to refuse."""
    if not isinstance(windows, list):
        return windows
    return [[*own, 1 / rank][:3] if isinstance(own, list) else own for rank, own in enumerate(windows, start=1)]


def submission(rows: Iterable[Mapping[str, Any]], answers: Mapping[str, Prediction]) -> str:
    """JSON Lines. QVHighlights' code fails on a query with no window, so that gets one of no length."""

    def line(row: Mapping[str, Any]) -> str:
        name, duration = row["id"], row["duration"]
        windows = answers[name].windows(duration, answers[name].read(duration, row["query"])) or [(0, 0, 0)]
        qid = int(name) if name.isascii() and name.isdecimal() and name == str(int(name)) else name
        return json.dumps({"qid": qid, "query": row["query"], "vid": row["video_id"], "pred_relevant_windows": windows})

    return "".join(f"{line(row)}\n" for row in rows)
