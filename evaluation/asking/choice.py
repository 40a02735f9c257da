"""Which model is asked, and how it is reached."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from svlta.generation.common.errors import SVLTAError, check_choice

AnyModel = str | Path | Callable[..., Any] | tuple[Any, Any]
"""A `--model` spelling, a function, or a loaded `transformers` model with its processor."""

Route = Literal["blind", "grounding", "openai", "function", "transformers", "loaded"]
DTYPES = ("float32", "bfloat16", "float16")
FEEDS = ("video", "images")


@dataclass(frozen=True)
class ModelChoice:
    model: Any
    features: Path | None = None
    revision: str | None = None
    trust_remote_code: bool = False
    batch: int | None = None
    dtype: str | None = None
    template_options: str = "{}"
    feed: str | None = None
    base_url: str | None = None
    key_env: str | None = None
    concurrency: int = 8
    retries: int = 4
    request: str = "{}"

    def __post_init__(self) -> None:
        check_choice("dtype", self.dtype or DTYPES[0], DTYPES)
        check_choice("feed", self.feed or FEEDS[0], FEEDS)
        for name, least in (("batch", 1), ("concurrency", 1), ("retries", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= least):
                raise SVLTAError(f"`{name}` must be a whole number from {least}, not {value!r}.")

    @property
    def route(self) -> Route:
        if not isinstance(self.model, str):
            return _route_of_an_object(self.model)
        if self.model == "blind":
            return "blind"
        if self.features:
            return "grounding"
        if self.model.startswith("openai:"):
            return "openai"
        return "function" if ".py:" in self.model or self.model.endswith(".py") else "transformers"


def _route_of_an_object(model: Any) -> Route:
    if isinstance(model, tuple | list) and len(model) == 2 and hasattr(model[0], "generate"):
        return "loaded"
    if hasattr(model, "generate") and hasattr(model, "config"):
        raise SVLTAError("A loaded model needs its processor too. Give them as a pair: (model, processor).")
    if not callable(model):
        raise SVLTAError(f"A model is a name, a function or a pair (model, processor), not {type(model).__name__}.")
    return "function"
