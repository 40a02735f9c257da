"""One evaluation, from a model and a split to a finished run folder."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from svlta.evaluation.asking.model import Model, SpoiledAnswers
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.reports.report import report_page
from svlta.evaluation.running import inference, resuming
from svlta.evaluation.running.processes import Processes
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.runs.frame_figures import add_frame_figures
from svlta.evaluation.runs.records import REPORT, SUBMISSION, Result, RunProtocol, versions
from svlta.evaluation.runs.run import Run, Unscored
from svlta.evaluation.runs.writer import RunWriter
from svlta.evaluation.scoring.error_types import ERROR_TYPES, error_types
from svlta.evaluation.scoring.matching import question_hashes, unique_ids
from svlta.evaluation.scoring.other_predictions import submission
from svlta.evaluation.scoring.predictions import Prediction
from svlta.evaluation.scoring.scorer import mark
from svlta.generation.common.console import counted, err, progress
from svlta.generation.common.errors import SVLTAError, UnreadableVideo
from svlta.generation.rows.configs import CONFIGS

_MAX_REASONS = 20


def run_evaluation(
    load: Callable[[], Model],
    eval_set: EvalSet,
    asking: Asking,
    out: Path | None,
    overwrite: bool = False,
    keep_answers: bool = False,
    name: str | None = None,
) -> Run | Unscored:
    """Run or resume. The model is loaded only once `out` is known to be usable. Without `out`, nothing is kept."""
    unique_ids(eval_set.rows)
    processes = Processes()
    with ExitStack() as stack:
        writer = RunWriter(out or Path(stack.enter_context(TemporaryDirectory(prefix="svlta-"))), overwrite, name)
        processes.leader(lambda: stack.enter_context(writer.claimed()))
        evaluation = _Evaluation(processes.own(load), eval_set, asking, writer, processes)
        kept = evaluation.resume(keep_answers)
        answers = evaluation.ask_the_rest(kept)
        predictions = [answer.model_dump(exclude_unset=True) for answer in answers.values()]
        if not eval_set.has_labels:
            processes.leader(writer.finish_unscored, answers, submission(evaluation.rows, answers))
            file = out and str(out / SUBMISSION)
            return Unscored(n=len(answers), submission=file, skipped=eval_set.skipped, predictions=predictions)
        result = processes.leader(evaluation.finish, answers, kept, out is not None)
    run = Run(result.model_dump(mode="json"))
    run.predictions = predictions
    run.report = out and out / REPORT
    return run


@dataclass
class _Evaluation:
    model: Model
    eval_set: EvalSet
    asking: Asking
    writer: RunWriter
    processes: Processes

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.eval_set.rows.to_pylist()

    @cached_property
    def protocol(self) -> RunProtocol:
        return RunProtocol(
            model=self.model.identity,
            asking=self.asking if self.model.sees_frames else None,
            data=self.eval_set.subject,
            paraphrases=self.eval_set.paraphrases if self.asking.column == "paraphrase" else None,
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
        doubt = self.processes.leader(self.writer.conflict, self.protocol)
        saved = {} if doubt else self._saved()
        doubt = doubt or self.processes.leader(self._doubt, saved, keep_answers)
        if doubt:
            self.writer.output.refuse(doubt)
        if doubt or self.model.resumes == "never":
            self.processes.leader(self.writer.discard_results)
            self.processes.each(self.writer.discard_answers)
            saved = {}
        self.processes.leader(self.writer.begin, self.protocol)
        return saved

    def _doubt(self, saved: dict[str, Prediction], keep_answers: bool) -> str | None:
        if len(served := resuming.servers_models(saved.values())) > 1:
            doubt: str | None = f"Its answers are from {' and '.join(served)}."
        else:
            doubt = resuming.other_inputs(saved, self.rows, self.sources)
        if not (doubt or keep_answers):
            doubt = resuming.other_answers(saved, self.rows, self.model, self.asking)
        return doubt and f"{self.writer.folder} holds another run. {doubt}"

    def _saved(self) -> dict[str, Prediction]:
        # Gathered, not read from the folder, because the processes may be on machines that share no disk.
        return {name: answer for own in self.processes.each(self.writer.saved) for name, answer in own.items()}

    def ask_the_rest(self, kept: dict[str, Prediction]) -> dict[str, Prediction]:
        """Every row's answer."""
        left = sum(row["id"] not in kept for row in self.rows)
        if self.processes.leads:
            err.print(
                f"Keeping {counted(len(self.rows) - left, 'saved answer')}, and asking {counted(left, 'question')}."
            )
        failures = list(chain(*self.processes.each(lambda: self._ask_own_share(kept))))
        answers = self._saved()
        _check_one_model(resuming.servers_models(answers.values()))
        if missing := sum(row["id"] not in answers for row in self.rows):
            reasons = "".join(f"\n  {reason}" for reason in list(dict.fromkeys(failures))[:_MAX_REASONS])
            raise SVLTAError(
                f"{missing:,} of {len(self.rows):,} questions got no answer:{reasons}\n"
                "Nothing was scored. Once that is mended or has passed, the same command asks just those."
            )
        return {row["id"]: answers[row["id"]] for row in self.rows}

    def _ask_own_share(self, kept: dict[str, Prediction]) -> list[str]:
        stamps = self._stamps()
        served = set(resuming.servers_models(kept.values()))

        def save(answers: list[Prediction]) -> None:
            served.update(resuming.servers_models(answers))
            _check_one_model(sorted(served))
            self.writer.save(answer.model_copy(update=stamps[answer.id]) for answer in answers)

        share = inference.units(self.rows, self.model.batch)[self.processes.rank :: self.processes.size]
        todo = inference.without(share, kept)
        total = inference.count(share)
        description = "Asking" if self.processes.size == 1 else f"Asking (process {self.processes.rank})"
        with progress(description, total, total - inference.count(todo)) as advance:
            try:
                return inference.ask(self.model, self.asking, todo, save, advance)
            except SpoiledAnswers as fault:
                self.writer.take_back(fault.ids)
                raise

    def _stamps(self) -> dict[str, dict[str, str]]:
        """For each row, what its answer must record of the question, because the id does not."""
        stamps: dict[str, dict[str, str]] = {row["id"]: {} for row in self.rows}
        for row in self.rows:
            if source := self.sources[row["video_id"]]:
                stamps[row["id"]]["seen"] = source
        if self.eval_set.subject.config not in CONFIGS:
            for row, asked in zip(self.rows, question_hashes(self.eval_set.rows), strict=True):
                stamps[row["id"]]["asked"] = asked
        return stamps

    def finish(self, answers: dict[str, Prediction], kept: dict[str, Prediction], write: bool) -> Result:
        marked = mark(answers, self.eval_set.rows)
        score = self.eval_set.scored(marked)
        errors = error_types(marked)
        score["error_types"] = {name: errors.count(name) for name in ERROR_TYPES if name in errors}
        if self.model.sees_frames:
            add_frame_figures(score, marked, self.asking)
        if self.model.sees_frames and self.asking.unit != "seconds":
            score["pairs_read_as_seconds"] = sum(answer.times is not None for answer in answers.values())
        if self.model.grid_ceiling is not None:
            score["grid_ceiling"] = self.model.grid_ceiling
        running = {
            "processes": self.processes.size,
            "batch": self.model.batch,
            "served_by": resuming.servers_models(answers.values()) or None,
            "adjusted": _adjustments(answers.values()) or None,
            "kept": len(answers.keys() & kept.keys()),
            "asked": len(answers.keys() - kept.keys()),
        }
        result = Result(
            name=self.writer.name,
            protocol=self.protocol,
            limit=self.eval_set.limit,
            running=running,
            versions=versions(),
            **score,
        )
        if write:
            submitted = submission(self.rows, answers) if self.eval_set.subject.is_outside else None
            self.writer.finish(marked, errors, result, report_page(result, marked, errors), submitted)
        return result


def _adjustments(answers: Iterable[Prediction]) -> dict[str, int]:
    """Each change that was made to the protocol's request, and the number of answers given under it."""
    return dict(Counter(change for answer in answers for change in answer.adjusted or ()))


def _check_one_model(served: list[str]) -> None:
    if len(served) > 1:
        raise SVLTAError(
            f"The endpoint has answered as {' and as '.join(served)}, and a run belongs to one model. "
            "Serve the first again to resume. To start afresh, delete the run or choose another --out."
        )
