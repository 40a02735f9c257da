"""Running a model: the loop, the run folder, the report and the comparison."""

import json
import subprocess
import time

import pytest
from conftest import BIN, ROOT, cli, refused, run, two_processes

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.routes import PRESETS, resolve
from svlta.generation.common.release import LOOK

CHECKED_AGAIN = 5
MODELS = """
import hashlib, json, os, time
import svlta
from svlta.generation.corpus.reader import Corpus

TRUTH = {(row["query"], row["duration"]): row for row in Corpus.open("svlta").rows("qa", "test").to_pylist()}

def note(*values):
    with open("asked.jsonl", "a") as log:
        log.write(json.dumps(values) + "\\n")

def oracle(frames, times, duration, query, prompt):
    row = TRUTH[query, duration]
    assert (frames == svlta.frames(row, times, frames.shape[2:0:-1])).all()
    frames[:] = 0
    note(row["id"], times, prompt)
    return row["start"], row["end"]

def looks(frames, query, duration):
    note(query, duration)
    time.sleep(float(os.environ.get("PAUSE", 0)))
    end = 1 + int(hashlib.sha256(frames.tobytes()).hexdigest(), 16) % 300
    return f"From 0 to {end} seconds"

def overshoots(duration):
    return f"From 0 to {duration + 5} seconds <img src=x onerror=alert(1)>"

def constant(**given):
    print("chatter")
    return "Frames 1 to 3"

def broken(query):
    return 1 / 0

def vague(query):
    return 12.5
"""


@pytest.fixture
def work(work):
    (work / "models.py").write_text(MODELS)
    return work


def words(function, out="run", *more, limit=24):
    return (
        *f"--model models.py:{function} --config qa --limit {limit} --frames 4 --size 64x48 --out {out}".split(),
        *more,
    )


def evaluate(work, *given, **named):
    return json.loads(cli("eval", *words(*given, **named), "--json", cwd=work).stdout)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_function_gets_the_true_frames_times_and_prompt(work, rows, corpus):
    # As a program, so that workers draw the frames.
    result = json.loads(run("svlta", "eval", *words("oracle"), "--json", cwd=work).stdout)
    assert (result["n"], result["mIoU"]) == (24, 100)
    asked = {name: rest for name, *rest in lines(work / "asked.jsonl")}
    for row in rows[:24]:
        times, prompt = asked[row["id"]]
        assert times == [index * row["duration"] / 4 for index in range(4)]
        assert (
            prompt == f"Which time period does the event '{row['query'][:-1]}' appear in the video? "
            "Please return its start time and end time."
        )
    protocol = result["protocol"]
    assert (protocol["data"]["corpus"], protocol["data"]["look"]) == (corpus.manifest.stream("qa").fingerprint, LOOK)
    assert (protocol["asking"]["frames"], protocol["asking"]["size"]) == (4, [64, 48])
    assert {"svlta", "panda3d"} <= result["versions"].keys() and str(work) not in json.dumps(result)


def test_raw_answers_are_kept_and_rescored_without_the_model(work, rows):
    result = evaluate(work, "constant", "run", "--unit", "frames")
    assert {line["answer"] for line in lines(work / "run/predictions.jsonl")} == {"Frames 1 to 3"}
    rescored = json.loads(cli("score", "run", "--config", "qa", "--limit", 24, "--json", cwd=work).stdout)
    assert rescored.items() <= result.items() and result["answers"]["parsed"] == 24


def test_a_killed_run_resumes_without_asking_twice(work):
    command = [BIN / "svlta", "eval", *map(str, words("looks"))]
    with subprocess.Popen(command, cwd=work, env={"PAUSE": "0.1"}, stderr=subprocess.DEVNULL) as process:
        while sum(log.read_text().count("\n") for log in work.glob("run/answers/*")) < 8:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    (log,) = work.glob("run/answers/*")
    saved = len(lines(log))
    with log.open("a") as file:
        file.write('{"id": "torn')
    (work / "asked.jsonl").unlink()
    assert "frames is 4, not 8" in refused("eval", *words("looks"), "--frames", 8, cwd=work)
    assert "model.name" in refused("eval", *words("constant"), cwd=work)
    running = evaluate(work, "looks")["running"]
    assert (running["kept"], running["asked"]) == (saved, 24 - saved)
    assert len(lines(work / "asked.jsonl")) == 24 - saved + CHECKED_AGAIN
    evaluate(work, "looks", "run", "--keep-answers", limit=30)
    assert len(lines(work / "asked.jsonl")) == 30 - saved + CHECKED_AGAIN
    evaluate(work, "looks", "fresh", limit=30)
    assert lines(work / "run/predictions.jsonl") == lines(work / "fresh/predictions.jsonl")


