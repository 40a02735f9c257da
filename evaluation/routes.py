"""From the user's options to a model that can be asked."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import MAX_FRAMES, Asking, asking_with
from svlta.evaluation.running.blind_model import BlindModel
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.evaluation.vidllm.zoom import Zoom
from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError, check_choice, require, require_models
from svlta.generation.common.files import data_file
from svlta.generation.rows.configs import CONFIGS, STORIES, Config
from svlta.generation.rows.span_lists import has_spans
from svlta.generation.rows.table import spans
from svlta.generation.video.frames import checked_size

PRESETS = data_file(__file__, "presets")
_TEXT_COLUMNS = ("query", "sentence", "paraphrase")
# Giving one of these to another route is a mistake, and ignoring it could hide a wrong protocol.
_OWNERS = {
    "batch": ("transformers", "loaded"),
    "template_options": ("transformers", "loaded"),
    "feed": ("transformers", "loaded", "openai"),
    "dtype": ("transformers",),
    "trust_remote_code": ("transformers",),
    "revision": ("transformers", "grounding"),
    "features": ("grounding",),
    **dict.fromkeys(("base_url", "key_env", "concurrency", "retries", "request"), ("openai",)),
}


def resolve(options: dict[str, Any], preset: str | None = None) -> tuple[ModelChoice, Asking]:
    """Both, where no config has a say."""
    return choice_of(options, preset), asking_of(options, None, preset)


def choice_of(options: dict[str, Any], preset: str | None = None) -> ModelChoice:
    """Options that are not None win over the preset's."""
    given = _given(options)
    merged = _preset_options(preset, given) | given
    if "model" not in merged:
        needs_code = f"{preset} needs its authors' code: add --model FILE.py:FUNCTION."
        raise SVLTAError(needs_code if preset else "Name a model with --model, or a --preset.")
    choice = ModelChoice(**{name: value for name, value in merged.items() if name not in Asking.model_fields})
    route = choice.route
    for name in given:
        if route not in _OWNERS.get(name, [route]):
            raise SVLTAError(f"--{name.replace('_', '-')} is for {_OWNERS[name][0]} models, and this is not one.")
    return choice


def asking_of(options: dict[str, Any], config: Config | None = None, preset: str | None = None) -> Asking:
    """Options that are not None win over the preset's, and those over the config's."""
    given = _given(options)
    usual = _given({"prompt": config.prompt, "frames": config.frames, "fps": config.fps}) if config else {}
    merged: dict[str, Any] = {}
    for stronger in (usual, _preset_options(preset, given), given):
        merged = _overridden(merged, stronger)
    return asking_with(merged)


def asked_as(config: str | None, rows: pa.Table) -> Config | None:
    """The config whose prompt and frames are the defaults for these rows. Without one, they are the paper's."""
    return CONFIGS[config] if config in CONFIGS else STORIES if has_spans(rows) else None


def check_column(asking: Asking, rows: pa.Table) -> None:
    check_choice("text column", asking.column, [name for name in _TEXT_COLUMNS if name in rows.column_names])


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(name, value) for name, value in options.items() if value is not None}


def _plain(name: str, value: Any) -> Any:
    """Python may give an option in another form than the command line does."""
    if name == "size":
        return checked_size(value)
    if name == "features":
        return Path(value)
    if isinstance(value, dict):
        return json.dumps(value)
    return str(value) if isinstance(value, Path) else value


def _overridden(options: dict[str, Any], stronger: dict[str, Any]) -> dict[str, Any]:
    """The number of frames and their rate go together: to give either is to drop both of the weaker options'."""
    if "search" in stronger:
        return options | {"frames": stronger["search"], "fps": None} | stronger
    if "fps" in stronger:
        return options | {"frames": MAX_FRAMES} | stronger
    if "frames" in stronger:
        return options | {"fps": None} | stronger
    return options | stronger


def _preset_options(name: str | None, given: dict[str, Any]) -> dict[str, Any]:
    """Its way of asking suits any model. Its provider's address and key go together, and only where they are meant."""
    if not name:
        return {}
    check_choice("preset", name.lower(), PRESETS)
    preset = PRESETS[name.lower()]
    left_out = ["route", "family", "retired"]
    if "base_url" in preset and not _means_its_provider(preset, given):
        left_out += ["base_url", "key_env"]
    return {option: value for option, value in preset.items() if option not in left_out}


