"""Runs on their way to the leaderboard: whole, and with nothing private in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluation.predictions import FILE, Prediction
from evaluation.privacy import without_folders
from evaluation.resuming import servers_models
from evaluation.runs import RESULT, Result, RunFolder
from generation.errors import SVLTAError
from generation.files import digest
from generation.hub import Files, local_or_fetched


@dataclass(frozen=True)
class Submission:
    folder: Path
    result: Result
    predictions: dict[str, Prediction]

    @classmethod
    def read(cls, folder: Path) -> "Submission":
        run = RunFolder(folder)
        result, predictions = run.result(), run.predictions()
        if result.limit or len(predictions) != result.n:
            raise SVLTAError(f"{folder} is a partial run. Run it again without --limit: its answers will be kept.")
        if len(served := servers_models(predictions.values())) > 1:
            raise SVLTAError(f"{folder} mixes the answers of {' and '.join(served)}.")
        result.protocol.model.pop("endpoint", None)
        result.running = without_folders(result.running)
        return cls(folder, result, predictions)

    @property
    def name(self) -> str:
        return str(self.result.protocol.model.get("name", "unnamed"))[:200]

    def files(self) -> Files:
        lines = "".join(prediction.line() for prediction in self.predictions.values())
        result = self.result.model_dump_json(indent=2)
        slug = re.sub(r"[^a-z0-9]+", "-", f"{self.name[:60]} {self.result.protocol.data.config}".lower()).strip("-")
        folder = f"runs/{slug}-{digest(result, lines)[:10]}"
        return {f"{folder}/{RESULT}": result.encode(), f"{folder}/{FILE}": lines.encode()}


def run_folders(sources: Sequence[str | Path]) -> list[Path]:
    """Every run in these folders or Hub datasets, however deep."""
    folders = []
    for source in sources:
        root = local_or_fetched(source, [f"*{RESULT}", f"*{FILE}"])
        if not (found := sorted(path.parent for path in root.rglob(RESULT))):
            raise SVLTAError(f"There is no finished run in {source}.")
        folders += found
    return list({folder.resolve(): folder for folder in folders}.values())
