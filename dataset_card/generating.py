"""`svlta.generate`."""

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
from svlta.generation.corpus.writer import corpus_output, write_corpus
from svlta.generation.planning import pipeline
from svlta.generation.planning.settings import Settings

_SPLITS = ("train", "validation", "test")


class Generated(Findings):
    folder: str
    fingerprint: str
    settings: dict[str, Any]
    rows: dict[str, dict[str, int]]
    """How many each split of each config has."""
    tjsd: dict[str, float]
    """Of the default config."""

    def grids(self) -> list[Grid]:
        lines = [
            [config, *(f"{counts[split]:,}" if split in counts else "" for split in _SPLITS)]
            for config, counts in self.rows.items()
        ]
        return [(["Rows", *_SPLITS], lines)]

    def lines(self) -> list[str]:
        lines = ["Temporal bias (TJSD): " + ", ".join(f"{value:.3f} {level}" for level, value in self.tjsd.items())]
        if self.settings["scale"] < 1:
            lines.append(
                "A small corpus cannot fill every action's 55 cells. `svlta audit` shows what chance alone gives."
            )
        lines.append(f'Wrote corpus {self.fingerprint}. Load it with load_dataset("{self.folder}", "qa").')
        if self.settings["simulator"] == "virtualhome":
            lines.append("Film it with: svlta render --config qa --address HOST:PORT --out filmed")
        return lines


def generate(
    out: Location = "svlta",
    seed: int = 0,
    scale: float = 1.0,
    *,
    overwrite: bool = False,
    simulator: str = "builtin",
    graphs: Location | None = None,
    address: str | None = None,
    **ablations: str | float | bool | None,
) -> Generated:
    """Plan a corpus, and write it as a folder that `load_dataset` reads. Scale 1 is the paper's size.

    `ablations` switch the planner's stages, as `svlta generate --help` lists them: `planning=False`, `filter="none"`.

    Example:
        svlta.generate(out="small", seed=7, scale=0.001).rows["qa"]
    """
    given = {name: value for name, value in ablations.items() if value is not None}
    settings = Settings.checked(seed=seed, scale=scale, simulator=simulator, **given)
    if simulator != "virtualhome" and (graphs or address):
        raise SVLTAError("--graphs and --address need --simulator virtualhome.")
    with corpus_output(Path(out), overwrite) as output:
        homes = _virtual_homes(graphs, address) if simulator == "virtualhome" else None
        with progress("Planning videos", pipeline.videos_to_plan(settings)) as advance:
            configs = pipeline.generate(settings, advance, homes)
        manifest = write_corpus(output, settings.model_dump(), configs, card)
    return Generated(
        folder=Path(out).as_posix(),
        fingerprint=manifest.fingerprint,
        settings=manifest.settings,
        rows=manifest.rows,
        tjsd=tjsd(pa.concat_tables(configs["default"].values())),
    )


def _virtual_homes(graphs: Location | None, address: str | None) -> list[Home]:
    from svlta.generation.virtualhome.homes import home_of
    from svlta.generation.virtualhome.sources import read_scenes

    scenes = read_scenes(Path(graphs) if graphs else None, address)
    return [home_of(scene, number) for number, scene in enumerate(scenes)]
