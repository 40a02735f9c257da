"""Recipes as the JSON text in a row's `recipe` column."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, StrictInt, TypeAdapter, ValidationError

from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.homes.layout import layout
from svlta.generation.homes.story_home import story_home
from svlta.generation.recipes import format1
from svlta.generation.recipes.checks import faults
from svlta.generation.recipes.format1 import PaperRecord
from svlta.generation.recipes.recipe import Recipe

FORMAT = 2
MAX_CHARACTERS = 6_000_000

_SCHEMA = TypeAdapter(Recipe)


class _Header(BaseModel):
    format: StrictInt = 1


def recipe_of(row: Mapping[str, Any]) -> Recipe:
    """The row's recipe, checked."""
    text = row.get("recipe") if hasattr(row, "get") else None
    if not isinstance(text, str):
        raise SVLTAError(
            "Expected a video from `svlta.script`, or one row of an SVLTA corpus, with its `recipe` as JSON text."
        )
    try:
        _check_length(text, MAX_CHARACTERS)
        return _read(text)
    except ValidationError as error:
        raise SVLTAError(f"Bad recipe: {first_problem(error)}.") from None
    except SVLTAError as error:
        raise SVLTAError(f"Bad recipe: {str(error).rstrip('.')}.") from None


def paper_record_of(text: str) -> PaperRecord:
    """For VirtualHome, which films only the paper's videos."""
    if recipe_of({"recipe": text}).format != 1:
        raise SVLTAError("VirtualHome can film only the paper's videos, and this is a story.")
    return PaperRecord.from_json(text)


def story_json(recipe: Recipe) -> str:
    return _SCHEMA.dump_json(recipe, exclude_defaults=True).decode()


def video_id_of(text: str) -> str:
    """Named by content, so that files and answers that belong to another video can never pass for this one's."""
    # The letter keeps spreadsheets from reading a name such as 12e4 as a number.
    return "v" + hashlib.sha256(text.encode()).hexdigest()[:14]


@lru_cache(maxsize=256)
def _read(text: str) -> Recipe:
    version = _Header.model_validate_json(text).format
    if version > FORMAT:
        raise SVLTAError(f"it is in format {version}, and this release reads up to {FORMAT}. Upgrade svlta")
    if version == FORMAT:
        recipe = _SCHEMA.validate_json(text)
        home = story_home(layout(recipe.home))
    else:
        _check_length(text, format1.MAX_CHARACTERS)
        record = PaperRecord.from_json(text)
        _refuse(record.faults())
        recipe, home = record.recipe(), record.home
    _refuse(faults(recipe, home))
    return recipe


def _check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        raise SVLTAError(f"it has {len(text):,} characters, and the limit is {limit:,}")


def _refuse(found: Iterator[str]) -> None:
    if fault := next(found, None):
        raise SVLTAError(fault)
