"""Models that `transformers` loads: a real one, and the timing self-test on real processors."""

import json
import re

import pytest
import transformers
from conftest import SMOL, refused, run

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.vidllm.selftest import checked_way
from svlta.generation.common.errors import SVLTAError

DURATIONS = (7.0, 590.0)
TEMPLATE = (
    "{% for part in messages[0]['content'] %}{% if part['type'] == 'text' %}{{ part['text'] }}"
    "{% elif part['type'] == 'video' %}VIDEO{% else %}IMAGE{% endif %}{% endfor %}"
)


def words(out, *more):
    return ("eval", "--model", SMOL, "--config", "qa", "--frames", 2, "--max-new-tokens", 6, "--out", out, *more)


@pytest.fixture
def smol():
    return transformers.AutoProcessor.from_pretrained(SMOL)


def family(name, image, video):
    """Another family's real processor, on a borrowed tokenizer: its weights are not needed."""
    tokens = {
        "image_token": image,
        "video_token": video,
        "vision_start_token": "<|vision_start|>",
        "vision_end_token": "<|vision_end|>",
    }
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL, extra_special_tokens=tokens)
    template = TEMPLATE.replace("VIDEO", video).replace("IMAGE", image)
    parts = {
        "Qwen2_5_VL": ("Qwen2VL", "Qwen2VL", {}),
        "Qwen3VL": ("Qwen2VL", "Qwen3VL", {}),
        "Qwen2VL": ("Qwen2VL", "Qwen2VL", {}),
        "LlavaOnevision": ("LlavaOnevision", "LlavaOnevision", {"num_image_tokens": 729}),
        "Llava": ("CLIP", None, {"patch_size": 14}),
    }
    images, videos, options = parts[name]
    if videos:
        options["video_processor"] = getattr(transformers, f"{videos}VideoProcessor")()
    image_processor = getattr(transformers, f"{images}ImageProcessor")()
    return getattr(transformers, f"{name}Processor")(
        image_processor=image_processor, tokenizer=tokenizer, chat_template=template, **options
    )


def test_a_real_model_answers_the_same_alone_and_in_a_batch(work):
    result = json.loads(run("svlta", *words("alone", "--limit", 2, "--json"), cwd=work).stdout)
    model = result["protocol"]["model"]
    assert re.fullmatch("[0-9a-f]{40}", model["revision"]) and model["fed_as"] == "video"
    run("svlta", *words("batch", "--limit", 2, "--batch", 2), cwd=work)
    alone, batch = ((work / out / "predictions.jsonl").read_text() for out in ("alone", "batch"))
    assert alone == batch and all(json.loads(line)["answer"] for line in alone.splitlines())


@pytest.mark.parametrize(
    ("name", "tokens", "way"),
    [
        ("Qwen2_5_VL", ("<|image_pad|>", "<|video_pad|>"), "video"),
        ("Qwen3VL", ("<|image_pad|>", "<|video_pad|>"), "video"),
        ("Qwen2VL", ("<|image_pad|>", "<|video_pad|>"), "video with times in the text"),
        ("LlavaOnevision", ("<image>", "<video>"), "video with times in the text"),
        ("Llava", ("<image>", "<video>"), "images"),
    ],
)
@pytest.mark.parametrize("asking", [Asking(frames=8), Asking(fps=1, frames=9)])
def test_each_family_is_fed_in_a_way_that_keeps_its_times(name, tokens, way, asking):
    assert checked_way(family(name, *tokens), asking, DURATIONS) == way


def spoil(processor, monkeypatch, change):
    original = type(processor).__call__
    monkeypatch.setattr(type(processor), "__call__", lambda self, **given: original(self, **change(given)))


FAULTS = {
    "the metadata is dropped": (lambda given: given | {"video_metadata": None}, "time of the frame|s apart"),
    "the order is reversed": (
        lambda given: given | {"videos": [video[::-1].copy() for video in given["videos"]]},
        "not in order",
    ),
    "frames are repeated": (
        lambda given: given | {"videos": [video[::2].repeat(2, axis=0) for video in given["videos"]]},
        "4 came out",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["Smol", "Qwen2_5_VL", "Qwen3VL"])
def test_a_processor_that_loses_frames_or_times_stops_the_run(name, fault, smol, monkeypatch):
    processor = smol if name == "Smol" else family(name, "<|image_pad|>", "<|video_pad|>")
    change, cause = FAULTS[fault]
    spoil(processor, monkeypatch, change)
    with pytest.raises(SVLTAError, match=f"self-test failed.*({cause})"):
        checked_way(processor, Asking(frames=8), DURATIONS)


def test_remote_code_runs_only_when_asked_for(work):
    (work / "theirs").mkdir()
    (work / "theirs/config.json").write_text(
        json.dumps({"model_type": "theirs", "auto_map": {"AutoConfig": "code.Config"}})
    )
    (work / "theirs/code.py").write_text("open('ran', 'w')")
    assert "--trust-remote-code" in refused("eval", "--model", "theirs", "--config", "qa", "--out", "run", cwd=work)
    assert not (work / "ran").exists()
