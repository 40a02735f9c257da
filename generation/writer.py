"""Writing a corpus, so that its folder always holds a whole one."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from generation.corpus import CARD, FORMAT, MANIFEST, Corpus, Manifest, fingerprint
from generation.errors import SVLTAError
from generation.files import LOCK, atomic, sole_writer, write_text
from generation.rows import SCHEMA, Configs, tables_of
from generation.simulator import LOOK

_STAGING = ".svlta-staging"


def write_corpus(
    folder: Path,
    settings: dict[str, Any],
    make: Callable[[], Configs],
    card: Callable[[Manifest, Configs], str],
    origin: Manifest | None = None,
) -> Manifest:
    """Replace the corpus in `folder` with what `make` gives. The earlier one stays whole until the new one is.

    `origin` is the manifest of a corpus that is only being added to.
    """
    _earlier_files(folder)
    with sole_writer(folder):
        earlier = _earlier_files(folder)
        configs = make()
        tables = tables_of(configs)
        rewritten = [table.select(["paraphrase"]) for table in tables if "paraphrase" in table.column_names]
        manifest = Manifest(
            format=FORMAT,
            package=origin.package if origin else version("svlta"),
            look=origin.look if origin else LOOK,
            settings=settings,
            fingerprint=fingerprint(*(table.select(SCHEMA.names) for table in tables)),
            paraphrases=fingerprint(*rewritten) if rewritten else None,
            rows={config: {split: len(table) for split, table in splits.items()} for config, splits in configs.items()},
        )
        staging = folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        for config, splits in configs.items():
            for split, table in splits.items():
                with atomic(staging / manifest.file(config, split)) as scratch:
                    pq.write_table(table, scratch, compression="zstd", row_group_size=20_000, write_page_checksum=True)
        write_text(staging / CARD, card(manifest, configs))
        write_text(staging / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
        # The rows' folder is named after them, so the earlier rows are untouched until nothing points at them.
        for name in (*manifest.files(), MANIFEST, CARD):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
        for name in set(earlier) - set(manifest.files()):
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / name).parent.rmdir()
        shutil.rmtree(staging)
    return manifest


def _earlier_files(folder: Path) -> list[str]:
    """The data files of the corpus in the folder. Refuses a folder that holds anything else instead."""
    refusal = f"{folder} holds files that `svlta generate` did not write. Choose another --out"
    if (folder / MANIFEST).exists():
        try:
            return Corpus.open(folder).manifest.files()
        except SVLTAError as error:
            raise SVLTAError(f"{refusal}. {error}") from None
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names - {LOCK} and not (_STAGING in names and names <= {LOCK, _STAGING, "data"}):
        raise SVLTAError(f"{refusal}.")
    return []
