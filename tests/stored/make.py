"""Write a tiny sample of what users store, into a format's folder: `python tests/stored/make.py FOLDER PART…`.

Run it once for each new format version. Name the parts whose format changed, and those that are made from them. The
others are taken from the earlier samples, which are never rewritten.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import torch

import svlta
from svlta.evaluation.grounding import checkpoints, trainer
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.models.blocks import Batch
from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus

SAMPLES = sorted(Path(__file__).resolve().parent.glob("format-*"))
EVAL = "eval --model model.py:answer --config qa --frames 1 --size 32x32 --data corpus --out run"
SEARCH = "eval --model searcher.py:answer --config long --limit 4 --search 4 --size 32x24 --data long --out search"
DIAGNOSE = "diagnose --model model.py:answer --questions 12 --frames 1 --size 32x24 --out diagnosis"
SEARCHER = """def answer(view, duration):
    view([0, duration / 2])
    return 0, duration / 2
"""
RENDER = "render --config qa --limit 1 --fps 0.1 --size 32x24 --data corpus --out videos"


def assemble(samples, folder):
    """Fill a folder with each part as the last of these samples has it."""
    parts = {part.name: part for sample in samples for part in sample.iterdir()}
    for name, part in parts.items():
        copy = shutil.copytree if part.is_dir() else shutil.copy
        copy(part, folder / name)
    return folder


def spans_from(folder, clips):
    """What a stored model answers, on words that need no text encoder."""
    record, model = checkpoints.load(folder)
    words = torch.arange(len(clips) * 3 * record.text_width).reshape(len(clips), 3, -1).mul(0.37).sin()
    batch = Batch(
        clips=torch.from_numpy(np.array(clips)).float(),
        words=words,
        mask=torch.ones(words.shape[:2], dtype=torch.bool),
        spans=torch.zeros(len(clips), 2),
        foreign=torch.zeros(len(clips), dtype=torch.bool),
    )
    return model.eval().spans(batch).tolist()


def command(words):
    subprocess.run([sys.executable, "-m", "svlta", *words.split()], check=True)


def featured_rows():
    return Corpus.open("corpus").rows("shift_low_bias", "test")


def without_pages(words):
    """Pages are made again from the rest, and are most of a folder's size."""
    command(words)
    folder = Path(words.split()[-1])
    shutil.rmtree(folder / "videos", ignore_errors=True)
    for page in folder.rglob("*.html"):
        page.unlink()


def make_models():
    rows = featured_rows()
    training_data = trainer.TrainingData(rows, rows, {"corpus": "", "config": "sample"})
    for name in MODELS:
        folder = Path("models", name)
        network = trainer.SIZES[name]["small"]["network"]
        network |= {key: 8 for key in ("width", "context", "hidden") if key in network}
        trainer.train(name, "small", 0, 1, training_data, Store(Path("features")), folder)
        (folder / "README.md").unlink()
        # One is enough to test resuming.
        if name != "qd-detr":
            (folder / "resume.safetensors").unlink()


def make_expected():
    rows = featured_rows()
    store = Store(Path("features"))
    expected = {
        "steps": [[step.action, step.start, step.end] for step in svlta.steps(rows.to_pylist()[0])],
        "features": store.array()[store.slots(rows)].astype(float).sum(axis=(1, 2)).tolist(),
        "spans": {name: spans_from(Path("models", name), store.array()) for name in MODELS},
    }
    Path("expected.json").write_text(json.dumps(expected) + "\n")


# Each comes after those that it is made from.
PARTS = {
    "corpus": lambda: command("generate --scale 0.001 --out corpus"),
    "videos": lambda: command(RENDER),
    "run": lambda: without_pages(EVAL),
    "long": lambda: command("generate --config long --scale 0.001 --out long"),
    "searcher.py": lambda: Path("searcher.py").write_text(SEARCHER),
    "search": lambda: without_pages(SEARCH),
    "diagnosis": lambda: without_pages(DIAGNOSE),
    "features": lambda: command("features --config shift_low_bias --clips 16 --data corpus --out features"),
    "models": make_models,
    "expected.json": make_expected,
}


def make(parts, folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(assemble(SAMPLES, Path(scratch))):
        for part in parts:
            shutil.rmtree(part, ignore_errors=True)
            PARTS[part]()
        for lock in Path().rglob(".svlta-lock"):
            lock.unlink()
        for part in parts:
            shutil.move(part, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    options = parser.parse_args()
    make([part for part in PARTS if part in options.parts], options.folder.resolve())
