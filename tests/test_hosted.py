"""OpenAI-compatible endpoints: a scripted one for the faults, and `transformers serve` for the real thing."""

import base64
import io
import json
import subprocess
import threading
import time

import pytest
from conftest import BIN, SMOL, free_port, refused, run
from endpoint import completion
from PIL import Image

from evaluation.questions import Asking
from evaluation.vidllm.hosted import HostedModel
from evaluation.vidllm.routes import Choice

KEY = {"OPENAI_API_KEY": "sk-not-a-real-key"}


def words(port, *more, model="m", limit=6):
    endpoint = f"--model openai:{model} --base-url http://127.0.0.1:{port}/v1"
    return *f"eval {endpoint} --config qa --limit {limit} --frames 2 --out run".split(), *more


def everything_written(work):
    return b"".join(path.read_bytes() for path in (work / "run").rglob("*") if path.is_file())


def test_requests_are_concurrent_and_carry_the_times_beside_the_frames(work, server, rows):
    together = threading.Barrier(3, timeout=20)
    server.script = lambda number: (
        together.wait(),
        completion("From 2 to", "length") if number == 1 else completion(),
    )[1]
    result = json.loads(run("svlta", *words(server.server_port, "--json"), cwd=work, env=KEY).stdout)
    assert (result["answers"]["unreadable"], result["cut_off"], result["running"]["served_by"]) == (1, 1, ["m-2027"])
    assert result["commonest"]["share"] == pytest.approx(500 / 6, abs=17)
    request = next(request for request in server.requests if f"lasts {rows[0]['duration']:g} " in str(request))
    _, _, _, label, picture, _ = request["messages"][0]["content"]
    assert label["text"] == f"Frame at {rows[0]['duration'] / 2:.1f} seconds:"
    assert Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1]))).size == (448, 336)
    assert (request["temperature"], request["key"]) == (0, "Bearer sk-not-a-real-key")
    assert b"sk-not" not in everything_written(work)


def test_a_failed_request_is_asked_again_and_never_scored(work, server):
    faults = {1: (429, {}), 3: (500, {}), 4: (500, {}), 5: (400, {}), 6: (200, {"choices": []})}
    server.script = lambda number: faults.get(number, completion())
    command = words(server.server_port, "--concurrency", 1, "--retries", 1)
    assert "3 of 6 questions got no answer" in refused(*command, cwd=work)
    assert not (work / "run/result.json").exists()
    before = len(server.requests)
    assert "Answers read: 100.0%" in run("svlta", *command, cwd=work).stdout
    assert len(server.requests) == before + 3


def test_a_wrong_key_stops_at_once_and_is_never_shown(work, server):
    server.script = lambda number: (401, {"error": {"message": "Bad key sk-not-a-real-key"}})
    message = refused(*words(server.server_port, limit=100), cwd=work, env=KEY)
    assert "Bad key [hidden]" in message and len(server.requests) <= 8
    assert b"sk-not" not in everything_written(work)


def test_a_server_that_is_down_or_always_failing_stops_the_run(work, server):
    assert "Nothing answers" in refused(*words(free_port(), "--retries", 0), cwd=work)
    server.script = lambda number: (503, {})
    assert "20 requests failed in a row" in refused(*words(server.server_port, "--retries", 0, limit=100), cwd=work)


def test_the_openai_key_goes_to_another_host_only_when_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine")

    def made(**options):
        return HostedModel(
            Choice("openai:m", base_url="https://user:secret@example.invalid/v1?token=secret", **options), Asking()
        )

    assert (made()._client.api_key, made(key_env="OPENAI_API_KEY")._client.api_key) == ("none", "sk-mine")
    assert "secret" not in json.dumps(made().identity)


@pytest.mark.slow
def test_against_transformers_serve(work):
    port = free_port()
    with subprocess.Popen([BIN / "transformers", "serve", SMOL, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            command = words(port, "--frames", 1, "--max-new-tokens", 8, "--json", "--retries", 0, model=SMOL, limit=1)
            while "Nothing answers" in (done := run("svlta", *command, cwd=work, check=False)).stderr:
                assert process.poll() is None
                time.sleep(2)
        finally:
            process.terminate()
    assert done.returncode == 0, done.stderr
    assert json.loads((work / "run/predictions.jsonl").read_text())["answer"].strip()
