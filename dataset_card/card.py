"""The dataset card. Every number in it comes from the corpus."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from evaluation.pages import templates
from generation.balance.tjsd import tjsd, tjsd_by_chance
from generation.corpus import Manifest
from generation.rows import Configs
from generation.settings import Settings


def card(manifest: Manifest, configs: Configs) -> str:
    rows = pa.concat_tables(configs["default"].values())
    defaults = Settings().model_dump()
    changed = {
        name: value for name, value in manifest.settings.items() if name in ("seed", "scale") or value != defaults[name]
    }
    options = [
        f"--no-{flag}" if value is False else f"--{flag} {value}"
        for flag, value in ((name.replace("_", "-"), value) for name, value in changed.items())
    ]
    return (
        templates(Path(__file__).parent)
        .get_template("card.md")
        .render(
            manifest=manifest,
            command=" ".join(["svlta generate", *options]),
            rows=len(rows),
            videos=len(rows["video_id"].unique()),
            tjsd=tjsd(rows),
            chance=tjsd_by_chance(rows, np.random.default_rng(0)),
        )
    )
