"""A corpus on disk: Parquet files under a card and a manifest."""

import hashlib
import zipfile
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import read_record
from svlta.generation.common.hub import local_or_fetched
from svlta.generation.common.release import LOOK
from svlta.generation.rows.configs import CONFIGS, fitted_on, stream_of
from svlta.generation.rows.labels import check_labels
from svlta.generation.rows.table import Configs, as_table, schema_of

FORMAT = 2
MANIFEST = "manifest.json"
CARD = "README.md"
FAILED = "failed.txt"

Look = int | Literal["virtualhome"]
Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]


class Stream(BaseModel):
    """Configs that were planned together. Whatever else their corpus holds, these say which they are."""

    settings: dict[str, Any]
    fingerprint: Name


class Manifest(BaseModel):
    format: int
    package: str
    look: int
    settings: dict[str, Any]
    """Those of its first stream."""
    fingerprint: Name
    """Of the rows without any paraphrases, so that adding those leaves earlier runs comparable."""
    paraphrases: Name | None = None
    rows: dict[Name, dict[Name, int]]
    streams: dict[Name, Stream] = {}

    def stream(self, config: str) -> Stream:
        """Release 0.1 listed none, as it had only one."""
        return self.streams.get(stream_of(config)) or Stream(settings=self.settings, fingerprint=self.fingerprint)

    @property
    def settings_by_stream(self) -> dict[str, dict[str, Any]]:
        return {stream_of(config): self.stream(config).settings for config in self.rows}

    @property
    def content(self) -> str:
        return f"{self.fingerprint}-{self.paraphrases}" if self.paraphrases else self.fingerprint

    @property
    def drawn(self) -> bool:
        return self.settings.get("simulator") != "virtualhome"

    def file(self, config: str, split: str) -> str:
        return f"data/{self.content}/{config}-{split}.parquet"

    def files(self) -> list[str]:
        return [self.file(config, split) for config, splits in self.rows.items() for split in splits]

    def beside_films(self) -> list[str]:
        """The further files of a folder that VirtualHome films into."""
        labels = [labels_file(config, split) for config, splits in self.rows.items() for split in splits]
        return [] if self.drawn else [*labels, FAILED]


def labels_file(config: str, split: str) -> str:
    return f"{config}-{split}.jsonl"


def fingerprint(*tables: pa.Table) -> str:
    """A hash of every value in the rows, in order."""
    digest = hashlib.sha256()
    for table in tables:
        for batch in table.to_batches(20_000):
            lines = pc.binary_join_element_wise(*map(_as_text, batch), "", "\x1f", null_handling="replace")
            digest.update("".join(lines.to_pylist()).encode())
        digest.update(b"\x1e")
    return digest.hexdigest()[:16]


def _as_text(column: pa.Array) -> pa.Array:
    """Times are in whole milliseconds."""
    if pa.types.is_list(column.type):
        return pc.binary_join(pa.ListArray.from_arrays(column.offsets, _as_text(column.values)), ",")
    if column.type == pa.float64():
        column = pc.round(pc.multiply(column, 1000)).cast(pa.int64())
    return column.cast(pa.string())


def films_in(folder: Path) -> dict[str, str]:
    return {path.stem: str(path) for path in sorted(folder.glob("*.mp4"))}


def with_films(rows: pa.Table, films: Mapping[str, str]) -> pa.Table:
    """The rows whose videos are among the films, with a `video` column."""
    files = pa.array([films.get(name) for name in rows["video_id"].to_pylist()], pa.string())
    return rows.append_column("video", files).filter(files.is_valid())


