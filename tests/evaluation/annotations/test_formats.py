"""The files and metrics of current projects, and folders that lack some videos."""

import json
import shutil

import numpy as np
import pytest
from conftest import SHARED, needs_shared

import svlta
from svlta.evaluation.annotations.reading import read_annotations
from svlta.generation.video.files import encode

FORMATS = SHARED.parent / "faults/formats"
TINY = {"frames": 2, "size": (16, 16)}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def videos(tmp_path):
    """One file of 12 s, which gets brighter by 20 every second."""
    (tmp_path / "videos").mkdir()
    pictures = (np.full((16, 16, 3), 2 * index, np.uint8) for index in range(120))
    (tmp_path / "videos/garage.mp4").write_bytes(encode(pictures, (16, 16)))
    return tmp_path / "videos"


def written(tmp_path, records):
    (tmp_path / "test.json").write_text(json.dumps(records))
    return tmp_path / "test.json"


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("question_and_answer", [(30, 4.5, 12), (60, 10, 25.5)]),
        ("grounded_questions", [(40, 3, 9.5)]),
        ("nested_clips", [(480, 40, 52.5)]),
    ],
)
def test_each_layout_is_read_and_written_back(name, expected, tmp_path):
    file = read_annotations(FORMATS / f"{name}.json")
    assert [(row["duration"], row["start"], row["end"]) for row in file.rows.to_pylist()] == expected
    (tmp_path / "again.json").write_bytes(file.subset([True] * len(expected)))
    assert read_annotations(tmp_path / "again.json").rows == file.rows


@needs_shared
def test_timechats_and_ego4ds_predictions_are_scored(tmp_path, capsys):
    files = {"annotations": FORMATS / "captions.json", "durations": FORMATS / "captions_durations.csv"}
    assert svlta.score(FORMATS / "captions_predictions.json", **files).mIoU == 50
    results = [{"annotation_uid": "n1", "query_idx": 0, "predicted_times": [[0, 9], [40, 52.5]]}]
    score = svlta.score(written(tmp_path, {"results": results}), annotations=FORMATS / "nested_clips.json")
    assert (score["R1@0.5"], score["R5@0.5"], score["mAP"]) == (0, 100, 50)
    assert "1 records have no query and are left out" in capsys.readouterr().err


@needs_shared
@pytest.mark.slow
def test_the_published_figures_come_out():
    folder = SHARED / "qvhighlights"
    score = svlta.score(folder / "sample_val_preds.jsonl", annotations=folder / "highlight_val_release.jsonl")
    assert [round(score[name], 2) for name in ("mAP", "mAP@0.5", "mAP@0.75", "R1@0.5")] == [32.20, 54.96, 31.01, 53.94]
    assert score.ci["mAP"][0] < 32.2 < score.ci["mAP"][1] and 0 < score.blind_scores["text"]["mAP"] < 10
    folder = SHARED / "vue_tr"
    score = svlta.score(folder / "results_Vidi2.json", annotations=folder / "VUE-TRv2_ground_truth.json")
    assert (score.n, round(score["set_IoU"], 2)) == (1600, 48.27)


def test_several_windows_are_alternatives_for_miou_and_a_set_for_set_iou(tmp_path):
    file = written(tmp_path, [{"qid": 1, "vid": "a", "query": "x", "duration": 9, "glue": [[0, 2], [4, 6]]}])
    score = svlta.score([{"id": 1, "start": 0, "end": 2}], annotations=file)
    assert (score.mIoU, score["set_IoU"]) == (100, 50) and "mAP" not in score
    score = svlta.score([{"id": 1, "ranked": [[7, 9, 0.1], [4, 6, 0.9]]}], annotations=file)
    assert (score.mIoU, score["R5@0.9"], score["mAP"]) == (0, 100, 50) and "set_IoU" not in score


def test_a_clips_frames_come_from_its_place_in_the_file(tmp_path, videos):
    row = {"path": "./videos/garage.mp4", "question": "x", "answer": "1-2", "duration": 12}
    file = written(tmp_path, [row | {"start": None, "end": None}, row | {"start": 5, "end": 9}])
    run = svlta.evaluate(lambda frames: frames.mean(axis=(1, 2, 3)) / 20, annotations=file, videos=videos, **TINY)
    assert [(round(own["start"]), round(own["end"])) for own in run.predictions] == [(0, 6), (5, 7)]


