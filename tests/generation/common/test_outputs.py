"""One rule for every --out: we replace only what we wrote and the user has not changed since."""

import shutil

import pytest
from conftest import ROOT, cli, refused, run
from hypothesis import given
from hypothesis import strategies as st

import svlta
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus

LABELS = "video,start,end,duration,text\nv1,1,2,30,a person sits\nv2,5,9,30,a person stands\n"
pytestmark = pytest.mark.usefixtures("plans_kept")
EXPORT = "export --config qa --format charades --out"
# Each command, and a file that it writes.
COMMANDS = {
    "generate --scale 0.001": "svlta/README.md",
    f"{EXPORT} out/test.txt": "out/test.durations.json",
    "debias labels.csv --rate 0.1 --out out/kept.csv": "out/kept.csv",
    "audit labels.csv --out out": "out/index.html",
    "eval --model blind --config needle --out out": "out/report.html",
    "render --config qa --limit 1 --size 16x16 --fps 0.2 --out out": "out/render.json",
    "paraphrase --model model.py:rewrite": "svlta/README.md",
}


@pytest.fixture
def work(work):
    (work / "labels.csv").write_text(LABELS)
    (work / "model.py").write_text("def rewrite(query):\n    return query")
    return work


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[0])
def test_a_changed_file_is_replaced_only_on_the_users_word(command, work):
    words, path = command.split(), work / COMMANDS[command]
    cli(*words, cwd=work)
    path.write_text(edited := path.read_text() + "\n")
    message = refused(*words, cwd=work)
    assert path.name in message and "--overwrite" in message and path.read_text() == edited
    cli(*words, "--overwrite", cwd=work)
    assert path.read_text() != edited


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{EXPORT} svlta/manifest.json", "`svlta export` did not write"),
        (f"{EXPORT} .", "is a folder"),
        ("debias labels.csv --rate 0.1 --out model.py", "`svlta debias` did not write"),
        ("show --out labels.csv", "is a file"),
        ("eval --model blind --config qa --out labels.csv/run", "is a file"),
    ],
)
def test_what_is_in_the_way_is_named_and_stays(command, cause, work):
    before = {path: path.read_bytes() for path in work.rglob("*") if path.is_file()}
    assert cause in refused(*command.split(), cwd=work)
    assert {path: path.read_bytes() for path in work.rglob("*") if path.is_file()} == before


def test_one_commands_page_is_not_replaced_by_anothers_and_shows_no_folder(work):
    cli("audit", work / "labels.csv", work / "labels.csv", "--out", "page", cwd=work)
    assert work.name not in (work / "page/index.html").read_text()
    assert "did not write" in refused("leaderboard", "runs", "--out", "page", cwd=work)
    (work / "page/index.html").write_text('<meta name="generator" content="svlta"><title>SVLTA leaderboard</title>')
    (work / "page/.svlta-written").unlink()
    assert "did not write" in refused("audit", "labels.csv", "--out", "page", cwd=work)
    assert "no finished run" in refused("leaderboard", "runs", "--out", "page", cwd=work)


def test_only_our_own_scratch_files_are_cleared(tmp_path):
    for name in (".backup.2024.part", ".svlta-0a.part"):
        (tmp_path / name).touch()
    with Output(tmp_path, "eval").locked():
        assert [path.name for path in tmp_path.glob(".*.part")] == [".backup.2024.part"]


@given(st.lists(st.tuples(st.sampled_from(["export", "debias", "user", "torn"]), st.sampled_from("ab")), max_size=8))
def test_nobodys_work_is_ever_replaced_by_another(tmp_path_factory, turns):
    folder = tmp_path_factory.mktemp("turns")
    for number, (who, name) in enumerate(turns):
        path, content = folder / name, f"{who} {number}"
        if who == "user":
            path.write_text(content)
        elif who == "torn":
            with (folder / ".svlta-written").open("a") as ledger:
                ledger.write('["export", "a')
        elif not path.exists() or path.read_text().startswith(who):
            Output(folder, who).write({name: content})
            assert path.read_text() == content
        else:
            with pytest.raises(svlta.SVLTAError, match="--overwrite"):
                Output(folder, who).write({name: content})
            assert path.read_text() != content


def test_an_open_corpus_stays_whole_while_it_is_replaced(work, corpus):
    opened = Corpus.open(work / "svlta")
    cli("generate", "--scale", 0.001, cwd=work)
    assert opened.configs() == corpus.configs()


def test_what_release_0_1_wrote_counts_as_ours(tmp_path):
    shutil.copytree(ROOT / "tests/stored/format-1/corpus", tmp_path / "svlta")
    cli("generate", "--scale", 0.001, "--seed", 1, cwd=tmp_path)
    assert len(list((tmp_path / "svlta/data").iterdir())) == 1


def test_too_many_frames_for_the_memory_are_named(work):
    (work / "model.py").write_text("def answer(frames):\n    return 0, 1")
    words = "eval --model model.py:answer --config qa --limit 2 --frames 600 --size 2048x2048 --out run"
    done = run("prlimit", f"--as={3 * 2**30}", "svlta", *words.split(), cwd=work, check=False)
    assert done.returncode == 1 and "memory" in done.stderr and "Traceback" not in done.stderr, done.stderr


def test_the_empty_folders_of_a_failed_write_are_in_nobodys_way(tmp_path):
    (tmp_path / "svlta/data/0123").mkdir(parents=True)
    cli("generate", "--scale", 0.001, "--config", "qa", cwd=tmp_path)
    assert (tmp_path / "svlta/manifest.json").is_file()
