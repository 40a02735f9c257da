"""Finding each annotated video's file in a folder."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

import pyarrow as pa

from svlta.generation.common.errors import SVLTAError

_SUFFIXES = (".mp4", ".mkv", ".webm", ".avi", ".mov", ".m4v", ".mpg", ".mpeg", ".flv", ".wmv", ".3gp", ".ts", ".ogv")


def with_videos(rows: pa.Table, folder: Path) -> pa.Table:
    """The rows with a `video` column: the one file of that name anywhere in the folder, or null."""
    if not folder.is_dir():
        raise SVLTAError(f"There is no folder {folder}.")
    alike = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in _SUFFIXES and not path.is_dir():
            alike[_loosely(path.name)].append(path)
    names = rows["video_id"].to_pylist()
    files = {name: _file_of(name, alike[_loosely(name)]) for name in dict.fromkeys(names)}
    _check_none_is_shared(files)
    return rows.append_column("video", pa.array([files[name] and str(files[name]) for name in names], pa.string()))


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_SUFFIXES) else name


def _loosely(name: str) -> str:
    """ActivityNet's files come with and without their `v_`, and some ids include a folder or the file's ending."""
    return _stem(PurePosixPath(name).name).removeprefix("v_")


def _file_of(name: str, candidates: list[Path]) -> Path | None:
    exact = [path for path in candidates if path.as_posix().endswith(f"/{name}")]
    but_for_the_ending = [path for path in candidates if _stem(path.as_posix()).endswith(f"/{_stem(name)}")]
    found = exact or but_for_the_ending or candidates
    if len({path.resolve() for path in found}) > 1:
        raise SVLTAError(
            f"The video {name} could be {found[0]} or {found[1]}. Give --videos a folder that holds only one of them."
        )
    return found[0] if found else None


def _check_none_is_shared(files: dict[str, Path | None]) -> None:
    owners: dict[Path, str] = {}
    for name, path in files.items():
        if path and _stem(owner := owners.setdefault(path, name)) != _stem(name):
            raise SVLTAError(f"{path} could be the video {owner} or {name}. Give each a file of exactly its name.")
