"""The one error that users are meant to read."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class SVLTAError(ValueError):
    """Bad input or a missing part. The command line prints the message without a traceback."""


class UnreadableVideo(SVLTAError):
    """One file is bad, and work on the others can go on."""


class NotFilmed(SVLTAError):
    """VirtualHome could not film one video, and may manage the others."""


def first_problem(error: "ValidationError") -> str:
    """One line that says where a document broke its schema, and how."""
    problem = error.errors(include_input=False)[0]
    where = ".".join(str(part)[:40] for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SVLTAError(
            f'This needs {error.name}. Install it from the SVLTA checkout with: pip install ".[{extra}]"'
        ) from None
