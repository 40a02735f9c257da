"""OpenAI-compatible endpoints: a scripted one for the faults, and `transformers serve` for the real thing."""

import base64
import io
import json
import signal
import subprocess
import threading
import time

import av
import numpy as np
import pytest
from conftest import BIN, SMOL, free_port, hear_ctrl_c, run
from fakes.endpoint import TORN, completion, error, with_usage
from PIL import Image

import svlta
from svlta import SVLTAError
from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import SpoiledAnswers, Unanswered
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.routes import PRESETS, resolve
from svlta.evaluation.running import inference
from svlta.evaluation.scoring.predictions import FILTERED
from svlta.evaluation.vidllm.endpoint import content
from svlta.evaluation.vidllm.hosted import HostedModel
from svlta.generation.common.parallel import Cores

KEY = "sk-not-a-real-key"
NO_TEMPERATURE = error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
THINKING = completion(None, "length", reasoning_content="Perhaps")


@pytest.fixture
def evaluate(corpus, server, tmp_path, monkeypatch):
    """Evaluates the scripted endpoint into `tmp_path / "run"`, on blank frames: drawing is tested elsewhere."""

    def blank(row, times, size):
        return np.zeros((len(times), size[1], size[0], 3), np.uint8)

    monkeypatch.setattr("svlta.evaluation.asking.questions.frames", blank)
    monkeypatch.setattr("svlta.evaluation.reports.report.frames", blank)
    monkeypatch.setattr(inference, "Cores", lambda count: Cores(1))
    monkeypatch.setenv("MY_KEY", KEY)
    usual = {
        "model": "openai:m",
        "base_url": f"http://127.0.0.1:{server.server_port}/v1",
        "data": corpus.folder,
        "out": tmp_path / "run",
        "limit": 6,
        "frames": 2,
        "size": (64, 48),
    }
    return lambda **options: svlta.evaluate(config="qa", **usual | options)


def stop_of(action, *arguments, **options):
    with pytest.raises(SVLTAError) as stop:
        action(*arguments, **options)
    return str(stop.value)


def everything_written(folder):
    return b"".join(path.read_bytes() for path in (folder / "run").rglob("*") if path.is_file())


def hosted(server, path="/v1", asking=None, **options):
    url = f"http://127.0.0.1:{server.server_port}{path}"
    return HostedModel(ModelChoice("openai:m", base_url=url, **options), asking or Asking())


def questions(times, count=1):
    """Each frame is brighter than the last."""
    frames = np.stack([np.full((48, 64, 3), 7 * index, np.uint8) for index in range(len(times))])
    return [
        Question(f"q{number}", "x", f"When is {number}?", 143.3, times, frames, "seconds") for number in range(count)
    ]


def ask(model, frames=1):
    (answer,) = model.answer(questions(Asking(frames=frames).times(143.3)))
    return answer


def parts_of(request):
    return request["messages"][0]["content"]


def decoded(part):
    return io.BytesIO(base64.b64decode(part[part["type"]]["url"].split(",")[1]))


def test_requests_are_concurrent_and_carry_the_times_beside_the_frames(evaluate, server, rows, tmp_path):
    together = threading.Barrier(2, timeout=20)

    def script(number):
        if number <= 2:
            together.wait()
        return completion("From 2 to", "length") if number == 1 else completion("From 1 to 2 seconds.")

    server.script = script
    result = evaluate(key_env="MY_KEY")
    assert (result["answers"]["unreadable"], result["cut_off"], result.running["served_by"]) == (1, 1, ["m-2027"])
    assert result["commonest"]["share"] == pytest.approx(500 / 6)
    request = next(request for request in server.requests if f"lasts {rows[0]['duration']:g} " in str(request))
    _, _, _, label, picture, _ = parts_of(request)
    assert label["text"] == f"Frame at {rows[0]['duration'] / 2:.1f} seconds:"
    assert Image.open(decoded(picture)).size == (64, 48)
    assert (request["temperature"], request["key"]) == (0, f"Bearer {KEY}")
    assert KEY.encode() not in everything_written(tmp_path)


def test_the_identity_is_that_of_stored_runs(server):
    assert hosted(server).identity == {
        "route": "openai",
        "name": "m",
        "endpoint": f"http://127.0.0.1:{server.server_port}/v1",
        "request": {"temperature": 0, "max_tokens": 1024},
    }
    assert hosted(server, feed="images").identity == hosted(server).identity != hosted(server, feed="video").identity


