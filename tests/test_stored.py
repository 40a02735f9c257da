"""What earlier releases stored still opens, whole. What a later one stored is refused."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import refused, run
from datasets import load_dataset
from stored.make import EVAL, spans_from

import svlta
from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus, fingerprint

SAMPLES = sorted(Path(__file__).parent.glob("stored/format-*"))


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def sample(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "sample")


def expected(sample, key):
    return json.loads((sample / "expected.json").read_text())[key]


def test_a_corpus(sample):
    corpus = Corpus.open(sample / "corpus")
    tables = [table for splits in corpus.configs().values() for table in splits.values()]
    assert fingerprint(*tables) == corpus.manifest.fingerprint
    assert all(svlta.steps(row) for table in tables for row in table.to_pylist())
    row = load_dataset(str(sample / "corpus"), "shift_low_bias")["test"][0]
    assert [[step.action, step.start, step.end] for step in svlta.steps(row)] == expected(sample, "steps")
    assert svlta.frames(row, [row["start"]]).std() > 10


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


def test_a_feature_store(sample):
    store = Store(sample / "features")
    slots = store.slots(Corpus.open(sample / "corpus").rows("shift_low_bias", "test"))
    assert store.array()[slots].astype(float).sum(axis=(1, 2)).tolist() == expected(sample, "features")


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


def test_a_run_is_rescored_compared_and_ranked(sample):
    stored = json.loads((sample / "run/result.json").read_text())
    score = json.loads(run("svlta", "score", "run", "--config", "qa", "--data", "corpus", "--json", cwd=sample).stdout)
    compared = json.loads(run("svlta", "compare", "run", "run", "--json", cwd=sample).stdout)
    assert score["mIoU"] == pytest.approx(stored["mIoU"]) == compared["runs"][0]["mIoU"]
    assert "Left out" not in run("svlta", "leaderboard", "run", "--data", "corpus", "--out", "board", cwd=sample).stderr


def test_a_run_resumes_and_all_commands_read_its_answers_alike(sample):
    assert "Asked now: 0." in run("svlta", *EVAL.split(), cwd=shutil.copytree(sample, sample.with_name("copy"))).stdout
    predictions = sample / "run/predictions.jsonl"
    predictions.write_text(predictions.read_text().replace('"cut_off": false', '"cut_off": true').replace('s."', '"'))
    compared = json.loads(run("svlta", "compare", "run", "run", "--data", "corpus", "--json", cwd=sample).stdout)
    assert compared["runs"][0]["mIoU"] == 0


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ("corpus/manifest.json", "show --data corpus"),
        ("run/result.json", "compare run run"),
        ("run/protocol.json", EVAL),
    ],
)
def test_a_newer_corpus_or_run_is_refused(record, words, sample):
    (sample / record).write_text('{"format": 99}')
    assert "has format 99" in refused(*words.split(), cwd=sample)
    assert (sample / record).read_text() == '{"format": 99}'


@pytest.mark.parametrize(
    ("record", "opener"), [("features/store.json", Store), ("models/lgi/config.json", checkpoints.load)]
)
def test_a_newer_store_or_model_is_refused(record, opener, sample):
    (sample / record).write_text('{"format": 99}')
    with pytest.raises(svlta.SVLTAError, match=r"has format 99.*Upgrade"):
        opener((sample / record).parent)
