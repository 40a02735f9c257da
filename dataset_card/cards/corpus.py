"""The dataset card. Every number in it comes from the corpus."""

import io
from typing import Any

import numpy as np
import pyarrow as pa

from svlta.evaluation.audit.bias import size_of
from svlta.evaluation.reports.pages import filled
from svlta.evaluation.scoring.blind import blind_scores
from svlta.generation.balance.tjsd import counts_at, tjsd, tjsd_by_chance
from svlta.generation.corpus.reader import Manifest
from svlta.generation.planning.settings import Settings
from svlta.generation.recipes.timed import steps
from svlta.generation.rows.configs import CONFIGS
from svlta.generation.rows.table import Configs
from svlta.generation.video.frames import even_times, frames

_SAMPLE_FRAMES = 100


def card(manifest: Manifest, configs: Configs, repo: str | None = None) -> str:
    """With `repo`, it is the card for the Hub, which shows the `pictures`."""
    rows = pa.concat_tables(configs["default"].values())
    fits = {name: configs[config.fit_on]["train"] for name, config in CONFIGS.items() if config.fit_on}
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
    return filled(__file__, "card.md", **values)


def pictures(configs: Configs, drawn: bool) -> dict[str, bytes]:
    from PIL import Image

    from svlta.evaluation.reports import plots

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