def test_a_videos_first_request_is_answered_before_its_others_are_sent(evaluate, server, rows):
    cached, hits = set(), []

    def reply_to(request):
        frames = json.dumps(parts_of(request)[:-1])
        hits.append(frames in cached)
        time.sleep(0.2)
        cached.add(frames)
        return completion()

    server.replies(reply_to)
    evaluate(limit=30)
    assert hits.count(False) == len({row["video_id"] for row in rows[:30]}) < 30


def test_a_failed_request_is_asked_again_and_never_scored(evaluate, server, tmp_path):
    faults = {1: (429, {}), 3: (500, {}), 4: (408, {}), 5: (200, {"choices": []})}
    server.script = lambda number: faults.get(number, completion())
    assert "2 of 6 questions got no answer" in stop_of(evaluate, concurrency=1, retries=1)
    assert not (tmp_path / "run/result.json").exists()
    before = len(server.requests)
    assert evaluate().running["kept"] == 4
    assert len(server.requests) == before + 2


@pytest.mark.parametrize(
    "fault",
    [
        (409, {}),
        error(429, "You exceeded your current quota, please check your plan and billing details. Please retry in 3s."),
        error(429, "Resource has been exhausted (e.g. check quota)."),
        error(200, "The provider is overloaded", code=502),
        error(500, "Cannot set the temperature"),
    ],
)
def test_a_passing_fault_is_retried_unchanged(server, fault):
    server.script = lambda number: fault if number == 1 else completion()
    assert ask(hosted(server)).adjusted is None
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(400, "This model takes no images"), "takes no images"),
        (error(400, "'max_tokens' or 'max_completion_tokens' is too large: the context length is 900"), "is 900"),
        (error(400, "Unsupported value: max_tokens must be at most 512"), "at most 512"),
        (error(400, "Unknown parameter: 'moderation'"), "Unknown parameter"),
        (error(403, "Your account was flagged under our usage policies"), "account was flagged"),
        (error(404, "No such model"), "add --model"),
        ((413, "Entity too large"), "Entity too large"),
        ((422, {"detail": [{"msg": "Too many parts", "input": {"temperature": 0}}]}), "Too many parts"),
        (error(429, "You have run dry", code="insufficient_quota"), "run dry"),
        (error(500, "The request exceeds the context size"), "context size"),
        ((400, [{"error": {"message": "In a list"}}]), "refused: In a list"),
        (error(200, "In the body", code=400), "In the body"),
    ],
)
def test_a_permanent_error_stops_at_once_in_the_servers_words(server, fault, words):
    server.script = lambda number: fault
    message = stop_of(ask, hosted(server))
    assert words in message
    assert "again" not in message
    assert len(server.requests) == 1


def test_a_wrong_key_stops_at_once_and_is_never_shown(evaluate, server, tmp_path):
    server.script = lambda number: error(401, f"Bad key {KEY}")
    assert "Bad key [hidden]" in stop_of(evaluate, key_env="MY_KEY", limit=100)
    assert len(server.requests) <= 8
    assert KEY.encode() not in everything_written(tmp_path)


def test_a_server_that_is_down_or_always_failing_stops_the_run(evaluate, server):
    assert "Nothing answers" in stop_of(evaluate, base_url=f"http://127.0.0.1:{free_port()}/v1", retries=0)
    server.script = lambda number: (503, {})
    assert "20 requests failed in a row" in stop_of(evaluate, retries=0, limit=100)


