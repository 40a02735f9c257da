"""Write a tiny sample of everything that users store, into a new folder: `python tests/stored/make.py FOLDER`.

Run it once for each new format version. Samples that are already here are never rewritten.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

import svlta
from svlta.evaluation.grounding import checkpoints, trainer
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.models.blocks import Batch
from svlta.evaluation.grounding.store import Store
from svlta.generation.corpus.reader import Corpus

MODEL = "def answer(duration):\n    return f'From {duration / 4:.1f} to {duration / 2:.1f} seconds.'\n"
EVAL = "eval --model model.py:answer --config qa --frames 1 --size 32x32 --data corpus --out run"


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


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    Path("model.py").write_text(MODEL)
    command("generate --scale 0.001 --out corpus")
    command("features --config shift_low_bias --clips 16 --data corpus --out features")
    command(EVAL)
    corpus, store = Corpus.open("corpus"), Store(Path("features"))
    rows = corpus.rows("shift_low_bias", "test")
    for name in MODELS:
        network = trainer.SIZES[name]["small"]["network"]
        network |= {key: 8 for key in ("width", "context", "hidden") if key in network}
        trainer.train(
            name,
            "small",
            0,
            1,
            trainer.TrainingData(rows, rows, {"corpus": "", "config": "sample"}),
            store,
            Path("models", name),
        )
    for path in (*Path().rglob(".svlta-lock"), Path("run/report.html"), *Path().glob("models/*/README.md")):
        path.unlink()
    for name in MODELS.keys() - {"qd-detr"}:
        Path("models", name, "resume.safetensors").unlink()
    expected = {
        "steps": [[step.action, step.start, step.end] for step in svlta.steps(rows.to_pylist()[0])],
        "features": store.array()[store.slots(rows)].astype(float).sum(axis=(1, 2)).tolist(),
        "spans": {name: spans_from(Path("models", name), store.array()) for name in MODELS},
    }
    Path("expected.json").write_text(json.dumps(expected) + "\n")
