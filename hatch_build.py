"""Installs svlta.py and the three folders beside it as one package, `svlta`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PARTS = {
    "svlta.py": "__init__.py",
    "generation": "generation",
    "evaluation": "evaluation",
    "dataset_card": "dataset_card",
}
_ADDED = {"__main__.py": "from svlta import main\n\nmain()\n", "py.typed": ""}


class OnePackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install puts this folder's parent on the path, and the type checker reads it too.
        package = Path(self.root, ".editable", "svlta")
        package.mkdir(parents=True, exist_ok=True)
        for name, text in _ADDED.items():
            (package / name).write_text(text)
        if version == "editable":
            for source, name in _PARTS.items():
                (package / name).unlink(missing_ok=True)
                (package / name).symlink_to(Path("..", "..", source), target_is_directory=not source.endswith(".py"))
        else:
            sources = _PARTS | {str(package / name): name for name in _ADDED}
            build_data["force_include"] = {source: f"svlta/{name}" for source, name in sources.items()}
