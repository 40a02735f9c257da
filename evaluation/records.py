"""Comparing the records of runs, feature stores and trained models."""

from typing import Any

from pydantic import BaseModel

from generation.errors import SVLTAError


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def differences(first: BaseModel, second: BaseModel) -> dict[str, tuple[Any, Any]]:
    one, other = (flattened(record.model_dump(mode="json")) for record in (first, second))
    return {key: (one.get(key), other.get(key)) for key in one | other if one.get(key) != other.get(key)}


def require_same(stored: BaseModel, wanted: BaseModel, complaint: str) -> None:
    if changed := differences(stored, wanted):
        listed = "; ".join(f"{key} is {one!r}, not {other!r}" for key, (one, other) in changed.items())
        raise SVLTAError(f"{complaint}: {listed}.")
