"""The HTTP interface of a running simulator."""

import json
import uuid
from collections.abc import Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from svlta.generation.common.addresses import reachable
from svlta.generation.common.errors import NotFilmed, SVLTAError
from svlta.generation.virtualhome.scenes import MAX_BYTES, SIMULATOR

_GREETING = 10.0  # seconds

TIMEOUT = 520  # seconds for one step


class Silent(SVLTAError):
    """No answer. The simulator may still be at work on the request, and then answers no other."""


class _Reply(BaseModel):
    success: bool
    message: str | None = None


class Simulator:
    def __init__(self, address: str, timeout: float = TIMEOUT) -> None:
        """`timeout` is in seconds. The simulator itself gives up on a call after 500."""
        self.address = address
        self.timeout = timeout
        self.peer = reachable(address, "http", "VirtualHome simulator")
        if not self.answers(min(_GREETING, timeout)):
            raise SVLTAError(f"What listens at {address} does not answer as an idle VirtualHome simulator does.")

    def answers(self, seconds: float) -> bool:
        with suppress(Silent, NotFilmed):
            self._ask("idle", seconds=seconds)
            return True
        return False

    def reset(self, scene: int) -> None:
        with suppress(NotFilmed):
            self._ask("clear", [scene])
        try:
            self._ask("environment", [scene])
        except NotFilmed as refusal:
            if "Unknown action" not in str(refusal):
                raise
            # Builds before 2.3.0.
            self._ask("reset", [scene])

    def graph(self) -> str:
        return self._ask("environment_graph")

    def add_character(self, agent: str, room: str) -> None:
        character = {
            "character_resource": f"Chars/{agent}",
            "mode": "fix_room",
            "character_position": {"x": 0, "y": 0, "z": 0},
            "initial_room": room,
        }
        self._ask("add_character", texts=[json.dumps(character)])

    def perform(self, line: str, folder: Path, size: tuple[int, int], recording: bool) -> None:
        # Every option is sent, because the server's own defaults are not those of its documentation.
        options = {
            "recording": recording,
            "frame_rate": SIMULATOR["frame_rate"],
            "image_width": size[0],
            "image_height": size[1],
            "image_synthesis": ["normal"],
            "camera_mode": ["AUTO"],
            "output_folder": str(folder.parent),
            "file_name_prefix": folder.name,
            "find_solution": False,
            "skip_animation": False,
            "skip_execution": False,
            "randomize_execution": False,
            "random_seed": -1,
            "processing_time_limit": 10,
            "time_scale": 1.0,
            "save_pose_data": False,
            "save_scene_states": False,
        }
        try:
            self._ask("render_script", texts=[json.dumps(options), line])
        except NotFilmed as refusal:
            raise NotFilmed(f"{line}: {refusal}") from None

    def _ask(self, action: str, numbers: Sequence[int] = (), texts: Sequence[str] = (), seconds: float = 0) -> str:
        """A request is never sent twice: the simulator would act on both."""
        request: dict[str, Any] = {"id": uuid.uuid4().hex, "action": action}
        if numbers:
            request["intParams"] = list(numbers)
        if texts:
            request["stringParams"] = list(texts)
        try:
            # Not a client library, as those follow proxy settings and redirects.
            with closing(HTTPConnection(*self.peer, timeout=seconds or self.timeout)) as connection:
                connection.request("POST", "/", json.dumps(request), {"Content-Type": "application/json"})
                response = connection.getresponse()
                body = response.read(MAX_BYTES)
        except (OSError, HTTPException) as error:
            raise Silent(f"no answer to `{action}` ({error})") from None
        if response.status == 408:
            raise Silent(f"`{action}` timed out")
        try:
            reply = _Reply.model_validate_json(body)
        except ValidationError:
            raise NotFilmed(f"`{action}` gave HTTP {response.status} and no reply") from None
        # A script that fails still comes back as HTTP 200.
        if response.status != 200 or not reply.success:
            raise NotFilmed(" ".join((reply.message or f"`{action}` failed").split())[:400])
        return reply.message or ""