def test_a_refused_temperature_is_dropped_and_recorded_and_the_run_resumes(evaluate, server, tmp_path):
    together = threading.Barrier(2, timeout=20)

    def script(number):
        if number <= 2:
            together.wait()
        return NO_TEMPERATURE if "temperature" in server.requests[number - 1] else completion()

    server.script = script
    evaluate(retries=0)
    running = evaluate(limit=7).running
    assert (running["kept"], running["adjusted"]) == (6, {"temperature was dropped because the server refused it": 7})
    for name in ("result.json", "report.html"):
        assert "temperature was dropped" in (tmp_path / "run" / name).read_text()
    assert {request["max_tokens"] for request in server.requests} == {1024}


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Invalid value", param="temperature"),
        error(400, "`temperature` is not supported. Allowed: max_tokens"),
        (422, {"error": "Input validation error: `temperature` must be strictly positive"}),
        (422, {"detail": [{"loc": ["body", "temperature"], "msg": "Extra inputs are not permitted"}]}),
    ],
)
def test_only_our_own_temperature_is_dropped(server, fault):
    server.replies(lambda request: fault if "temperature" in request else completion())
    assert ask(hosted(server)).adjusted == ["temperature was dropped because the server refused it"]
    assert "refused" in stop_of(ask, hosted(server, request='{"temperature": 0}'))
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("own", "refused", "taken"),
    [
        ({}, "max_tokens", {"max_completion_tokens": 1024}),
        ({"max_tokens": 50}, "max_tokens", {"max_completion_tokens": 50}),
        ({"max_completion_tokens": 50}, "max_tokens", {"max_completion_tokens": 50}),
        ({"max_tokens": None, "max_completion_tokens": 50}, "max_completion_tokens", {"max_tokens": 50}),
    ],
)
def test_the_token_limit_is_renamed(server, own, refused, taken):
    fault = error(400, f"Unsupported parameter: '{refused}'. Allowed: temperature")
    server.replies(lambda request: fault if refused in request else completion())
    assert len(ask(hosted(server, request=json.dumps(own))).adjusted) == 1
    assert server.requests[1].items() >= taken.items()


def test_the_token_limit_is_never_dropped(server):
    server.script = lambda number: error(400, "max_tokens and max_completion_tokens are not supported")
    assert "not supported" in stop_of(ask, hosted(server))
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 1024]


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "No.", code="content_policy_violation"),
        error(400, "The prompt triggered our content management policy", code="content_filter"),
        (200, {"choices": [{"index": 0, "finish_reason": "stop"}]}),
        (200, {"choices": [], "promptFeedback": {"blockReason": "OTHER"}}),
        completion(None, "SAFETY"),
    ],
)
def test_a_filtered_question_is_a_refusal(server, reply):
    server.script = lambda number: reply
    assert ask(hosted(server)).why_empty == FILTERED
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "thinking",
    [
        THINKING,
        completion("<think>Perhaps", "length"),
        with_usage(completion("From", "length"), completion_tokens_details={"reasoning_tokens": 1023}),
        with_usage((200, {"choices": [{"finish_reason": "length"}]}), prompt_tokens=9, total_tokens=1033),
    ],
)
def test_reasoning_gets_room_for_the_rest_of_the_run(server, thinking):
    server.replies(lambda request: thinking if request["max_tokens"] < 5000 else completion())
    model = hosted(server)
    for _ in range(2):
        assert ask(model).adjusted == ["the token limit was raised to 16384 to leave room for reasoning"]
    assert [request["max_tokens"] for request in server.requests] == [1024, 4096, 16384, 16384]


def test_a_users_limit_is_never_raised(server):
    server.script = lambda number: THINKING
    assert ask(hosted(server, asking=Asking(max_new_tokens=1024))).cut_off
    assert ask(hosted(server, request='{"max_tokens": 50}')).cut_off
    assert [request["max_tokens"] for request in server.requests] == [1024, 50]


def test_a_raised_limit_that_the_server_refuses_is_lowered_again(server):
    too_large = error(400, "max_tokens is too large")
    server.replies(lambda request: too_large if request["max_tokens"] > 5000 else THINKING)
    assert ask(hosted(server)).cut_off
    assert [request["max_tokens"] for request in server.requests] == [1024, 4096, 16384, 4096]


def counting(usage):
    """A server whose usage follows from a request's tokens of text and its number of pictures."""

    def reply_to(request):
        parts = parts_of(request)
        text = 10 + sum(len(part.get("text", "")) for part in parts) // 4
        return with_usage(completion(), **usage(text, sum(part["type"] == "image_url" for part in parts)))

    return reply_to


@pytest.mark.parametrize(
    ("usage", "extra_requests"),
    [
        (lambda text, pictures: {}, 0),
        (lambda text, pictures: {"prompt_tokens": 0}, 0),
        (lambda text, pictures: {"prompt_tokens": 100}, 0),
        (lambda text, pictures: {"prompt_tokens": text}, 0),
        (lambda text, pictures: {"prompt_tokens": text + 256 * pictures}, 0),
        (lambda text, pictures: {"prompt_tokens": text, "cache_read_input_tokens": 256 * pictures}, 0),
        (lambda text, pictures: {"prompt_tokens": text + 64 * pictures}, 1),
        (lambda text, pictures: {"prompt_tokens": 900 + text + 64 * pictures}, 2),
        (lambda text, pictures: {"prompt_tokens": 4096}, 2),
    ],
)
def test_a_server_that_reads_every_frame_raises_no_alarm(server, usage, extra_requests):
    server.replies(counting(usage))
    assert len(hosted(server).answer(questions(Asking().times(143.3), count=3))) == 3
    assert len(server.requests) == 3 + extra_requests


