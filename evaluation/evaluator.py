"""One evaluation, from a model and a split to a finished run folder."""

from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pyarrow as pa

from evaluation import loop
from evaluation.blind import BlindModel
from evaluation.metrics import between_frames
from evaluation.questions import Asking, Model
from evaluation.report import write_report
from evaluation.runs import Result, RunFolder, RunProtocol, versions
from evaluation.scoring import mark, summary, unique_ids
from evaluation.task import Task
from evaluation.team import Team
from evaluation.vidllm import routes
from generation.console import progress
from generation.errors import SVLTAError, check_choice, require_models
from generation.files import sole_writer
from generation.rows import spans

_TEXT_COLUMNS = ("query", "sentence", "paraphrase")


def evaluate(choice: routes.Choice, task: Task, asking: Asking, out: Path) -> Result | None:
    """Run or resume. The leading process gives the result, and the others None."""
    unique_ids(task.rows)
    team, run = Team(), RunFolder(out)
    with ExitStack() as stack:

        def claim() -> None:
            run.refuse_if_foreign()
            stack.enter_context(sole_writer(out))

        team.leader(claim)
        loaded: list[Model] = []
        team.each(lambda: loaded.append(_load(choice, task, asking)))
        (model,) = loaded
        protocol = RunProtocol(
            model=model.identity,
            asking=asking if model.sees_frames else None,
            data=task.subject,
            paraphrases=task.paraphrases if asking.column == "paraphrase" else None,
        )
        team.leader(run.begin, protocol)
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
        served_by = sorted({answer.served_by for answer in answers.values() if answer.served_by})
        running = {"processes": team.size, "batch": model.batch, "served_by": served_by or None}
        score = summary(marked, task.fit)
        if model.sees_frames:
            score["between_frames"] = between_frames(task.rows, asking.times)
        if model.grid_ceiling is not None:
            score["grid_ceiling"] = model.grid_ceiling
        result = Result(protocol=protocol, limit=task.limit, running=running, versions=versions(), **score)
        run.finish(marked, result)
        write_report(result, marked, out)
        return result


def _load(choice: routes.Choice, task: Task, asking: Asking) -> Model:
    check_choice("text column", asking.column, [name for name in _TEXT_COLUMNS if name in task.rows.column_names])
    if choice.route == "blind":
        return BlindModel(task.rows, task.fit)
    if choice.features:
        require_models()
        from evaluation.grounding.trained import TrainedModel

        return TrainedModel(choice.model, choice.revision, choice.features, task.rows, asking.column)
    if "recipe" not in task.rows.column_names:
        _require_videos(task.rows)
    durations = spans(task.rows)[2]
    return routes.load(choice, asking, (float(durations.min()), float(durations.max())))


def _require_videos(rows: pa.Table) -> None:
    if "video" not in rows.column_names:
        raise SVLTAError("This model needs frames: give the folder of the videos with --videos.")
    if missing := rows.filter(rows["video"].is_null())["video_id"].unique().to_pylist():
        raise SVLTAError(f"--videos lacks {len(missing):,} of the videos, such as {missing[0]}.")


def _ask_the_rest(
    model: Model, asking: Asking, share: list[list[loop.Video]], done: set[str], run: RunFolder, team: Team
) -> list[str]:
    total = sum(len(video) for unit in share for video in unit)
    todo = [[rest for video in unit if (rest := [row for row in video if row["id"] not in done])] for unit in share]
    left = sum(len(video) for unit in todo for video in unit)
    with progress("Asking" if team.size == 1 else f"Asking (process {team.rank})", total, total - left) as advance:
        return loop.ask(model, asking, [unit for unit in todo if unit], run.save, advance)
