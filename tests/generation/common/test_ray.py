"""`render` and `features` on a real Ray cluster."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from conftest import BIN, free_port, refused, run
from fakes import nodes

from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus

RENDER = "render", "--config", "qa", "--size", "32x32"


@pytest.fixture(scope="module")
def here(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    shutil.copytree(corpus.folder, folder / "svlta")
    return folder


@pytest.fixture(scope="module")
def cluster(here):
    if not nodes.possible():
        pytest.skip("a network namespace cannot be had here")
    with nodes.two_nodes(here) as started:
        yield started


def on(cluster, here, *words, address=None):
    return run(*cluster.enter, "svlta", *words, "--ray", address or cluster.address, cwd=here, env=cluster.environment)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.mp4")}


def wait_for(condition, process):
    while not (found := condition()):
        assert process.poll() is None
        time.sleep(0.05)
    return found


@pytest.mark.slow
def test_killing_a_worker_and_then_the_driver_loses_nothing(cluster, here):
    words = *RENDER, "--limit", "5", "--out"
    command = [*cluster.enter, BIN / "svlta", *words, "far", "--ray", cluster.address]
    with subprocess.Popen(command, cwd=here, env=os.environ | cluster.environment) as driver:
        busy = wait_for(lambda: [pid for pid, name in cluster.processes().items() if "_checked" in name], driver)
        os.kill(busy[0], signal.SIGKILL)
        wait_for(lambda: len(files(here / "far")) >= 2, driver)
        driver.kill()
    kept = {path: path.stat().st_mtime_ns for path in here.glob("far/*.mp4")}
    assert len(kept) < 5
    on(cluster, here, *words, "far")
    assert all(path.stat().st_mtime_ns == then for path, then in kept.items())
    run("svlta", *words, "near", cwd=here)
    assert len(files(here / "far")) == 5 and files(here / "far") == files(here / "near")


@pytest.mark.slow
def test_features_are_those_of_a_local_run_from_recipes_and_from_files(cluster, here):
    run("svlta", *RENDER, "--limit", 3, "--out", "videos", cwd=here)
    rows = Corpus.open(here / "svlta").rows("qa", "test").to_pylist()
    lines = [
        f"{row['video_id']},0,1,{row['duration']},Text.\n"
        for row in rows
        if (here / f"videos/{row['video_id']}.mp4").exists()
    ]
    (here / "labels.csv").write_text("video,start,end,duration,text\n" + "".join(lines))
    for name, source in (
        ("drawn", ("--config", "needle")),
        ("files", ("--annotations", "labels.csv", "--videos", "videos")),
    ):
        words = "features", *source, "--clips", 16, "--out"
        run("svlta", *words, f"{name}-near", "--workers", os.cpu_count(), cwd=here)
        on(cluster, here, *words, f"{name}-far")
        near, far = (
            sorted(video.tobytes() for video in Store(here / f"{name}-{side}").array()) for side in ("near", "far")
        )
        assert near and near == far


@pytest.mark.slow
def test_nodes_of_another_release_draw_nothing(cluster, here):
    program = "import svlta.generation.common.ray_cluster as cluster, svlta; cluster.LOOK = 99; svlta.main()"
    words = *RENDER, "--out", "mixed", "--ray", cluster.address
    done = run(*cluster.enter, "python", "-c", program, *words, cwd=here, env=cluster.environment, check=False)
    assert "(look 99)" in done.stderr and "Traceback" not in done.stderr and not files(here / "mixed")


@pytest.mark.slow
def test_a_machine_outside_the_cluster_can_drive_it(cluster, here):
    on(cluster, here, *RENDER, "--limit", 2, "--out", "client", address=cluster.client_address)
    assert len(files(here / "client")) == 2


@pytest.mark.parametrize("address", ["local", "auto", "", None])
def test_only_a_running_cluster_at_the_given_address_is_used(address, here):
    cause = "HOST:PORT" if address is not None else "There is no Ray cluster at"
    address = f"127.0.0.1:{free_port()}" if address is None else address
    assert cause in refused(*RENDER, "--out", "none", "--ray", address, cwd=here)
    assert cause in refused("features", "--config", "qa", "--out", "none", "--ray", address, cwd=here)
    assert not (here / "none").exists()
