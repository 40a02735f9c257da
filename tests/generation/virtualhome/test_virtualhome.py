"""Planning in VirtualHome's homes, and filming there."""

import json
import re
import shutil
from collections import Counter
from itertools import cycle

import numpy as np
import pytest
from conftest import SHARED, cli, free_port, needs_shared, refused, run, serving
from datasets import load_dataset
from fakes import judge
from fakes.scene_graphs import write_graphs
from fakes.unity import Unity, read_frame

import svlta
from svlta.dataset_card.filming import list_films
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.common.errors import NotFilmed
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus
from svlta.generation.virtualhome.recording import Recording

DATA = SHARED / "virtualhome"
EXPORT = "export", "--config", "default", "--split", "train", "--format", "virtualhome", "--out", "programs.jsonl"
PLAN = {"simulator": "virtualhome", "seed": 4, "scale": 0.01}


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    return write_graphs(tmp_path_factory.mktemp("graphs"))


@pytest.fixture(scope="module")
def plan(graphs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    svlta.generate(folder / "svlta", graphs=graphs, **PLAN)
    return folder


@pytest.fixture(scope="module")
def real_plan(tmp_path_factory):
    """Planned in VirtualHome's own example homes."""
    folder = tmp_path_factory.mktemp("real_plan")
    svlta.generate(folder / "svlta", graphs=DATA / "graphs", **PLAN | {"scale": 0.06})
    return folder


@pytest.fixture
def work(plan, tmp_path):
    shutil.copytree(plan / "svlta", tmp_path / "svlta")
    return tmp_path


def film(work, *simulators, limit=3, timeout=None):
    addresses = [simulator.address for simulator in simulators]
    svlta.render(
        "qa", work / "filmed", data=work / "svlta", limit=limit, size=(32, 32), address=addresses, timeout=timeout
    )


@pytest.fixture(scope="module")
def filmed(plan, graphs):
    words = "render", "--config", "qa", "--limit", 12, "--size", "32x32", "--out", "filmed"
    dead_proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}"}
    with serving(Unity(graphs)) as new, serving(Unity(graphs, old_build=True)) as old:
        run("svlta", *words, "--address", new.address, "--address", old.address, cwd=plan, env=dead_proxy)
    assert new.resets and old.resets and new.resets + old.resets == 12
    return plan


def assert_true_labels(folder, videos):
    rows = {row["video_id"]: row for row in Corpus.open(folder).rows("qa", "test").to_pylist()}
    assert len(rows) == videos == len(list(folder.glob("*.mp4")))
    for row in rows.values():
        shown = [read_frame(frame) for frame in svlta.frames(row, np.arange(round(10 * row["duration"])) / 10)]
        for step in svlta.steps(row):
            verbs, shares, added = zip(*shown[round(10 * step.start) : round(10 * step.end)], strict=True)
            verb = "PUTBACK" if step.action.startswith("put") else ACTIONS[step.action].kind.replace("_", "").upper()
            assert set(verbs) == {verb.replace("STAND", "STANDUP")}
            assert shares[0] < 0.05 and shares[-1] > 0.95 and not added[0]
            assert verb == "WALK" or not any(added)


def exported_programs(plan, graphs):
    cli(*EXPORT, "--graphs", graphs, cwd=plan)
    return [json.loads(line) for line in (plan / "programs.jsonl").read_text().splitlines()]


def test_a_program_has_a_line_for_each_step(plan, graphs):
    assert "--graphs" in refused(*EXPORT, cwd=plan)
    programs = exported_programs(plan, graphs)
    assert {program["scene"] for program in programs} == set(range(7))
    for program in programs:
        assert re.fullmatch(r"<char0> \[walk\] <[a-z]+> \(\d+\)", program["lead_in"][0])
        assert len(program["script"]) == len(program["frames"])


@needs_shared
@pytest.mark.skipif(not judge.SOURCE.is_dir(), reason="the virtualhome package is not installed; `make test` does that")
@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_the_graph_executor_runs_the_planned_programs(count, real_plan):
    programs = exported_programs(real_plan, DATA / "graphs")[:count]
    assert len(programs) == count and {program["scene"] for program in programs} == set(range(7))
    executor = judge.Judge(DATA)
    objections = [executor.objection(each["scene"], each["lead_in"] + each["script"]) for each in programs]
    assert not Counter(filter(None, objections))
    assert "does not have a switch" in executor.objection(0, ["<char0> [switchon] <bathroom> (1)"])


@pytest.mark.parametrize("fixture", ["plan", pytest.param("real_plan", marks=needs_shared)])
def test_every_action_is_planned_and_two_moves_never_end_side_by_side(fixture, request):
    rows = Corpus.open(request.getfixturevalue(fixture) / "svlta").rows("default", "train").to_pylist()
    assert {row["action"] for row in rows} == set(ACTIONS)
    # In scene 2 the frying pan stands on the stove.
    pair = {"walk to stove", "walk to fryingpan"}
    asked = [row for row in rows if row["scene"] == 2 and row["action"] in pair]
    assert asked and not any(pair <= {step.action for step in svlta.steps(row)} for row in asked)
    with pytest.raises(svlta.SVLTAError, match="not yet filmed"):
        svlta.frames(rows[0], [0])


