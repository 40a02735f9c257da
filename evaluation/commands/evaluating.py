"""`svlta score`, `eval` and `compare`."""

from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.evaluation.commands.app import print_findings

Limit = Annotated[int | None, typer.Option(min=1, help="Only the first so many rows.")]


def score(
    predictions: Annotated[Path, typer.Argument(help="A JSON Lines file, or a run's folder.")],
    config: options.ConfigOrNone = None,
    split: options.Split = "test",
    limit: Limit = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    fit: options.Fit = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Count a hit only above a threshold (>), not on it (>=).")
    ] = False,
) -> None:
    """Score predictions: R1 and mIoU, with intervals and the blind baselines.

    Each line has an `id`, and the model's raw `answer`, its `start` and `end` in seconds, or its list of `spans`.

    Example: `svlta score runs/blind/predictions.jsonl --config qa`
    """
    from svlta.evaluation.api import score

    found = score(
        predictions,
        fit=fit,
        strict=strict,
        config=config,
        split=split,
        limit=limit,
        data=data,
        annotations=annotations,
        durations=durations,
    )
    print_findings(found, as_json)


_asking = options.under("Asking")
_local = options.under("transformers models")
_hosted = options.under("openai: models")


def evaluate(
    out: Annotated[Path, typer.Option(help="The run's folder. Give the same one again to resume.")],
    config: options.ConfigOrNone = None,
    model: Annotated[
        str | None, typer.Option(help="blind, a Hub id or folder, openai:NAME, or FILE.py:FUNCTION.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="The settings of one of the paper's models, such as timechat.")
    ] = None,
    split: options.Split = "test",
    limit: Limit = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
    keep_answers: options.KeepAnswers = False,
    features: Annotated[
        Path | None, typer.Option(help="The feature store, for a model that `svlta train` wrote.")
    ] = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
    fit: options.Fit = None,
    prompt: Annotated[
        str | None, _asking("With {query}, and if you like {duration} and {n_frames}. By default the config's.")
    ] = None,
    column: Annotated[
        str | None, _asking("The text to ask about: query (the default), sentence or paraphrase.")
    ] = None,
    frames: Annotated[int | None, _asking(options.FRAMES)] = None,
    fps: Annotated[float | None, _asking("Frames at this rate, in place of a fixed number.")] = None,
    size: Annotated[str | None, _asking("The frames' WIDTHxHEIGHT; by default 448x336.")] = None,
    unit: Annotated[
        str | None, _asking("What a bare number in an answer is: seconds (the default), percent or frames.")
    ] = None,
    max_new_tokens: Annotated[int | None, _asking("The longest answer; by default 1024, or more to think.")] = None,
    feed: Annotated[
        str | None, _asking("Give the frames as a video or as images. By default, whichever works.")
    ] = None,
    revision: Annotated[str | None, _local("A branch, tag or commit. The run records the commit.")] = None,
    batch: Annotated[int | None, _local("Questions at once; by default 4 on a GPU, and else 1.", min=1)] = None,
    dtype: Annotated[str | None, _local("float32, bfloat16 or float16. By default, the smallest that is safe.")] = None,
    template_options: Annotated[
        str | None, _local('A JSON object for the chat template, such as {"enable_thinking": false}.')
    ] = None,
    trust_remote_code: Annotated[bool, _local("Run code from the model's repository.", "--trust-remote-code")] = False,
    base_url: Annotated[str | None, _hosted("The endpoint, such as http://localhost:8000/v1.")] = None,
    key_env: Annotated[str | None, _hosted("The environment variable that holds the key.")] = None,
    concurrency: Annotated[int | None, _hosted("Requests at once; by default 8.", min=1, max=256)] = None,
    retries: Annotated[int | None, _hosted("How often to resend a failed request; by default 4.", min=0)] = None,
    request: Annotated[str | None, _hosted("A JSON object of further fields for each request; null drops one.")] = None,
) -> None:
    """Ask a model about every row of a split, score it, and write a report. Run it again to resume.

    Example: `svlta eval --model Qwen/Qwen3-VL-8B-Instruct --config qa --out runs/qwen`
    """
    from svlta.evaluation.api import evaluate
    from svlta.evaluation.running.processes import is_leading_process

    run = evaluate(
        model,
        config,
        out=out,
        split=split,
        limit=limit,
        data=data,
        annotations=annotations,
        durations=durations,
        videos=videos,
        fit=fit,
        overwrite=overwrite,
        keep_answers=keep_answers,
        preset=preset,
        prompt=prompt,
        column=column,
        frames=frames,
        fps=fps,
        size=options.read_size(size) if size else None,
        unit=unit,
        max_new_tokens=max_new_tokens,
        features=features,
        revision=revision,
        feed=feed,
        batch=batch,
        dtype=dtype,
        template_options=template_options,
        trust_remote_code=trust_remote_code,
        base_url=base_url,
        key_env=key_env,
        concurrency=concurrency,
        retries=retries,
        request=request,
    )
    if is_leading_process():
        print_findings(run, as_json)


def compare(
    first: Annotated[Path, typer.Argument(help="A run's folder.")],
    second: Annotated[Path, typer.Argument(help="Another run on the same rows.")],
    as_json: options.AsJson = False,
    data: Annotated[str, typer.Option(help="For two runs of release 0.1: their corpus, to read them again.")] = "svlta",
) -> None:
    """Set two runs side by side, with a paired test.

    Example: `svlta compare runs/qwen runs/blind`
    """
    from svlta.evaluation.runs.comparison import compare

    print_findings(compare(first, second, data), as_json)
