"""The feature store: one memory-mapped array of [videos, clips, width], which only ever grows."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, ValidationError

from svlta.evaluation.runs.differences import Differences, differences, listed
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest, read_record, whole_lines
from svlta.generation.common.outputs import Output, append
from svlta.generation.video.files import bytes_in
from svlta.generation.video.identity import video_digest

FORMAT = 1
_RECORD = "store.json"
_INDEX = "videos.jsonl"
_ARRAY = "features.f16"
_COMMIT_LENGTH = 40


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

    def public(self) -> "Encoding":
        """Without the folders above a local encoder. Its revision, a hash of its files, still identifies it."""
        encoder = _public_name(self.encoder, self.encoder_revision)
        text_encoder = _public_name(self.text_encoder, self.text_revision)
        return self.model_copy(update={"encoder": encoder, "text_encoder": text_encoder})

    def conflicts(self, other: "Encoding") -> Differences:
        return differences(self.public(), other.public())


def _public_name(name: str, revision: str) -> str:
    return name if len(revision) == _COMMIT_LENGTH else PureWindowsPath(name).name


class StoreRecord(BaseModel):
    format: int = FORMAT
    encoding: Encoding
    look: int


class Entry(BaseModel):
    video_id: str
    duration: float
    source: str
    """A hash of the recipe, or the size and the hash of the file."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Entry":
        if row.get("video"):
            content = video_digest(row["video"])
            source = f"file {bytes_in(row['video'])} {content}"
        else:
            source = f"recipe {digest(row['recipe'])}" if row.get("recipe") else "file"
        return cls(video_id=row["video_id"], duration=row["duration"], source=source)

    def stands_for(self, other: "Entry") -> bool:
        # As far as both are known: rows may come without their files, and release 0.1 recorded only a file's size.
        known = zip(self.source.split(), other.source.split(), strict=False)
        return abs(self.duration - other.duration) < 0.05 and all(own == theirs for own, theirs in known)


def one_row_a_video(rows: pa.Table) -> list[dict[str, Any]]:
    columns = [name for name in ("video_id", "duration", "recipe", "video") if name in rows.column_names]
    return rows.group_by(columns, use_threads=False).aggregate([]).to_pylist()


class Store:
    def __init__(self, folder: Path) -> None:
        if not self.exists(folder):
            raise SVLTAError(f"There are no features in {folder}. Make them with `svlta features`.")
        self.folder = folder
        self.record = read_record(folder / _RECORD, StoreRecord, FORMAT)
        self._shape = self.record.encoding.clips, self.record.encoding.width
        # A video counts once its line is whole, and the line is written after its features.
        self._lines = whole_lines(folder / _INDEX)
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

    @staticmethod
    def record_in(output: Output) -> StoreRecord | None:
        return output.record(_RECORD, StoreRecord, FORMAT)

    @classmethod
    def make_room(cls, output: Output, wanted: StoreRecord) -> None:
        """Afterwards the folder holds a store of this kind, or none. The caller holds the lock."""
        if found := cls.record_in(output):
            output.adopt([_RECORD])
            if not (changed := differences(found, wanted)):
                return
            output.refuse(f"{output.folder} holds features of another kind: {listed(changed)}.")
        elif any((output.folder / name).exists() for name in (_INDEX, _ARRAY)):
            output.refuse(f"{output.folder} holds files that `svlta features` did not write.")
        output.remove([_INDEX, _ARRAY, _RECORD])

    @classmethod
    def for_writing(cls, output: Output, record: StoreRecord) -> "Store":
        """After `make_room`: open or start the store, and drop what an interrupted run left half written."""
        folder = output.folder
        if not cls.exists(folder):
            output.write({_RECORD: record})
        store = cls(folder)
        for name, size in ((_ARRAY, store._bytes()), (_INDEX, sum(len(line) + 1 for line in store._lines))):
            with (folder / name).open("ab") as file:
                file.truncate(size)
        return store

    def _bytes(self) -> int:
        return 2 * len(self._lines) * self._shape[0] * self._shape[1]

    def array(self) -> np.ndarray:
        return np.memmap(self.folder / _ARRAY, np.float16, "r", shape=(len(self._lines), *self._shape))

    @property
    def videos(self) -> int:
        return len(self._entries)

    def has(self, row: Mapping[str, Any], may_replace: bool = False) -> bool:
        """Another video of the same name is an error, unless `may_replace` says that it may be replaced."""
        if row["video_id"] not in self._entries:
            return False
        is_same = self._entries[row["video_id"]][1].stands_for(Entry.of(row))
        if not (is_same or may_replace):
            raise SVLTAError(
                f"The features of {row['video_id']} in {self.folder} are of another video with the same name. "
                "Make them again with `svlta features --overwrite`."
            )
        return is_same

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
        append(self.folder / _ARRAY, features.astype(np.float16).reshape(self._shape).tobytes())
        append(self.folder / _INDEX, line + b"\n")
        self._entries[entry.video_id] = len(self._lines), entry
        self._lines.append(line)
