"""What an OpenAI-compatible endpoint is sent: a scripted one, and `transformers serve` for the real thing."""

import base64
import io
import json
import signal
import subprocess
import threading
import time

import av
import pytest
from conftest import BIN, SMOL, free_port, hear_ctrl_c, run
from fakes.endpoint import KEY, completion
from fakes.hosted import everything_written, hosted, parts_of, questions, stop_of
from PIL import Image

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.vidllm.endpoint import content


def decoded(part):
    return io.BytesIO(base64.b64decode(part[part["type"]]["url"].split(",")[1]))


def test_requests_are_concurrent_and_carry_the_times_beside_the_frames(evaluate_endpoint, server, rows, tmp_path):
    together = threading.Barrier(2, timeout=20)

    def script(number):
        if number <= 2:
            together.wait()
        return completion("From 2 to", "length") if number == 1 else completion("From 1 to 2 seconds.")

    server.script = script
    result = evaluate_endpoint(key_env="MY_KEY")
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


def test_a_videos_first_request_is_answered_before_its_others_are_sent(evaluate_endpoint, server, rows):
    cached, hits = set(), []

    def reply_to(request):
        frames = json.dumps(parts_of(request)[:-1])
        hits.append(frames in cached)
        time.sleep(0.2)
        cached.add(frames)
        return completion()

    server.replies(reply_to)
    evaluate_endpoint(limit=30)
    assert hits.count(False) == len({row["video_id"] for row in rows[:30]}) < 30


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


def test_a_run_on_video_says_so_and_resumes(evaluate_endpoint):
    assert evaluate_endpoint(feed="video").protocol["model"]["fed_as"] == "video"
    assert evaluate_endpoint(feed="video").running["kept"] == 6
    assert "given otherwise" in stop_of(evaluate_endpoint)
    assert "even" in stop_of(evaluate_endpoint, feed="video", size=(65, 48))


def test_a_run_stops_when_the_endpoint_names_another_model(evaluate_endpoint, server):
    server.script = lambda number: completion(model="first" if number < 4 or number > 5 else "second")
    for _ in range(2):
        assert "as first and as second" in stop_of(evaluate_endpoint, concurrency=1)
    assert "Answers kept from before: 3. Asked now: 3." in evaluate_endpoint().lines()
    assert len(server.requests) == 8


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
