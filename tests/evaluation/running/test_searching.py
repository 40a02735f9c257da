"""The `long` config, and models that choose their frames."""

import json
from collections import Counter

import numpy as np
import pytest
from conftest import cli, refused
from fakes import searcher
from fakes.endpoint import completion

import svlta
from svlta.dataset_card import viewer

SMALL = {"size": (32, 24)}


@pytest.fixture(scope="module")
def long(corpus):
    return corpus.rows("long", "test").to_pylist()


@pytest.fixture(scope="module")
def row(long):
    return min(long, key=lambda row: row["duration"])


def test_each_length_has_the_same_mix_and_each_event_leaves_a_lasting_trace(long):
    mixes = [Counter(row["kind"] for row in long if row["duration"] == 60 * minutes) for minutes in (5, 20, 60, 180)]
    assert all(mix == mixes[0] for mix in mixes) and set(mixes[0]) == {"once", "who", "relative"}
    for row in long:
        handled = [
            step for step in svlta.steps(row) if row["object"] in step.action.split() and "walk" not in step.action
        ]
        later = [step for step in handled if step.start > row["start"]]
        # A thing's trace is where it is put down.
        end = later.pop(0).end if row["verb"] == "grab" else row["end"]
        assert (later[0].start if later else row["duration"]) - end >= row["duration"] / 20


def test_the_budget_is_enforced_bad_requests_are_explained_and_all_are_saved(row, tmp_path):
    told = []

    def model(view, duration):
        assert np.array_equal(view(np.array([0, duration])), svlta.frames(row, [0, duration], (32, 24)))
        for times in ([1, 2, 3], [-1], "5", [float("nan")], [7, 8], [9]):
            try:
                view(times)
            except svlta.SVLTAError as error:
                told.append(str(error))
        return row["spans"]

    run = svlta.evaluate(model, rows=[row], search=4, out=tmp_path, **SMALL)
    expected = ["Only 2 of your 4", "from 0 to 300 seconds", "must be a list", "outside", "Give your answer now"]
    assert len(told) == 5 and all(words in said for words, said in zip(expected, told, strict=True))
    looks = json.loads((tmp_path / "predictions.jsonl").read_text())["looks"]
    assert [look["times"] for look in looks if "refused" not in look] == [[0, 300], [7, 8]] and len(looks) == 7
    assert (run.frames_used, run["refused_requests"], run.horizon) == (4, 5, 5)
    assert "Where it looked" in run.report.read_text()


def stubborn(view):
    while True:
        try:
            view([-1])
        except Exception:
            continue


@pytest.mark.parametrize("model", [lambda view: view(range(100)), stubborn])
def test_a_model_that_does_not_mend_its_request_loses_only_that_question(row, model):
    run = svlta.evaluate(model, rows=[row], search=4, **SMALL)
    assert run.empty == {"after a bad request for frames": 1} and run.frames_used == 0


def test_any_other_model_is_zoomed_for(long, monkeypatch):
    monkeypatch.setattr(
        "svlta.evaluation.asking.search.frames", lambda row, times, size: np.zeros((len(times), 1, 1, 3))
    )
    truth = {row["id"]: row["spans"][0] for row in long}

    def model(id, times, duration):
        """It sees only whether each frame is before, in or after the event."""
        start, end = truth[id]
        if inside := [time for time in times if start <= time < end]:
            half = (times[1] - times[0]) / 2
            return inside[0] - half, inside[-1] + half
        earlier, later = [time for time in times if time < start], [time for time in times if time >= end]
        return max(earlier, default=0), min(later, default=duration)

    run = svlta.evaluate(model, rows=long, search=64)
    assert run.protocol["model"]["searches_by"] == "zoom" and run.horizon == 180
    assert all(32 < sum(len(look["times"]) for look in own["looks"]) <= 64 for own in run.predictions)


