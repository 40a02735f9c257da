"""What `speed.py` times: each feature through its command and through Python, at three sizes."""

from collections.abc import Callable
from typing import NamedTuple

from common import PAPERS
from inputs import Inputs

SCALES, TRAINING_SCALES, STORY_SCALES = (0.05, 1, 10), (0.02, 0.1, 1), (0.01, 0.1, 1)
LOAD = "import svlta; from datasets import load_dataset; "
PLAIN = "import svlta, instant; "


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


OF_THE_PAPER = [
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


def story(seconds: float) -> str:
    return f"{PLAIN}video = svlta.story(seconds={seconds}, people=2, camera='fixed', seed=1)"


def both(name: str, unit: str, sizes: tuple[float, float, float], options: Callable[..., dict]) -> list[Feature]:
    """A command, and its function with the same options. `name` may end in words that tell it from another."""
    command, *rest = name.split(maxsplit=1)
    function = {"eval": "evaluate"}.get(command, command.replace("-", "_"))

    def typed(given: Inputs, size: float) -> str:
        return " ".join([command, *(f"--{key} {value}" for key, value in options(given, size).items())])

    def called(given: Inputs, size: float) -> tuple[str, str]:
        return PLAIN, f"svlta.{function}(**{options(given, size)!r})"

    return [
        Feature(" ".join([f"`{command}`", *rest]), unit, sizes, typed),
        Feature(" ".join([f"`svlta.{function}`", *rest]), unit, sizes, called),
    ]


def of_stories(given: Inputs, **options: object) -> dict:
    return {"data": given.stories(1), "out": "out"} | options


def planning(config: str) -> Feature:
    return Feature(
        f"`generate` {config}",
        "scale",
        STORY_SCALES,
        lambda given, n: f"generate --config {config} --seed {given.seed} --scale {n} --out stories{n:g}",
    )


OF_STORIES = [
    planning("stories"),
    planning("long"),
    Feature(
        "`svlta.generate` stories",
        "scale",
        (0.001, 0.01, 0.1),
        lambda given, n: (PLAIN, f"svlta.generate('out', {given.seed}, {n}, configs='stories')"),
    ),
    Feature(
        "`svlta.script`",
        "steps",
        (4, 40, 400),
        lambda given, n: (PLAIN, f"svlta.script(['open fridge', 'close fridge'] * {n // 2}, camera='fixed')"),
    ),
    Feature("`svlta.story`", "seconds", (10, 120, 1200), lambda given, n: (PLAIN, story(n))),
    Feature("`svlta.questions`", "seconds", (10, 120, 1200), lambda given, n: (story(n), "svlta.questions(video)")),
    Feature("`svlta.seen`", "seconds", (10, 120, 1200), lambda given, n: (story(n), "svlta.seen(video)")),
    Feature("`svlta.show`, a video", "seconds", (2, 20, 200), lambda given, n: (story(n), "svlta.show(video)")),
    Feature(
        "`svlta.masks`",
        "frames",
        (1, 32, 320),
        lambda given, n: (story(120), f"svlta.masks(video, [120 * i / {n} for i in range({n})])"),
    ),
    *both(
        "eval stories, blind",
        "scale",
        STORY_SCALES,
        lambda given, n: of_stories(given, model="blind", config="stories", data=given.stories(n)),
    ),
    *both(
        "eval stories, instant model",
        "rows",
        (2, 20, 200),
        lambda given, n: of_stories(given, model="instant.py:answer", config="stories", limit=n),
    ),
    *both(
        "eval long, searching 64 frames",
        "rows",
        (1, 5, 50),
        lambda given, n: of_stories(given, model="instant.py:search", config="long", search=64, limit=n),
    ),
    *both(
        "diagnose instant model, 8 frames",
        "questions",
        (12, 120, 1200),
        lambda given, n: {"model": "instant.py:answer", "frames": 8, "questions": n, "out": "out"},
    ),
    *both("lmms-eval", "scale", STORY_SCALES, lambda given, n: of_stories(given, data=given.stories(n))),
    *both(
        "export conversations",
        "rows",
        (1, 10, 100),
        lambda given, n: of_stories(given, config="stories", format="ms-swift", limit=n, out="out/train.jsonl"),
    ),
    Feature("`show` a run", "scale", STORY_SCALES, lambda given, n: f"show {given.story_run(n)} --out out"),
    Feature(
        "`compare`, many runs",
        "runs",
        (2, 4, 40),
        lambda given, n: "compare " + " ".join(f"{given.runs(n)}/{number}" for number in range(n)),
    ),
    Feature(
        "`svlta.training_set`, in order",
        "samples",
        (1, 30, 300),
        lambda given, n: (PLAIN, f"for sample in svlta.training_set(10**6, {given.seed}).take({n}): pass"),
    ),
    Feature(
        "`svlta.reward`",
        "completions",
        (8, 1000, 10_000),
        lambda given, n: (
            f"{PLAIN}said = [f'It opens from {{i / 500}} to 31 s, and again at 40 - 44 s.' for i in range({n})]",
            f"svlta.reward(said, spans=[[[3, 9]]] * {n}, duration=[50] * {n})",
        ),
    ),
    Feature(
        "`score`, ranked windows",
        "rows",
        (150, 1500, 15_000),
        lambda given, n: f"score {given.ranked(n)} --annotations {given.annotations(n)}",
    ),
    Feature(
        "`svlta.score`, ranked windows",
        "rows",
        (150, 1500, 15_000),
        lambda given, n: (PLAIN, f"svlta.score('{given.ranked(n)}', annotations='{given.annotations(n)}')"),
    ),
]
FEATURES = OF_THE_PAPER + OF_STORIES
