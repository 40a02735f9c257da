"""Rows that users bring from Python, with the columns that they left out filled in."""

from collections import Counter
from functools import cache

import pyarrow as pa

from svlta.evaluation.annotations.tagging import classes_of
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.labels import check_labels
from svlta.generation.rows.table import Rows, as_arrow, as_table


def completed(rows: Rows) -> pa.Table:
    """A row needs `start` and `end` or `spans`, and a `recipe` or else a `duration` with a `video` or `video_id`."""
    table = as_arrow(rows)
    if "recipe" in table.column_names and "duration" not in table.column_names:
        recipes = (recipe_of({"recipe": text}) for text in table["recipe"].to_pylist())
        table = table.append_column("duration", [[recipe.duration for recipe in recipes]])
    source = next((name for name in ("video", "recipe") if name in table.column_names), None)
    if source and "video_id" not in table.column_names:
        table = table.append_column(
            "video_id", [[f"v{digest(str(video))[:14]}" for video in table[source].to_pylist()]]
        )
    table = as_table(table, "video_id", *({"id", "query"} & set(table.column_names)))
    if "id" not in table.column_names:
        table = table.append_column("id", [_numbered(table["video_id"].to_pylist())])
    for name in ("id", "video_id"):
        table = table.set_column(table.column_names.index(name), name, table[name].cast(pa.string()))
    check_labels(table)
    _check_one_video_a_name(table)
    return with_classes(table)


def with_classes(rows: pa.Table) -> pa.Table:
    """With the `action` and `verb` that the blind baselines group by: from the query, where they are not given."""
    missing = [name for name in ("action", "verb") if name not in rows.column_names]
    if not missing:
        return rows
    queries, labels = (
        rows[name].to_pylist() if name in rows.column_names else [""] * len(rows) for name in ("query", "action")
    )
    found = list(map(cache(classes_of), queries, labels))
    for name in missing:
        rows = rows.append_column(name, [[getattr(classes, name) for classes in found]])
    return rows


def _numbered(videos: list[str]) -> list[str]:
    seen = Counter[str]()
    ids = []
    for video in videos:
        ids.append(f"{video}-{seen[video]}")
        seen[video] += 1
    return ids


def _check_one_video_a_name(rows: pa.Table) -> None:
    """The questions about a video share its frames, so its rows must agree on what it is."""
    columns = [name for name in ("recipe", "video") if name in rows.column_names and rows[name].type == pa.string()]
    videos = rows.group_by(["video_id", *columns]).aggregate([])["video_id"].to_pylist()
    name, count = Counter(videos).most_common(1)[0]
    if count > 1:
        raise SVLTAError(f"The rows give {count} different videos the video_id {name!r}.")
