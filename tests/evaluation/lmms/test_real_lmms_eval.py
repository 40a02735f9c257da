"""The real lmms-eval, on a stand-in endpoint."""

import json
import os
import sys
import zlib
from pathlib import Path

import pytest
from conftest import run
from fakes.endpoint import completion

import svlta
from svlta.evaluation.scoring.metrics import METRICS

LMMS_EVAL = Path(os.environ.get("SVLTA_LMMS_EVAL") or Path(sys.prefix, "lmms/bin/lmms-eval"))
ASKING = {"frames": 3, "size": (64, 48), "max_new_tokens": 77, "prompt": 'When: "{query}"? #1 {{ 7 }} !function 🎬'}
LIMIT = 12
ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "WANDB_MODE": "disabled",
    # These make its JPEG files the same as ours.
    "LMMS_IMAGE_ENCODE_FORMAT": "JPEG",
    "LMMS_IMAGE_JPEG_QUALITY": "90",
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not LMMS_EVAL.exists(), reason="lmms-eval is not installed; `make test-all` does that"),
]


def reply_to(request):
    """It depends on every word and pixel of the question."""
    number = zlib.crc32(json.dumps(request["messages"], sort_keys=True).encode())
    if number % 4 == 0:
        return completion("I cannot tell.")
    return completion(f"<think>1 to 2 s?</think>Let me see.\n\nFrom {number % 20} to {500 + number % 50} seconds.")


def taken(server):
    """What was asked since the last call, in no order."""
    fields = ("messages", "temperature", "max_tokens")
    asked = [json.dumps([request[name] for name in fields], sort_keys=True) for request in server.requests]
    server.requests.clear()
    return sorted(text.replace(", 0.0, ", ", 0, ") for text in asked)


def lmms_eval(work, url, *words):
    """Its totals and its samples log, from another folder than that of the corpus."""
    elsewhere = work / "elsewhere"
    elsewhere.mkdir()
    model = "--model", "openai", "--model_args", f"model=m,base_url={url},api_key=none"
    logs = "--log_samples", "--output_path", "logs"
    environment = ENVIRONMENT | {"LMMS_EVAL_DATASETS_CACHE": str(work / "cache")}
    done = run(LMMS_EVAL, *model, *logs, "--include_path", work / "my tasks", *words, cwd=elsewhere, env=environment)
    # It ends with status 0 even after an error.
    assert "Error during evaluation" not in done.stdout, done.stderr
    (results,) = elsewhere.rglob("*_results.json")
    return json.loads(results.read_text())["results"], elsewhere / "logs"


@pytest.fixture
def url(server, work, monkeypatch):
    monkeypatch.chdir(work)
    server.script = lambda number: reply_to(server.requests[number - 1])
    return f"http://127.0.0.1:{server.server_port}/v1"


def test_it_asks_and_scores_as_svlta_eval_does(work, server, url):
    configs = ("qa", "needle")
    ours = {config: svlta.evaluate("openai:m", config, base_url=url, limit=LIMIT, **ASKING) for config in configs}
    our_requests = taken(server)
    svlta.lmms_eval("my tasks", **ASKING)
    results, logs = lmms_eval(work, url, "--tasks", "svlta_qa,svlta_needle", "--limit", LIMIT)

    assert taken(server) == our_requests
    assert ours["qa"].mIoU > 0 and 0 < ours["qa"].share_read < 1
    for config, own in ours.items():
        expected = {metric: own[metric] for metric in METRICS}
        expected |= {"blind_mIoU": max(own.blind.values()), "read": 100 * own.share_read, "failed": 0}
        assert {metric: results[f"svlta_{config}"][f"{metric},none"] for metric in expected} == pytest.approx(expected)
        (samples,) = logs.rglob(f"*_samples_svlta_{config}.jsonl")
        assert svlta.score(samples, config=config, limit=LIMIT).items() <= own.items()


def test_a_simple_back_end_gets_the_frames_and_their_times(work, server, url, rows):
    svlta.lmms_eval("my tasks", **ASKING)
    lmms_eval(work, url, "--tasks", "svlta_qa", "--limit", 1, "--force_simple")

    (request,) = server.requests
    parts = request["messages"][-1]["content"]
    text = "".join(part.get("text", "") for part in parts)
    assert [part["type"] for part in parts].count("image_url") == 3
    assert f"Its frames are at 0.0, {rows[0]['duration'] / 3:.1f}, " in text


def test_a_back_end_gets_the_file_that_render_wrote(work, server, url):
    (video,) = svlta.render("qa", "videos", limit=1, size=(32, 24), fps=0.5, workers=1)
    svlta.lmms_eval("my tasks", videos="videos")
    lmms_eval(work, f"{url},pass_video_url=true", "--tasks", "svlta_qa", "--limit", 1)

    (request,) = server.requests
    assert request["messages"][-1]["content"][0]["video_url"] == {"url": f"file://{video.resolve()}"}
