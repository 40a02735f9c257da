"""Every long command, killed at random moments, on a full disk, and started twice at once."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from random import Random

import pytest
from conftest import BIN, SHARED, run, serving
from fakes import nodes
from fakes.unity import Unity

from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus

pytestmark = pytest.mark.slow
GRAPHS = SHARED / "virtualhome/graphs"
MODEL = """
def answer(frames, duration):
    return 0, duration * frames.mean() / 255

def search(view, duration):
    return 0, duration * view([duration * step / 16 for step in range(16)]).mean() / 255

def rewrite(query):
    return query.replace("walks", "strolls")
"""


def named(*patterns):
    return lambda out: {path.name: path.read_bytes() for pattern in patterns for path in out.glob(pattern)}


def rows(out):
    return Corpus.open(out).configs(), (out / "README.md").read_text()


def features(out):
    names = [json.loads(line)["video_id"] for line in (out / "videos.jsonl").read_text().splitlines()]
    return {name: video.tobytes() for name, video in zip(names, Store(out).array(), strict=True)}


TRAINING = "--model vslnet --features features --epochs 12"
# Each command, less the folder if that comes last, and what must come out the same.
JOBS = {
    "generate": ("generate --scale 0.02 --out", rows),
    "render": ("render --config qa --limit 3 --size 32x32 --out", named("*.mp4")),
    "film": (
        "render --config qa --limit 8 --size 32x32 --data plan --address ADDRESS --recordings recorded --out",
        named("*.mp4", "*.jsonl"),
    ),
    "eval": ("eval --model model.py:answer --config qa --frames 8 --out", named("predictions.jsonl")),
    "search": ("eval --model model.py:search --config long --search 16 --out", named("predictions.jsonl")),
    "sweep": ("eval --model model.py:answer --config qa --frames 2,4 --out", named("*/predictions.jsonl")),
    "export": (
        "export --config stories --limit 9 --format llama-factory --fps 1 --out FOLDER/train.jsonl",
        named("*.json*", "videos/*.mp4"),
    ),
    "lmms-eval": ("lmms-eval --out", named("svlta_*")),
    "diagnose": (
        "diagnose --model model.py:answer --questions 12 --frames 8 --out",
        named("rows.parquet", "run/predictions.jsonl", "videos/*.mp4"),
    ),
    "features": ("features --config default --clips 16 --out", features),
    "train": (f"train --config default {TRAINING} --out", named("model.safetensors")),
    "shift": (f"shift {TRAINING} --seeds 2 --out", named("shift.json")),
    "paraphrase": ("paraphrase --model model.py:rewrite --work FOLDER/work --data", rows),
}


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    (folder / "model.py").write_text(MODEL)
    run("svlta", "generate", "--scale", 0.001, cwd=folder)
    run("svlta", *JOBS["features"][0].split(), "features", cwd=folder)
    return folder


class Job:
    def __init__(self, name, here, address):
        self.name, self.here, self.address = name, here, address
        words, out = self.at(here / f"{name}-undisturbed")
        began = time.monotonic()
        run(*words, cwd=here)
        self.seconds, self.expected = time.monotonic() - began, JOBS[name][1](out)
        self.size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
        assert self.expected

    def at(self, out, seen_from_here=None):
        if self.name == "paraphrase":
            shutil.copytree(self.here / "svlta", seen_from_here or out)
        words = JOBS[self.name][0].replace("ADDRESS", self.address).replace("FOLDER", str(out)).split()
        return [str(BIN / "svlta"), *words, *([str(out)] if words[-1].startswith("--") else [])], out

    def check(self, out):
        assert JOBS[self.name][1](out) == self.expected
        assert not list(out.rglob("*.part"))


@pytest.fixture(scope="module", params=JOBS)
def job(request, here):
    if request.param == "film":
        if not GRAPHS.is_dir():
            pytest.skip("the scene graphs are not in ../shared/data")
        words = "generate", "--simulator", "virtualhome", "--graphs", GRAPHS, "--scale", 0.001, "--out", "plan"
        run("svlta", *words, cwd=here)
    with serving(Unity(GRAPHS)) as unity:
        yield Job(request.param, here, unity.address)


def test_kills_lose_nothing(job, tmp_path):
    words, out = job.at(tmp_path / "out")
    for share in sorted(Random(job.name).uniform(0.55, 0.95) for _ in range(3)):
        with subprocess.Popen(words, cwd=job.here, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            with suppress(subprocess.TimeoutExpired):
                assert process.wait(share * job.seconds) == 0
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    run(*words, cwd=job.here)
    job.check(out)


def test_a_second_start_is_refused_or_harmless(job, tmp_path):
    words, out = job.at(tmp_path / "out")
    both = [subprocess.Popen(words, cwd=job.here, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    for process in both:
        complaint = process.communicate()[1]
        assert process.returncode == 0 or "Another svlta command is writing" in complaint, complaint
    assert any(process.returncode == 0 for process in both)
    job.check(out)


@contextmanager
def small_disk(folder):
    """Gives the words that run a command with a disk of 64 MB at `folder`, and where that disk is seen from here."""
    script = 'mount -t tmpfs -o size=64m none "$0" && echo && exec cat'
    command = "unshare", "--map-root-user", "--mount", "sh", "-c", script, folder
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        enter = "nsenter", "--target", holder.pid, "--user", "--mount", "--preserve-credentials"
        yield enter, type(folder)(f"/proc/{holder.pid}/root{folder}")


def test_a_full_disk_is_named_and_loses_nothing(job, tmp_path):
    if not nodes.possible():
        pytest.skip("a mount namespace cannot be had here")
    with small_disk(tmp_path) as (enter, disk):
        words, _ = job.at(tmp_path / "out", disk / "out")
        command, refusals = (*enter, "env", "--chdir", job.here, *words), 0
        for share in (0.15, 0.6):
            (disk / "filler").write_bytes(b"")
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - int(share * job.size)))
            done = run(*command, cwd=job.here, check=False)
            assert "Traceback" not in done.stderr, done.stderr
            assert not done.returncode or "No space left" in done.stderr, done.stderr
            refusals += bool(done.returncode)
        assert refusals
        (disk / "filler").unlink()
        run(*command, cwd=job.here)
        job.check(shutil.copytree(disk / "out", tmp_path / "copy"))
