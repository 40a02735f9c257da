"""What a model is asked, and what the evaluator asks of a model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from evaluation.predictions import Prediction
from generation.frames import SIZE, even_times, frames
from generation.sources import video_digest

PAPER_PROMPT = (
    "Which time period does the event '{query}' appear in the video? Please return its start time and end time."
)
MOST_FRAMES = 4096


class Asking(BaseModel):
    """How a row becomes a question."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    prompt: str = PAPER_PROMPT
    column: str = "query"
    frames: Annotated[int, Field(ge=1, le=MOST_FRAMES)] = 32
    fps: Annotated[float, Field(gt=0, le=60)] | None = None
    """Frames at this rate, up to `frames` of them, in place of a fixed number."""
    size: tuple[int, int] = SIZE
    unit: Literal["seconds", "percent", "frames"] = "seconds"
    max_new_tokens: Annotated[int, Field(ge=1)] = 1024

    @field_validator("prompt")
    @classmethod
    def _has_the_query(cls, prompt: str) -> str:
        if "{query}" not in prompt:
            raise ValueError("it must contain {query}, which stands for the event")
        return prompt

    @model_validator(mode="after")
    def _frame_numbers_are_even(self) -> "Asking":
        if self.fps and self.unit == "frames":
            raise ValueError("the unit `frames` needs a fixed number of frames, and not a rate")
        return self

    def times(self, duration: float) -> list[float]:
        if self.fps and (count := math.ceil(duration * self.fps - 1e-9)) <= self.frames:
            return [index / self.fps for index in range(count)]
        return even_times(duration, self.frames)

    def questions(self, rows: list[dict[str, Any]], with_frames: bool) -> list["Question"]:
        """The questions about one video, which share its frames."""
        duration = rows[0]["duration"]
        times = self.times(duration)
        pictures = frames(rows[0], times, self.size) if with_frames else np.empty((0, 0, 0, 3), np.uint8)
        # Not str.format: a prompt may show JSON, and the query goes in last so that braces in it stay text.
        prompt = self.prompt.replace("{duration}", f"{duration:g}").replace("{n_frames}", str(len(times)))
        return [
            Question(
                row["id"],
                row[self.column],
                prompt.replace("{query}", row[self.column].rstrip(".")),
                duration,
                times,
                pictures,
                self.unit,
            )
            for row in rows
        ]


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    query: str
    prompt: str
    duration: float
    times: list[float]
    frames: np.ndarray
    unit: Literal["seconds", "percent", "frames"]

    def with_times(self, picture: Callable[[np.ndarray], dict[str, Any]]) -> list[dict[str, Any]]:
        """A chat message's parts: each frame after its time, and then the prompt."""
        if not len(self.frames):
            return [{"type": "text", "text": self.prompt}]
        parts = [{"type": "text", "text": f"These are frames of a video that lasts {self.duration:g} seconds.\n"}]
        for index, (time, frame) in enumerate(zip(self.times, self.frames, strict=True)):
            number = f" {index}" if self.unit == "frames" else ""
            parts += [{"type": "text", "text": f"Frame{number} at {time:.1f} seconds:"}, picture(frame)]
        return [*parts, {"type": "text", "text": f"\n{self.prompt}"}]

    def said(
        self, text: str, cut_off: bool = False, why_empty: str | None = None, served_by: str | None = None
    ) -> Prediction:
        """The raw answer, with all that is needed to read it again."""
        record = {"id": self.id, "answer": text, "unit": self.unit, "n_frames": len(self.times), "cut_off": cut_off}
        if not text.strip():
            record["why_empty"] = why_empty or ("cut off at the token limit" if cut_off else "with no reason given")
        if served_by:
            record["served_by"] = served_by
        return Prediction.model_validate(record)

    def spanned(self, start: float, end: float) -> Prediction:
        return Prediction(id=self.id, start=start, end=end)


class Unanswered(Exception):
    """A passing fault. The questions are asked again on the next run, and never scored as wrong."""


class Model(ABC):
    identity: dict[str, Any]
    """Everything about the model that can change its answers."""
    sees_frames = True
    resumes: Literal["on its identity", "if it answers the same", "never"] = "on its identity"
    """Whether saved answers are kept. The identity of a function cannot cover the weights that it loads."""
    batch = concurrency = 1
    grid_ceiling: float | None = None
    """The best mIoU that its answers could reach on the rows, if they lie on a grid."""

    def source_of(self, row: dict[str, Any]) -> str | None:
        """A hash of what it is shown of the row's video, unless the row itself decides that."""
        return video_digest(row["video"]) if self.sees_frames and row.get("video") else None

    @abstractmethod
    def answer(self, questions: list[Question]) -> list[Prediction]: ...
