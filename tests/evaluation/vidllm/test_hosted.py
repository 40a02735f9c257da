"""OpenAI-compatible endpoints: a scripted one for the faults, and `transformers serve` for the real thing."""

import base64
import io
import json
import signal
import subprocess
import threading
import time

import pytest
from conftest import BIN, SMOL, free_port, hear_ctrl_c, refused, run
from fakes.endpoint import TORN, completion
from PIL import Image

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Unanswered
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.vidllm.hosted import HostedModel

KEY = {"OPENAI_API_KEY": "sk-not-a-real-key"}
NAMED = "--key-env", "OPENAI_API_KEY"


def words(port, *more, model="m", limit=6):
    endpoint = f"--model openai:{model} --base-url http://127.0.0.1:{port}/v1"
    return *f"eval {endpoint} --config qa --limit {limit} --frames 2 --out run".split(), *more


def everything_written(work):
    return b"".join(path.read_bytes() for path in (work / "run").rglob("*") if path.is_file())


def test_requests_are_concurrent_and_carry_the_times_beside_the_frames(work, server, rows):
    together = threading.Barrier(2, timeout=20)

    def script(number):
        if number <= 2:
            together.wait()
        return completion("From 2 to", "length") if number == 1 else completion("From 1 to 2 seconds.")

    server.script = script
    result = json.loads(run("svlta", *words(server.server_port, "--json", *NAMED), cwd=work, env=KEY).stdout)
    assert (result["answers"]["unreadable"], result["cut_off"], result["running"]["served_by"]) == (1, 1, ["m-2027"])
    assert result["commonest"]["share"] == pytest.approx(500 / 6)
    request = next(request for request in server.requests if f"lasts {rows[0]['duration']:g} " in str(request))
    _, _, _, label, picture, _ = request["messages"][0]["content"]
    assert label["text"] == f"Frame at {rows[0]['duration'] / 2:.1f} seconds:"
    assert Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1]))).size == (448, 336)
    assert (request["temperature"], request["key"]) == (0, "Bearer sk-not-a-real-key")
    assert b"sk-not" not in everything_written(work)


def test_a_videos_first_request_is_answered_before_its_others_are_sent(work, server, rows):
    cached, hits = set(), []

    def script(number):
        frames = json.dumps(server.requests[number - 1]["messages"][0]["content"][:-1])
        hits.append(frames in cached)
        time.sleep(0.2)
        cached.add(frames)
        return completion()

    server.script = script
    run("svlta", *words(server.server_port, limit=30), cwd=work)
    assert hits.count(False) == len({row["video_id"] for row in rows[:30]}) < 30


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
    message = refused(*words(server.server_port, *NAMED, limit=100), cwd=work, env=KEY)
    assert "Bad key [hidden]" in message and len(server.requests) <= 8
    assert b"sk-not" not in everything_written(work)


def test_a_server_that_is_down_or_always_failing_stops_the_run(work, server):
    assert "Nothing answers" in refused(*words(free_port(), "--retries", 0), cwd=work)
    server.script = lambda number: (503, {})
    assert "20 requests failed in a row" in refused(*words(server.server_port, "--retries", 0, limit=100), cwd=work)


def hosted(server, path="/v1", **options):
    return HostedModel(
        ModelChoice("openai:m", base_url=f"http://127.0.0.1:{server.server_port}{path}", **options), Asking()
    )


def ask(model):
    row = {"id": "a", "query": "The man opens the fridge.", "duration": 60.0}
    (answer,) = model.answer(Asking().questions([row], with_frames=False))
    return answer


def test_openais_settings_go_only_where_the_user_has_pointed_them(server, monkeypatch):
    settings = {"API_KEY": "sk-mine", "ORG_ID": "org-mine", "CUSTOM_HEADERS": "X-Token: mine"}
    for name, value in settings.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    ask(hosted(server))
    ask(hosted(server, key_env="OPENAI_API_KEY"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    ask(HostedModel(ModelChoice("openai:m"), Asking()))
    ask(hosted(server, "/elsewhere/v1"))
    assert [request["headers"].count("mine") for request in server.requests] == [0, 1, 3, 0]


def test_no_secret_or_path_reaches_the_run_or_a_message(work, server):
    server.script = lambda number: completion(model="/home/private/checkpoint-9")
    url = f"http://user:private-1@127.0.0.1:{server.server_port}/private-2/v1?token=private-3"
    request = {"api_key": "private-4", "metadata": {"who": ["private-5"]}, "reasoning_effort": "low", "top_p": 0.5}
    command = *words(0, model="/home/private/m"), "--base-url", url, "--request"
    result = json.loads(run("svlta", *command, json.dumps(request), "--json", cwd=work).stdout)
    assert b"private" not in everything_written(work)
    assert server.requests[0].items() >= request.items()
    assert result["protocol"]["model"]["request"].items() >= {"reasoning_effort": "low", "top_p": 0.5}.items()
    assert "Asked now: 0" in run("svlta", *command, json.dumps(request | {"api_key": "new"}), cwd=work).stdout
    assert "given otherwise" in refused(*command, json.dumps(request | {"metadata": {"who": ["b"]}}), cwd=work)
    server.script = lambda number: (404, {"error": f"No {url} for {json.dumps(request)}"})
    assert "private" not in refused(*command, json.dumps(request), "--limit", 7, cwd=work)


def test_an_abort_is_asked_again_and_never_saved(server):
    server.script = lambda number: completion("From 10 to 6", "abort") if number < 3 else completion()
    with pytest.raises(Unanswered, match="abort"):
        ask(hosted(server, retries=0))
    assert ask(hosted(server)).answer == "From 2 to 9 seconds."


def test_a_draft_is_no_answer_and_each_empty_reply_has_its_reason(work, server):
    replies = [
        completion(None, reasoning_content="Perhaps from 2 to 9 seconds."),
        completion("", "length"),
        completion("From 2 to 9 seconds.", "content_filter"),
        completion(None),
        completion("From 0 to 9 seconds he is walking to the", "length"),
        completion("Half an emoji: \ud83d"),
    ]
    server.script = lambda number: replies[number - 1]
    result = json.loads(run("svlta", *words(server.server_port, "--json"), cwd=work).stdout)
    assert (result["mIoU"], result["answers"]["unreadable"], result["answers"]["refused"]) == (0, 5, 1)
    reasons = "with reasoning only", "cut off at the token limit", "filtered by the server", "with no reason given"
    assert result["empty"] == dict.fromkeys(reasons, 1)
    assert "1 with reasoning only" in (work / "run/report.html").read_text()


def test_a_run_stops_when_the_endpoint_names_another_model(work, server):
    server.script = lambda number: completion(model="first" if number < 4 or number > 5 else "second")
    command = words(server.server_port, "--concurrency", 1)
    for _ in range(2):
        assert "as first and as second" in refused(*command, cwd=work)
    assert "Answers kept from before: 3. Asked now: 3." in run("svlta", *command, cwd=work).stdout
    assert len(server.requests) == 8


def test_a_torn_reply_is_not_taken_for_a_dead_server(server):
    server.script = lambda number: TORN
    with pytest.raises(Unanswered, match="broke off"):
        ask(hosted(server, retries=0))


def test_ctrl_c_does_not_wait_for_a_stalled_request(work, server):
    asked, released = threading.Event(), threading.Event()

    def stall(number):
        asked.set()
        released.wait(60)
        return completion()

    server.script = stall
    command = [BIN / "svlta", *map(str, words(server.server_port))]
    with subprocess.Popen(command, cwd=work, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in process.communicate(timeout=20)[1] and process.returncode
        finally:
            released.set()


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
