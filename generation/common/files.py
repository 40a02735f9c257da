"""Reading the project's data files, and the records and logs that it stores."""

import hashlib
import tomllib
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from svlta.generation.common.errors import SVLTAError, first_problem

_DIGEST_LENGTH = 16

Location = str | Path
"""A file or folder, as users give it."""


def data_file(beside: str, name: str) -> dict[str, Any]:
    """The TOML file `data/<name>.toml` next to the module whose `__file__` is given."""
    return tomllib.loads((Path(beside).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def digest(*parts: str | bytes) -> str:
    """A short hash, by which content is recognised."""
    joined = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(joined).hexdigest()[:_DIGEST_LENGTH]


def file_digest(file: IO[bytes]) -> str:
    """The `digest` of a file's content, which is never all in memory."""
    return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]  # type: ignore[call-overload]


def well_formed(text: str) -> str:
    """JSON can spell half of an emoji, which no file can hold. It becomes the replacement character."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(value: object) -> str:
    """A name or an id from a record. pandas writes the number 7 as 7.0 once its column has a gap."""
    return well_formed(str(int(value) if isinstance(value, float) and value.is_integer() else value))


def whole_lines(log: Path) -> list[bytes]:
    """A log's lines. What follows the last line break was cut short by a kill, and does not count."""
    return log.read_bytes().split(b"\n")[:-1] if log.exists() else []


class Versioned(BaseModel):
    format: int


def read_record[Record: BaseModel](path: Path, kind: type[Record], newest: int) -> Record:
    """A JSON file of ours. One in a newer format than this release knows is refused, not half understood."""
    try:
        content = path.read_text(encoding="utf-8-sig", errors="replace")
        if (found := Versioned.model_validate_json(content).format) > newest:
            raise SVLTAError(f"{path} has format {found}, and this release reads up to {newest}. Upgrade svlta.")
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise SVLTAError(f"{path} is damaged, or not svlta's: {first_problem(error)}.") from None
