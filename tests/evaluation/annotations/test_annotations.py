"""Other people's datasets: reading, debiasing, scoring and exporting."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st

import svlta
from svlta.evaluation.annotations.reading import read_annotations
from svlta.evaluation.annotations.tagging import verb_and_object
from svlta.evaluation.annotations.writing import FORMATS
from svlta.evaluation.scoring.blind import blind_scores

TEXT = "a person opens the door."
PLAIN = {"video": "v1", "start": 5.0, "end": 15.0, "duration": 30.0, "text": TEXT}
HEADER = "video,start,end,duration,text\n"
FILES = {
    "charades": f"v1 5.0 15.0##{TEXT}\n\n",
    "activitynet": json.dumps({"v1": {"duration": 30, "timestamps": [[5, 15]], "sentences": [f" {TEXT}"]}}, indent=1),
    "charades-cd": json.dumps(
        {"v1": {"video_duration": 30, "decode_fps": 25, "timestamps": [[5, 15]], "sentences": [TEXT]}}
    ),
    "tacos": json.dumps({"v1": {"fps": 20, "num_frames": 600, "timestamps": [[100, 300]], "sentences": [TEXT]}}),
    "qvhighlights": json.dumps(
        {"qid": 0, "vid": "v1", "query": TEXT, "duration": 30, "relevant_windows": [[0, 2], [5, 15]]}
    ),
    "tvr": json.dumps({"desc_id": 7, "vid_name": "v1", "desc": TEXT, "duration": 30, "ts": [5, 15]}) + "\n",
    "didemo": json.dumps([{"video": "v1", "description": TEXT, "num_segments": 6, "times": [[0, 5], [1, 2], [1, 2]]}]),
    "authors": json.dumps([{"vid": "v1", "sentence": TEXT, "duration": 30, "timestamp": [5, 15]}]),
    "json lines": json.dumps(PLAIN),
    "csv": f"{HEADER}v1,5,15.0,30,{TEXT}",
    "spreadsheet": f'\ufeffTitle\r\n\r\nText; Video;START;End;Duration (s);\r\n;;\r\n"{TEXT}";v1;5,0;15,00;30;\r\n',
    "tabs and clocks": f"video\tstart\tend\tduration\ttext\nv1\t00:00:05\t0:15\t30\t{TEXT}\n",
}


def read(folder, content, durations="id,subject,length\nv1,x,30\n"):
    (folder / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "durations").write_text(durations)
    return read_annotations(folder / "file", folder / "durations")


@pytest.mark.parametrize("name", [*FILES, "parquet"])
def test_every_format_gives_the_same_row_and_writes_it_back(name, tmp_path):
    parquet = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([PLAIN]), parquet)
    file = read(tmp_path, FILES.get(name, parquet.getvalue()))
    expected = {"video_id": "v1", "start": 5, "end": 15, "duration": 30, "query": TEXT, "action": "open door"}
    assert file.rows.select(list(expected)).to_pylist() == [expected]
    assert read(tmp_path, file.container.subset([True])).rows == file.rows


def test_dirt_is_counted_and_no_row_is_dropped(tmp_path):
    file = read(tmp_path, "".join(f"v1 {span}##{TEXT}\n" for span in ("-1 4", "20 31", "9 9", "9 3", "35 40")))
    assert [(row["start"], row["end"]) for row in file.rows.to_pylist()] == [(0, 4), (20, 30), (9, 9), (9, 9), (30, 30)]
    assert file.faults == {
        "start before their video": 1,
        "end after their video": 2,
        "have no positive length": 2,
        "lie outside their video": 1,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILES["activitynet"][:-20], "line 11.*cut short"),
        (FILES["tvr"] + FILES["tvr"][:-9], "line 2: the JSON is cut short"),
        ("Dear diary,\ntoday I labelled videos.", "unknown format"),
        ("", "unknown format"),
        ("[]", "no annotations"),
        (f"v1 1 2##{TEXT}\nv2 1 2##{TEXT}", "line 2: the duration of v2 is missing"),
        (f"v1 1 2##{TEXT}\nv1 1", "line 2: expected `VIDEO"),
        (f"{HEADER}v1,soon,2,30,x", "line 2: the start is not a number: 'soon'"),
        (f"{HEADER}v1,1,2,30,x\nTotal,1,2,30,", "line 3: .*totals"),
        (f"{HEADER}v1,nan,2,30,x", "not a number"),
        (f"{HEADER}v1,1,2,0,x", "duration of v1 is 0"),
        (f"{HEADER}v1,1,5,2,5,30,x", "7 cells"),
        (f'{HEADER}v1,1,2,30,"cut', "line 2 is cut short"),
        (f'{HEADER}v1,1.5,2,"1,234",x', "decimal mark or a thousands mark"),
        (FILES["csv"].encode("utf-16"), "not UTF-8"),
        (b"PAR1 and no more", "Parquet"),
        ("[" + "{" * 100_000, "JSON"),
        ('{"v1": {"duration": 9, "timestamps": [[1, 2]], "sentences": []}}', "video v1: .*one length"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_named_with_its_row_and_cause(content, cause, tmp_path):
    with pytest.raises(svlta.SVLTAError, match=f"file.*{cause}"):
        read(tmp_path, content)


@given(st.sampled_from(list(FILES.values())), st.data())
def test_any_damage_is_read_or_refused(tmp_path_factory, content, data):
    cut = data.draw(st.integers(0, len(content)))
    damaged = (
        content[:cut] + data.draw(st.text('[]{}",;:#-1 \n', max_size=2)) + content[cut + data.draw(st.integers(0, 9)) :]
    )
    try:
        rows = read(tmp_path_factory.getbasetemp(), damaged).rows.to_pylist()
    except svlta.SVLTAError as error:
        assert "file" in str(error)
    else:
        assert all(0 <= row["start"] <= row["end"] <= row["duration"] for row in rows)


@given(
    st.sampled_from(",;\t"),
    st.booleans(),
    st.lists(st.integers(1, 99_999), min_size=1, max_size=5),
    st.text('ab ,;"\n', max_size=8),
)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path_factory, separator, commas, ends, text):
    saved = io.StringIO()
    lines = [["v", "0", f"{end / 100:.2f}".replace(".", "," if commas else "."), "1000", text] for end in ends]
    csv.writer(saved, delimiter=separator).writerows([HEADER.strip().split(","), *lines])
    assert read(tmp_path_factory.getbasetemp(), saved.getvalue()).rows["end"].to_pylist() == [end / 100 for end in ends]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("person drinks from a coffee cup.", ("drink", "cup")),
        ("A man is seen sitting on the chairs", ("sit", "chair")),
        ("She took a book and left", ("take", "book")),
        ("A woman is making sandwiches", ("make", "sandwich")),
        ("He carries the glasses", ("carry", "glass")),
        ("They washed a dress", ("wash", "dress")),
        ("", ("", "")),
    ],
)
def test_verbs_and_objects(text, expected):
    assert verb_and_object(text) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_audits_to_the_same_figures(format, corpus, tmp_path):
    *durations, path = svlta.export("default", format, split="train", data=corpus.folder, out=tmp_path / "train.txt")
    found = svlta.audit(path, durations=durations[0] if durations else None)
    rows = corpus.rows("default", "train")
    assert found.n == len(rows)
    assert found.tjsd == pytest.approx(svlta.tjsd(rows))
    assert found.blind == pytest.approx(blind_scores(rows, None))
    assert "tagger" not in str(found.notes)


def test_debias_keeps_the_inputs_own_lines_and_never_overwrites_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"v{index},{0 if index % 2 else index % 27},{index % 27 + 2.5},30,{TEXT}\n" for index in range(400)]
    (tmp_path / "in.csv").write_text(HEADER + "".join(lines))
    found = svlta.debias("in.csv", 0.3, out="out.csv")
    header, *kept = (tmp_path / "out.csv").read_text().splitlines(keepends=True)
    assert header == HEADER
    assert kept == [line for line in lines if line in kept]
    assert 280 <= len(kept) == found.after["n"] < 400
    assert svlta.audit("out.csv").tjsd == found.after["tjsd"]
    assert found.after["tjsd"]["process"] < found.before["tjsd"]["process"]
    (tmp_path / "link.csv").symlink_to("in.csv")
    with pytest.raises(svlta.SVLTAError, match="is an input"):
        svlta.debias("in.csv", 0.3, out="link.csv")
    with pytest.raises(svlta.SVLTAError, match="--rate"):
        svlta.debias("in.csv", 30, out="x.csv")


def test_any_model_runs_on_real_videos_and_a_bad_one_loses_nothing(filmed, monkeypatch):
    def answer(frames, duration):
        assert frames.shape == (4, 48, 48, 3)
        return 0, duration

    monkeypatch.chdir(filmed)
    options = {"annotations": "test.txt", "durations": "lengths.csv", "frames": 4, "size": (48, 48), "out": "run"}
    with pytest.raises(svlta.SVLTAError, match="--videos"):
        svlta.evaluate(answer, **options)
    video = min((filmed / "videos").rglob("*.mp4"))
    whole = video.read_bytes()
    video.write_bytes(b"broken")
    with pytest.raises(svlta.SVLTAError, match=video.name):
        svlta.evaluate(answer, videos="videos", **options)
    video.write_bytes(whole)
    result = svlta.evaluate(answer, videos="videos", **options)
    assert result.mIoU == pytest.approx(result.blind["whole_video"])
    assert len(list(filmed.glob("run/answers/*"))) == 2


@needs_shared
def test_the_published_scores_of_a_qvhighlights_submission():
    predictions = SHARED / "qvhighlights/sample_val_preds.jsonl"
    annotations = SHARED / "qvhighlights/highlight_val_release.jsonl"
    found = svlta.score(predictions, annotations=annotations)
    assert [round(found[name], 2) for name in ("n", "R1@0.5", "R1@0.7", "mIoU")] == [1550, 53.94, 34.84, 49.21]
    assert round(svlta.score(predictions, annotations=annotations, strict=True)["R1@0.5"], 2) == 51.48
