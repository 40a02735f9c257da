"""`svlta.generate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from svlta.dataset_card.cards.corpus import card
from svlta.generation.activity.home import Home
from svlta.generation.balance.tjsd import tjsd
from svlta.generation.common.console import progress
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.corpus.keeping import Kept
from svlta.generation.corpus.writer import corpus_output, write_corpus
from svlta.generation.planning import pipeline
from svlta.generation.planning.settings import Settings
from svlta.generation.rows.configs import stream_of

_SPLITS = ("train", "validation", "test")


class Generated(Findings):
    folder: str
    fingerprint: str
    settings: dict[str, Any]
    rows: dict[str, dict[str, int]]
    """How many each split of each config has."""
    kept: list[str]
    """The configs that the folder already had, and that were not made again."""
    tjsd: dict[str, float]
    """Of the default config, if it was made."""

    def grids(self) -> list[Grid]:
        lines = [
            [config, *(f"{counts[split]:,}" if split in counts else "" for split in _SPLITS)]
            for config, counts in self.rows.items()
        ]
        return [(["Rows", *_SPLITS], lines)]

    def lines(self) -> list[str]:
        lines = [f"Kept as they were: {', '.join(self.kept)}."] if self.kept else []
        if self.tjsd:
            levels = ", ".join(f"{value:.3f} {level}" for level, value in self.tjsd.items())
            lines.append(f"Temporal bias (TJSD) of default: {levels}")
        if self.tjsd and self.settings["scale"] < 1:
            lines.append(
                "A small corpus cannot fill every action's 55 cells. `svlta audit` shows what chance alone gives."
            )
        made = [config for config in self.rows if config not in self.kept]
        example = "qa" if "qa" in made else made[0]
        lines.append(f'Wrote corpus {self.fingerprint}. Load it with load_dataset("{self.folder}", "{example}").')
        if self.settings["simulator"] == "virtualhome":
            lines.append(f"Film it with: svlta render --config {example} --address HOST:PORT --out filmed")
        return lines


def generate(
    out: Location = "svlta",
    seed: int = 0,
    scale: float = 1.0,
    *,
    configs: str | Sequence[str] | None = None,
    overwrite: bool = False,
    simulator: str = "builtin",
    graphs: Location | None = None,
    address: str | None = None,
    **ablations: str | float | bool | None,
) -> Generated:
    """Plan a corpus, and write it as a folder that `load_dataset` reads. Scale 1 is the paper's size.

    It makes every config, in place of any corpus in `out`. With `configs` it makes only those and the ones that their
    blind baselines are fitted on, and keeps the folder's others.

    `ablations` switch the planner's stages, as `svlta generate --help` lists them: `planning=False`, `filter="none"`.

    Example:
        svlta.generate(out="small", seed=7, scale=0.001, configs=["qa"]).rows["qa"]
    """
    given = {name: value for name, value in ablations.items() if value is not None}
    settings = Settings.checked(seed=seed, scale=scale, simulator=simulator, **given)
    if simulator != "virtualhome" and (graphs or address):
        raise SVLTAError("--graphs and --address need --simulator virtualhome.")
    names = pipeline.configs_to_make(settings, [configs] if isinstance(configs, str) else configs)
    stored = settings.model_dump()
    with corpus_output(Path(out), overwrite) as output:
        kept = Kept() if configs is None else Kept.beside(output, names, stored)
        homes = _virtual_homes(graphs, address) if simulator == "virtualhome" else None
        with progress("Planning videos", pipeline.videos_to_plan(settings, names)) as advance:
            made = pipeline.generate(settings, names, advance, homes)
        by_stream = kept.settings | {stream_of(name): stored for name in made}
        manifest = write_corpus(output, by_stream, kept.configs | made, card)
    return Generated(
        folder=Path(out).as_posix(),
        fingerprint=manifest.fingerprint,
        settings=stored,
        rows=manifest.rows,
        kept=list(kept.configs),
        tjsd=tjsd(pa.concat_tables(made["default"].values())) if "default" in made else {},
    )


def _virtual_homes(graphs: Location | None, address: str | None) -> list[Home]:
    from svlta.generation.virtualhome.homes import home_of
    from svlta.generation.virtualhome.sources import read_scenes

    scenes = read_scenes(Path(graphs) if graphs else None, address)
    return [home_of(scene, number) for number, scene in enumerate(scenes)]