def test_live_graphs_give_the_same_plan_as_saved_ones(plan, graphs, tmp_path):
    saved = tmp_path / "saved"
    words = "generate", "--simulator", "virtualhome", "--seed", PLAN["seed"], "--scale", PLAN["scale"]
    with serving(Unity(graphs)) as unity:
        cli(*words, "--address", f"http://{unity.address}/", "--graphs", saved, cwd=tmp_path)
        with pytest.raises(svlta.SVLTAError, match="exists"):
            svlta.generate(tmp_path / "other", address=unity.address, graphs=saved, **PLAN)
    assert Corpus.open(tmp_path / "svlta").manifest == Corpus.open(plan / "svlta").manifest
    (saved / "TestScene3_graph.json").write_text('{"nodes": [], "edges": []}')
    with pytest.raises(svlta.SVLTAError, match="scene 2 has no bathroom"):
        svlta.generate(tmp_path / "other", graphs=saved, **PLAN)
    (saved / "TestScene2_graph.json").write_text("[" * 100_000)
    with pytest.raises(svlta.SVLTAError, match=r"TestScene2_graph\.json is not a VirtualHome scene graph"):
        svlta.generate(tmp_path / "other", graphs=saved, **PLAN)


def test_every_frame_of_a_step_shows_that_step(filmed):
    assert_true_labels(filmed / "filmed", 12)
    assert not (filmed / "filmed/.svlta-recordings").exists()


@needs_shared
@pytest.mark.parametrize(
    ("name", "calls"),
    [
        (
            "a",
            [
                ("walk to milk", 0, 61),
                ("grab milk", 62, 77),
                ("walk to sofa", 78, 136),
                ("put plate back on the sofa", 137, 151),
            ],
        ),
        (
            "b",
            [
                ("walk to cereal", 0, 15),
                ("grab cereal", 16, 31),
                # The row from 60 to 75 is a walk that the simulator added, and continues this one.
                ("walk to fridge", 32, 76),
                ("open fridge", 76, 93),
                ("put cereal in fridge", 94, 108),
                # The row from 109 to 145 is another, and is cut out.
                ("close fridge", 146, 163),
            ],
        ),
    ],
)
def test_two_real_recordings(name, calls, tmp_path):
    """Each folder also holds the frames of longer, earlier runs."""
    source, recording = DATA / "ftaa" / name, Recording(tmp_path / "script")
    recording.folder.mkdir(parents=True)
    for file in (source / "file_listing.txt").read_text().split():
        (recording.folder / file).touch()
    rows = [line.split() for line in (source / "ftaa_script.txt").read_text().splitlines()]
    skipped = set()
    for action, first, _ in calls:
        so_far = [list(row) for row in rows if int(row[2]) <= first]
        # Until the next call starts, the last row ends one frame earlier.
        so_far[-1][3] = str(int(so_far[-1][3]) - (len(so_far) < len(rows)))
        skipped |= {int(so_far[-1][3]), int(so_far[-1][3]) + 1}
        recording.timings.write_text("".join(" ".join(row) + "\n" for row in so_far))
        recording.add(ACTIONS[action])
    for take, (action, first, end) in zip(recording.takes, calls, strict=True):
        assert [int(path.name.split("_")[1]) for path in take] == sorted(set(range(first, end)) - skipped), action
    with pytest.raises(NotFilmed, match="did nothing"):
        recording.add(ACTIONS["stand up"])


def test_a_filmed_corpus_loads_like_any_other(filmed, monkeypatch):
    monkeypatch.chdir(filmed)
    builder = svlta.SVLTA("qa", data="filmed")
    builder.download_and_prepare()
    ours = Corpus.open("filmed").rows("qa", "test").to_pylist()
    for rows in (load_dataset("filmed", "qa")["test"], builder.as_dataset()["test"]):
        assert list(rows["id"]) == [row["id"] for row in ours]
        assert (svlta.frames(rows[0], [0, 3]) == svlta.frames(ours[0], [0, 3])).all()
    assert {row["video_id"] for row in load_dataset("filmed", "default")["test"]} == {row["video_id"] for row in ours}


def test_a_like_folder_elsewhere_is_loaded_with_its_own_videos(filmed, tmp_path):
    load_dataset(str(filmed / "filmed"), "qa")
    shutil.copytree(filmed / "filmed", tmp_path / "filmed")
    list_films(Output(tmp_path / "filmed", "generate"))
    assert load_dataset(str(tmp_path / "filmed"), "qa")["test"][0]["video"]["path"].startswith(str(tmp_path))


