import json
import math

import pytest
from conftest import cli, refused, run
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import svlta


def row(name, start=10.0, end=20.0, video=None, action="grab milk"):
    return {
        "id": name,
        "video_id": video or name,
        "start": start,
        "end": end,
        "duration": 40.0,
        "action": action,
        "verb": "grab",
    }


def write_lines(path, records, **options):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), **options)


def test_scores_worked_out_by_hand():
    predictions = [
        {"id": "exact", "start": 10, "end": 20},
        {"id": "half", "answer": "From 15 to 20 seconds."},
        {"id": "long", "start": 99, "end": 0},
        {"id": "refusal", "answer": "I cannot tell."},
        {"id": "nan", "start": float("nan"), "end": 3},
    ]
    found = svlta.score(predictions, [row(name) for name in ("exact", "half", "long", "refusal", "nan", "absent")])
    assert [found[name] for name in ("R1@0.1", "R1@0.5", "R1@0.7", "mIoU")] == pytest.approx(
        [50, 100 / 3, 100 / 6, 175 / 6]
    )
    assert found["answers"] == {"parsed": 2, "clipped": 1, "refused": 1, "unreadable": 1, "missing": 1}
    assert found["blind"] == pytest.approx({"whole_video": 25, "text": 100, "text_duration": 100})


@pytest.mark.parametrize(("start", "end"), [(math.inf, 10), (10, math.inf), (-math.inf, 20)])
def test_a_time_that_overflowed_is_not_clipped_into_a_span(start, end):
    found = svlta.score([{"id": "a", "start": start, "end": end}], [row("a")])
    assert (found.mIoU, found.answers["unreadable"]) == (0, 1)


def test_where_the_event_always_happens_never_is_a_refusal_and_a_list_is_no_choice():
    predictions = [{"id": "never", "answer": "Never."}, {"id": "list", "answer": "- 30 - 34 s\n- 10 - 20 s"}]
    found = svlta.score(predictions, [row("never"), row("list")])
    assert found["answers"] == {"parsed": 0, "clipped": 0, "refused": 1, "unreadable": 1, "missing": 0}


@given(st.integers(0, 200), st.integers(1, 20), st.sampled_from([1, 3, 5, 7, 9]))
def test_an_iou_exactly_on_a_threshold_counts(start, length, tenths):
    truth = row("a", start / 10, (start + 10 * length) / 10)
    prediction = {"id": "a", "start": start / 10, "end": (start + tenths * length) / 10}
    assert svlta.score([prediction], [truth])[f"R1@0.{tenths}"] == 100


def test_intervals_resample_videos_and_not_rows():
    def width(video_of):
        rows = [row(str(index), video=video_of(index)) for index in range(400)]
        low, high = svlta.score([{"id": index, "start": 10, "end": 20} for index in range(200)], rows)["ci"]["mIoU"]
        return high - low

    assert width(str) == pytest.approx(2 * 1.96 * 50 / 400**0.5, rel=0.1)
    assert width(lambda index: str(index // 16)) == pytest.approx(2 * 1.96 * 50 / 25**0.5, rel=0.1)


def test_a_blind_baseline_never_learns_from_the_video_that_it_answers():
    rows = [
        row(f"{index}-{copy}", 4 * index, 4 * index + 4, str(index), str(index))
        for index in range(10)
        for copy in (0, 1)
    ]
    predictions = [{"id": "0-0", "answer": ""}]
    assert svlta.score(predictions, rows)["blind"]["text"] < 11
    assert svlta.score(predictions, rows, fit=rows)["blind"]["text"] == pytest.approx(100)


@pytest.mark.parametrize(
    "launcher",
    [
        ("svlta", "eval"),
        ("accelerate", "launch", "-m", "svlta", "eval"),
    ],
)
def test_the_blind_model_scores_what_its_baseline_does(launcher, work, rows):
    assert "does not beat" in run(*launcher, "--model", "blind", "--config", "qa", "--out", "run", cwd=work).stdout
    result = json.loads((work / "run/result.json").read_text())
    rescored = json.loads(cli("score", "run/predictions.jsonl", "--config", "qa", "--json", cwd=work).stdout)
    assert rescored.items() <= result.items() and rescored["n"] == len(rows)
    assert result["mIoU"] == pytest.approx(max(result["blind"].values()))


def test_a_file_as_windows_saves_it_scores_the_same(tmp_path, rows):
    records = [{"ID": row["id"], "Start": str(row["start"]), "End": row["end"]} for row in rows]
    write_lines(tmp_path / "p.jsonl", records, encoding="utf-8-sig", newline="\r\n")
    assert svlta.score(tmp_path / "p.jsonl", rows)["mIoU"] == 100
    (tmp_path / "p.json").write_text(json.dumps(records, indent=2), encoding="utf-8-sig", newline="\r\n")
    assert svlta.score(tmp_path / "p.json", rows)["mIoU"] == 100


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (['{"id": "ID", "start": 1, "end": 2}'] * 2, "line 2: duplicate id"),
        (['{"id": "stranger", "start": 1, "end": 2}'], "unknown id, such as 'stranger'"),
        (['{"id": "ID", "start": 1}'], "both `start` and `end`"),
        (['{"id": "ID", "start": "soon", "end": 2}'], "line 1: start"),
        (["", '{"id": "ID", "sta'], "line 2"),
        (["[" * 100_000], "line 1"),
        ([], "no predictions"),
    ],
)
def test_bad_predictions_are_named(lines, cause, work, rows):
    (work / "p.jsonl").write_text("\n".join(lines).replace("ID", rows[0]["id"]))
    assert cause in refused("score", "p.jsonl", "--config", "qa", cwd=work)


