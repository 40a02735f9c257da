"""The audit of anybody's annotation files, pooled."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from svlta.evaluation.annotations.reading import Annotations, describe_faults
from svlta.evaluation.audit.bias import bias_of, shared
from svlta.evaluation.scoring.blind import blind_scores

_TAGGED = (
    "Verbs and objects come from a tagger. The paper's own tagging is unknown, "
    "so the verb, object and composition levels are not comparable with its table 2."
)


def audit_files(files: Sequence[Annotations], fit: pa.Table | None) -> tuple[dict[str, Any], pa.Table]:
    """The findings, and the pooled rows that they are about."""
    rows = pa.concat_tables(file.rows for file in files)
    names = _names(files)
    queries = [_queries(file.rows) for file in files]
    repeated = sum(len(own) - len(own["query"].unique()) for own in queries)
    leaks: list[dict[str, Any]] = [
        {"files": [names[index] for index in pair]}
        | {
            label: shared([queries[index] for index in pair], column)
            for label, column in (("videos", "video_id"), ("queries", "query"))
        }
        for pair in combinations(range(len(files)), 2)
    ]
    notes = [
        *describe_faults(files),
        f"{repeated:,} rows repeat a sentence that their video already has in that file.",
        *(
            "{} and {}".format(*leak["files"])
            + f" share {leak['videos']:,} videos and {leak['queries']:,} queries about them."
            for leak in leaks
        ),
        *([_TAGGED] if any(file.tagged for file in files) else []),
    ]
    faults = {kind: sum(file.faults[kind] for file in files) for file in files for kind in file.faults}
    found = {"blind": blind_scores(rows, fit), "faults": faults, "repeated": repeated, "leaks": leaks, "notes": notes}
    return bias_of(rows) | found, rows


def _names(files: Sequence[Annotations]) -> list[str]:
    """Without their folders, since the page gets published. Files of one name are told apart by their order."""
    names = [file.path.name for file in files]
    return [name if names.count(name) == 1 else f"{name} (file {number})" for number, name in enumerate(names, start=1)]


def _queries(rows: pa.Table) -> pa.Table:
    """Each row's video, and its sentence in that video, without case or a full stop."""
    sentence = pc.utf8_rtrim(pc.utf8_lower(rows["query"]), ". ")
    return pa.table(
        {"video_id": rows["video_id"], "query": pc.binary_join_element_wise(rows["video_id"], sentence, "\x1f")}
    )
