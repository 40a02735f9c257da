"""Reading the project's data files, and writing users' files so that none is ever half there."""

import hashlib
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from generation.errors import SVLTAError, first_problem

LOCK = ".svlta-lock"

Record = TypeVar("Record", bound=BaseModel)


def data_file(beside: str, name: str) -> dict[str, Any]:
    """The TOML file `data/<name>.toml` next to the module whose `__file__` is given."""
    return tomllib.loads((Path(beside).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def digest(*parts: str | bytes) -> str:
    """A short hash, by which content is recognised."""
    return hashlib.sha256(b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)).hexdigest()[
        :16
    ]


class _Versioned(BaseModel):
    format: int


def read_record(path: Path, kind: type[Record], newest: int) -> Record:
    """A JSON file of ours. One in a newer format than this release knows is refused, not half understood."""
    try:
        content = path.read_text(encoding="utf-8-sig", errors="replace")
        if (found := _Versioned.model_validate_json(content).format) > newest:
            raise SVLTAError(f"{path} has format {found}, and this release reads up to {newest}. Upgrade svlta.")
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise SVLTAError(f"{path} is damaged, or not svlta's: {first_problem(error)}.") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Keep a second command out of `folder`, and clear what a killed one left half written."""
    if folder.is_file():
        raise SVLTAError(f"{folder} is a file. Choose a folder for --out.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise SVLTAError(
            f"Another svlta command is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    with lock:
        for leftover in folder.glob(".*.[0-9]*.part"):
            leftover.unlink()
        yield
