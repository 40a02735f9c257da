"""A conversation in which an endpoint asks for frames with the tool `view`."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from svlta.evaluation.asking.questions import Part, Question, text_part
from svlta.evaluation.asking.search import BadRequest
from svlta.evaluation.vidllm.endpoint.content import image_part
from svlta.evaluation.vidllm.endpoint.replies import Reply

_TIMES = {"type": "array", "items": {"type": "number"}, "description": "Seconds from the start of the video."}
_VIEW = {
    "name": "view",
    "description": "Look at the video: gives its frame at each of the times.",
    "parameters": {"type": "object", "properties": {"times": _TIMES}, "required": ["times"]},
}


class Conversation:
    def __init__(self, question: Question) -> None:
        assert question.search
        self._search = question.search
        self._question = question
        self._times: list[float] = []
        self._frames: list[np.ndarray] = []
        opening = (
            f"A video lasts {question.duration:g} seconds. You have not seen it yet. Look at it with the tool `view`, "
            f"as often as you like, up to {self._search.budget} frames in all. Then answer this.\n{question.prompt}"
        )
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": [text_part(opening)]}]

    @property
    def fields(self) -> dict[str, Any]:
        tools = {"tools": [{"type": "function", "function": _VIEW}]}
        return tools if self._search.left else tools | {"tool_choice": "none"}

    def shown(self) -> tuple[Question, list[Part]]:
        """The question with all the frames that were sent, and the parts that they were among."""
        parts = [part for message in self.messages if message["role"] == "user" for part in message["content"]]
        return replace(self._question, times=self._times, frames=np.array(self._frames)), parts

    def carry_out(self, reply: Reply) -> None:
        # The calls go back as they came, since some servers sign them.
        self.messages.append({"role": "assistant", "content": reply.text or None, "tool_calls": reply.tool_calls})
        pictures: list[Part] = []
        for call in reply.tool_calls:
            try:
                pictures += self._pictures(_times_in(call))
                told = f"The frames follow. You have {self._search.left} left."
            except BadRequest as fault:
                told = f"Error: {fault}"
            self.messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": told})
        # A tool's own message cannot hold a picture.
        if pictures:
            self.messages.append({"role": "user", "content": pictures})

    def _pictures(self, times: Any) -> list[Part]:
        frames = self._search.view(times)
        self._times += times
        self._frames += list(frames)
        labelled = zip((text_part(f"Frame at {time:.1f} seconds:") for time in times), frames, strict=True)
        return [part for label, frame in labelled for part in (label, image_part(frame))]


def _times_in(call: dict[str, Any]) -> Any:
    """None, which is refused with the right form, for a call that cannot be read."""
    try:
        arguments = call["function"]["arguments"]
        return (json.loads(arguments) if isinstance(arguments, str) else arguments)["times"]
    except (LookupError, TypeError, ValueError, RecursionError):
        return None
