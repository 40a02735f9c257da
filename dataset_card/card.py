"""The dataset card. Every number in it comes from the corpus."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evaluation.audit.bias import blind_scores, size_of
from evaluation.pages import templates
from generation.balance.tjsd import counts_at, tjsd, tjsd_by_chance
from generation.corpus import TRAINING, Manifest
from generation.frames import even_times, frames
from generation.recipe import steps
from generation.rows import Configs
from generation.settings import Settings

_SAMPLE_FRAMES = 100


def card(manifest: Manifest, configs: Configs, repo: str | None = None) -> str:
    """With `repo`, it is the card for the Hub, which shows the `pictures`."""
    rows = pa.concat_tables(configs["default"].values())
    fits = {config: configs[training]["train"] for config, training in TRAINING.items()}
    values = {
        "manifest": manifest,
        "repo": repo,
        "command": _command(manifest.settings),
        "size": size_of(rows),
        "tjsd": tjsd(rows),
        "chance": tjsd_by_chance(rows, np.random.default_rng(0)),
        "blind": {config: blind_scores(splits["test"], fits.get(config)) for config, splits in configs.items()},
        "sample": steps(_sample(configs)) if repo else None,
    }
    return templates(Path(__file__).parent).get_template("card.md").render(values)


def pictures(configs: Configs, drawn: bool) -> dict[str, bytes]:
    from PIL import Image

    from evaluation import plots

    row, rows, animation = _sample(configs), pa.concat_tables(configs["default"].values()), io.BytesIO()
    maps = {
        "pictures/positions.png": plots.overview(rows),
        "pictures/verbs.png": plots.heat_maps(counts_at(rows, "verb")),
    }
    if not drawn:
        return maps
    first, *rest = map(Image.fromarray, frames(row, even_times(row["duration"], _SAMPLE_FRAMES)))
    first.save(animation, "WEBP", save_all=True, append_images=rest, duration=120, quality=80)
    return {"pictures/sample.webp": animation.getvalue()} | maps


def _sample(configs: Configs) -> dict[str, Any]:
    """A short training video with a few steps."""
    rows = configs["default"]["train"].slice(0, 300).to_pylist()
    return min(rows, key=lambda row: (abs(len(steps(row)) - 4), row["duration"]))


def _command(settings: dict[str, Any]) -> str:
    defaults, words = Settings().model_dump(), ["svlta generate"]
    for name, value in settings.items():
        if name in ("seed", "scale") or value != defaults.get(name):
            flag = name.replace("_", "-")
            words.append(f"--no-{flag}" if value is False else f"--{flag} {value}")
    return " ".join(words).replace("virtualhome", "virtualhome --address HOST:PORT")
