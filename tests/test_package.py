"""One installed name, which works beside the user's own files."""

import sys
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from conftest import ROOT, SMOL, run, two_processes

import svlta

# With no `__main__` guard, and importing packages of the user's own that have our folders' names.
SCRIPT = """
import dataset_card, evaluation.metrics, generation, svlta

def answer(frames, duration):
    return 0, duration * evaluation.metrics.SHARE * generation.SHARE

print("the script ran")
if __name__ != "svlta_user_model":
    print(svlta.evaluate(answer, config="qa", limit=8, frames=1, size=(16, 16)).n)
"""
EVAL = "--model mine.py:answer --config qa --limit 8 --frames 1 --size 16x16 --out run"


@pytest.fixture
def repository(work):
    (work / "evaluation").mkdir()
    (work / "evaluation/metrics.py").write_text("SHARE = 0.5")
    (work / "generation.py").write_text("SHARE = 0.5")
    (work / "dataset_card").mkdir()
    (work / "dataset_card/__init__.py").touch()
    (work / "mine.py").write_text(SCRIPT)
    return work


def test_a_script_needs_no_main_guard(repository):
    assert run(sys.executable, "mine.py", cwd=repository).stdout == "the script ran\n8\n"


@pytest.mark.parametrize(
    "launcher",
    [
        ("svlta", "eval"),
        ("accelerate", "launch", ROOT / "evaluation/run.py"),
        (*two_processes(), "-m", "svlta", "eval"),
    ],
)
@pytest.mark.slow
def test_a_users_file_imports_their_own_packages(launcher, repository):
    assert run(*launcher, *EVAL.split(), cwd=repository).stdout.count("8 queries") == 1


def test_only_svlta_is_installed_and_importing_it_loads_nothing(tmp_path):
    program = (
        "import sys, importlib.util, svlta; print([name for name in sys.modules if 'svlta' in name]); "
        "print(*map(importlib.util.find_spec, ('generation', 'evaluation', 'dataset_card')))"
    )
    assert run(sys.executable, "-c", program, cwd=tmp_path).stdout == "['svlta']\nNone None None\n"
    assert run("svlta", "--version", cwd=tmp_path).stdout.strip() == svlta.__version__


def test_help_needs_no_heavy_library_and_the_core_no_torch(work):
    def imported(*words):
        lines = run(sys.executable, "-X", "importtime", "-m", "svlta", *words, cwd=work).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    assert not imported("--help") & {"numpy", "pyarrow", "pydantic"}
    blind = imported("eval", "--model", "blind", "--config", "qa", "--out", "run")
    assert "pyarrow" in blind and not blind & {"torch", "panda3d"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("svlta-*.whl"))


def test_the_wheel_holds_one_package_with_all_of_its_files(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    sources = {
        f"svlta/{path.relative_to(ROOT).as_posix()}"
        for folder in ("generation", "evaluation", "dataset_card")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix != ".pyc"
    }
    assert names == sources | {"svlta/__init__.py", "svlta/__main__.py", "svlta/py.typed"}


def test_the_wheel_scripts_draws_and_scores_with_its_own_files(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    program = (
        "import svlta; rows = svlta.questions(svlta.script(['open fridge', 'close fridge'], home=3))[:1]; "
        "run = svlta.evaluate(lambda frames: rows[0]['spans'], rows=rows, frames=1, size=(32, 24), out='run'); "
        "print('/site/' in svlta.__file__, run.mIoU)"
    )
    assert run(sys.executable, "-c", program, cwd=tmp_path, env={"PYTHONPATH": "site"}).stdout == "True 100.0\n"


@pytest.mark.slow
def test_a_notebook_generates_evaluates_a_loaded_model_and_opens_its_report(wheel, repository, page, monkeypatch):
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site", wheel, cwd=repository)
    monkeypatch.setenv("PYTHONPATH", str(repository / "site"))
    cells = [
        "import evaluation.metrics, generation, svlta; assert '/site/' in svlta.__file__",
        "svlta.generate(scale=0.001)",
        f"import transformers as t; model = t.AutoModelForImageTextToText.from_pretrained({SMOL!r})",
        f"processor = t.AutoProcessor.from_pretrained({SMOL!r})",
        "svlta.evaluate((model, processor), config='qa', limit=5, frames=1, max_new_tokens=8, out='run')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, cwd=repository)
    assert "<th>mIoU</th>" in notebook.cells[-1].outputs[-1].data["text/html"]
    page.goto((repository / "run/report.html").as_uri())
    assert "SmolVLM2" in page.inner_text("h1")


@pytest.mark.slow
def test_a_plain_install_from_a_git_url_has_no_torch_and_works(repository):
    run(sys.executable, "-m", "venv", "env", cwd=repository)
    python = Path(repository, "env/bin/python")
    run(python, "-m", "pip", "install", "--quiet", f"git+{ROOT.as_uri()}", cwd=repository)
    (repository / "labels.csv").write_text("video,start,end,duration,text\nv,1,2,9,a person opens a door")
    for words in ("generate --scale 0.001", f"eval {EVAL}", "score run --config qa --limit 8", "audit labels.csv"):
        run(python, "-m", "svlta", *words.split(), cwd=repository)
    assert run(python, "-c", "import torch", cwd=repository, check=False).returncode
