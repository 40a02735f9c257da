"""The `stories` config, through each command that takes a config."""

import json
import re

import pytest
from conftest import cli, refused
from datasets import load_dataset

import svlta
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.table import KINDS

TINY = {"config": "stories", "frames": 2, "size": (32, 24)}


@pytest.fixture(autouse=True)
def here(work, monkeypatch):
    monkeypatch.chdir(work)


@pytest.fixture(scope="module")
def stories(corpus):
    return corpus.rows("stories", "test").to_pylist()


def right_answer(row):
    return ", ".join(f"{start} - {end} seconds" for start, end in row["spans"]) or "Never."


def test_runs_are_scored_by_kind_compared_and_ranked(stories, page):
    answers = {row["id"]: right_answer(row) for row in stories}
    best = svlta.evaluate(lambda id: answers[id], **TINY, out="runs/best")
    never = svlta.evaluate(lambda: "It does not happen.", **TINY, out="runs/never")
    assert best.mIoU == pytest.approx(100) and list(best.by["kind"]) == list(KINDS)
    assert never.mIoU == pytest.approx(never.blind["never"]) == pytest.approx(100 / 7, abs=2)
    assert never.never == {"rightly": 100, "wrongly": 100}
    assert "mIoU by kind" in cli("compare", "runs/best", "runs/never", cwd=".").stdout
    scored = cli("score", "runs/never/predictions.jsonl", "--config", "stories", "--json", cwd=".").stdout
    assert json.loads(scored)["mIoU"] == never.mIoU
    page.goto(svlta.leaderboard("runs", out="board").page.resolve().as_uri())
    assert re.search(r"(100\.0\s+){9}", page.inner_text(".board >> visible=true"))


def test_an_endpoint_is_asked_at_one_frame_a_second(stories, server):
    address = f"http://127.0.0.1:{server.server_port}/v1"
    svlta.evaluate("openai:m", base_url=address, config="stories", limit=1, size=(32, 24))
    *parts, prompt = server.requests[0]["messages"][0]["content"]
    assert sum(part["type"] == "image_url" for part in parts) == pytest.approx(stories[0]["duration"], abs=1)
    assert stories[0]["query"].removesuffix(".") in prompt["text"] and "'never'" in prompt["text"]


def test_the_builder_gives_the_rows_that_load_dataset_does(stories):
    builder = svlta.SVLTA("stories")
    builder.download_and_prepare()
    assert list(builder.as_dataset()["test"]) == list(load_dataset("svlta", "stories")["test"]) == stories


def test_only_a_format_that_can_hold_every_span_is_exported(stories, work):
    cli("export", "--config", "stories", "--format", "qvhighlights", "--out", "q.jsonl", cwd=work)
    lines = map(json.loads, (work / "q.jsonl").read_text().splitlines())
    assert [line["relevant_windows"] for line in lines] == [row["spans"] for row in stories]
    assert "one span" in refused("export", "--config", "stories", "--format", "charades", "--out", "c.txt", cwd=work)


def test_one_config_is_made_again_and_the_others_stay(corpus):
    made = svlta.generate(seed=4, scale=0.001, configs="stories")
    assert "qa" in made.kept
    assert Corpus.open("svlta").rows("qa", "test") == corpus.rows("qa", "test")
    with pytest.raises(svlta.SVLTAError, match="would lose shift_high_bias"):
        svlta.generate(seed=4, scale=0.001, configs="qa")


def test_the_cards_table_has_a_line_for_each_config(corpus):
    table = (corpus.folder / "README.md").read_text().partition("| Config |")[2].partition("\n\n")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.MULTILINE) == list(corpus.manifest.rows)


def test_the_audit_finds_that_objects_answer_the_papers_questions_and_not_these():
    configs = svlta.audit("svlta", sample=0).configs
    paper, story = (configs[f"{name} test"]["oracles"] for name in ("default", "stories"))
    assert paper["object"]["mIoU"] > 85 and paper["room"]["mIoU"] > 50
    assert story["object"]["mIoU"] < 45 and story["room"]["mIoU"] < 30 and story["event"]["mIoU"] < 60
