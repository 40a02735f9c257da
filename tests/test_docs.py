"""The manual's examples run, at a tiny scale, with stand-ins for the servers that they name."""

import json
import re
import shlex
import shutil
import sys
from contextlib import ExitStack

import pytest
import typer
from conftest import ROOT, SHARED, run, serving
from fakes import nodes
from fakes.hub import Repo
from fakes.unity import Unity

import svlta

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TINY = {
    "generate": "--scale 0.002",
    "diagnose": "--questions 12 --frames 1 --max-new-tokens 4",
    "render": "--limit 2 --size 32x32",
    "features": "--clips 16",
    "train": "--epochs 1",
    "shift": "--epochs 1",
    "adapt": "--epochs 1",
}


def examples(language):
    found = {page.name: re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES}
    return {name: "".join(blocks).replace("\\\n", "") for name, blocks in found.items() if blocks}


@pytest.mark.parametrize("name", examples("python"))
def test_the_python_examples_run(name, work):
    (work / "example.py").write_text(examples("python")[name])
    assert run(sys.executable, "example.py", cwd=work).stdout


def test_every_commands_help_has_an_example_and_every_example_has_valid_options():
    commands = svlta._commands()
    in_help = [re.search(r"Example: `(svlta .*)`", command.__doc__)[1] for command in commands.values()]
    assert [line.split()[1] for line in in_help] == list(commands)
    in_docs = [line for text in examples("sh").values() for line in text.splitlines() if line.startswith("svlta")]
    for _, name, *words in map(shlex.split, in_help + in_docs):
        app = typer.Typer()
        app.command()(commands[name])
        assert typer.main.get_command(app).make_context(name, words).params


def lay_out_other_datasets(folder):
    for name in ("charades_sta_train.txt", "charades_sta_test.txt"):
        shutil.copy(folder / "test.txt", folder / name)
    for name in ("charades.json", "Charades_v1_test.csv"):
        shutil.copy(folder / "lengths.csv", folder / name)
    (folder / "videos/Charades_v1_480").rename(folder / "Charades_v1_480")
    query = {"qid": 1, "query": "A man sits.", "vid": "a", "duration": 9, "relevant_windows": [[0, 4]]}
    (folder / "highlight_val_release.jsonl").write_text(json.dumps(query))
    (folder / "submission.jsonl").write_text(json.dumps({"qid": 1, "pred_relevant_windows": [[0, 3, 0.9]]}))


@pytest.mark.slow
@pytest.mark.parametrize("name", examples("sh"))
def test_the_commands_run(name, filmed, hub, server):
    text, before = examples("sh")[name], ()
    endpoint = f"http://127.0.0.1:{server.server_port}/v1"
    env = {"OPENAI_BASE_URL": endpoint} | (hub.environment(filmed) if "my-org" in text else {})
    text = text.replace("http://localhost:8000/v1", endpoint).replace(
        "evaluation/run.py", str(ROOT / "evaluation/run.py")
    )
    results = hub.repos["my-org/svlta-results"] = Repo()
    lay_out_other_datasets(filmed)
    run("svlta", "generate", *TINY["generate"].split(), cwd=filmed)
    with ExitStack() as stack:
        if "localhost:8080" in text:
            if not SHARED.is_dir():
                pytest.skip("the scene graphs are not in ../shared/data")
            text = text.replace(
                "localhost:8080", stack.enter_context(serving(Unity(SHARED / "virtualhome/graphs"))).address
            )
        if "--ray" in text:
            if not nodes.possible():
                pytest.skip("a network namespace cannot be had here")
            cluster = stack.enter_context(nodes.two_nodes(filmed))
            text = text.replace("head:6379", cluster.address).replace("ray://head:10001", cluster.client_address)
            before, env = cluster.enter, cluster.environment
        for words in map(shlex.split, text.splitlines()):
            usual = "--limit 1 --frames 2 --max-new-tokens 4" if "SmolVLM" in " ".join(words) else ""
            tiny = TINY.get(words[1], usual)
            run(*before, *words, *tiny.split(), cwd=filmed, env=env)
            # The board's keeper merges what was submitted.
            results.commits += results.pulls


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()


@pytest.mark.slow
def test_the_benchmarks_behind_the_figures_find_all_that_they_import():
    need_a_peer = {"against_mujoco", "lmms_eval_repaired"}
    names = {path.stem for path in ROOT.glob("benchmarks/*.py")} - need_a_peer
    program = f"import {', '.join(names)}; print('imported')"
    assert run(sys.executable, "-c", program, cwd=ROOT / "benchmarks").stdout == "imported\n"