@dataclass(frozen=True)
class Corpus:
    """A corpus as it was when opened, whatever another command writes to its folder afterwards."""

    folder: Path
    manifest: Manifest
    contents: dict[str, pa.Buffer] = field(repr=False)
    """The data files, mapped into memory, which keeps them readable after they are deleted."""

    @classmethod
    def open(cls, data: str | Path) -> "Corpus":
        """`data` is a folder, or a Hub id with an optional @revision."""
        folder = local_or_fetched(data, [MANIFEST, "render.json", "data/*.parquet", "videos/*.zip"])
        if not (folder / MANIFEST).is_file():
            raise SVLTAError(
                f"There is no corpus in {folder}. Make one with `svlta generate`, or name one with --data."
            )
        manifest = read_record(folder / MANIFEST, Manifest, FORMAT)
        contents = {}
        for name in manifest.files():
            with suppress(OSError), pa.memory_map(str(folder / name)) as file:
                contents[name] = file.read_buffer()
        replaced_meanwhile = read_record(folder / MANIFEST, Manifest, FORMAT) != manifest
        return cls.open(folder) if replaced_meanwhile else cls(folder, manifest, contents)

    @property
    def look(self) -> Look:
        """Whose pictures a model is shown."""
        return LOOK if self.manifest.drawn else "virtualhome"

    @cached_property
    def films(self) -> dict[str, str]:
        """The file of each video that VirtualHome has filmed. From the Hub they come in archives."""
        if self.manifest.drawn:
            return {}
        folder = self.folder.absolute()
        films = films_in(folder)
        for archive in sorted(folder.glob("videos/**/*.zip")):
            with zipfile.ZipFile(archive) as files:
                names = [name for name in files.namelist() if name.endswith(".mp4")]
            films |= {name.removesuffix(".mp4"): f"zip://{name}::{archive}" for name in names}
        return films

    def rows(self, config: str, split: str) -> pa.Table:
        """Once filming has begun, only the rows of filmed videos, each with its `video`."""
        rows = self.planned(config, split)
        check_labels(rows)
        if not self.films:
            return rows
        filmed = with_films(rows, self.films)
        if not len(filmed):
            raise SVLTAError(f"No video of {config} {split} is filmed yet. Add them with `svlta render`.")
        if len(filmed) < len(rows):
            err.print(f"{len(filmed):,} of the {len(rows):,} rows of {config} {split} are filmed, and only they count.")
        return filmed

    def check_has(self, config: str) -> None:
        if config in CONFIGS and config not in self.manifest.rows:
            if not (self.manifest.drawn or CONFIGS[config].can_be_filmed):
                raise SVLTAError(f"A corpus for VirtualHome has no {config!r}. Make one with plain `svlta generate`.")
            raise SVLTAError(
                f"The corpus in {self.folder} has no {config!r}. Add it with `svlta generate --config {config}`, "
                "giving the corpus's folder as --out."
            )
        check_choice("config", config, self.manifest.rows)

    def planned(self, config: str, split: str, without: Container[str] = ()) -> pa.Table:
        self.check_has(config)
        check_choice("split", split, self.manifest.rows[config], f" in {config}")
        name = self.manifest.file(config, split)
        path = self.folder / name
        if name not in self.contents:
            raise SVLTAError(f"{path} is missing. Generate or download the corpus again.")
        try:
            with pq.ParquetFile(pa.BufferReader(self.contents[name]), page_checksum_verification=True) as file:
                rows = file.read([name for name in file.schema_arrow.names if name not in without])
            return as_table(rows, *(name for name in schema_of(rows).names if name not in without))
        except (pa.ArrowException, OSError, SVLTAError) as error:
            raise SVLTAError(f"{path} is damaged ({error}). Generate or download the corpus again.") from None

    def configs(self, names: Iterable[str] | None = None) -> Configs:
        return {
            config: {split: self.planned(config, split) for split in self.manifest.rows[config]}
            for config in (self.manifest.rows if names is None else names)
        }

    def training_rows(self, config: str) -> pa.Table | None:
        """The rows that the config's blind baselines are fitted on. Their recipes would be most of the reading."""
        fit_on = fitted_on(config)
        return self.planned(fit_on, "train", without=["recipe"]) if fit_on else None

    def mention_look(self) -> None:
        """Call before drawing: labels stand between releases, but pixels may not."""
        if self.manifest.drawn and self.manifest.look != LOOK:
            err.print(
                f"This corpus was made for look {self.manifest.look}, and this release draws look {LOOK}. "
                f"The labels hold; for the same pixels, install svlta {self.manifest.package}."
            )
