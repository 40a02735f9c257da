"""What earlier releases stored still opens, whole. What a later one stored is refused."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from conftest import cli, refused
from datasets import load_dataset
from stored.make import DIAGNOSE, EVAL, SAMPLES, SEARCH, assemble, spans_from

import svlta
from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus, fingerprint
from svlta.generation.video.render import rendering_of


def every_sample_of(part):
    having = [folder for folder in SAMPLES if (folder / part).exists()]
    return pytest.mark.parametrize("sample", having, indirect=True, ids=lambda folder: folder.name)


@pytest.fixture
def sample(request, tmp_path, monkeypatch):
    """The newest sample, or the one asked for. The parts that it lacks come from those before it."""
    monkeypatch.chdir(tmp_path)
    wanted = getattr(request, "param", SAMPLES[-1])
    return assemble(SAMPLES[: SAMPLES.index(wanted) + 1], tmp_path)


def expected(sample, key):
    return json.loads((sample / "expected.json").read_text())[key]


@every_sample_of("corpus")
def test_a_corpus(sample):
    corpus = Corpus.open(sample / "corpus")
    tables = [table for splits in corpus.configs().values() for table in splits.values()]
    assert fingerprint(*tables) == corpus.manifest.fingerprint
    assert all(svlta.steps(row) for table in tables for row in table.to_pylist())
    row = load_dataset(str(sample / "corpus"), "shift_low_bias")["test"][0]
    assert [[step.action, step.start, step.end] for step in svlta.steps(row)] == expected(sample, "steps")
    assert svlta.frames(row, [row["start"]]).std() > 10


def test_stories_keep_their_labels_and_still_play(sample):
    rows = load_dataset(str(sample / "corpus"), "stories")["test"]
    exact = [{"id": row["id"], "spans": row["spans"]} for row in rows]
    assert svlta.score(exact, rows).mIoU == pytest.approx(100)
    assert svlta.frames(rows[0], [0, rows[0]["duration"]], (64, 48)).std() > 10


@every_sample_of("search")
def test_long_videos_still_play_and_a_search_of_them_keeps_its_looks(sample):
    rows = Corpus.open("long").rows("long", "test").to_pylist()
    longest = max(rows, key=lambda row: row["duration"])
    assert longest["duration"] == 3 * 3600 and svlta.frames(longest, [longest["end"]], (64, 48)).std() > 10
    found = json.loads(cli(*SEARCH.split(), "--json", cwd=sample).stdout)
    assert (found["running"]["kept"], found["frames_used"]) == (4, 2)


@every_sample_of("diagnosis")
def test_a_diagnosis_resumes_to_the_same_findings(sample, monkeypatch):
    monkeypatch.setattr("svlta.evaluation.diagnosis.page.clip", lambda *given: b"")
    stored = json.loads((sample / "diagnosis/diagnosis.json").read_text())
    found = json.loads(cli(*DIAGNOSE.split(), "--json", cwd=sample).stdout)
    assert found["checks"] == stored["checks"] and found["run"]["running"]["kept"] == 12
    assert svlta.score("diagnosis/run", pq.read_table("diagnosis/rows.parquet")).mIoU == stored["run"]["mIoU"]


@every_sample_of("videos")
def test_a_folder_of_videos_keeps_its_rate(sample):
    assert rendering_of(sample / "videos").fps == 0.1
    row = Corpus.open(sample / "corpus").rows("qa", "test").to_pylist()[0]
    filmed = row | {"video": str(sample / "videos" / f"{row['video_id']}.mp4")}
    first, held, second = svlta.frames(filmed, [0, 9.9, 10])
    assert (first == held).all() and (held != second).any()
    with pytest.raises(svlta.SVLTAError, match=r"holds videos of 32x24 at 0\.1 frames a second"):
        svlta.render("qa", sample / "videos", limit=1, size=(32, 24), data=sample / "corpus")


def test_a_virtualhome_recipe():
    recipe = {
        "simulator": "virtualhome",
        "scene": 2,
        "agent": "Male1",
        "seed": 1,
        "start": {"place": "milk"},
        "steps": [{"action": "grab milk", "room": "kitchen", "frames": 25}],
        "things": [["milk", "kitchen", 1]],
    }
    assert svlta.steps({"recipe": json.dumps(recipe)})[0].end == 2.5


@every_sample_of("features")
def test_a_feature_store(sample):
    store = Store(sample / "features")
    slots = store.slots(Corpus.open(sample / "corpus").rows("shift_low_bias", "test"))
    assert store.array()[slots].astype(float).sum(axis=(1, 2)).tolist() == expected(sample, "features")


@every_sample_of("models")
def test_every_model_answers_as_it_did_and_one_resumes(sample):
    for name, spans in expected(sample, "spans").items():
        assert np.allclose(spans_from(sample / "models" / name, Store(sample / "features").array()), spans, atol=1e-4)
    model = checkpoints.load(sample / "models/qd-detr")[1]
    groups = [
        {"params": [value for value in model.parameters() if (value.dim() > 1) == kind]} for kind in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups)
    assert [line["epoch"] for line in checkpoints.load_progress(sample / "models/qd-detr", model, optimiser)] == [1]
    assert optimiser.state and all(state["exp_avg"].shape == value.shape for value, state in optimiser.state.items())


@every_sample_of("run")
def test_a_run_is_rescored_compared_and_ranked(sample):
    stored = json.loads((sample / "run/result.json").read_text())
    score = svlta.score("run", config="qa", data="corpus")
    compared = svlta.compare("run", "run")
    assert score["mIoU"] == pytest.approx(stored["mIoU"]) == compared["runs"][0]["mIoU"]
    assert "Left out" not in cli("leaderboard", "run", "--data", "corpus", "--out", "board", cwd=sample).stderr


@every_sample_of("run")
def test_a_run_resumes_only_on_the_same_pixels(sample, monkeypatch):
    assert "data.look is 1" in refused(*EVAL.split(), cwd=sample)
    monkeypatch.setattr("svlta.generation.corpus.reader.LOOK", 1)
    assert "Asked now: 0." in cli(*EVAL.split(), cwd=sample).stdout


@every_sample_of("run")
def test_a_runs_answers_are_read_again(sample):
    predictions = sample / "run/predictions.jsonl"
    predictions.write_text(predictions.read_text().replace('"cut_off": false', '"cut_off": true').replace('s."', '"'))
    compared = svlta.compare("run", "run", data="corpus")
    assert compared["runs"][0]["mIoU"] == 0


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ("corpus/manifest.json", "show --data corpus"),
        ("run/result.json", "compare run run"),
        ("run/protocol.json", EVAL),
        ("diagnosis/diagnosis.json", DIAGNOSE),
    ],
)
def test_a_newer_corpus_run_or_diagnosis_is_refused(record, words, sample):
    (sample / record).write_text('{"format": 99}')
    assert "has format 99" in refused(*words.split(), cwd=sample)
    assert (sample / record).read_text() == '{"format": 99}'


@pytest.mark.parametrize(
    ("record", "opener"),
    [
        ("features/store.json", Store),
        ("models/lgi/config.json", checkpoints.load),
        ("videos/render.json", rendering_of),
    ],
)
def test_a_newer_store_model_or_folder_of_videos_is_refused(record, opener, sample):
    (sample / record).write_text('{"format": 99}')
    with pytest.raises(svlta.SVLTAError, match=r"has format 99.*Upgrade"):
        opener((sample / record).parent)
