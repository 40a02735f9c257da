"""Writing a corpus, so that its folder always holds a whole one."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from svlta.generation.common.outputs import Output
from svlta.generation.common.release import LOOK, __version__
from svlta.generation.corpus.reader import CARD, FORMAT, MANIFEST, Manifest, Stream, fingerprint
from svlta.generation.rows.configs import in_usual_order, stream_of
from svlta.generation.rows.table import Configs, own_columns, tables_of


@contextmanager
def corpus_output(folder: Path, overwrite: bool = False) -> Iterator[Output]:
    """The folder, locked, once it is known that any corpus in it may be replaced."""
    output = Output(folder, "generate", overwrite)
    if earlier := output.record(MANIFEST, Manifest, FORMAT):
        names = [MANIFEST, CARD, *earlier.files(), *earlier.beside_films()]
        output.adopt(names, lambda _: earlier.package == "0.1.0")
    output.claim_folder()
    with output.locked():
        output.claim([MANIFEST, CARD, *_data_files(output)])
        yield output


def write_corpus(
    output: Output,
    settings: dict[str, dict[str, Any]],
    configs: Configs,
    card: Callable[[Manifest, Configs], str],
    origin: Manifest | None = None,
) -> Manifest:
    """`settings` are those of each stream. `origin` is the manifest of a corpus that is only being added to."""
    configs = {name: configs[name] for name in in_usual_order(configs)}
    tables = tables_of(configs)
    streams = _streams(configs, settings)
    rewritten = [table.select(["paraphrase"]) for table in tables if "paraphrase" in table.column_names]
    manifest = Manifest(
        format=FORMAT,
        package=origin.package if origin else __version__,
        look=origin.look if origin else LOOK,
        settings=next(iter(streams.values())).settings,
        fingerprint=fingerprint(*map(own_columns, tables)),
        paraphrases=fingerprint(*rewritten) if rewritten else None,
        rows={config: {split: len(table) for split, table in splits.items()} for config, splits in configs.items()},
        streams=streams,
    )
    data = {name: as_parquet(table) for name, table in zip(manifest.files(), tables, strict=True)}
    # The rows' folder is named after them, so the earlier rows are untouched until nothing points at them.
    output.write({**data, MANIFEST: manifest, CARD: card(manifest, configs)})
    output.remove(name for name in _data_files(output) if name not in data)
    return manifest


def _streams(configs: Configs, settings: dict[str, dict[str, Any]]) -> dict[str, Stream]:
    tables: dict[str, list[pa.Table]] = defaultdict(list)
    for config, splits in configs.items():
        tables[stream_of(config)] += map(own_columns, splits.values())
    return {name: Stream(settings=settings[name], fingerprint=fingerprint(*own)) for name, own in tables.items()}


def as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd", row_group_size=20_000, write_page_checksum=True)
    return buffer.getvalue()


def _data_files(output: Output) -> list[str]:
    return [name for name in output.names if name.startswith("data/")]
