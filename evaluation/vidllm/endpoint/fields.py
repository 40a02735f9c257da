"""A request's fields beside its messages, and how they give way to a server that needs others."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.vidllm.endpoint.faults import Fault
from svlta.generation.common.errors import SVLTAError

_LIMITS = ("max_tokens", "max_completion_tokens")
_RAISED_LIMITS = (4096, 16384, 32768)
# vLLM samples a video's frames twice: in a loader that depends on the model, and then in the model's processor.
_EVERY_FRAME = {
    "media_io_kwargs": {"video": {"video_backend": "opencv", "num_frames": -1, "fps": -1}},
    "mm_processor_kwargs": {"do_sample_frames": False},
}


@dataclass(frozen=True)
class Adjustments:
    """How a request differs from the protocol's."""

    drops_temperature: bool = False
    refused_limit: str | None = None
    """The name for the token limit that the server does not take."""
    raised_limit: int = 0

    def notes(self) -> list[str]:
        notes = []
        if self.drops_temperature:
            notes.append("temperature was dropped because the server refused it")
        if self.refused_limit:
            notes.append(f"{self.refused_limit} was sent as {_other_name(self.refused_limit)}")
        if self.raised_limit:
            notes.append(f"the token limit was raised to {self.raised_limit} to leave room for reasoning")
        return notes


class Fields:
    """What one request learns holds for all later ones.

    Several are out at once, so each is judged by the adjustments that it was sent with, and not by the current ones.
    """

    def __init__(self, own: dict[str, Any], asking: Asking, is_openai: bool, as_video: bool) -> None:
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        defaults = {"temperature": 0, limit: asking.max_new_tokens} | (_EVERY_FRAME if as_video else {})
        self.planned = {name: value for name, value in _merged(defaults, own).items() if value is not None}
        self.adjustments = Adjustments()
        self._own = own
        limit_is_own = "max_new_tokens" in asking.model_fields_set or any(name in own for name in _LIMITS)
        self._higher_limits = [] if limit_is_own else list(_RAISED_LIMITS)
        self._lock = threading.Lock()

    def under(self, adjustments: Adjustments) -> dict[str, Any]:
        fields = dict(self.planned)
        if adjustments.drops_temperature:
            del fields["temperature"]
        if refused := adjustments.refused_limit:
            limit = fields.pop(refused)
            # If both names were there, the user's value wins.
            fields[_other_name(refused)] = self._own.get(_other_name(refused)) or limit
        if adjustments.raised_limit:
            fields |= {name: adjustments.raised_limit for name in _LIMITS if name in fields}
        return fields

    def give_way(self, sent: Adjustments, fault: Fault) -> bool:
        """Change what the server objects to, if we may. Says whether there is now another request to try."""
        with self._lock:
            if sent.raised_limit and (fault.is_too_long or (fault.is_bad_request and fault.mentions("token"))):
                self._lower_limit_from(sent.raised_limit)
            elif self._refuses_our_temperature(sent, fault):
                self.adjustments = replace(self.adjustments, drops_temperature=True)
            elif name := self._refused_limit(sent, fault):
                self.adjustments = replace(self.adjustments, refused_limit=name)
            else:
                return False
            return True

    def make_room(self, sent: Adjustments) -> bool:
        """Raise the token limit, if we may. Says whether it is now higher than it was in `sent`."""
        with self._lock:
            higher = [limit for limit in self._higher_limits if limit > sent.raised_limit]
            if higher:
                self.adjustments = replace(self.adjustments, raised_limit=max(higher[0], self.adjustments.raised_limit))
            return bool(higher)

    def _lower_limit_from(self, refused: int) -> None:
        self._higher_limits = [limit for limit in self._higher_limits if limit < refused]
        allowed = min(self.adjustments.raised_limit, max(self._higher_limits, default=0))
        self.adjustments = replace(self.adjustments, raised_limit=allowed)

    def _refuses_our_temperature(self, sent: Adjustments, fault: Fault) -> bool:
        if sent.drops_temperature or "temperature" in self._own:
            return False
        if self._refused_limit(sent, fault):
            return False
        return fault.is_bad_request and fault.mentions("temperature|sampling.param")

    def _refused_limit(self, sent: Adjustments, fault: Fault) -> str | None:
        """Only once, or a server that takes neither name would be asked for ever."""
        if sent.refused_limit:
            return None
        for name in _LIMITS:
            # A refusal names its field first, and may go on to list those that are allowed.
            is_disowned = fault.disowns(name) and "temperature" not in fault.details.partition(name)[0]
            if name in self.planned and (is_disowned or fault.asks_for(_other_name(name))):
                return name
        return None


def own_fields(request: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(fields := json.loads(request), dict):
            return fields
    raise SVLTAError("""--request must be a JSON object, such as '{"top_p": 0.9}'.""")


def _other_name(limit: str) -> str:
    return _LIMITS[1 - _LIMITS.index(limit)]


def _merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """At every depth, so that an option of the user's for the processor does not displace ours."""
    merged = defaults | own
    for name in defaults.keys() & own.keys():
        if isinstance(defaults[name], dict) and isinstance(own[name], dict):
            merged[name] = _merged(defaults[name], own[name])
    return merged
