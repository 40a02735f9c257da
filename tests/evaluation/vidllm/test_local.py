"""Models that `transformers` loads, from the options to the result."""

import json
import re

import pytest
from conftest import SMOL, cli, refused
from fakes.tiny_models import saved, tiny

import svlta


def words(out, *more):
    return ("eval", "--model", SMOL, "--config", "qa", "--frames", 2, "--max-new-tokens", 6, "--out", out, *more)


@pytest.mark.slow
def test_a_real_model_answers_the_same_alone_and_in_a_batch(work):
    result = json.loads(cli(*words("alone", "--limit", 2, "--json"), cwd=work).stdout)
    model = result["protocol"]["model"]
    assert re.fullmatch("[0-9a-f]{40}", model["revision"]) and model["fed_as"] == "video"
    cli(*words("batch", "--limit", 2, "--batch", 2), cwd=work)
    alone, batch = ((work / out / "predictions.jsonl").read_text() for out in ("alone", "batch"))
    assert alone == batch and all(json.loads(line)["answer"] for line in alone.splitlines())


def test_the_options_reach_a_model_and_its_result(corpus, tmp_path):
    model, processor = tiny("Qwen3-VL")
    processor.chat_template += "{{ '<think>' if enable_thinking }}"
    folder = saved((model, processor), tmp_path)
    options = {"dtype": "bfloat16", "feed": "images", "template_options": {"enable_thinking": True}}
    asking = {"frames": 2, "size": (64, 64), "max_new_tokens": 4}
    result = svlta.evaluate(folder, config="qa", data=corpus.folder, limit=2, **asking, **options)
    recorded = result["protocol"]["model"]
    assert (recorded["dtype"], recorded["fed_as"]) == ("torch.bfloat16", "images")
    assert recorded["template_options"] == {"enable_thinking": True}
    assert [prediction["answer"][:7] for prediction in result.predictions] == ["<think>"] * 2


def test_remote_code_runs_only_when_asked_for(work):
    (work / "theirs").mkdir()
    (work / "theirs/config.json").write_text(
        json.dumps({"model_type": "theirs", "auto_map": {"AutoConfig": "code.Config"}})
    )
    (work / "theirs/code.py").write_text("open('ran', 'w')")
    assert "--trust-remote-code" in refused("eval", "--model", "theirs", "--config", "qa", "--out", "run", cwd=work)
    assert not (work / "ran").exists()


def test_a_mistyped_folder_is_called_that(work):
    message = refused("eval", "--model", "./runs/tuned/last", "--config", "qa", "--out", "run", cwd=work)
    assert "./runs/tuned/last, which is no folder here" in message
