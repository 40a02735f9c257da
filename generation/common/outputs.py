"""The one rule for every `--out`: a command replaces only what it wrote, and the user has not changed since.

Each folder has a hidden ledger of what was written there. A file is entered before it takes its place, and earlier
entries stay, so a kill at any moment leaves every file accounted for.
"""

import json
import os
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest, file_digest, read_record, whole_lines

_LEDGER = ".svlta-written"
_LOCK = ".svlta-lock"
_SCRATCH = ".svlta-{}.part"


class Output:
    """The folder that `command` writes to. `overwrite` is the user's word that anything in its way may go."""

    def __init__(self, folder: Path, command: str, overwrite: bool = False) -> None:
        for path in (folder, *folder.parents):
            if os.path.lexists(path) and not path.is_dir():
                raise SVLTAError(f"{path} is a file, where a folder is needed. Choose another --out.")
        self.folder = folder
        self.command = command
        self.overwrite = overwrite
        self._written = self._read_ledger()

    @classmethod
    def of_file(cls, path: Path, command: str, overwrite: bool = False) -> "Output":
        if path.is_dir():
            raise SVLTAError(f"{path} is a folder. Give --out the name of a file.")
        return cls(path.parent, command, overwrite)

    @contextmanager
    def locked(self) -> Iterator["Output"]:
        """Keep a second command out of the folder, and clear what a killed one left half written."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / _LOCK).acquire(blocking=False)
        except Timeout:
            raise SVLTAError(
                f"Another svlta command is writing to {self.folder}. Wait for it, or choose another --out."
            ) from None
        with lock:
            self._written = self._read_ledger()
            for leftover in self.folder.glob(_SCRATCH.format("*")):
                leftover.unlink(missing_ok=True)
            yield self

    @property
    def names(self) -> list[str]:
        """The files that this command has written here, and that are still there."""
        return [name for name in self._written if (self.folder / name).is_file()]

    def record[Record: BaseModel](self, name: str, kind: type[Record], newest: int) -> Record | None:
        """The record that an earlier command left, if any. One that cannot be read stops all but `overwrite`."""
        if not (self.folder / name).is_file():
            return None
        try:
            return read_record(self.folder / name, kind, newest)
        except SVLTAError as error:
            self.refuse(f"{self.folder} holds a {name} that this `svlta {self.command}` did not write. {error}")
            return None

    def adopt(self, names: Iterable[str], is_ours: Callable[[Path], bool] = lambda path: True) -> None:
        """Release 0.1 kept no ledger. Its files count as ours, and as unchanged."""
        if not self._written:
            paths = {name: self.folder / name for name in names}
            self._enter({name: _digest_of(path) for name, path in paths.items() if path.is_file() and is_ours(path)})

    def claim(self, names: Iterable[str]) -> None:
        """Refuse unless these files may be replaced. Call it before any work starts."""
        for name in names:
            path = self.folder / name
            if path.is_dir():
                raise SVLTAError(f"{path} is a folder, where a file must go. Choose another --out.")
            if not os.path.lexists(path):
                continue
            if name not in self._written:
                self.refuse(f"{path} is a file that `svlta {self.command}` did not write.")
            elif self.changed(name):
                self.refuse(f"{path} has been changed since `svlta {self.command}` wrote it.")

    def changed(self, name: str) -> bool:
        path = self.folder / name
        return not path.is_file() or _digest_of(path) not in self._written.get(name, ())

    def claim_folder(self) -> None:
        """For a folder that is loaded as a whole, and so is not begun among other files."""
        visible = (path for path in self.folder.glob("*") if not path.name.startswith("."))
        # A write that failed may have left empty folders, and one that is under way has entered its files by now.
        if any(map(_holds_a_file, visible)) and not self._read_ledger():
            self.refuse(f"{self.folder} holds files that `svlta {self.command}` did not write.")

    def refuse(self, reason: str) -> None:
        if not self.overwrite:
            raise SVLTAError(f"{reason} Choose another --out, or add --overwrite.")

    def write(self, files: Mapping[str, str | bytes | BaseModel]) -> None:
        """No file takes its place until all are on the disk. Then they do so in order."""
        self.claim(files)
        contents = {name: as_bytes(content) for name, content in files.items()}
        scratch = {name: self.folder / _SCRATCH.format(uuid.uuid4().hex) for name in files}
        try:
            for name, content in contents.items():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                append(scratch[name], content)
            self._enter({name: digest(content) for name, content in contents.items()})
            for name, path in scratch.items():
                path.replace(self.folder / name)
        finally:
            for path in scratch.values():
                path.unlink(missing_ok=True)

    def remove(self, names: Iterable[str]) -> None:
        doomed = list(names)
        self.claim(doomed)
        for path in (self.folder / name for name in doomed):
            path.unlink(missing_ok=True)
            if path.parent != self.folder:
                with suppress(OSError):
                    path.parent.rmdir()

    def _read_ledger(self) -> dict[str, set[str]]:
        written = defaultdict(set)
        for line in whole_lines(self.folder / _LEDGER):
            with suppress(ValueError, TypeError):
                command, name, content = json.loads(line)
                # The folder may be a stranger's, whose ledger must not point out of it.
                if command == self.command and not Path(name).anchor and ".." not in Path(name).parts:
                    written[name].add(content)
        return dict(written)

    def _enter(self, digests: Mapping[str, str]) -> None:
        new = {name: content for name, content in digests.items() if content not in self._written.get(name, ())}
        if not new:
            return
        lines = "".join(json.dumps([self.command, name, content]) + "\n" for name, content in new.items())
        # The first line break ends any line that a full disk left torn.
        append(self.folder / _LEDGER, f"\n{lines}".encode())
        for name, content in new.items():
            self._written.setdefault(name, set()).add(content)


def append(path: Path, content: bytes) -> None:
    """It is on the disk when this returns."""
    with path.open("ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def as_bytes(content: str | bytes | BaseModel) -> bytes:
    if isinstance(content, BaseModel):
        content = content.model_dump_json(indent=2) + "\n"
    # A file's name may hold bytes that are not UTF-8, and pages show names.
    return content.encode(errors="replace") if isinstance(content, str) else content


def _holds_a_file(path: Path) -> bool:
    return not path.is_dir() or any(not inner.is_dir() for inner in path.rglob("*"))


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file)
