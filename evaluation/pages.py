"""Templates, for pages that need no server and no outside script."""

from base64 import b64encode
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from generation.outputs import Output

_INDEX = "index.html"
_MADE_BY_0_1 = b'<meta name="generator" content="svlta">'


def templates(package: Path) -> Environment:
    """The package's templates, and the base page. HTML escapes every value."""
    environment = Environment(
        loader=FileSystemLoader([package / "templates", Path(__file__).parent / "templates"]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["version"] = version("svlta")
    environment.filters["thousands"] = "{:,}".format
    environment.filters["inline"] = lambda picture, kind: f"data:image/{kind};base64,{b64encode(picture).decode()}"
    return environment


@dataclass(frozen=True)
class Page:
    """A command's index.html, claimed before the work that fills it."""

    output: Output

    @classmethod
    def claim(cls, folder: Path, command: str, title: str, overwrite: bool) -> "Page":
        """The start of its `title` tells this command's page of release 0.1 from another's."""
        output = Output(folder, command, overwrite)
        marks = _MADE_BY_0_1, f"<title>{title}".encode()
        output.adopt([_INDEX], lambda path: all(mark in path.read_bytes() for mark in marks))
        output.claim([_INDEX])
        return cls(output)

    def write(self, package: Path, template: str, **values: Any) -> Path:
        self.output.write({_INDEX: templates(package).get_template(template).render(values)})
        return self.output.folder / _INDEX
