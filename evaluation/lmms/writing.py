"""`svlta.lmms_eval`."""

import json
import shlex
from pathlib import Path
from typing import Any

from svlta.evaluation import routes
from svlta.evaluation.lmms.records import TaskRecord, VideoFolder
from svlta.evaluation.reports.pages import filled
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.scoring.metrics import METRICS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus, films_in, with_films
from svlta.generation.rows.configs import CONFIGS
from svlta.generation.rows.span_lists import Spans, true_spans

_SPLIT = "test"


class Tasks(Findings):
    folder: str
    tasks: dict[str, int]
    """How many questions each has."""
    with_files: dict[str, int] | None
    """With `videos`, how many of those have their MP4 file so far."""

    def grids(self) -> list[Grid]:
        if self.with_files is None:
            return [(["Task", "questions"], [[name, f"{count:,}"] for name, count in self.tasks.items()])]
        lines = [[name, f"{count:,}", f"{self.with_files[name]:,}"] for name, count in self.tasks.items()]
        return [(["Task", "questions", "with a file"], lines)]

    def lines(self) -> list[str]:
        lines = []
        if self.with_files is not None:
            lines.append("The back end picks the frames from each file. Only some tell the model their times.")
            if self.with_files != self.tasks:
                lines.append("A task stops if a question's file is missing. Add the rest with `svlta render`.")
        task = "svlta_qa" if "svlta_qa" in self.tasks else next(iter(self.tasks))
        return [*lines, f"Run one with: lmms-eval --include_path {shlex.quote(self.folder)} --tasks {task} --model …"]


def lmms_eval(
    out: Location,
    *,
    data: Location = "svlta",
    videos: Location | None = None,
    prompt: str | None = None,
    column: str | None = None,
    frames: int | None = None,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    unit: str | None = None,
    max_new_tokens: int | None = None,
    overwrite: bool = False,
) -> Tasks:
    """Write a task of lmms-eval for the test split of each config, such as `svlta_qa`.

    The frames are drawn when lmms-eval asks for them. For back ends that need files, `videos` is a folder that
    `svlta.render` wrote. The rest is as for `svlta.evaluate`.

    Example:
        svlta.lmms_eval("tasks", frames=8).tasks["svlta_qa"]
    """
    options = {
        "prompt": prompt,
        "column": column,
        "frames": frames,
        "fps": fps,
        "size": size,
        "unit": unit,
        "max_new_tokens": max_new_tokens,
    }
    corpus = Corpus.open(data)
    configs = _configs_of(corpus, column)
    eval_sets = {f"svlta_{config}": EvalSet.of_corpus(corpus, config, _SPLIT) for config in configs}
    video_folder = None if videos is None else VideoFolder.at(Path(videos))
    with_files = None if video_folder is None else _count_with_files(eval_sets, video_folder)

    files: dict[str, Any] = {}
    for name, eval_set in eval_sets.items():
        asking = routes.asking_of(options, CONFIGS[eval_set.subject.config])
        routes.check_column(asking, eval_set.rows)
        if video_folder and (frames or fps or size or unit == "frames" or "{n_frames}" in asking.prompt):
            raise SVLTAError(
                "With --videos the back end picks the frames. Leave out --frames, --fps, --size, --unit frames and "
                "the prompt's {n_frames}."
            )
        record = TaskRecord(
            data=corpus.folder.resolve(),
            subject=eval_set.subject,
            paraphrases=eval_set.paraphrases,
            asking=asking,
            videos=video_folder,
        )
        files |= _files_of(name, record, eval_set)

    with Output(Path(out), "lmms-eval", overwrite).locked() as output:
        output.claim(files)
        output.remove(name for name in output.names if name not in files)
        output.write(files)
    questions = {name: len(eval_set.rows) for name, eval_set in eval_sets.items()}
    return Tasks(folder=Path(out).as_posix(), tasks=questions, with_files=with_files)


def _configs_of(corpus: Corpus, column: str | None) -> list[str]:
    """Those with test rows that can be shown and asked."""
    configs = [config for config in CONFIGS if corpus.manifest.rows.get(config, {}).get(_SPLIT)]
    if column == "paraphrase" and corpus.manifest.paraphrases:
        configs = [config for config in configs if not CONFIGS[config].has_spans]
    if not corpus.manifest.drawn:
        configs = [config for config in configs if len(with_films(corpus.planned(config, _SPLIT), corpus.films))]
    if not configs:
        raise SVLTAError(
            f"{corpus.folder} has no test videos. For VirtualHome, film them with `svlta render`, and give that folder "
            "as --data."
        )
    return configs


def _count_with_files(eval_sets: dict[str, EvalSet], videos: VideoFolder) -> dict[str, int]:
    films = films_in(videos.path)
    counts = {name: len(with_films(own.rows.select(["video_id"]), films)) for name, own in eval_sets.items()}
    if not any(counts.values()):
        raise SVLTAError(f"{videos.path} has none of this corpus's test videos. Write them with `svlta render`.")
    return counts


def _files_of(name: str, record: TaskRecord, eval_set: EvalSet) -> dict[str, Any]:
    """The user's prompt and paths go only into the JSON record, where they cannot be taken for YAML or Python."""
    rows = eval_set.rows.select(["id", "video_id"]).to_pylist()
    docs = [row | {"target": _target(true)} for row, true in zip(rows, true_spans(eval_set.rows), strict=True)]
    return {
        f"{name}.json": record,
        f"{name}.jsonl": "".join(json.dumps(doc) + "\n" for doc in docs),
        f"{name}.py": filled(__file__, "task.py.jinja"),
        f"{name}.yaml": filled(__file__, "task.yaml.jinja", name=name, record=record, metrics=METRICS),
    }


def _target(true: Spans) -> str:
    """The right answer, which lmms-eval only logs."""
    return " ".join(f"From {start} to {end} seconds." for start, end in true) or "Never."
