"""Comparing the records of runs, feature stores and trained models."""

from typing import Any

from pydantic import BaseModel

Differences = dict[str, tuple[Any, Any]]


def flattened(record: BaseModel | dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in (record.model_dump(mode="json") if isinstance(record, BaseModel) else record).items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def differences(first: BaseModel | dict[str, Any], second: BaseModel | dict[str, Any]) -> Differences:
    one, other = flattened(first), flattened(second)
    return {key: (one.get(key), other.get(key)) for key in one | other if one.get(key) != other.get(key)}


def listed(changed: Differences) -> str:
    return "; ".join(f"{key} is {one!r}, not {other!r}" for key, (one, other) in changed.items())
