"""A request's message: the frames as images or as one video, and then the question."""

import weakref
from base64 import b64encode
from fractions import Fraction

import numpy as np

from svlta.evaluation.asking.questions import Part, Question, text_part
from svlta.generation.video.files import encode
from svlta.generation.video.frames import jpeg

_MAX_TICKS_A_SECOND = 100_000


class Content:
    def __init__(self, as_video: bool) -> None:
        self.as_video = as_video
        self._encoded: dict[int, list[Part]] = {}

    def of(self, question: Question) -> list[Part]:
        """The question comes last, so that all about one video begin alike and a server's prefix cache hits."""
        if not len(question.frames):
            return [text_part(question.prompt)]
        pictures = self._shared_pictures(question)
        if self.as_video:
            return [*pictures, text_part(f"{_times_in_words(question)}\n{question.prompt}")]
        in_turn = iter(pictures)
        return question.with_times(lambda frame: next(in_turn))

    def pictures(self, question: Question, count: int) -> list[Part]:
        """The question's first frames, encoded."""
        frames = question.frames[:count]
        if self.as_video:
            return [_media_part("video_url", "video/mp4", _mp4(frames, question))]
        return list(map(image_part, frames))

    def _shared_pictures(self, question: Question) -> list[Part]:
        """A video's questions share one array, so its encoding is kept for as long as that lives."""
        key = id(question.frames)
        if key not in self._encoded:
            self._encoded[key] = self.pictures(question, len(question.frames))
            weakref.finalize(question.frames, self._encoded.pop, key, None)
        return self._encoded[key]


def image_part(frame: np.ndarray) -> Part:
    return _media_part("image_url", "image/jpeg", jpeg(frame))


def _media_part(kind: str, media_type: str, content: bytes) -> Part:
    return {"type": kind, kind: {"url": f"data:{media_type};base64,{b64encode(content).decode()}"}}


def _mp4(frames: np.ndarray, question: Question) -> bytes:
    """The frames are evenly spaced from 0, so the right rate puts each at its true time."""
    spacing = question.times[1] if len(question.times) > 1 else question.duration
    height, width = frames.shape[1:3]
    return encode(frames, (width, height), fps=1 / Fraction(spacing).limit_denominator(_MAX_TICKS_A_SECOND))


def _times_in_words(question: Question) -> str:
    """Many models are never told a video's rate."""
    times = ", ".join(f"{time:.1f}" for time in question.times)
    numbered = ", numbered from 0," if question.unit == "frames" else ""
    return f"This video lasts {question.duration:g} seconds. Its frames{numbered} are at {times} seconds."
