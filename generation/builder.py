"""The `datasets` builder."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import datasets
import pyarrow as pa

from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import digest
from svlta.generation.corpus.reader import Corpus, with_films
from svlta.generation.planning.pipeline import generate
from svlta.generation.planning.settings import Settings
from svlta.generation.rows.configs import CONFIGS
from svlta.generation.rows.table import SCHEMA, STORY_SCHEMA, Configs

# Found at once, since `datasets` replaces this module's `Path` when a builder is made.
_SOURCE = Path(__file__).parent


@dataclass
class SVLTAConfig(datasets.BuilderConfig):
    content: str = ""
    """Identifies the rows. `datasets` keys its cache on this, so it never serves another corpus's."""


class SVLTA(datasets.GeneratorBasedBuilder):
    """One config of a corpus: read from `data`, a folder or a Hub id, or generated from `seed` and `scale`.

    Example:
        builder = svlta.SVLTA("qa", seed=7, scale=0.001)
        builder.download_and_prepare()
        rows = builder.as_dataset()["test"]
    """

    BUILDER_CONFIG_CLASS = SVLTAConfig

    def __init__(
        self,
        config_name: str = "default",
        data: str | Path | None = None,
        seed: int | None = None,
        scale: float | None = None,
        **options: Any,
    ) -> None:
        check_choice("config", config_name, CONFIGS)
        given = {name: value for name, value in (("seed", seed), ("scale", scale)) if value is not None}
        if given and data is not None:
            raise SVLTAError("Give either `data`, to read a corpus, or `seed` and `scale`, to generate one.")
        self._source = Settings.checked(**given) if given else Corpus.open("svlta" if data is None else data)
        if isinstance(self._source, Corpus):
            self._source.check_has(config_name)
        content = _holds(self._source) if isinstance(self._source, Corpus) else _would_generate(self._source)
        super().__init__(config_name=config_name, content=content, **options)

    def _info(self) -> datasets.DatasetInfo:
        has_spans = CONFIGS[self.config.name].has_spans
        schema = STORY_SCHEMA if has_spans else SCHEMA
        if isinstance(self._source, Corpus) and not has_spans:
            for name, present in (("paraphrase", self._source.manifest.paraphrases), ("video", self._source.films)):
                schema = schema.append(pa.field(name, pa.string())) if present else schema
        return datasets.DatasetInfo(features=datasets.Features.from_arrow_schema(schema), license="mit")

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        splits = CONFIGS[self.config.name].splits
        if isinstance(corpus := self._source, Corpus) and corpus.films:
            filmed = (name for name in splits if len(with_films(corpus.planned(self.config.name, name), corpus.films)))
            splits = tuple(filmed) or splits
        return [datasets.SplitGenerator(split, {"split": split}) for split in splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        return enumerate(row for batch in self._rows(split).to_batches(1000) for row in batch.to_pylist())

    def _rows(self, split: str) -> pa.Table:
        if isinstance(self._source, Corpus):
            return self._source.rows(self.config.name, split)
        return _generated(self._source, CONFIGS[self.config.name].stream)[self.config.name][split]


@lru_cache(maxsize=1)
def _generated(settings: Settings, stream: str) -> Configs:
    return generate(settings, [name for name, config in CONFIGS.items() if config.stream == stream])


def _holds(corpus: Corpus) -> str:
    return digest(corpus.manifest.content, *corpus.films.values())


def _would_generate(settings: Settings) -> str:
    """A hash of the settings and of the code and data that turn them into rows."""
    sources = sorted(path for path in _SOURCE.rglob("*") if path.suffix in (".py", ".toml"))
    return digest(settings.model_dump_json(), *(path.read_bytes() for path in sources))
