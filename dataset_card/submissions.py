"""Runs on their way to the leaderboard: whole, and with nothing private in them."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from evaluation.predictions import FILE, Prediction, by_id
from evaluation.runs import RESULT, Result, RunFolder
from generation.errors import SVLTAError
from generation.files import digest
from generation.hub import Files, local_or_fetched

_A_PATH = re.compile(r"[/~\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|\w+://")


@dataclass(frozen=True)
class Submission:
    folder: Path
    result: Result
    predictions: dict[str, Prediction]

    @classmethod
    def read(cls, folder: Path) -> "Submission":
        result, predictions = RunFolder(folder).result(), by_id(folder / FILE)
        if result.limit or len(predictions) != result.n:
            raise SVLTAError(f"{folder} is a partial run. Run it again without --limit: its answers will be kept.")
        return cls(folder, Result.model_validate(_public(result.model_dump(mode="json"))), predictions)

    @property
    def name(self) -> str:
        return str(self.result.protocol.model.get("name", "unnamed"))[:200]

    def files(self) -> Files:
        lines = "".join(
            Prediction(**own.model_dump(exclude_unset=True, exclude={"served_by"})).line()
            for own in self.predictions.values()
        )
        result = self.result.model_dump_json(indent=2)
        slug = re.sub(r"[^a-z0-9]+", "-", f"{self.name[:60]} {self.result.protocol.data.config}".lower()).strip("-")
        folder = f"runs/{slug}-{digest(result, lines)[:10]}"
        return {f"{folder}/{RESULT}": result.encode(), f"{folder}/{FILE}": lines.encode()}


def _public(value: Any, key: str = "") -> Any:
    """Without the endpoint, any text among a request's extra fields, or the folders above a file."""
    if isinstance(value, dict):
        if key == "request":
            return {
                name: own for name, own in value.items() if isinstance(own, int | float) or name == "reasoning_effort"
            }
        return {name: _public(own, name) for name, own in value.items() if name != "endpoint"}
    if isinstance(value, list):
        return [_public(own, key) for own in value]
    is_path = isinstance(value, str) and key not in ("prompt", "answer") and _A_PATH.match(value)
    return PureWindowsPath(value).name if is_path else value


def find(sources: list[str]) -> list[Submission]:
    """Every run in these folders or Hub datasets, however deep."""
    folders = []
    for source in sources:
        root = local_or_fetched(source, [f"*{RESULT}", f"*{FILE}"])
        if not (found := sorted(path.parent for path in root.rglob(RESULT))):
            raise SVLTAError(f"There is no finished run in {source}.")
        folders += found
    return [Submission.read(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
