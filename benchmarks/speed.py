"""Every feature's time and peak memory, on a small input, a usual one and ten times that.

A command is timed from start to exit. A Python call is timed on first use, so with its imports, but not its set-up.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from common import PAPERS, arguments, print_row, run_python, run_svlta
from inputs import Inputs

SCALES, TRAINING_SCALES = (0.05, 1, 10), (0.02, 0.1, 1)
LOAD = "import svlta; from datasets import load_dataset; "


class Feature(NamedTuple):
    name: str
    unit: str
    sizes: tuple[float, float, float]
    job: Callable[[Inputs, float], str | tuple[str, str]]
    """A command's words, or Python's set-up and call."""


def rows(given: Inputs, scale: float, split: str = "test") -> str:
    return f"{LOAD}rows = load_dataset('{given.corpus(scale)}', 'default')['{split}']"


def training(given: Inputs, scale: float) -> str:
    return f"--model vslnet --epochs 1 --data {given.corpus(scale)} --features {given.features(scale)} --out out"


def videos(given: Inputs, count: float) -> str:
    return f"--config qa --limit {count} --data {given.corpus(1)} --out out"


FEATURES = [
    Feature(
        "`generate`",
        "scale",
        SCALES,
        lambda given, n: f"generate {PAPERS} --seed {given.seed} --scale {n} --out corpus{n:g}",
    ),
    Feature(
        "`SVLTA(seed=…)`",
        "scale",
        TRAINING_SCALES,
        lambda given, n: (LOAD, f"svlta.SVLTA(seed={given.seed}, scale={n}).download_and_prepare()"),
    ),
    Feature(
        "`load_dataset`", "scale", SCALES, lambda given, n: (LOAD, f"load_dataset('{given.corpus(n)}', 'default')")
    ),
    Feature(
        "`SVLTA(data=…)`",
        "scale",
        SCALES,
        lambda given, n: (LOAD, f"svlta.SVLTA(data='{given.corpus(n)}').download_and_prepare()"),
    ),
    Feature(
        "`steps`, every test row", "scale", SCALES, lambda given, n: (rows(given, n), "list(map(svlta.steps, rows))")
    ),
    Feature("`tjsd`", "scale", SCALES, lambda given, n: (rows(given, n, "train"), "svlta.tjsd(rows)")),
    Feature(
        "`frames`, 32 a video",
        "videos",
        (1, 30, 300),
        lambda given, n: (
            rows(given, 1),
            f"for row in rows.shuffle(0).take({n}): svlta.frames(row, [row['duration'] * i / 32 for i in range(32)])",
        ),
    ),
    Feature("`show`", "scale", SCALES, lambda given, n: f"show --data {given.corpus(n)} --out out"),
    Feature("`render`", "videos", (1, 3, 30), lambda given, n: f"render {videos(given, n)}"),
    Feature("`render --fps 2`", "videos", (1, 3, 30), lambda given, n: f"render --fps 2 {videos(given, n)}"),
    Feature(
        "`export`",
        "scale",
        SCALES,
        lambda given, n: (
            f"export --config default --split train --format charades --data {given.corpus(n)} --out out/a"
        ),
    ),
    Feature(
        "`paraphrase`, instant model",
        "scale",
        SCALES,
        lambda given, n: f"paraphrase --model instant.py:rewrite --data {given.copy(n)} --work out/work",
    ),
    Feature(
        "`eval`, blind",
        "scale",
        SCALES,
        lambda given, n: f"eval --model blind --config default --data {given.corpus(n)} --out out",
    ),
    Feature(
        "`eval`, instant model",
        "rows",
        (5, 50, 500),
        lambda given, n: f"eval --model instant.py:answer {videos(given, n)}",
    ),
    Feature(
        "`score`, raw answers",
        "scale",
        SCALES,
        lambda given, n: f"score {given.predictions(n)} --config default --data {given.corpus(n)}",
    ),
    Feature(
        "`svlta.score`",
        "scale",
        SCALES,
        lambda given, n: (rows(given, n), f"svlta.score('{given.predictions(n)}', rows)"),
    ),
    Feature(
        "`parse_answer`, one text",
        "sentences",
        (1, 100, 1000),
        lambda given, n: ("import svlta", f"svlta.parse_answer('At 3 s he walks, until 0:09. ' * {n}, 60)"),
    ),
    Feature("`compare`", "scale", SCALES, lambda given, n: f"compare {given.run(n)} {given.run(n)}"),
    Feature(
        "`features`",
        "scale",
        (0.002, 0.01, 0.1),
        lambda given, n: f"features --config default --split test --data {given.corpus(n)} --out out",
    ),
    Feature(
        "`train`, an epoch", "scale", TRAINING_SCALES, lambda given, n: f"train --config default {training(given, n)}"
    ),
    Feature("`shift`, an epoch", "scale", TRAINING_SCALES, lambda given, n: f"shift {training(given, n)}"),
    Feature(
        "`adapt`, an epoch", "scale", TRAINING_SCALES, lambda given, n: f"adapt --hold-out scene=6 {training(given, n)}"
    ),
    Feature("`audit`, a corpus", "scale", SCALES, lambda given, n: f"audit {given.corpus(n)} --out out"),
    Feature(
        "`audit`, free text",
        "rows",
        (1000, 100_000, 1_000_000),
        lambda given, n: f"audit {given.annotations(n)} --out out",
    ),
    Feature(
        "`debias`",
        "rows",
        (1000, 20_000, 200_000),
        lambda given, n: f"debias {given.annotations(n)} --rate 0.3 --out out/kept.jsonl",
    ),
    Feature("`push --dry-run`", "scale", SCALES, lambda given, n: f"push us/svlta --dry-run --data {given.corpus(n)}"),
    Feature("`submit --dry-run`", "scale", SCALES, lambda given, n: f"submit {given.run(n)} --to us/results --dry-run"),
    Feature(
        "`leaderboard`",
        "runs",
        (1, 10, 100),
        lambda given, n: f"leaderboard {given.runs(n)} --data {given.corpus(1)} --out out",
    ),
]


def measure(job: str | tuple[str, str]) -> str:
    time, megabytes = run_svlta(*job.split()) if isinstance(job, str) else run_python(*job)
    for folder in ("out", "cache"):
        shutil.rmtree(folder, ignore_errors=True)
    return f"{time:.2g} s, {megabytes} MB" if time < 10 else f"{time:.0f} s, {megabytes} MB"


if __name__ == "__main__":
    options = arguments(__doc__, seed=4096, only="", sizes=3, folder="")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(options.folder or scratch)
        os.environ["HF_DATASETS_CACHE"] = "cache"
        inputs = Inputs(options.seed)
        print_row("`--help`", "", measure("--help"), "", "")
        for feature in FEATURES:
            if re.search(options.only, feature.name):
                sizes = feature.sizes[: options.sizes]
                cells = [measure(feature.job(inputs, size)) for size in sizes]
                print_row(feature.name, f"{feature.unit} {' / '.join(f'{size:,}' for size in sizes)}", *cells)
