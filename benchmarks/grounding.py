"""Each small model on the default test, with its own features and with another video's; and the cost of an epoch.

Run it in a folder where `svlta generate` and `svlta features --config default --out features` have run.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from common import arguments, print_row

from evaluation.audit.bias import blind_scores
from evaluation.grounding import checkpoints
from evaluation.grounding.examples import Examples
from evaluation.grounding.models import MODELS
from evaluation.grounding.models.blocks import Batch
from evaluation.grounding.store import Store
from evaluation.grounding.trainer import Lesson, fresh_model, run_epoch, train
from evaluation.metrics import iou
from generation.corpus import Corpus

TIMED_ROWS = 1024


class AsTheReferenceFeeds(Examples):
    """The baseline: each sample opens its own file, is pooled in a Python loop, and is labelled through lists."""

    def prepare(self, folder: Path, model: str) -> None:
        self.folder, self.bins = folder, 256 if model in ("2d-tan", "dcm") else self.features.shape[1]
        self.files, self.grid = 1 + (model == "dcm"), {"2d-tan": 16, "dcm": 16, "vslnet": self.bins}.get(model, 0)
        for slot in set(self.slots.tolist()):
            np.save(folder / f"{slot}.npy", self.features[slot].astype(np.float32))

    def sample(self, index: int) -> torch.Tensor:
        for _ in range(self.files):
            clips = torch.from_numpy(np.load(self.folder / f"{self.slots[index]}.npy"))
            edges = [step * len(clips) // self.bins for step in range(self.bins + 1)]
            pooled = torch.stack(
                [clips[edges[step] : max(edges[step + 1], edges[step] + 1)].mean(0) for step in range(self.bins)]
            )
        cells = [[first / self.grid, (last + 1) / self.grid] for first in range(self.grid) for last in range(self.grid)]
        iou(*np.array(cells).reshape(-1, 2).T, *self.fractions[index]).tolist()
        return pooled[:: self.bins // len(clips)]

    def batch(self, indices: np.ndarray, device: torch.device | str) -> Batch:
        return replace(super().batch(indices, device), clips=torch.stack([self.sample(index) for index in indices]))


def epoch_seconds(examples: Examples, record: checkpoints.ModelRecord) -> float:
    examples.note_actions()
    return run_epoch(*fresh_model(record, examples, "cpu"), Accelerator(cpu=True), examples, record, 0)["seconds"]


if __name__ == "__main__":
    options = arguments(__doc__, models=",".join(MODELS), seed=0)
    corpus, store = Corpus.open("svlta"), Store(Path("features"))
    lesson, test = Lesson.of(corpus, "default"), Examples(corpus.rows("default", "test"), store)
    print_row("best blind baseline", f"{max(blind_scores(test.rows, lesson.train).values()):.1f}")
    own = test.slots
    for name in options.models.split(","):
        out = Path("models") / name
        train(name, "small", options.seed, None, lesson, store, out)
        (record, model), scores = checkpoints.load(out), []
        for test.slots in (own, np.random.default_rng(0).permutation(own)):
            scores.append(f"{100 * iou(*test.predict(model).T, *test.fractions.T).mean():.1f}")
        log = [json.loads(line) for line in (out / checkpoints.LOG).read_text().splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = (kind(lesson.train.slice(0, TIMED_ROWS), store) for kind in (Examples, AsTheReferenceFeeds))
            theirs.prepare(Path(folder), name)
            ratio = epoch_seconds(theirs, record) / epoch_seconds(ours, record)
        spent = f"{sum(line['seconds'] for line in log):.0f} s", f"{max(line['data_share'] for line in log):.0%}"
        print_row(name, *scores, *spent, f"{ratio:.1f}×")