@pytest.mark.slow
def test_it_is_shown_evaluated_and_pushed_like_any_other(filmed, hub, tmp_path):
    shutil.copytree(filmed / "filmed", tmp_path / "moved")
    (tmp_path / "model.py").write_text("def answer(frames, duration):\n    return 0, duration * frames.mean() / 255\n")
    env, results = hub.environment(tmp_path), []
    run("svlta", "push", "us/filmed", "--data", "moved", cwd=tmp_path, env=env)
    for data in ("moved", "us/filmed"):
        words = "eval", "--model", "model.py:answer", "--config", "qa", "--frames", 2, "--out", f"runs/{data}", "--json"
        results.append(json.loads(run("svlta", *words, "--data", data, cwd=tmp_path, env=env).stdout))
    assert results[0] == results[1] and results[0]["videos"] == 12
    assert results[0]["protocol"]["data"]["look"] == "virtualhome"
    cli("leaderboard", "runs", "--data", "moved", "--out", "board", cwd=tmp_path)
    assert "filmed in VirtualHome" in (tmp_path / "board/index.html").read_text()
    run("svlta", "show", "--data", "us/filmed", cwd=tmp_path, env=env)
    shown = list(tmp_path.glob("show/videos/*.mp4"))
    assert shown and all(path.read_bytes() == (tmp_path / "moved" / path.name).read_bytes() for path in shown)
    program = (
        "import svlta, datasets; print(svlta.frames(datasets.load_dataset('us/filmed', 'qa')['test'][0], [1]).shape)"
    )
    assert run("python", "-c", program, cwd=tmp_path, env=env).stdout == "(1, 32, 32, 3)\n"
    assert not any(str(tmp_path).encode() in content for content in hub.repos["us/filmed"].files.values())


@pytest.mark.slow
def test_its_features_are_those_of_the_films(filmed):
    words = "features", "--config", "qa", "--data", "filmed", "--out", "features"
    assert "features of 12 videos" in cli(*words, cwd=filmed).stdout
    assert "not yet filmed" in refused(*words[:3], "--out", "other", cwd=filmed)


def test_a_passing_fault_is_retried_after_a_reset(work, graphs):
    faults = iter(["refuse", None, "408", *[None] * 30])
    with serving(Unity(graphs, lambda line: next(faults, None))) as unity:
        film(work, unity, unity, limit=1)
    assert unity.resets == 3
    assert_true_labels(work / "filmed", 1)
    assert len(load_dataset(str(work / "filmed"), "qa")["test"]) >= 1


@pytest.mark.parametrize(
    ("fault", "cause"), [("refuse", "impossible to execute"), ("skip", "did nothing"), ("tear", "is damaged")]
)
def test_a_video_that_keeps_failing_is_listed_and_never_labelled(fault, cause, work, graphs):
    rows = {row["video_id"]: row for row in Corpus.open(work / "svlta").rows("qa", "test").to_pylist()}
    doomed = [name for name, row in list(rows.items())[:5] if '"grab ' in row["recipe"]]
    assert 0 < len(doomed) < 5
    with serving(Unity(graphs, lambda line: fault if "[grab]" in line else None)) as unity:
        with pytest.raises(svlta.SVLTAError, match=cause):
            film(work, unity, limit=5)
        assert [line.split(":")[0] for line in (work / "filmed/failed.txt").read_text().splitlines()] == doomed
        assert_true_labels(work / "filmed", 5 - len(doomed))
        unity.fault, unity.resets = lambda line: None, 0
        film(work, unity, limit=5)
    assert unity.resets == len(doomed) and not (work / "filmed/failed.txt").exists()


@pytest.mark.slow
def test_a_simulator_that_hangs_is_left_out(work, graphs, capsys):
    faults = cycle([None, "hang"])
    with serving(Unity(graphs, lambda line: next(faults))) as hanging, serving(Unity(graphs)) as sound:
        film(work, hanging, sound, timeout=3)
    assert "Leaving out" in capsys.readouterr().err
    assert_true_labels(work / "filmed", 3)
    with serving(Unity(graphs, lambda line: "hang")) as hanging:
        words = "render", "--config", "qa", "--limit", 5, "--size", "32x32", "--out", "filmed", "--timeout", 2
        assert "No simulator answers any more" in refused(*words, "--address", hanging.address, cwd=work)
    assert_true_labels(work / "filmed", 3)


def test_mistakes_are_named(work, graphs, hub):
    mistakes = [
        (f"127.0.0.1:{free_port()}", "There is no VirtualHome simulator at"),
        (f"127.0.0.1:{hub.server_port}", "does not answer as"),
        ("8080", "HOST:PORT"),
        ([], "Give an --address"),
    ]
    for address, cause in mistakes:
        with pytest.raises(svlta.SVLTAError, match=cause):
            svlta.render("qa", work / "filmed", data=work / "svlta", address=address)
        assert not (work / "filmed").exists()
    with serving(Unity(graphs, writes=False)) as elsewhere, pytest.raises(svlta.SVLTAError, match="--recordings"):
        film(work, elsewhere)
