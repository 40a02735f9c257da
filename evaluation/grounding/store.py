"""The feature store: one memory-mapped array of [videos, clips, width], which only ever grows."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, ValidationError

from evaluation.records import require_same
from generation.errors import SVLTAError
from generation.files import digest, read_record, write_text
from generation.video import bytes_in

FORMAT = 1
_RECORD, _INDEX, _ARRAY = "store.json", "videos.jsonl", "features.f16"


class Encoding(BaseModel):
    """How videos and sentences become vectors. A model can read only features made as its own were."""

    model_config = ConfigDict(frozen=True)

    encoder: str
    encoder_revision: str
    size: tuple[int, int] | None
    """The frames' size, or None for the one that the encoder's processor chooses."""
    clips: int
    width: int
    text_encoder: str
    text_revision: str


class StoreRecord(BaseModel):
    format: int = FORMAT
    encoding: Encoding
    look: int


class Entry(BaseModel):
    video_id: str
    duration: float
    source: str
    """A hash of the recipe, or the size of the file."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Entry":
        if row.get("video"):
            source = f"file {bytes_in(row['video'])}"
        else:
            source = f"recipe {digest(row['recipe'])}" if row.get("recipe") else "file"
        return cls(video_id=row["video_id"], duration=row["duration"], source=source)

    def stands_for(self, other: "Entry") -> bool:
        # Rows that come without their files can be told from others only by their durations.
        return abs(self.duration - other.duration) < 0.05 and other.source in (self.source, "file")


def one_row_a_video(rows: pa.Table) -> list[dict[str, Any]]:
    columns = [name for name in ("video_id", "duration", "recipe", "video") if name in rows.column_names]
    return rows.group_by(columns, use_threads=False).aggregate([]).to_pylist()


class Store:
    def __init__(self, folder: Path) -> None:
        if not self.exists(folder):
            raise SVLTAError(f"There are no features in {folder}. Make them with `svlta features`.")
        self.folder, self.record = folder, read_record(folder / _RECORD, StoreRecord, FORMAT)
        self._shape = self.record.encoding.clips, self.record.encoding.width
        # A video counts once its line is whole, and the line is written after its features.
        self._lines = (folder / _INDEX).read_bytes().split(b"\n")[:-1] if (folder / _INDEX).exists() else []
        try:
            entries = [Entry.model_validate_json(line) for line in self._lines]
            if entries and (folder / _ARRAY).stat().st_size < self._bytes():
                raise OSError
        except (ValidationError, OSError):
            raise SVLTAError(f"The features in {folder} are damaged. Make them again in another folder.") from None
        self._entries = {entry.video_id: (slot, entry) for slot, entry in enumerate(entries)}

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / _RECORD).is_file()

    @classmethod
    def for_writing(cls, folder: Path, record: StoreRecord) -> "Store":
        """Open or start a store, and drop what an interrupted run left half written. The caller holds the lock."""
        if not cls.exists(folder):
            if (folder / _INDEX).exists() or (folder / _ARRAY).exists():
                raise SVLTAError(f"{folder} holds files that are not of a feature store. Choose another --out.")
            write_text(folder / _RECORD, record.model_dump_json(indent=2) + "\n")
        store = cls(folder)
        require_same(store.record, record, f"{folder} holds features of another kind, so choose another folder")
        for name, size in ((_ARRAY, store._bytes()), (_INDEX, sum(len(line) + 1 for line in store._lines))):
            with (folder / name).open("ab") as file:
                file.truncate(size)
        return store

    def _bytes(self) -> int:
        return 2 * len(self._lines) * self._shape[0] * self._shape[1]

    def array(self) -> np.ndarray:
        return np.memmap(self.folder / _ARRAY, np.float16, "r", shape=(len(self._lines), *self._shape))

    def has(self, row: Mapping[str, Any]) -> bool:
        if row["video_id"] not in self._entries:
            return False
        if not self._entries[row["video_id"]][1].stands_for(Entry.of(row)):
            raise SVLTAError(
                f"The features of {row['video_id']} in {self.folder} are of another video with the same name."
            )
        return True

    def slots(self, rows: pa.Table) -> np.ndarray:
        """Where each row's video is in the array."""
        videos = one_row_a_video(rows)
        if missing := [video["video_id"] for video in videos if not self.has(video)]:
            raise SVLTAError(
                f"{self.folder} has no features for {len(missing):,} of these {len(videos):,} videos, such as "
                f"{missing[0]}. "
                "Add them with `svlta features`, for this config and corpus."
            )
        return np.array([self._entries[name][0] for name in rows["video_id"].to_pylist()])

    def append(self, entry: Entry, features: np.ndarray) -> None:
        line = entry.model_dump_json().encode()
        for name, content in (
            (_ARRAY, features.astype(np.float16).reshape(self._shape).tobytes()),
            (_INDEX, line + b"\n"),
        ):
            with (self.folder / name).open("ab") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        self._entries[entry.video_id] = len(self._lines), entry
        self._lines.append(line)