@pytest.mark.parametrize(
    "tokens",
    [
        lambda text, pictures: min(text + 256 * pictures, 4096),
        lambda text, pictures: min(text + 256 * pictures, 8192),
        lambda text, pictures: text + 768 * min(pictures, 5),
        lambda text, pictures: text + 256 * min(pictures, 1),
    ],
)
def test_a_server_that_drops_frames_is_caught(server, tokens):
    server.replies(counting(lambda text, pictures: {"prompt_tokens": tokens(text, pictures)}))
    with pytest.raises(SpoiledAnswers, match="OLLAMA_CONTEXT_LENGTH"):
        ask(hosted(server), frames=32)


def test_no_answer_on_dropped_frames_is_kept(evaluate, server):
    # The first count is whole, the second is short but plausible, and the third gives the server away.
    contexts = {1: 9000, 2: 2500}

    def usage(text, pictures):
        return {"prompt_tokens": min(text + 800 * pictures, contexts.get(len(server.requests), 2048))}

    server.replies(counting(usage))
    assert "dropped frames" in stop_of(evaluate, frames=6, concurrency=1)
    server.script = lambda number: completion()
    assert evaluate(frames=6).running["kept"] == 1


@pytest.mark.parametrize("asking", [Asking(frames=1), Asking(frames=7), Asking(frames=32), Asking(fps=0.2)])
def test_a_video_holds_exactly_the_frames_at_their_true_times(server, asking):
    times = asking.times(143.3)
    hosted(server, feed="video", request='{"mm_processor_kwargs": {"max_pixels": 9}}').answer(questions(times))
    (request,) = server.requests
    video, text = parts_of(request)
    with av.open(decoded(video)) as file:
        rate = file.streams.video[0].average_rate
        frames = list(file.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=0.01)
    assert [float(index / rate) for index in range(len(frames))] == pytest.approx(times, abs=0.01)
    shades = [frame.to_ndarray(format="rgb24").mean() for frame in frames]
    assert shades == pytest.approx([7 * index for index in range(len(times))], abs=3)
    assert f"{times[-1]:.1f} seconds" in text["text"]
    assert request["media_io_kwargs"]["video"]["num_frames"] == -1
    assert request["mm_processor_kwargs"] == {"do_sample_frames": False, "max_pixels": 9}


@pytest.mark.parametrize(("feed", "encoder", "calls"), [("video", "encode", 1), ("images", "jpeg", 2)])
def test_frames_are_encoded_once_for_all_of_a_videos_questions(server, monkeypatch, feed, encoder, calls):
    encoded = []
    monkeypatch.setattr(content, encoder, lambda *given, **more: encoded.append(1) or b"")
    hosted(server, feed=feed).answer(questions([0, 1], count=3))
    assert (len(encoded), len(server.requests)) == (calls, 3)


def test_a_run_on_video_says_so_and_resumes(evaluate):
    assert evaluate(feed="video").protocol["model"]["fed_as"] == "video"
    assert evaluate(feed="video").running["kept"] == 6
    assert "given otherwise" in stop_of(evaluate)
    assert "even" in stop_of(evaluate, feed="video", size=(65, 48))


GOOGLE = PRESETS["gemini-1.5-pro"]["base_url"]


@pytest.mark.parametrize(
    ("given", "base_url", "key_env"),
    [
        ({"model": "openai:gemini-next"}, GOOGLE, "GEMINI_API_KEY"),
        ({"model": "openai:gemini-next", "key_env": "MINE"}, GOOGLE, "MINE"),
        ({"model": "openai:other", "key_env": "GEMINI_API_KEY"}, GOOGLE, "GEMINI_API_KEY"),
        ({"model": "openai:other"}, None, None),
        ({"model": "openai:gemini-next", "base_url": "http://localhost:1/v1"}, "http://localhost:1/v1", None),
        ({"model": "org/local"}, None, None),
        ({"model": print}, None, None),
    ],
)
def test_a_preset_gives_any_model_its_settings_but_not_its_provider(given, base_url, key_env):
    choice, asking = resolve(given, "gemini-1.5-pro")
    assert (choice.base_url, choice.key_env, asking.fps, asking.frames) == (base_url, key_env, 1, 600)


