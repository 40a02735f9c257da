"""The audit of anybody's annotation files, pooled."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from svlta.evaluation.annotations.reading import Annotations, describe_faults
from svlta.evaluation.audit.bias import bias_of, shared
from svlta.evaluation.audit.report import Audit
from svlta.evaluation.scoring.blind import blind_scores
from svlta.generation.common.console import counted
from svlta.generation.common.errors import SVLTAError
from svlta.generation.rows.span_lists import has_spans, moments

_TAGGED = (
    "Verbs and objects come from a tagger. The paper's own tagging is unknown, "
    "so the verb, object and composition levels are not comparable with its table 2."
)


def audit_files(files: Sequence[Annotations], fit: pa.Table | None) -> tuple[Audit, pa.Table]:
    """The findings, and the pooled rows that they are about."""
    if len({has_spans(file.rows) for file in files}) > 1:
        raise SVLTAError("Some of these files need all of a query's spans, and others any one. Audit them apart.")
    rows = pa.concat_tables((file.rows for file in files), promote_options="default")
    names = _names(files)
    queries = [_queries(file.rows) for file in files]
    repeated = sum(len(own) - len(own["query"].unique()) for own in queries)
    leaks = [_leak(names, queries, pair) for pair in combinations(range(len(files)), 2)]
    notes = [
        *describe_faults(files),
        f"{repeated:,} rows repeat a sentence that their video already has in that file.",
        *map(_describe_leak, leaks),
    ]
    if any(file.tagged for file in files):
        notes.append(_TAGGED)
    faults = dict(sum((file.faults for file in files), Counter[str]()))
    blind = blind_scores(rows, fit)
    return Audit(bias_of(rows), blind=blind, faults=faults, repeated=repeated, leaks=leaks, notes=notes), moments(rows)


def _leak(names: list[str], queries: list[pa.Table], pair: tuple[int, int]) -> dict[str, Any]:
    """What a pair of the files have in common."""
    tables = [queries[index] for index in pair]
    return {
        "files": [names[index] for index in pair],
        "videos": shared(tables, "video_id"),
        "queries": shared(tables, "query"),
    }


def _describe_leak(leak: dict[str, Any]) -> str:
    first, second = leak["files"]
    videos, queries = counted(leak["videos"], "video"), counted(leak["queries"], "query")
    return f"{first} and {second} share {videos} and {queries} about them."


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