@pytest.fixture(scope="module")
def dataset(rows):
    return Dataset.from_list(rows[:30])


@pytest.mark.parametrize("answer", ["I do not know.", "", None])
@pytest.mark.parametrize("columns", [None, ["id", "start", "end"]])
def test_an_answer_that_is_added_to_the_rows_is_scored_and_their_labels_are_not(answer, columns, dataset, tmp_path):
    answered = (dataset.select_columns(columns) if columns else dataset).map(lambda _: {"answer": answer})
    write_lines(tmp_path / "p.jsonl", answered)
    assert svlta.score(answered, dataset)["mIoU"] == svlta.score(tmp_path / "p.jsonl", dataset)["mIoU"] == 0


@pytest.mark.parametrize(
    "added", [{}, {"prediction": "No idea."}, {"pred_start": 0, "pred_end": 1}, {"mine": "No idea."}, {"start_": 1}]
)
def test_labels_beside_an_output_that_is_not_read_are_refused(added, dataset):
    narrow = dataset.select_columns(["id", "start", "end", "query"])
    for records in (dataset, narrow):
        with pytest.raises(svlta.SVLTAError, match="in `answer`"):
            svlta.score([record | added for record in records], dataset)


def test_spans_that_replace_the_labels_are_scored_unless_one_is_left(dataset):
    whole = [record | {"start": 0, "end": record["duration"]} for record in dataset]
    score = svlta.score(whole, dataset)
    assert score["mIoU"] == pytest.approx(score["blind"]["whole_video"])
    with pytest.raises(svlta.SVLTAError, match="own labels"):
        svlta.score([dataset[0], *whole[1:]], dataset)


@pytest.mark.parametrize("column", ["start", "end", "duration"])
def test_labels_must_be_those_of_the_recipe(column, rows):
    changed = [rows[0] | {column: rows[0][column] + 0.1}, *rows[1:5]]
    with pytest.raises(svlta.SVLTAError, match=f"Row {rows[0]['id']} .* its recipe does not"):
        svlta.score([{"id": rows[0]["id"], "answer": ""}], changed)


def test_long_answers_that_begin_alike_are_not_one_answer():
    predictions = [{"id": name, "answer": "I looked. " * 20 + name} for name in "abcdefgh"]
    assert svlta.score(predictions, [row(name) for name in "abcdefgh"])["commonest"]["share"] == 12.5


def test_the_parser_is_given_the_rows_query():
    timeline = "From 0 to 10 s, the man opens the fridge. From 10 to 20 s, the man grabs the milk."
    assert (
        svlta.score([{"id": "a", "answer": timeline}], [row("a") | {"query": "The man grabs the milk."}])["mIoU"] == 100
    )
