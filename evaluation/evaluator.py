"""One evaluation, from a model and a split to a finished run folder."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from evaluation import loop, resuming
from evaluation.blind import BlindModel
from evaluation.matching import question_hashes, unique_ids
from evaluation.metrics import between_frames
from evaluation.predictions import Prediction
from evaluation.questions import Asking, Model
from evaluation.report import report_page
from evaluation.run_writer import RunWriter
from evaluation.runs import Result, RunProtocol, versions
from evaluation.scoring import mark, summary
from evaluation.task import Task
from evaluation.team import Team
from evaluation.vidllm import routes
from generation.console import err, progress
from generation.errors import SVLTAError, UnreadableVideo, check_choice, require_models
from generation.rows import spans

_TEXT_COLUMNS = ("query", "sentence", "paraphrase")


def evaluate(
    choice: routes.Choice, task: Task, asking: Asking, out: Path, overwrite: bool = False, keep_answers: bool = False
) -> Result | None:
    """Run or resume. The leading process gives the result, and the others None."""
    unique_ids(task.rows)
    team = Team()
    run = RunWriter(out, overwrite)
    with ExitStack() as stack:
        team.leader(lambda: stack.enter_context(run.claimed()))
        model = team.own(lambda: _load(choice, task, asking))
        evaluation = _Evaluation(model, task, asking, run, team)
        kept = evaluation.resume(keep_answers)
        answers = evaluation.ask_the_rest(kept)
        return evaluation.finish(answers, kept) if team.leads else None


@dataclass
class _Evaluation:
    model: Model
    task: Task
    asking: Asking
    run: RunWriter
    team: Team

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.task.rows.to_pylist()

    @cached_property
    def protocol(self) -> RunProtocol:
        return RunProtocol(
            model=self.model.identity,
            asking=self.asking if self.model.sees_frames else None,
            data=self.task.subject,
            paraphrases=self.task.paraphrases if self.asking.column == "paraphrase" else None,
        )

    @cached_property
    def sources(self) -> dict[str, str | None]:
        """A hash of each video's file or features."""
        videos = {row["video_id"]: row for row in self.rows}
        sources: dict[str, str | None] = dict.fromkeys(videos)
        with progress("Reading the inputs", len(videos), logged=False) as advance:
            for name, row in videos.items():
                # A file that cannot be read is named when its turn comes, and does not hold up the others.
                with suppress(UnreadableVideo):
                    sources[name] = self.model.source_of(row)
                advance()
        return sources

    def resume(self, keep_answers: bool) -> dict[str, Prediction]:
        """The saved answers that stand. Any others stop the run, or with `overwrite` are discarded."""
        doubt = self.team.leader(self.run.conflict, self.protocol)
        saved = {} if doubt else self._saved()
        doubt = doubt or self.team.leader(self._doubt, saved, keep_answers)
        if doubt:
            self.run.output.refuse(doubt)
        if doubt or self.model.resumes == "never":
            self.team.leader(self.run.discard_results)
            self.team.each(self.run.discard_answers)
            saved = {}
        self.team.leader(self.run.begin, self.protocol)
        return saved

    def _doubt(self, saved: dict[str, Prediction], keep_answers: bool) -> str | None:
        if len(served := resuming.servers_models(saved.values())) > 1:
            doubt: str | None = f"Its answers are from {' and '.join(served)}."
        else:
            doubt = resuming.other_inputs(saved, self.rows, self.sources)
        if not (doubt or keep_answers):
            doubt = resuming.other_answers(saved, self.rows, self.model, self.asking)
        return doubt and f"{self.run.folder} holds another run. {doubt}"

    def _saved(self) -> dict[str, Prediction]:
        # Gathered, not read from the folder, because the processes may be on machines that share no disk.
        return {name: answer for own in self.team.each(self.run.saved) for name, answer in own.items()}

    def ask_the_rest(self, kept: dict[str, Prediction]) -> dict[str, Prediction]:
        """Every row's answer."""
        left = sum(row["id"] not in kept for row in self.rows)
        if self.team.leads:
            err.print(f"Keeping {len(self.rows) - left:,} saved answers, and asking {left:,} questions.")
        failures = list(chain(*self.team.each(lambda: self._ask_own_share(kept))))
        answers = self._saved()
        _check_one_model(resuming.servers_models(answers.values()))
        if missing := sum(row["id"] not in answers for row in self.rows):
            raise SVLTAError(
                f"{missing:,} of {len(self.rows):,} questions got no answer ({failures[-1]}). Nothing was scored: run "
                "the same command again to ask just those."
            )
        return {row["id"]: answers[row["id"]] for row in self.rows}

    def _ask_own_share(self, kept: dict[str, Prediction]) -> list[str]:
        stamps = self._stamps()
        served = set(resuming.servers_models(kept.values()))

        def save(answers: list[Prediction]) -> None:
            served.update(resuming.servers_models(answers))
            _check_one_model(sorted(served))
            self.run.save(answer.model_copy(update=stamps[answer.id]) for answer in answers)

        share = loop.units(self.rows, self.model.batch)[self.team.rank :: self.team.size]
        todo = loop.without(share, kept)
        total = loop.count(share)
        description = "Asking" if self.team.size == 1 else f"Asking (process {self.team.rank})"
        with progress(description, total, total - loop.count(todo)) as advance:
            return loop.ask(self.model, self.asking, todo, save, advance)

    def _stamps(self) -> dict[str, dict[str, str]]:
        """For each row, what its answer must record of the question, because the id does not."""
        stamps: dict[str, dict[str, str]] = {row["id"]: {} for row in self.rows}
        for row in self.rows:
            if source := self.sources[row["video_id"]]:
                stamps[row["id"]]["seen"] = source
        if self.task.is_outside:
            for row, asked in zip(self.rows, question_hashes(self.task.rows), strict=True):
                stamps[row["id"]]["asked"] = asked
        return stamps

    def finish(self, answers: dict[str, Prediction], kept: dict[str, Prediction]) -> Result:
        marked = mark(answers, self.task.rows)
        score = summary(marked, self.task.blind)
        if self.model.sees_frames:
            score["between_frames"] = between_frames(self.task.rows, self.asking.times)
        if self.model.sees_frames and self.asking.unit != "seconds":
            score["pairs_read_as_seconds"] = sum(answer.start is not None for answer in answers.values())
        if self.model.grid_ceiling is not None:
            score["grid_ceiling"] = self.model.grid_ceiling
        running = {
            "processes": self.team.size,
            "batch": self.model.batch,
            "served_by": resuming.servers_models(answers.values()) or None,
            "kept": len(answers.keys() & kept.keys()),
            "asked": len(answers.keys() - kept.keys()),
        }
        result = Result(protocol=self.protocol, limit=self.task.limit, running=running, versions=versions(), **score)
        self.run.finish(marked, result, report_page(result, marked))
        return result


def _check_one_model(served: list[str]) -> None:
    if len(served) > 1:
        raise SVLTAError(
            f"The endpoint has answered as {' and as '.join(served)}, and a run belongs to one model. "
            "Serve the first again to resume. To start afresh, delete the run or choose another --out."
        )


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
