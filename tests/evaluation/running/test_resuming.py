"""A run belongs to one model and one set of inputs."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import svlta
from svlta.evaluation.runs.eval_set import EvalSet
from svlta.generation.video.files import encode

MODELS = """
import json, random, sys
from pathlib import Path

def weighted(duration):
    return 0, duration * json.loads(Path("weights.json").read_text())

def samples(duration):
    return 0, duration * random.random()

def bright(frames, times):
    lit = [time for time, frame in zip(times, frames) if frame.mean() > 100]
    return lit[0], lit[-1] + times[1]

def returns():
    return RETURNED
"""
HEADER = "video,start,end,duration,text\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("models.py").write_text(MODELS)
    Path("weights.json").write_text("0.5")
    Path("labels.csv").write_text(f"{HEADER}v1,2,6,10,a light turns on\nv1,7,9,10,it is dark again")
    film("videos/v1.mp4", 2, 6)
    return tmp_path


def film(path, start, end, seconds=10):
    pictures = (np.full((16, 16, 3), 255 * (start <= index / 10 < end), np.uint8) for index in range(10 * seconds))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(encode(pictures, (16, 16)))


def rows_of(labels="labels.csv"):
    return EvalSet.chosen(annotations=labels, videos="videos").rows


def run(function, labels="labels.csv", out="run", **options):
    model = f"models.py:{function}"
    return svlta.evaluate(model, annotations=labels, videos="videos", frames=10, size=(16, 16), out=out, **options)


def counts(result):
    return result["running"]["kept"], result["running"]["asked"]


def test_new_weights_behind_the_same_code_are_noticed(here):
    first = run("weighted")
    assert (counts(first), counts(run("weighted"))) == ((0, 2), (2, 0))
    Path("weights.json").write_text("0.9")
    with pytest.raises(svlta.SVLTAError, match=r"0 to 5 s, and now gives 0 to 9 s.*--keep-answers.*--overwrite"):
        run("weighted")
    assert json.loads(Path("run/result.json").read_text())["mIoU"] == first["mIoU"]
    fresh = run("weighted", overwrite=True)
    assert counts(fresh) == (0, 2) and fresh["mIoU"] == run("weighted", out="other")["mIoU"] != first["mIoU"]


def test_a_model_that_samples_resumes_on_the_users_word(here):
    first = run("samples")
    with pytest.raises(svlta.SVLTAError, match="--keep-answers"):
        run("samples")
    assert run("samples", keep_answers=True)["mIoU"] == first["mIoU"]


def test_another_video_under_the_same_name_is_noticed(here):
    assert run("bright")["mIoU"] == 50
    film("videos/v1.mp4", 7, 9)
    with pytest.raises(svlta.SVLTAError, match="other files or features for 1 video,"):
        run("bright", keep_answers=True)
    run("bright", out="other")
    assert "video files or features" in svlta.compare("run", "other")["protocols_differ_in"]


def test_a_video_that_is_much_shorter_than_its_annotation_is_not_scored(here):
    film("videos/v1.mp4", 2, 3, seconds=3)
    with pytest.raises(svlta.SVLTAError, match=r"v1\.mp4.*\nNothing was scored"):
        run("bright")


@pytest.mark.parametrize("other", ["videos/flow/v1.mp4", "videos/v1.mkv"])
def test_an_ambiguous_name_is_refused_with_both_files(other, here):
    film(other, 0, 1)
    with pytest.raises(svlta.SVLTAError, match="could be") as refusal:
        rows_of()
    assert other in str(refusal.value) and "videos/v1.mp4" in str(refusal.value)


def test_an_exact_name_wins_and_one_file_never_serves_two_videos(here):
    Path("labels.csv").write_text(f"{HEADER}v1,2,6,10,a\nv_v1,2,6,10,b")
    with pytest.raises(svlta.SVLTAError, match="could be the video v1 or v_v1"):
        rows_of()
    film("videos/v_v1.mp4", 0, 1)
    assert rows_of()["video"].to_pylist() == ["videos/v1.mp4", "videos/v_v1.mp4"]


def test_answers_are_not_scored_on_the_same_rows_in_another_order(here):
    run("bright")
    header, *lines = Path("labels.csv").read_text().splitlines()
    Path("reordered.csv").write_text("\n".join([header, *lines[::-1]]))
    with pytest.raises(svlta.SVLTAError, match="another question"):
        svlta.score(shutil.copy("run/predictions.jsonl", "copy.jsonl"), annotations="reordered.csv")


def test_files_that_differ_in_a_second_window_are_told_apart(here):
    for name, second in (("a", [0, 1]), ("b", [8, 9])):
        row = {"vid": "v1", "query": "A light.", "duration": 10, "relevant_windows": [[2, 6], second]}
        Path(f"{name}.jsonl").write_text(json.dumps(row))
        run("bright", f"{name}.jsonl", name)
    with pytest.raises(svlta.SVLTAError, match="other labels"):
        svlta.compare("a", "b")
    with pytest.raises(svlta.SVLTAError, match=r"data\.windows"):
        run("bright", "b.jsonl", "a")


def test_a_finished_run_without_its_logs_is_still_that_run(here):
    run("weighted")
    shutil.rmtree("run/answers")
    with pytest.raises(svlta.SVLTAError, match=r"model\.name"):
        run("bright")
    assert counts(run("weighted")) == (2, 0)


def test_a_blind_run_can_raise_its_limit(here, corpus):
    for limit in (5, 50, None):
        result = svlta.evaluate("blind", "needle", data=corpus.folder, limit=limit, out="run")
        assert result["mIoU"] == pytest.approx(max(result["blind"].values()))


def test_a_pair_is_seconds_whatever_the_unit_and_the_run_says_so(here):
    Path("models.py").write_text(MODELS.replace("RETURNED", "(2, 6)"))
    assert run("returns", unit="percent")["mIoU"] == 50
    assert "2 answers were pairs of numbers, which are always seconds" in Path("run/report.html").read_text()


@pytest.mark.parametrize("returned", ["(False, True)", "b'12'", "{1, 2}", "{1: 0, 2: 0}", "(1, 2, 3)", "sys.exit(0)"])
def test_what_is_no_pair_of_seconds_is_an_error(returned, here):
    Path("models.py").write_text(MODELS.replace("RETURNED", returned))
    with pytest.raises(svlta.SVLTAError, match=r"a pair of seconds|SystemExit"):
        run("returns")