def test_a_preset_does_not_guess_where_a_key_goes():
    assert "--base-url" in stop_of(resolve, {"model": "openai:other", "key_env": "MINE"}, "gemini-1.5-pro")


def test_a_retired_default_asks_for_a_model(evaluate, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    assert "is retired. Add --model" in stop_of(evaluate, preset="gemini-1.5-pro", model=None, base_url=None)


def test_openais_settings_go_only_where_the_user_has_pointed_them(server, monkeypatch):
    settings = {"API_KEY": "sk-mine", "ORG_ID": "org-mine", "CUSTOM_HEADERS": "X-Token: mine"}
    for name, value in settings.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    ask(hosted(server))
    ask(hosted(server, key_env="OPENAI_API_KEY"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    ask(HostedModel(ModelChoice("openai:m"), Asking()))
    ask(hosted(server, "/elsewhere/v1"))
    unnamed, named, usual, elsewhere = (request["headers"] for request in server.requests)
    assert [headers.count("mine") for headers in (unnamed, named, elsewhere)] == [0, 1, 0]
    # Only newer clients read the custom headers.
    assert "sk-mine" in usual and "org-mine" in usual


def test_no_secret_or_path_reaches_the_run_or_a_message(evaluate, server, tmp_path):
    server.script = lambda number: completion(model="/home/private/checkpoint-9")
    url = f"http://user:private-1@127.0.0.1:{server.server_port}/private-2/v1?token=private-3"
    request = {"api_key": "private-4", "metadata": {"who": ["private-5"]}, "reasoning_effort": "low", "top_p": 0.5}
    options = {"model": "openai:/home/private/m", "base_url": url}
    result = evaluate(**options, request=request)
    assert b"private" not in everything_written(tmp_path)
    assert server.requests[0].items() >= request.items()
    assert result.protocol["model"]["request"].items() >= {"reasoning_effort": "low", "top_p": 0.5}.items()
    assert evaluate(**options, request=request | {"api_key": "new"}).running["asked"] == 0
    assert "given otherwise" in stop_of(evaluate, **options, request=request | {"metadata": {"who": ["b"]}})
    server.script = lambda number: (404, {"error": f"No {url} for {json.dumps(request)}"})
    assert "private" not in stop_of(evaluate, **options, request=request, limit=7)


def test_an_abort_is_asked_again_and_never_saved(server):
    server.script = lambda number: completion("From 10 to 6", "abort") if number < 3 else completion()
    with pytest.raises(Unanswered, match="abort"):
        ask(hosted(server, retries=0))
    assert ask(hosted(server)).answer == "From 2 to 9 seconds."


def test_a_draft_is_no_answer_and_each_empty_reply_has_its_reason(evaluate, server):
    replies = [
        completion(None, reasoning_content="Perhaps from 2 to 9 seconds."),
        completion("", "length"),
        completion("From 2 to 9 seconds.", "content_filter"),
        completion(None),
        completion("From 0 to 9 seconds he is walking to the", "length"),
        completion("Half an emoji: \ud83d"),
    ]
    server.script = lambda number: replies[number - 1]
    result = evaluate()
    assert (result["mIoU"], result["answers"]["unreadable"], result["answers"]["refused"]) == (0, 5, 1)
    reasons = "with reasoning only", "cut off at the token limit", "filtered by the server", "with no reason given"
    assert result["empty"] == dict.fromkeys(reasons, 1)
    assert "1 with reasoning only" in result.report.read_text()


def test_a_run_stops_when_the_endpoint_names_another_model(evaluate, server):
    server.script = lambda number: completion(model="first" if number < 4 or number > 5 else "second")
    for _ in range(2):
        assert "as first and as second" in stop_of(evaluate, concurrency=1)
    assert "Answers kept from before: 3. Asked now: 3." in evaluate().lines()
    assert len(server.requests) == 8


def test_a_torn_reply_is_not_taken_for_a_dead_server(server):
    server.script = lambda number: TORN
    with pytest.raises(Unanswered, match="broke off"):
        ask(hosted(server, retries=0))


def words(port, *more, model="m", limit=6):
    endpoint = f"--model openai:{model} --base-url http://127.0.0.1:{port}/v1"
    return *f"eval {endpoint} --config qa --limit {limit} --frames 2 --out run".split(), *more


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
            # Or a command that hangs would hang the tests too.
            process.kill()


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