def _means_its_provider(preset: dict[str, Any], given: dict[str, Any]) -> bool:
    model = given.get("model", preset["model"])
    if not (isinstance(model, str) and model.startswith("openai:")):
        return False
    if "base_url" in given:
        return given["base_url"].rstrip("/") == preset["base_url"].rstrip("/")
    name = model.removeprefix("openai:").removeprefix("models/")
    if name.startswith(preset["family"]) or given.get("key_env") == preset["key_env"]:
        return True
    if "key_env" in given:
        raise SVLTAError(f"Add --base-url to say where the key goes: {name} may not be at {preset['base_url']}.")
    return False


def _refuse_if_retired(choice: ModelChoice) -> None:
    """Only at its own provider: another server may still have a model of that name."""
    for name, preset in PRESETS.items():
        if preset.get("retired") and (choice.model, choice.base_url) == (preset["model"], preset.get("base_url")):
            raise SVLTAError(
                f"{name} is retired. Add --model openai:NAME with a current model, and the preset gives it the "
                "paper's settings."
            )


def load(choice: ModelChoice, asking: Asking, eval_set: EvalSet) -> Model:
    rows = eval_set.rows
    check_column(asking, rows)
    if asking.search and choice.route in ("blind", "grounding"):
        raise SVLTAError("--search is for a model that is shown frames.")
    if choice.route == "blind":
        if not eval_set.has_labels:
            raise SVLTAError("The best blind baseline is chosen by its score, and this file has no labels.")
        return BlindModel(eval_set)
    if choice.features:
        require_models()
        from svlta.evaluation.grounding.trained import TrainedModel

        return TrainedModel(choice.model, choice.revision, choice.features, rows, asking.column)
    if "recipe" not in rows.column_names:
        _require_videos(rows)
    durations = spans(rows)[2]
    if asking.search and choice.route in _OWNERS["feed"]:
        if choice.feed == "video":
            raise SVLTAError("A search gives each frame with its own time, so leave out --feed video.")
        choice = replace(choice, feed="images")
    model = _language_model(choice, asking, (float(durations.min()), float(durations.max())))
    if choice.route == "function" and model.searches and not asking.search:
        raise SVLTAError(f"{model.identity['name']} asks for `view`. Give it a budget of frames with --search N.")
    return Zoom(model) if asking.search and not model.searches else model


def load_for_text(choice: ModelChoice, asking: Asking) -> Model:
    """A model that is shown no frames."""
    model = _language_model(choice, asking, None)
    model.sees_frames = False
    return model


def _require_videos(rows: pa.Table) -> None:
    if "video" not in rows.column_names:
        raise SVLTAError(
            "This model needs frames: give the folder of the videos with --videos, or rows with a `recipe`."
        )
    if missing := rows.filter(rows["video"].is_null())["video_id"].unique().to_pylist():
        raise SVLTAError(
            f"--videos lacks {len(missing):,} of the videos, such as {missing[0]}. Go on with --skip-missing."
        )


def _language_model(choice: ModelChoice, asking: Asking, durations: tuple[float, float] | None) -> Model:
    """`durations` are the shortest and the longest video's, for the timing self-test."""
    if choice.route == "function":
        from svlta.evaluation.vidllm.function import FunctionModel

        return (
            FunctionModel.from_file(choice.model) if isinstance(choice.model, str) else FunctionModel.of(choice.model)
        )
    if choice.route == "openai":
        _refuse_if_retired(choice)
        require("api", "openai")
        from svlta.evaluation.vidllm.hosted import HostedModel

        return HostedModel(choice, asking)
    if choice.route == "transformers":
        if (Path(choice.model) / "log.jsonl").is_file():
            raise SVLTAError(f"{choice.model} is a grounding model. Give it its features with --features.")
        err.print(f"Loading {choice.model}")
    require_models()
    from svlta.evaluation.vidllm.local import LocalModel

    return LocalModel(choice, asking, durations)
