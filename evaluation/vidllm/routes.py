"""From the options of `svlta eval` to a model, by one of the three routes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evaluation.questions import MOST_FRAMES, Asking, Model
from generation.console import err
from generation.errors import SVLTAError, check_choice, first_problem, require, require_models
from generation.files import data_file

PRESETS = data_file(__file__, "presets")


@dataclass(frozen=True)
class Choice:
    """Which model, and how to reach it."""

    model: str
    features: Path | None = None
    revision: str | None = None
    trust_remote_code: bool = False
    batch: int | None = None
    base_url: str | None = None
    key_env: str | None = None
    concurrency: int = 8
    retries: int = 4
    request: str = "{}"

    @property
    def route(self) -> str:
        if self.model == "blind":
            return "blind"
        if self.features:
            return "grounding"
        if self.model.startswith("openai:"):
            return "openai"
        return "function" if ".py:" in self.model or self.model.endswith(".py") else "transformers"


# Giving one of these to another route is a mistake, and ignoring it could hide a wrong protocol.
_OWNERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("trust_remote_code", "batch"), ("transformers",)),
    "revision": ("transformers", "grounding"),
    "features": ("grounding",),
    **dict.fromkeys(("base_url", "key_env", "concurrency", "retries", "request"), ("openai",)),
}


def resolve(preset: str | None, options: dict[str, Any]) -> tuple[Choice, Asking]:
    """`options` holds those that the user gave. They win over the preset's."""
    defaults = {}
    if preset:
        check_choice("preset", preset.lower(), PRESETS)
        defaults = {key: value for key, value in PRESETS[preset.lower()].items() if key != "route"}
    if "frames" in options and "fps" not in options:
        defaults.pop("fps", None)
    if "fps" in options:
        defaults["frames"] = MOST_FRAMES
    if "base_url" in options:
        defaults.pop("key_env", None)
    merged = defaults | options
    if "model" not in merged:
        raise SVLTAError(
            f"{preset} needs its authors' code: add --model FILE.py:FUNCTION."
            if preset
            else "Name a model with --model, or a --preset."
        )
    choice = Choice(**{key: value for key, value in merged.items() if key not in Asking.model_fields})
    for key in options:
        if choice.route not in _OWNERS.get(key, [choice.route]):
            raise SVLTAError(
                f"--{key.replace('_', '-')} is for {_OWNERS[key][0]} models, and {choice.model} is not one."
            )
    try:
        return choice, Asking(**{key: value for key, value in merged.items() if key in Asking.model_fields})
    except ValidationError as error:
        raise SVLTAError(f"Bad option {first_problem(error)}.") from None


def load(choice: Choice, asking: Asking, durations: tuple[float, float] | None) -> Model:
    """`durations` are the shortest and the longest video's, for the timing self-test; None where there is only text."""
    model = _by_route(choice, asking, durations)
    model.sees_frames = durations is not None
    return model


def _by_route(choice: Choice, asking: Asking, durations: tuple[float, float] | None) -> Model:
    if choice.route == "function":
        from evaluation.vidllm.function import FunctionModel

        return FunctionModel(choice.model)
    if choice.route == "openai":
        require("api", "openai")
        from evaluation.vidllm.hosted import HostedModel

        return HostedModel(choice, asking)
    if (Path(choice.model) / "log.jsonl").is_file():
        raise SVLTAError(f"{choice.model} is a grounding model. Give it its features with --features.")
    require_models()
    err.print(f"Loading {choice.model}")
    from evaluation.vidllm.local import LocalModel

    return LocalModel(choice, asking, durations)
