"""What a written task remembers, and the checks that its rows and videos are still those."""

from pathlib import Path

from pydantic import BaseModel

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.runs.records import Subject
from svlta.generation.common.errors import SVLTAError
from svlta.generation.corpus.reader import Corpus
from svlta.generation.video.render import Rendering, rendering_of

FORMAT = 1
_WRITE_AGAIN = "Write the tasks again with `svlta lmms-eval`."


class VideoFolder(BaseModel):
    path: Path
    rendering: Rendering

    @classmethod
    def at(cls, path: Path) -> "VideoFolder":
        rendering = rendering_of(path)
        if rendering is None:
            raise SVLTAError(f"{path} holds no videos that `svlta render` wrote.")
        return cls(path=path.resolve(), rendering=rendering)

    def file_of(self, video_id: str) -> Path:
        """A video's id is a hash of its recipe, so another corpus's file is never found in its place."""
        return self.path / f"{video_id}.mp4"


class TaskRecord(BaseModel):
    format: int = FORMAT
    data: Path
    subject: Subject
    paraphrases: str | None
    asking: Asking
    videos: VideoFolder | None

    def eval_set(self) -> EvalSet:
        """The task's rows. It is refused if the model would now be shown or asked anything else."""
        eval_set = EvalSet.of_subject(Corpus.open(self.data), self.subject)
        if eval_set is None or (self.asking.column == "paraphrase" and eval_set.paraphrases != self.paraphrases):
            raise SVLTAError(f"The corpus in {self.data} has changed since this task was written. {_WRITE_AGAIN}")
        if self.videos is None and eval_set.subject.look != self.subject.look:
            raise SVLTAError(f"This release draws another look than the task was written for. {_WRITE_AGAIN}")
        if self.videos and rendering_of(self.videos.path) != self.videos.rendering:
            raise SVLTAError(f"{self.videos.path} no longer holds videos of {self.videos.rendering}. {_WRITE_AGAIN}")
        return eval_set
