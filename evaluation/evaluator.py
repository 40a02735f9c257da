"""One evaluation, from a model and a split to a finished run folder."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from evaluation import loop
from evaluation.predictions import Prediction
from evaluation.questions import Asking, Model
from evaluation.runs import Result, RunFolder, RunProtocol, versions
from evaluation.scoring import Marked, mark, summary
from evaluation.task import Task
from evaluation.team import Team
from generation.console import progress
from generation.errors import SVLTAError
from generation.files import sole_writer


def evaluate(load: Callable[[], Model], task: Task, asking: Asking, out: Path) -> tuple[Result, Marked] | None:
    """Run or resume. The leading process gives the result, and the others None."""
    team, run = Team(), RunFolder(out)
    with ExitStack() as stack:

        def claim() -> None:
            if team.leads:
                run.refuse_if_foreign()
                stack.enter_context(sole_writer(out))

        team.each(claim)
        model = load()
        protocol = RunProtocol(model=model.identity, asking=asking if model.sees_frames else None, data=task.subject)
        team.each(lambda: run.begin(protocol) if team.leads else None)
        done = {name for saved in team.each(lambda: list(run.saved())) for name in saved}
        share = loop.units(task.rows.to_pylist(), model.batch)[team.rank :: team.size]
        failures = list(chain(*team.each(lambda: _ask_the_rest(model, asking, share, done, run, team))))
        # Gathered, not read from the folder, because the processes may be on machines that share no disk.
        answers = {name: answer for saved in team.each(run.saved) for name, answer in saved.items()}
        if not team.leads:
            return None
        ids = task.rows["id"].to_pylist()
        if missing := sum(name not in answers for name in ids):
            raise SVLTAError(
                f"{missing:,} of {len(ids):,} questions got no answer ({failures[-1]}). Nothing was scored: run the "
                "same command again to ask just those."
            )
        marked = mark({name: answers[name] for name in ids}, task.rows)
        running = {"processes": team.size, "batch": model.batch}
        result = Result(
            protocol=protocol, limit=task.limit, running=running, versions=versions(), **summary(marked, task.fit)
        )
        run.finish([answers[name] for name in ids], result)
        return result, marked


def _ask_the_rest(
    model: Model, asking: Asking, share: list[list[loop.Video]], done: set[str], run: RunFolder, team: Team
) -> list[str]:
    total = sum(len(video) for unit in share for video in unit)
    todo = [[rest for video in unit if (rest := [row for row in video if row["id"] not in done])] for unit in share]
    left = sum(len(video) for unit in todo for video in unit)
    one_at_a_time = threading.Lock()
    with progress("Asking" if team.size == 1 else f"Asking (process {team.rank})", total, total - left) as advance:

        def save(predictions: list[Prediction]) -> None:
            with one_at_a_time:
                run.save(predictions)
                advance(len(predictions))

        return loop.ask(model, asking, [unit for unit in todo if unit], save)
