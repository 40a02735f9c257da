"""Audits of annotation files."""

import json

import pytest
from conftest import SHARED, needs_shared, run

import svlta

TEXT = "a person opens the door."
HEADER = "video,start,end,duration,text\n"


def test_leaks_repeats_and_markup_on_the_page(tmp_path, page):
    first, second = tmp_path / "<b>a.csv", tmp_path / "b.csv"
    first.write_text(f"{HEADER}v1,1,2,30,{TEXT}\nv1,4,9,30,{TEXT.upper()}\nv2,1,2,30,he sits $\\x$")
    second.write_text(f"{HEADER}v1,1,2,30,{TEXT}\nv2,1,2,30,other\nv3,1,2,30,other")
    found = svlta.audit([first, second], out=tmp_path / "page")
    assert (found.n, found.videos, found.repeated) == (6, 3, 1)
    assert found.leaks == [{"files": ["<b>a.csv", "b.csv"], "videos": 2, "queries": 1}]
    assert repr(found).startswith("6 rows in 3 videos.")
    assert "&lt;b&gt;a.csv" in found._repr_html_()
    page.goto((tmp_path / "page/index.html").as_uri())
    assert "<b>a.csv" in page.inner_text("h1")
    assert "not comparable" in page.inner_text("body")


def test_the_commands_print_what_the_functions_give_and_never_import_torch(work):
    program = (
        "import sys, svlta\n"
        "from contextlib import suppress\n"
        "for command in sys.argv[1:]:\n"
        "    sys.argv[1:] = command.split()\n"
        "    with suppress(SystemExit):\n"
        "        svlta.main()\n"
        "assert 'torch' not in sys.modules\n"
    )
    (work / "free.csv").write_text(f"{HEADER}v1,1,2,30,{TEXT}\nv2,4,9,30,he sits")
    commands = (
        "export --config qa --format svlta --out qa.json",
        "debias qa.json --rate 0.2 --out fairer.json --json",
        "audit free.csv --json",
    )
    exported, debiased, audited = run("python", "-c", program, *commands, cwd=work).stdout.splitlines()
    assert exported == "Wrote qa.json"
    assert json.loads(debiased) == svlta.debias(work / "qa.json", 0.2, out=work / "again.json")
    assert json.loads(audited) == svlta.audit(work / "free.csv")


@needs_shared
def test_the_known_values_of_charades():
    folder = SHARED / "charades"
    files = [folder / "charades_sta_train.txt", folder / "charades_sta_test.txt"]
    found = svlta.audit(files, durations=folder / "charades.json")
    assert (found.n, round(found.tjsd["process"], 3)) == (16_128, 0.288)
    assert found.faults["end after their video"] == 2364


@needs_shared
@pytest.mark.slow
def test_the_known_values_of_activitynet():
    found = svlta.audit([SHARED / "activitynet" / name for name in ("train.json", "val_1.json", "val_2.json")])
    assert (found.n, round(found.tjsd["process"], 3)) == (71_957, 0.112)
    assert found.faults["have no positive length"] == 4


@needs_shared
def test_the_known_values_of_the_authors_release():
    validation, test = SHARED / "svlta_release/val.json", SHARED / "svlta_release/test.json"
    pooled = svlta.audit([validation, test])
    assert (pooled.n, pooled.leaks[0]["videos"]) == (24_781, 3627)
    assert [round(value, 3) for value in pooled.tjsd.values()] == [0.064, 0.233, 0.083, 0.288]
    blind = svlta.audit(test, fit=validation).blind
    assert [round(value, 1) for value in blind.values()] == [21.5, 24.5, 24.2]


@pytest.mark.parametrize(
    ("paths", "options", "cause"),
    [([], {}, "at least one"), ("svlta", {"sample": -1}, "--sample"), ("svlta", {"fit": "a.csv"}, "has its own")],
)
def test_mistakes_are_named(paths, options, cause):
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.audit(paths, **options)
