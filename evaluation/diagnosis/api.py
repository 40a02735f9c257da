"""`svlta.diagnose`."""

import inspect
import json
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from svlta.evaluation import routes
from svlta.evaluation.api import evaluate
from svlta.evaluation.asking.choice import AnyModel
from svlta.evaluation.diagnosis.checks import WORDS, judged
from svlta.evaluation.diagnosis.diagnosis import Diagnosis
from svlta.evaluation.diagnosis.page import PAGE, write_page
from svlta.evaluation.diagnosis.pairs import Pair, pairs_by_check
from svlta.evaluation.running.processes import Processes
from svlta.evaluation.runs.run import Run
from svlta.evaluation.scoring.error_types import RIGHT_IOU
from svlta.evaluation.scoring.prediction_files import by_id
from svlta.evaluation.scoring.scorer import mark
from svlta.generation.common.errors import check_choice, check_whole
from svlta.generation.common.files import Location, Versioned
from svlta.generation.common.outputs import Output
from svlta.generation.common.parallel import Cores, run_shards
from svlta.generation.corpus.writer import as_parquet
from svlta.generation.planning.families import QUESTIONS_A_FAMILY, family
from svlta.generation.recipes.recipe import MAX_SEED

FORMAT = 1
MAX_QUESTIONS = 100_000
_ROWS, _RESULT, _RUN = "rows.parquet", "diagnosis.json", "run"
_WORTH_A_WORKER = 12  # families
# These options of `evaluate` choose rows or change what is shown, which is for the checks to do.
_NOT_OURS = "config rows split limit data annotations durations videos fields skip_missing fit features column black"


def diagnose(
    model: AnyModel | None = None,
    *,
    out: Location | None = None,
    questions: int = 400,
    seed: int = 0,
    overwrite: bool = False,
    **options: Any,
) -> Diagnosis:
    """Find out why a model fails, from twins: the same story with one thing changed. It needs no corpus.

    Each of nine `checks` has a `verdict`: holds, fails or unclear. With `out`, the questions, the answers and a page
    are kept there, and calling this again resumes. `model` and the other options are those of `svlta.evaluate`.

    Example:
        found = svlta.diagnose(lambda duration: (0, duration / 2), questions=12, frames=1, size=(32, 24))
        print(found.checks["frames"]["verdict"])
    """
    _check(model, questions, seed, options)
    processes = Processes()
    output = None if out is None else Output(Path(out), "diagnose", overwrite)
    with ExitStack() as stack:
        if output:
            processes.leader(_claim, output, stack)
        rows = processes.leader(_planned, round(questions / QUESTIONS_A_FAMILY), seed)
        if output:
            processes.leader(_keep, rows, output)
        folder = output.folder / _RUN if output else None
        run = evaluate(model, rows=rows, out=folder, overwrite=overwrite, **options)
        pairs = pairs_by_check(mark(by_id(run.predictions), rows))
        found = _diagnosis(pairs, run, seed)
        if output:
            processes.leader(output.write, {_RESULT: json.dumps(found, indent=2) + "\n"})
            found.page = processes.leader(write_page, found, pairs, output)
    return found


def _check(model: AnyModel | None, questions: Any, seed: Any, options: dict[str, Any]) -> None:
    """Before the stories are planned, which takes a while."""
    known = [name for name in inspect.signature(evaluate).parameters if name not in _NOT_OURS.split()]
    for name in options:
        check_choice("option", name, known, " for a diagnosis")
    check_whole("questions", questions, QUESTIONS_A_FAMILY, MAX_QUESTIONS)
    check_whole("seed", seed, 0, MAX_SEED)
    of_the_model = {name: value or None for name, value in options.items() if name not in ("name", "keep_answers")}
    preset = of_the_model.pop("preset", None)
    routes.resolve(of_the_model | {"model": model}, preset)


def _claim(output: Output, stack: ExitStack) -> None:
    stack.enter_context(output.locked())
    output.record(_RESULT, Versioned, FORMAT)
    output.claim([_ROWS, _RESULT, PAGE])


def _planned(families: int, seed: int) -> pa.Table:
    spread = Cores(None if families >= _WORTH_A_WORKER else 1)
    planned = dict(run_shards(partial(_numbered, seed), range(families), families, "Planning twins", spread))
    return pa.Table.from_pylist([row for number in range(families) for row in planned[number]])


def _numbered(seed: int, number: int) -> tuple[int, list[dict[str, Any]]]:
    return number, family(seed, number)


def _keep(rows: pa.Table, output: Output) -> None:
    path = output.folder / _ROWS
    if not output.changed(_ROWS) and pq.read_table(path)["id"].to_pylist() != rows["id"].to_pylist():
        if (output.folder / _RUN / "answers").is_dir() or (output.folder / _RESULT).exists():
            output.refuse(f"{output.folder} holds a diagnosis with another --seed or number of --questions.")
        output.remove(name for name in output.names if name != _ROWS)
    output.write({_ROWS: as_parquet(rows)})


def _diagnosis(pairs: dict[str, list[Pair]], run: Run, seed: int) -> Diagnosis:
    firsts = {pair.first.row["id"]: pair.first.iou for own in pairs.values() for pair in own}
    ious = np.array(list(firsts.values()))
    return Diagnosis(
        format=FORMAT,
        seed=int(seed),
        checks={name: judged(name, pairs[name]) for name in WORDS},
        first_questions={"n": len(ious), "mIoU": float(100 * ious.mean()), "right": int((ious >= RIGHT_IOU).sum())},
        run=run,
    )
