"""Generating, loading and watching, as a user does."""

import json
import signal
import subprocess

import pytest
from conftest import BIN, cli, hear_ctrl_c, refused
from datasets import load_dataset

import svlta
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.configs import CONFIGS

pytestmark = pytest.mark.usefixtures("plans_kept")
TINY = ("generate", "--scale", 0.001)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")}


@pytest.mark.parametrize("config", CONFIGS)
def test_load_dataset_works_literally(config, work, corpus, monkeypatch):
    monkeypatch.chdir(work)
    loaded, streamed = load_dataset("svlta", config), load_dataset("svlta", config, streaming=True)
    assert tuple(loaded) == CONFIGS[config].splits
    for split in loaded:
        assert list(loaded[split]) == list(streamed[split]) == corpus.rows(config, split).to_pylist()


@pytest.mark.slow
def test_another_seed_never_serves_stale_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (1, 2, 1):
        cli(*TINY, "--config", "qa", "--seed", seed, cwd=tmp_path)
        expected = Corpus.open("svlta").rows("qa", "test").to_pylist()
        assert list(load_dataset("svlta", "qa")["test"]) == expected
        for builder in (svlta.SVLTA(config_name="qa"), svlta.SVLTA(config_name="qa", seed=seed, scale=0.001)):
            builder.download_and_prepare()
            assert list(builder.as_dataset()["test"]) == list(builder.as_streaming_dataset()["test"]) == expected
    assert len(list((tmp_path / "svlta/data").iterdir())) == 1


def test_the_builder_names_what_is_wrong(corpus):
    with pytest.raises(svlta.SVLTAError, match=r"no config 'QA'.*qa"):
        svlta.SVLTA(config_name="QA", data=corpus.folder)
    with pytest.raises(svlta.SVLTAError, match="either"):
        svlta.SVLTA(data=corpus.folder, seed=0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("generate", "--scale", 0), "scale"),
        (("generate", "--scale", "nan"), "scale"),
        (("generate", "--scale", 1e9), "scale"),
        (("generate", "--seed", -1), "seed"),
        (("generate", "--filter-rate", 1), "filter_rate"),
        (("generate", "--lean", -3), "lean"),
        (("generate", "--simulator", "unreal"), "simulator"),
        (("render", "--config", "nope", "--out", "v"), "Choose from: default"),
        (("render", "--config", "qa", "--split", "train", "--out", "v"), "no split 'train' in qa"),
        (("render", "--config", "qa", "--size", "101x100", "--out", "v"), "even"),
        (("render", "--config", "qa", "--size", "big", "--out", "v"), "size"),
        (("show", "nope"), "no video or row 'nope'"),
        (("show", "--data", "elsewhere"), "svlta generate"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(words, cause, work):
    before = contents(work)
    assert cause in refused(*words, cwd=work)
    assert contents(work) == before


@pytest.mark.parametrize("name", ["notes.txt", "README.md", "manifest.json"])
def test_generate_replaces_only_its_own_folder(name, tmp_path):
    (tmp_path / "svlta").mkdir()
    (tmp_path / "svlta" / name).write_text("{}")
    assert "did not write" in refused(*TINY, cwd=tmp_path)
    assert [path.name for path in (tmp_path / "svlta").iterdir()] == [name]
    cli(*TINY, "--overwrite", cwd=tmp_path)
    assert Corpus.open(tmp_path / "svlta").manifest.rows


def test_generate_keeps_what_a_user_added_to_the_corpus(work):
    (work / "svlta/data/mine.txt").write_text("mine")
    cli(*TINY, cwd=work)
    assert (work / "svlta/data/mine.txt").read_text() == "mine"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_earlier_corpus_whole(stop, work):
    before = contents(work)
    command = [BIN / "svlta", "generate", "--scale", "0.2"]
    with subprocess.Popen(command, cwd=work, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        assert "Planning" in process.stderr.readline()
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert contents(work) == before
    cli(*TINY, cwd=work)


def test_two_commands_never_write_to_one_folder(work):
    with Output(work / "svlta", "generate").locked():
        assert "Another svlta command" in refused(*TINY, cwd=work)


def test_a_newer_format_or_a_damaged_file_is_refused(work, corpus):
    data = work / "svlta" / corpus.manifest.file("qa", "test")
    data.write_bytes(data.read_bytes()[:-100])
    assert "damaged" in refused("render", "--config", "qa", "--out", "v", cwd=work)
    (work / "svlta/manifest.json").write_text('{"format": 99}')
    assert "Upgrade svlta" in refused("show", cwd=work)


def test_another_look_is_mentioned_with_its_release(work, short_row):
    manifest = work / "svlta/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"look": 0, "package": "0.0.7"}))
    assert "install svlta 0.0.7" in cli("show", short_row["id"], cwd=work).stderr


def test_the_page_plays_follows_and_seeks(work, short_row, page):
    cli("show", short_row["video_id"], cwd=work)
    page.goto((work / "show/index.html").as_uri())
    page.wait_for_function("document.querySelector('video').readyState >= 2")
    steps = svlta.steps(short_row)
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(short_row["duration"])
    assert short_row["query"] in page.inner_text("body")
    page.locator(".timeline span").last.click()
    page.wait_for_selector("button:last-of-type.now")
    assert steps[-1].start < page.evaluate("document.querySelector('video').currentTime") < steps[-1].end
    page.locator("button").first.click()
    page.wait_for_selector("button:first-of-type.now")
    page.evaluate("const video = document.querySelector('video'); video.playbackRate = 4; video.play()")
    page.wait_for_selector("button:last-of-type.now")


def test_one_config_option_takes_several_names(tmp_path):
    cli("generate", "--scale", 0.001, "--config", "qa", "needle", cwd=tmp_path)
    assert set(Corpus.open(tmp_path / "svlta").manifest.rows) == {"default", "qa", "needle"}
    assert "--config or --out qa" in refused("generate", "qa", cwd=tmp_path)
