"""Checking that rows say what their recipes do."""

import json
from functools import lru_cache

import pyarrow as pa

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.recipes.stored import recipe_of

_COLUMNS = ("id", "recipe", "action", "start", "end", "duration")


def check_labels(rows: pa.Table) -> None:
    """A row that names an action must span that action's step, in a video of the recipe's length."""
    if not set(_COLUMNS) <= set(rows.column_names):
        return
    for batch in rows.select(_COLUMNS).to_batches(20_000):
        for name, recipe, action, start, end, duration in zip(*batch.to_pydict().values(), strict=True):
            if recipe is None or action not in ACTIONS:
                continue
            steps, frames = _timeline(recipe)
            if (action, _frame(start), _frame(end)) not in steps or _frame(duration) != frames:
                raise SVLTAError(
                    f"Row {name} has {action!r} from {start:g} to {end:g} s of {duration:g} s, and its recipe does "
                    "not. Were its labels changed, or replaced by predictions?"
                )


def _frame(time: float) -> float:
    # A tenth of a frame allows for labels that have been through single precision.
    return round(FPS * time, 1)


@lru_cache(maxsize=256)
def _timeline(recipe: str) -> tuple[set[tuple[str, int, int]], int]:
    """Each step's action, first frame and end, and the video's frames. Replaying the recipe would cost far more."""
    steps, end = set(), 0
    try:
        for step in json.loads(recipe)["steps"]:
            steps.add((step["action"], end, end + step["frames"]))
            end += step["frames"]
    except (ValueError, LookupError, TypeError, RecursionError):
        recipe_of({"recipe": recipe})  # names what is wrong with it
    return steps, end
