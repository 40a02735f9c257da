"""Reading the project's data files, and writing users' files so that none is ever half there."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from generation.errors import SVLTAError


def data_file(beside: str, name: str) -> dict[str, Any]:
    """The TOML file `data/<name>.toml` next to the module whose `__file__` is given."""
    return tomllib.loads((Path(beside).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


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


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Keep a second command out of `folder`, and clear what a killed one left half written."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise SVLTAError(f"Another svlta command is writing to {folder}. Wait for it, or choose another --out.") from None
    with lock:
        for leftover in folder.glob(".*.[0-9]*.part"):
            leftover.unlink()
        yield
