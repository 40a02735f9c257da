"""What each lever and each filter adds to the balance of `default`."""

import pyarrow as pa
from common import arguments, print_row

from svlta.evaluation.audit.bias import size_of
from svlta.evaluation.scoring.blind import blind_scores
from svlta.generation.balance.tjsd import tjsd
from svlta.generation.planning.pipeline import generate
from svlta.generation.planning.settings import Settings

LEVERS = {
    "reweighting": "re-weighting",
    "permutation": "permutation",
    "duration_diversity": "duration diversity",
    "planning": "planning",
}
FILTERS = {"random": "random filtering", "adversarial": "adversarial filtering", "icgf": "ICGF"}


def measure(label: str, settings: Settings) -> None:
    default = generate(settings, ["default"])["default"]
    rows = pa.concat_tables(default.values())
    counts = rows["action"].value_counts().field("counts").to_numpy()
    blind = max(blind_scores(default["test"], default["train"]).values())
    levels = (f"{value:.3f}" for value in tjsd(rows).values())
    print_row(
        label,
        f"{len(rows):,}",
        *levels,
        f"{blind:.1f}",
        f"{counts.max() / counts.min():.1f}",
        f"{size_of(rows)['video_seconds']['mean']:.0f} s",
    )


if __name__ == "__main__":
    options = arguments(__doc__, scale=1.0, rate=0.2)
    plain = Settings(seed=options.seed, scale=options.scale, filter="none", **dict.fromkeys(LEVERS, False))
    print_row("Corpus", "Rows", "Process", "Verb", "Object", "Composition", "Blind", "Most to fewest", "Mean video")
    print_row(*["---"] * 9)
    measure("plain chains", plain)
    settings = plain
    for lever, label in LEVERS.items():
        settings = settings.model_copy(update={lever: True})
        measure(f"+ {label}", settings)
    for name, label in FILTERS.items():
        measure(f"planned, {label} at {settings.filter_rate:.0%}", settings.model_copy(update={"filter": name}))
    for name, label in FILTERS.items():
        unplanned = {"planning": False, "filter": name, "filter_rate": options.rate}
        measure(f"unplanned, {label} at {options.rate:.0%}", settings.model_copy(update=unplanned))
