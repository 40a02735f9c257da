"""`svlta score`, `eval` and `compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from evaluation import options
from generation import console

Limit = Annotated[int | None, typer.Option(min=1, help="Only the first so many rows.")]


def score(
    predictions: Annotated[Path, typer.Argument(help="A JSON Lines file, or a run's folder.")],
    config: options.Config = None,
    split: console.Split = "test",
    limit: Limit = None,
    as_json: console.AsJson = False,
    data: console.Data = "svlta",
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    fit: options.Fit = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Count a hit only above a threshold (>), not on it (>=).")
    ] = False,
) -> None:
    """Score predictions: R1 and mIoU, with intervals and the blind baselines.

    Each line has an `id`, and either `start` and `end` in seconds or the model's raw `answer`.

    Example: `svlta score runs/blind/predictions.jsonl --config qa`
    """
    from evaluation import scoring
    from evaluation.task import Task
    from evaluation.terminal import print_score

    task = Task.chosen(data, config, split, limit, annotations, durations, fit=fit)
    task.check_answers_are_its_own(predictions)
    result = scoring.score(predictions, task.rows, task.fit, strict)
    if as_json:
        print(json.dumps(result))
    else:
        print_score("predictions", result)


_asking, _local, _hosted = (
    console.under("Asking"),
    console.under("transformers models"),
    console.under("openai: models"),
)


def evaluate(
    out: Annotated[Path, typer.Option(help="The run's folder. Give the same one again to resume.")],
    config: options.Config = None,
    model: Annotated[
        str | None, typer.Option(help="blind, a Hub id or folder, openai:NAME, or FILE.py:FUNCTION.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="The settings of one of the paper's models, such as gpt-4o.")
    ] = None,
    split: console.Split = "test",
    limit: Limit = None,
    as_json: console.AsJson = False,
    data: console.Data = "svlta",
    overwrite: console.Overwrite = False,
    keep_answers: console.KeepAnswers = False,
    features: Annotated[
        Path | None, typer.Option(help="The feature store, for a model that `svlta train` wrote.")
    ] = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
    fit: options.Fit = None,
    prompt: Annotated[
        str | None, _asking("With {query}, and if you like {duration} and {n_frames}. By default the paper's.")
    ] = None,
    column: Annotated[
        str | None, _asking("The text to ask about: query (the default), sentence or paraphrase.")
    ] = None,
    frames: Annotated[int | None, _asking("How many even frames; by default 32. With --fps, the most.")] = None,
    fps: Annotated[float | None, _asking("Frames at this rate, in place of a fixed number.")] = None,
    size: Annotated[str | None, _asking("The frames' WIDTHxHEIGHT; by default 448x336.")] = None,
    unit: Annotated[
        str | None, _asking("What a bare number in an answer is: seconds (the default), percent or frames.")
    ] = None,
    max_new_tokens: Annotated[int | None, _asking("The longest answer; by default 1024.")] = None,
    revision: Annotated[str | None, _local("A branch, tag or commit. The run records the commit.")] = None,
    batch: Annotated[int | None, _local("Questions at once; by default 4 on a GPU, and else 1.", min=1)] = None,
    trust_remote_code: Annotated[
        bool | None, _local("Run code from the model's repository.", "--trust-remote-code")
    ] = None,
    base_url: Annotated[str | None, _hosted("The endpoint, such as http://localhost:8000/v1.")] = None,
    key_env: Annotated[str | None, _hosted("The environment variable that holds the key.")] = None,
    concurrency: Annotated[int | None, _hosted("Requests at once; by default 8.", min=1, max=256)] = None,
    retries: Annotated[int | None, _hosted("How often to resend a failed request; by default 4.", min=0)] = None,
    request: Annotated[str | None, _hosted("A JSON object of further fields for each request; null drops one.")] = None,
) -> None:
    """Ask a model about every row of a split, score it, and write a report. Run it again to resume.

    Example: `svlta eval --model Qwen/Qwen3-VL-8B-Instruct --config qa --out runs/qwen`
    """
    ours = ("config", "out", "preset", "split", "limit", "as_json", "data", "annotations", "durations", "videos", "fit")
    given = {
        name: value
        for name, value in locals().items()
        if name not in (*ours, "ours", "overwrite", "keep_answers") and value is not None
    }

    from evaluation import evaluator
    from evaluation.runs import REPORT
    from evaluation.task import Task
    from evaluation.terminal import print_score
    from evaluation.vidllm.routes import resolve

    choice, asking = resolve(preset, given | ({"size": console.read_size(size)} if size else {}))
    task = Task.chosen(data, config, split, limit, annotations, durations, videos, fit)
    result = evaluator.evaluate(choice, task, asking, out, overwrite, keep_answers)
    if result and as_json:
        print(result.model_dump_json())
    elif result:
        print_score("model", result.model_dump())
        console.out.print(f"Open {out / REPORT} for the report.")


def compare(
    first: Annotated[Path, typer.Argument(help="A run's folder.")],
    second: Annotated[Path, typer.Argument(help="Another run on the same rows.")],
    as_json: console.AsJson = False,
    data: Annotated[str, typer.Option(help="For two runs of release 0.1: their corpus, to read them again.")] = "svlta",
) -> None:
    """Set two runs side by side, with a paired test.

    Example: `svlta compare runs/qwen runs/blind`
    """
    from evaluation import comparison

    found = comparison.compare(first, second, data)
    if as_json:
        print(json.dumps(found))
    else:
        comparison.print_comparison(found)