@pytest.mark.parametrize(
    "text", ["film;says;when;secs\na;x;1-3;9\n", '[{"film": "a", "says": "x", "when": [1, 3], "secs": 9}]']
)
def test_an_unknown_layout_lists_its_fields_and_the_user_can_name_them(text, tmp_path):
    (tmp_path / "own").write_text(text)
    with pytest.raises(svlta.SVLTAError, match=r"found are: film, says, when, secs\. .*--fields"):
        svlta.evaluate("blind", annotations="own")
    fields = "video=film,text=says,window=when,duration=secs"
    assert svlta.score([{"id": "a-0", "start": 1, "end": 3}], annotations="own", fields=fields).mIoU == 100


def test_a_file_without_labels_gives_a_submission_and_no_score(tmp_path, videos):
    rows = [{"qid": 7, "vid": "garage", "query": "x"}]
    options = {"annotations": written(tmp_path, rows), "videos": videos, **TINY}
    found = svlta.evaluate(lambda duration: [(6, duration, 0.8), (0, 1, 0.3)], out="run", **options)
    assert "mIoU" not in found
    windows = {"pred_relevant_windows": [[6, 12, 0.8], [0, 1, 0.3]]}
    assert json.loads((tmp_path / found.submission).read_text()) == rows[0] | windows
    with pytest.raises(svlta.SVLTAError, match="no start and end"):
        svlta.score("run", annotations=options["annotations"], videos=videos)
    written(tmp_path, [rows[0] | {"moment": [1, 2]}])
    with pytest.raises(svlta.SVLTAError, match="found are: qid, vid, query, moment"):
        svlta.evaluate(lambda: "", **options)


def test_missing_videos_are_skipped_on_request_and_counted_with_every_score(tmp_path, videos):
    rows = [{"video": name, "text": "x", "start": 0, "end": 6} for name in ("lost", "garage", "lost")]
    options = {"annotations": written(tmp_path, rows), "videos": videos}
    with pytest.raises(svlta.SVLTAError, match="--skip-missing"):
        svlta.evaluate(lambda: "", **options)
    run = svlta.evaluate(lambda duration: (0, duration), skip_missing=True, out="run", **options, **TINY)
    assert (run.n, run.mIoU, run.skipped) == (1, 50, {"videos": 1, "rows": 2, "of_rows": 3})
    again = svlta.score(tmp_path / "run/submission.jsonl", skip_missing=True, **options)
    assert all("2 of its 3 queries were skipped" in text for text in (repr(run), repr(again), run.report.read_text()))
    assert again.mIoU == 50 and "1 video missing" in svlta.compare(run).table()
    with pytest.raises(svlta.SVLTAError, match="partial run"):
        svlta.submit("run", "us/results", dry_run=True)


def test_a_run_that_skipped_videos_asks_only_those_once_they_come(tmp_path, videos):
    rows = [{"video": name, "text": "x", "start": 0, "end": 6} for name in ("late", "garage")]
    folder = shutil.copytree(videos, tmp_path / "growing")
    options = {"annotations": written(tmp_path, rows), "videos": folder, "skip_missing": True, "out": "run", **TINY}

    def whole(duration):
        return 0, duration

    assert svlta.evaluate(whole, **options).n == 1
    shutil.copy(folder / "garage.mp4", folder / "late.mp4")
    run = svlta.evaluate(whole, **options)
    assert (run.n, run.mIoU, run.running["kept"], run.running["asked"]) == (2, 50, 1, 1) and "skipped" not in run


@pytest.mark.parametrize(("in_the_file", "in_the_answer"), [(7.0, 7), (7, 7.0), (7.0, "7")])
def test_a_whole_number_is_the_same_id_with_a_point(in_the_file, in_the_answer, tmp_path):
    file = written(tmp_path, [{"qid": in_the_file, "vid": "a", "query": "x", "duration": 9, "gt": [[1, 2]]}])
    assert svlta.score([{"id": in_the_answer, "spans": [[1, 2]]}], annotations=file).mIoU == 100