@pytest.mark.slow
def test_one_process_and_two_give_the_same_predictions(work):
    evaluate(work, "looks", "one", limit=7)
    (work / "asked.jsonl").unlink()
    run(*two_processes(), ROOT / "evaluation/run.py", *words("looks", "two", limit=7), cwd=work)
    processes = json.loads((work / "two/result.json").read_text())["running"]["processes"]
    assert processes == len(list(work.glob("two/answers/*"))) == 2
    assert (work / "one/predictions.jsonl").read_text() == (work / "two/predictions.jsonl").read_text()
    assert len(lines(work / "asked.jsonl")) == 7


def test_the_report_shows_frames_and_keeps_markup_as_text(work, page):
    result = evaluate(work, "overshoots")
    page.goto((work / "run/report.html").as_uri())
    text = page.inner_text("body")
    assert "<img src=x onerror=alert(1)>" in text and f"{result['mIoU']:.1f}" in text and "By verb" in text
    assert (
        page.evaluate("[...document.images].every(image => image.naturalWidth === 240) && document.images.length") >= 32
    )
    assert result["answers"]["clipped"] == 24 and sum(group["n"] for group in result["by"]["position"].values()) == 24


def test_comparing_is_paired_and_names_what_differs(work):
    assert "It beats the best blind baseline" in cli("eval", *words("oracle", "oracle", limit=40), cwd=work).stdout
    evaluate(work, "looks", "looks", limit=45)
    found = json.loads(cli("compare", "oracle", "looks", "--json", cwd=work).stdout)
    assert found["n"] == 40 and found["p"]["mIoU"] < 0.01 and found["ci"]["mIoU"][0] > 50
    assert "model.name" in found["protocols_differ_in"]
    assert "Neither is clearly better: +0.0" in cli("compare", "looks", "looks", cwd=work).stdout
    cli("eval", "--model", "blind", "--config", "needle", "--out", "needle", cwd=work)
    assert "different questions" in refused("compare", "looks", "needle", cwd=work)
    assert "not a finished run" in refused("compare", "looks", "svlta", cwd=work)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (words("broken"), "at line 33: ZeroDivisionError"),
        (words("vague"), "text or a pair of seconds"),
        (words("absent"), "no function 'absent'"),
        (words("looks", "run", "--prompt", "When?"), "must contain {query}"),
        (words("looks", "run", "--column", "start"), "no text column 'start'"),
        (words("looks", "run", "--unit", "hours"), "unit"),
        (words("looks", "run", "--frames", 0), "frames"),
        (words("looks", "run", "--base-url", "http://localhost"), "is for openai models"),
        (("--preset", "timechat", "--config", "qa", "--out", "run"), "FILE.py:FUNCTION"),
    ],
)
def test_mistakes_are_named(given, cause, work):
    assert cause in refused("eval", *given, cwd=work)


def test_somebody_elses_predictions_are_not_overwritten(work):
    (work / "predictions.jsonl").write_text("mine")
    assert "did not write" in refused("eval", *words("looks", "."), cwd=work)
    assert (work / "predictions.jsonl").read_text() == "mine"


def test_the_eleven_presets_take_the_route_that_they_name():
    assert len(PRESETS) == 11
    for name, preset in PRESETS.items():
        choice, asking = resolve({} if "model" in preset else {"model": "theirs.py:answer"}, name)
        assert (choice.route, asking.frames) == (preset["route"], preset["frames"])
    assert resolve({}, "gemini-1.5-pro")[1].times(2.5) == [0, 1, 2]
    assert resolve({"frames": 2}, "gemini-1.5-pro")[1].times(100) == [0, 50]


def test_a_prompt_may_hold_braces_and_a_query_stays_text(short_row):
    asking = Asking(prompt='{n_frames} frames. Find "{query}" as {"start": 1}')
    assert (
        asking.prompt_for(short_row | {"query": "{duration} {0}."})
        == '32 frames. Find "{duration} {0}" as {"start": 1}'
    )
