"""`svlta score` and `svlta eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from generation import console

Limit = Annotated[int | None, typer.Option(min=1, help="Only the first so many rows.")]


def score(
    predictions: Annotated[Path, typer.Argument(help="A JSON Lines file, or a run's folder.")],
    config: console.Config,
    split: console.Split = "test",
    limit: Limit = None,
    as_json: console.AsJson = False,
    data: console.Data = "svlta",
) -> None:
    """Score predictions: R1 and mIoU, with intervals and the blind baselines.

    Each line has an `id`, and either `start` and `end` in seconds or the model's raw `answer`.

    Example: `svlta score runs/blind/predictions.jsonl --config qa`
    """
    from evaluation import scoring
    from evaluation.task import Task
    from evaluation.terminal import print_score
    from generation.corpus import Corpus

    task = Task.of_corpus(Corpus.open(data), config, split, limit)
    result = scoring.score(predictions, task.rows, task.fit)
    if as_json:
        print(json.dumps(result))
    else:
        print_score("predictions", result)


def evaluate(
    model: Annotated[str, typer.Option(help="blind.")],
    config: console.Config,
    out: Annotated[Path, typer.Option(help="The run's folder. Give the same one again to resume.")],
    split: console.Split = "test",
    limit: Limit = None,
    data: console.Data = "svlta",
) -> None:
    """Ask a model about every row of a split, and score it.

    Example: `svlta eval --model blind --config qa --out runs/blind`
    """
    from evaluation import evaluator
    from evaluation.blind import BlindModel
    from evaluation.questions import Asking
    from evaluation.task import Task
    from evaluation.terminal import print_score
    from generation.corpus import Corpus, check_choice

    check_choice("model", model, ["blind"])
    task = Task.of_corpus(Corpus.open(data), config, split, limit)
    if finished := evaluator.evaluate(lambda: BlindModel(task.rows, task.fit), task, Asking(), out):
        print_score(model, finished[0].model_dump())


def audit(
    path: Annotated[str, typer.Argument(help="A corpus: a folder or a Hub id.")],
    out: Annotated[Path | None, typer.Option(help="A folder for a page with the plots.")] = None,
    sample: Annotated[int, typer.Option(min=0, help="Videos to draw, in search of shortcuts in the pictures.")] = 10,
    as_json: console.AsJson = False,
) -> None:
    """Measure how guessable a dataset is: its temporal bias, blind baselines, leaks and shortcuts.

    Example: `svlta audit svlta --out audit`
    """
    from evaluation.audit.corpus import audit_corpus
    from evaluation.audit.report import print_audit, write_audit
    from generation.corpus import Corpus

    findings, rows = audit_corpus(Corpus.open(path), sample)
    if as_json:
        print(json.dumps(findings))
    else:
        print_audit(findings)
    if out:
        console.err.print(f"Open {write_audit(findings, rows, path, out)} in a browser.")
