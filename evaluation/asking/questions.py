"""How a row becomes a question."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from svlta.evaluation.asking.search import Footage, Search
from svlta.evaluation.scoring.predictions import Prediction
from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.rows.configs import PAPER_FRAMES, PAPER_PROMPT
from svlta.generation.video.frames import SIZE, even_times, frames

MAX_FRAMES = 4096

Part = dict[str, Any]
"""Of a chat message."""


def text_part(text: str) -> Part:
    return {"type": "text", "text": text}


class Asking(BaseModel):
    """The options that decide what a model is shown and told."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    prompt: str = PAPER_PROMPT
    column: str = "query"
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)] = PAPER_FRAMES
    fps: Annotated[float, Field(gt=0, le=60)] | None = None
    """Frames at this rate, up to `frames` of them, in place of a fixed number."""
    size: tuple[int, int] = SIZE
    unit: Literal["seconds", "percent", "frames"] = "seconds"
    max_new_tokens: Annotated[int, Field(ge=1)] = 1024
    search: Annotated[int, Field(ge=1, le=MAX_FRAMES)] | None = None
    """The model chooses its frames, so many at most for a question."""
    black: bool = False
    """The frames are all black, which shows what a model scores without the video."""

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
        if self.search and (self.unit != "seconds" or self.fps or self.frames != self.search):
            raise ValueError("with --search the model chooses its frames, so leave out --frames, --fps and --unit")
        return self

    def times(self, duration: float) -> list[float]:
        if self.fps and (count := math.ceil(duration * self.fps - 1e-9)) <= self.frames:
            return [index / self.fps for index in range(count)]
        return even_times(duration, self.frames)

    def prompt_for(self, row: Mapping[str, Any]) -> str:
        # Not str.format: a prompt may show JSON, and the query goes in last so that braces in it stay text.
        prompt = self.prompt.replace("{duration}", f"{row['duration']:g}")
        prompt = prompt.replace("{n_frames}", str(len(self.times(row["duration"]))))
        return prompt.replace("{query}", row[self.column].rstrip("."))

    def questions(self, rows: Sequence[Mapping[str, Any]], with_frames: bool) -> list["Question"]:
        """The questions about one video, which share its frames."""
        duration = rows[0]["duration"]
        video = {**rows[0], "black": True} if self.black else rows[0]
        times = [] if self.search else self.times(duration)
        pictures = frames(video, times, self.size) if times and with_frames else np.empty((0, 0, 0, 3), np.uint8)
        footage = Footage(video, self.size)
        return [
            Question(
                row["id"],
                row[self.column],
                self.prompt_for(row),
                duration,
                times,
                pictures,
                self.unit,
                Search(footage, self.search) if self.search else None,
            )
            for row in rows
        ]


def asking_with(options: Mapping[str, Any]) -> Asking:
    """From those of a user's options that are about asking."""
    try:
        return Asking(**{name: value for name, value in options.items() if name in Asking.model_fields})
    except ValidationError as error:
        raise SVLTAError(f"Bad option {first_problem(error)}.") from None


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    query: str
    prompt: str
    duration: float
    times: list[float]
    frames: np.ndarray
    unit: Literal["seconds", "percent", "frames"]
    search: Search | None = None

    @property
    def view(self) -> Callable[[Any], np.ndarray]:
        """For a function that chooses its frames. It gets copies, since the video's next question may share them."""
        search = self.search
        assert search
        return lambda times: search.view(times).copy()

    def with_looks(self, prediction: Prediction) -> Prediction:
        return prediction.model_copy(update={"looks": list(self.search.looks)}) if self.search else prediction

    def with_times(self, picture: Callable[[np.ndarray], Part]) -> list[Part]:
        """A chat message's parts: each frame after its time, and then the prompt."""
        if not len(self.frames):
            return [text_part(self.prompt)]
        return self.timed_parts(map(picture, self.frames))

    def timed_parts(self, pictures: Iterable[Part]) -> list[Part]:
        """The same, from a part for each frame."""
        parts = [text_part(f"These are frames of a video that lasts {self.duration:g} seconds.\n")]
        for index, (time, picture) in enumerate(zip(self.times, pictures, strict=True)):
            number = f" {index}" if self.unit == "frames" else ""
            parts += [text_part(f"Frame{number} at {time:.1f} seconds:"), picture]
        return [*parts, text_part(f"\n{self.prompt}")]

    def after_listed_times(self) -> str:
        """The prompt, for a model that is given the frames apart from the text."""
        listed = ", ".join(f"{time:.1f}" for time in self.times)
        return f"The video lasts {self.duration:g} seconds. Its frames are at {listed} seconds.\n{self.prompt}"

    def said(
        self, text: str, cut_off: bool = False, why_empty: str | None = None, served_by: str | None = None
    ) -> Prediction:
        """The raw answer, with all that is needed to read it again."""
        record = {
            "id": self.id,
            "answer": text,
            "unit": self.unit,
            "n_frames": len(self.times) or None,
            "cut_off": cut_off,
        }
        if not text.strip():
            record["why_empty"] = why_empty or ("cut off at the token limit" if cut_off else "with no reason given")
        if served_by:
            record["served_by"] = served_by
        return self.with_looks(Prediction.model_validate(record))

    def spanned(self, start: float, end: float) -> Prediction:
        return self.with_looks(Prediction(id=self.id, start=start, end=end))

    def listed(self, spans: list[tuple[float, float]]) -> Prediction:
        """Every time that fits. An empty list says that the event never happens."""
        return self.with_looks(Prediction(id=self.id, spans=spans))
