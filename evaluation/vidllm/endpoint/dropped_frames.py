"""Catching a server that drops frames without an error, by the tokens that it says it read.

One count proves nothing, as a frame costs from 64 tokens to thousands. So a count that looks wrong leads to at most two
small requests, once a run, which measure that cost. A count that looks right, or that ignores pictures, leads to none.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from svlta.evaluation.asking.model import SpoiledAnswers
from svlta.evaluation.asking.questions import Part, Question, text_part
from svlta.evaluation.vidllm.endpoint.content import Content
from svlta.evaluation.vidllm.endpoint.replies import Reply

# Not one, which some models tile more finely than several, and which video models pad to a pair.
_SAMPLE_FRAMES = 2
_MIN_FRAME_TOKENS = 16
_MIN_USUAL_IMAGE_TOKENS = 130  # Qwen3-VL spends 140 on a frame of the default size, and half of that in a video
_CHARACTERS_A_TOKEN = 3
_TEMPLATE_TOKENS = 32
_CONTEXT_SIZES = [2**power for power in range(9, 19)]
_MAX_SPARE_CONTEXT = 1024  # what a server leaves unused when it drops whole frames, or keeps room for the answer
_MAX_VIDEO_PIXELS = 20_000_000  # beyond this, Qwen's processors shrink a video's frames, and each costs less
_MIN_BARE_TOKENS = 12


@dataclass(frozen=True)
class _Count:
    id: str
    frames: int
    tokens: int

    def is_short(self, bare: float, sample: float) -> bool:
        """`bare` and `sample` are the tokens of a request without frames, and with the sample's."""
        a_frame = (sample - bare) / _SAMPLE_FRAMES
        # The question's own text is left out of the sum, and is the margin against a false alarm.
        return a_frame >= _MIN_FRAME_TOKENS and self.tokens < bare + self.frames * a_frame


class FrameCheck:
    def __init__(self, content: Content, tokens_of: Callable[[list[Part]], int]) -> None:
        """`tokens_of` sends a message, and gives the server's count of it or else 0."""
        self._content = content
        self._tokens_of = tokens_of
        self._counts: list[_Count] = []
        self._measured: dict[int, int] = {}
        self._lock = threading.Lock()

    def check(self, question: Question, sent: list[Part], reply: Reply) -> None:
        count = _Count(question.id, len(question.frames), reply.tokens_read)
        text_tokens = sum(len(part.get("text", "")) for part in sent) / _CHARACTERS_A_TOKEN
        counts_pictures = count.tokens > text_tokens + _TEMPLATE_TOKENS or _fills_a_context(count.tokens)
        if not (counts_pictures and self._can_judge(question)):
            return
        usual = _MIN_USUAL_IMAGE_TOKENS / 2 if self._content.as_video else _MIN_USUAL_IMAGE_TOKENS
        looks_wrong = _fills_a_context(count.tokens) or count.tokens < text_tokens + count.frames * usual
        with self._lock:
            self._counts.append(count)
            if looks_wrong or reply.is_ollamas or self._measured:
                self._judge(question, count)

    def _can_judge(self, question: Question) -> bool:
        if len(question.frames) <= _SAMPLE_FRAMES:
            return False
        return not self._content.as_video or question.frames[..., 0].size <= _MAX_VIDEO_PIXELS

    def _judge(self, question: Question, count: _Count) -> None:
        sample = self._measure(question, _SAMPLE_FRAMES)
        # Supposing the shortest template overrates a frame, so a count that passes even then needs no second request.
        if not count.is_short(_MIN_BARE_TOKENS, sample):
            return
        bare = self._measure(question, 0)
        if bare and count.is_short(bare, sample):
            needed = bare + count.frames * (sample - bare) // _SAMPLE_FRAMES
            spoiled = {earlier.id for earlier in self._counts if earlier.is_short(bare, sample)}
            raise SpoiledAnswers(self._advice(count, needed), spoiled)

    def _measure(self, question: Question, frames: int) -> int:
        if frames not in self._measured:
            # The clock keeps it out of the server's cache, whose tokens may go uncounted.
            text = text_part(f"{time.time():.3f} Say OK.")
            pictures = self._content.pictures(question, frames) if frames else []
            self._measured[frames] = self._tokens_of([text, *pictures])
        return self._measured[frames]

    def _advice(self, count: _Count, needed: int) -> str:
        remedy = "Give it a longer context (in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), or lower --frames or --size."
        if self._content.as_video:
            remedy = "Make it take every frame of a video, lower --frames, or use --feed images."
        return (
            f"The server dropped frames without an error: it read {count.tokens:,} tokens of a question whose "
            f"{count.frames} frames need over {needed:,}. No answer given on dropped frames was kept. {remedy}"
        )


def _fills_a_context(tokens: int) -> bool:
    return any(0 <= size - tokens <= min(size / 4, _MAX_SPARE_CONTEXT) for size in _CONTEXT_SIZES)
