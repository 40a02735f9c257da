"""`svlta.diagnose`: the twins, the nine checks, and the folder."""

import json
from functools import cache

import numpy as np
import pyarrow.parquet as pq
import pytest
from conftest import cli, refused
from fakes.patients import Faulty, Reference

import svlta
from svlta.generation.common.splits import split_of
from svlta.generation.planning.families import family

CHECKS = ["frames", "delay", "speed", "verb", "order", "person", "absence", "wording", "appearance"]
TINY = {"frames": 1, "size": (32, 24)}
planned = cache(family)


@pytest.fixture
def quick(monkeypatch):
    """Two stories stand in for all, and nothing is drawn. The slow tests use the real ones."""

    def copied(seed, number):
        renamed = ("id", "first_id", "family_id")
        return [
            row | {name: row[name] and f"{row[name]}-{number}" for name in renamed} for row in planned(0, number % 2)
        ]

    def plain(row, times, size):
        return np.full((len(times), size[1], size[0], 3), 0 if row["black"] else 99, np.uint8)

    monkeypatch.setattr("svlta.evaluation.diagnosis.api.family", copied)
    monkeypatch.setattr("svlta.evaluation.asking.questions.frames", plain)
    return [row for number in range(20) for row in copied(0, number)]


def verdicts(model):
    return {name: check["verdict"] for name, check in svlta.diagnose(model, questions=240, **TINY).checks.items()}


def test_a_model_that_knows_the_truth_passes_every_check(quick):
    assert verdicts(Reference(quick)) == dict.fromkeys(CHECKS, "holds")


@pytest.mark.parametrize("check", CHECKS[1:])
def test_a_planted_fault_fails_its_check_and_no_other(quick, check):
    assert [name for name, verdict in verdicts(Faulty(quick, check)).items() if verdict == "fails"] == [check]


@pytest.mark.parametrize("answer", ["never", "I cannot help.", (0, 999)])
def test_a_model_that_ignores_the_video_fails_frames_and_passes_nothing(quick, answer):
    found = verdicts(lambda: answer)
    assert found.pop("frames") == "fails" and found.pop("absence") == ("fails" if answer == (0, 999) else "unclear")
    assert set(found.values()) == {"unclear"}


@pytest.mark.parametrize(
    ("questions", "answer", "advice"),
    [(12, (0, 1), "96 --questions"), (96, "Bananas.", "cannot be read"), (96, (0, 1), "More --questions")],
)
def test_an_unclear_diagnosis_says_what_would_settle_it(quick, questions, answer, advice):
    assert advice in repr(svlta.diagnose(lambda: answer, questions=questions, **TINY))


def test_a_twin_differs_only_where_its_change_reaches():
    rows = {row["check"]: row for row in reversed(planned(0, 1))}
    first, size = rows[""], (64, 48)
    [(start, end)] = first["spans"]

    def same(twin, time, shift=0):
        return np.array_equal(svlta.frames(first, [time], size), svlta.frames(rows[twin], [time + shift], size))

    middle = round((start + end) / 2)
    assert same("delay", middle, rows["delay"]["duration"] - first["duration"])
    assert same("absence", first["duration"] - 1) or same("absence", 1)
    assert not same("absence", middle) and not same("appearance", middle) and rows["absence"]["spans"] == []
    assert not svlta.frames(rows["frames"], [middle], size).any()
    scale = rows["speed"]["duration"] / first["duration"]
    assert rows["speed"]["spans"][0] == pytest.approx([scale * start, scale * end], abs=0.15)
    assert {rows[name]["query"] for name in ("frames", "delay", "speed", "absence", "appearance")} == {first["query"]}
    assert rows["wording"]["query"] != first["query"] and rows["wording"]["recipe"] == first["recipe"]
    assert {split_of(row["home_id"]) for row in rows.values()} == {"test"}


def test_every_twin_can_be_played():
    # In this family's first story, two people's steps begin together once it is sped up.
    assert all(svlta.steps(row) for row in family(0, 37))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questions": 3}, "12 to"),
        ({"seed": -1}, "seed"),
        ({"black": True}, "no option"),
        ({"batch": 2}, "--batch"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, message, tmp_path):
    with pytest.raises(svlta.SVLTAError, match=message):
        svlta.diagnose(lambda: "", out=tmp_path / "d", **options)
    assert not (tmp_path / "d").exists()


MODEL = """
import pyarrow.parquet as pq
TRUTH = {row["id"]: row["spans"] for row in pq.read_table("d/rows.parquet").to_pylist()}

def answer(id, frames):
    return TRUTH[id] or (1, 2) if frames.any() else "<b>never</b>"
"""


@pytest.mark.slow
def test_the_command_writes_its_rows_first_resumes_and_plays_each_pair(tmp_path, page):
    (tmp_path / "model.py").write_text(MODEL)
    words = "diagnose", "--model", "model.py:answer", "--out", "d", "--frames", 1, "--size", "32x24", "--questions"
    found = json.loads(cli(*words, 96, "--json", "--name", "mine", cwd=tmp_path).stdout)
    assert [name for name in CHECKS if found["checks"][name]["verdict"] == "fails"] == ["absence"]
    assert len(pq.read_table(tmp_path / "d/rows.parquet")) == 96
    assert "asking 0 questions" in cli(*words, 96, cwd=tmp_path).stderr
    assert "another --seed or number of --questions" in refused(*words, 12, cwd=tmp_path)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "d/index.html").as_uri())
    page.wait_for_function("[...document.querySelectorAll('video')].every(video => video.currentTime > 0)")
    assert page.inner_text("h1") == "Diagnosis of mine" and page.locator("video").count() == 18
    assert "with a span in 100% of videos where the event never happens (95% interval" in page.inner_text("li")
    assert "<b>never</b>" in page.inner_text("#frames") and page.evaluate("document.documentElement.scrollWidth") <= 360
