"""Templates, for pages that need no server and no outside script."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from generation.errors import SVLTAError
from generation.files import write_text

_OURS = b'<meta name="generator" content="svlta">'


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
    environment.filters["thousands"] = "{:,}".format
    environment.filters["inline"] = lambda picture, kind: f"data:image/{kind};base64,{b64encode(picture).decode()}"
    return environment


def write_page(path: Path, package: Path, template: str, **values: Any) -> Path:
    if path.exists() and _OURS not in path.read_bytes():
        raise SVLTAError(f"{path} is not a page that svlta wrote, so it stays. Choose another --out.")
    write_text(path, templates(package).get_template(template).render(values))
    return path