def test_an_endpoint_gets_view_as_a_tool(row, server):
    def call(arguments):
        return completion(
            None, "tool_calls", tool_calls=[{"id": "c", "function": {"name": "view", "arguments": arguments}}]
        )

    replies = [call("{oops"), call('{"times": [1, 2, 3]}'), call('{"times": [4, 5.5]}'), completion("4 - 6 seconds")]
    server.script = lambda number: replies[number - 1]
    address = f"http://127.0.0.1:{server.server_port}/v1"
    run = svlta.evaluate("openai:m", base_url=address, rows=[row], search=2, **SMALL)
    first, *_, last = server.requests
    assert first["tools"][0]["function"]["name"] == "view" and "image_url" not in json.dumps(first)
    told = [message["content"] for message in last["messages"] if message["role"] == "tool"]
    assert "must be a list" in told[0] and "Only 2" in told[1] and last["tool_choice"] == "none"
    assert [part.get("text", "") for part in last["messages"][-1]["content"]][2:] == ["Frame at 5.5 seconds:", ""]
    assert run.predictions[0]["answer"] == "4 - 6 seconds" and run.frames_used == 2


def test_the_horizon_ends_at_the_first_length_that_fails(long):
    def horizon(*known):
        answers = [{"id": row["id"], "spans": row["spans"] if row["duration"] / 60 in known else []} for row in long]
        return svlta.score(answers, long).horizon

    assert [horizon(5, 20, 60, 180), horizon(5, 20, 180), horizon(20, 60, 180)] == [180, 20, 0]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (lambda view: "", {}, "--search N"),
        (lambda view: "", {"search": 4, "frames": 8}, "leave out --frames"),
        (lambda view: "", {"search": 0}, "Bad option"),
        ("blind", {"search": 4}, "shown frames"),
    ],
)
def test_options_that_do_not_go_together_are_refused(row, model, options, message):
    with pytest.raises(svlta.SVLTAError, match=message):
        svlta.evaluate(model, rows=[row], **options)


@pytest.mark.slow
def test_a_searcher_finds_what_it_is_asked_at_every_length(long):
    by_id = {row["id"]: row for row in long}
    run = svlta.evaluate(lambda id, view: searcher.search(by_id[id], view), rows=long, search=64, size=(16, 16))
    assert run.horizon == 180 and run.mIoU > 70


@pytest.mark.slow
def test_a_search_works_on_real_videos_and_a_local_model(filmed):
    from fakes.tiny_models import tiny

    options = {"annotations": filmed / "test.txt", "durations": filmed / "lengths.csv", "videos": filmed / "videos"}
    run = svlta.evaluate(lambda view: (0, len(view([0.5, 1.5]))), search=2, **options, **SMALL)
    assert [own["end"] for own in run.predictions] == [2, 2, 2]
    run = svlta.evaluate(tiny("Qwen3-VL"), search=8, max_new_tokens=2, size=(64, 64), **options)
    assert run.protocol["model"]["fed_as"] == "images" and run.frames_used >= 4


@pytest.mark.slow
def test_like_budgets_rank_together_and_only_a_stretch_is_played(work, monkeypatch):
    monkeypatch.setattr(viewer, "SIZE", (32, 24))
    (work / "m.py").write_text("def answer(view):\n    view([0])\n    return 1, 2\n\ndef even():\n    return 3, 4")
    for name, model, words in (
        ("a", "answer", "--search 2"),
        ("b", "even", "--frames 2"),
        ("c", "answer", "--search 1"),
    ):
        usual = "--config", "long", "--size", "32x24", "--out", f"runs/{name}"
        assert "no horizon" in cli("eval", "--model", f"m.py:{model}", *words.split(), *usual, cwd=work).stdout
    cli("leaderboard", "runs", "--out", "board", cwd=work)
    tables = (work / "board/index.html").read_text().split("frames a question")[1:]
    assert [table.count("<button>m.py:") for table in tables] == [2, 1]
    row = max(svlta.evaluate("blind", "long", data=work / "svlta").predictions, key=lambda own: own["end"])
    cli("show", row["id"], cwd=work)
    [clip] = (work / "show/videos").glob("*.mp4")
    start, end = map(int, clip.stem.split("-")[1:3])
    assert end - start < 50
    assert "--search" in refused("eval", "--model", "m.py:answer", "--config", "long", "--out", "d", cwd=work)
