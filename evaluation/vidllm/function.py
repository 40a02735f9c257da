"""FILE.py:FUNCTION, for a model that has its own code."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager, redirect_stdout
from copy import copy
from pathlib import Path
from typing import Any

from evaluation.predictions import Prediction
from evaluation.questions import Model, Question
from generation.errors import SVLTAError
from generation.files import digest

_ARGUMENTS = ("frames", "times", "duration", "query", "prompt")


class FunctionModel(Model):
    resumes = "if it answers the same"

    def __init__(self, spelling: str) -> None:
        file, _, name = spelling.rpartition(":")
        self._path = Path(file).expanduser().resolve()
        spec = importlib.util.spec_from_file_location("svlta_user_model", self._path)
        if not (self._path.is_file() and spec and spec.loader):
            raise SVLTAError(f"Expected FILE.py:FUNCTION with a file that exists, not {spelling}.")
        self.identity = {
            "route": "function",
            "name": f"{self._path.name}:{name}",
            "revision": digest(self._path.read_bytes()),
        }
        # As when the file is run, it can import its neighbours.
        sys.path.insert(0, str(self._path.parent))
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        with self._users_code("when loaded"):
            spec.loader.exec_module(module)
        if not callable(function := getattr(module, name, None)):
            raise SVLTAError(f"{file} has no function {name!r}.")
        self._function = function
        parameters = inspect.signature(function).parameters
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        self._wanted = [argument for argument in _ARGUMENTS if takes_any or argument in parameters]

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        # Copies, because the video's next question shares the frames and the times.
        arguments = {name: copy(getattr(question, name)) for name in self._wanted}
        with self._users_code(f"on {question.id}"):
            given = self._function(**arguments)
        if given is None or isinstance(given, str):
            return question.said(given or "")
        if pair := _as_seconds(given):
            return question.spanned(*pair)
        raise SVLTAError(f"{self.identity['name']} must return text or a pair of seconds, not {given!r:.100}.")

    @contextmanager
    def _users_code(self, when: str) -> Iterator[None]:
        """What it prints goes with the progress, and what it raises becomes one line that says where."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (Exception, SystemExit) as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self._path)]
            line = f", at line {own[-1].lineno}" if own else ""
            raise SVLTAError(f"{self.identity['name']} failed {when}{line}: {type(error).__name__}: {error}") from None


def _as_seconds(given: Any) -> tuple[float, float] | None:
    """Bytes, flags, sets and dictionaries can all be turned into two numbers, and are no pair of times."""
    if isinstance(given, bytes | bytearray | memoryview | Set | Mapping):
        return None
    try:
        # An array's or a tensor's items become Python's own.
        start, end = (time.item() if hasattr(time, "item") else time for time in given)
        if any(isinstance(time, bool | bytes) for time in (start, end)):
            return None
        return float(start), float(end)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None
