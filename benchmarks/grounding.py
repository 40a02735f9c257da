"""Each small model on a config's test, with its own features and with another video's; and its training time.

Run it in a folder where `svlta generate` and `svlta features --config CONFIG --out features` have run.
"""

import json
from pathlib import Path

import numpy as np
from common import arguments, print_row

import svlta
from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.examples import Examples
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.scoring.metrics import iou
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.span_lists import with_one_span


def on_single_spans(folder: Path, config: str) -> list[str]:
    """The mIoU on the rows that a model could answer in full: with their own features, and with shuffled ones."""
    test = Examples(with_one_span(Corpus.open("svlta").rows(config, "test")), Store(Path("features")))
    _, model = checkpoints.load(folder)
    scores = []
    own = test.slots
    for slots in (own, np.random.default_rng(0).permutation(own)):
        test.slots = slots
        scores.append(f"{100 * iou(*test.predict(model).T, *test.fractions.T).mean():.1f}")
    return scores


def by_kind(score: svlta.Score) -> list[str]:
    return [f"{kind} {own['mIoU']:.1f}" for kind, own in score.by.get("kind", {}).items()]


if __name__ == "__main__":
    options = arguments(__doc__, config="default", models=",".join(MODELS), seed=0)
    blind = svlta.evaluate("blind", config=options.config)
    print_row("best blind baseline", f"{blind.mIoU:.1f}", *by_kind(blind))
    for name in options.models.split(","):
        out = Path("models", options.config, name)
        svlta.train(name, options.config, features="features", size="small", seed=options.seed, out=out)
        score = svlta.evaluate(str(out), config=options.config, features="features")
        log = [json.loads(line) for line in (out / checkpoints.LOG).read_text().splitlines()]
        spent = f"{sum(line['seconds'] for line in log):.0f} s"
        print_row(name, f"{score.mIoU:.1f}", *on_single_spans(out, options.config), spent, *by_kind(score))
