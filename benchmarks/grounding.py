"""Each small model on a config's test, over several seeds: with its own features, and with another video's.

Run it in a folder where `svlta generate` and `svlta features --config CONFIG --out features` have run.
"""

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


def on_single_spans(folder: str, config: str) -> list[float]:
    """The mIoU on the rows that a model could answer in full: with their own features, and with shuffled ones."""
    test = Examples(with_one_span(Corpus.open("svlta").rows(config, "test")), Store(Path("features")))
    _, model = checkpoints.load(Path(folder))
    scores = []
    own = test.slots
    for slots in (own, np.random.default_rng(0).permutation(own)):
        test.slots = slots
        scores.append(100 * iou(*test.predict(model).T, *test.fractions.T).mean())
    return scores


def by_kind(scores: list[svlta.Score]) -> list[str]:
    kinds = scores[0].by.get("kind", {})
    return [f"{kind} {np.mean([score.by['kind'][kind]['mIoU'] for score in scores]):.1f}" for kind in kinds]


if __name__ == "__main__":
    options = arguments(__doc__, config="default", models=",".join(MODELS), seed=0, seeds=3)
    config = options.config
    blind = svlta.evaluate("blind", config=config)
    print_row("best blind baseline", f"{blind.mIoU:.1f}", *by_kind([blind]))
    for name in options.models.split(","):
        out = Path("models", config, name)
        settings = {"size": "small", "seed": options.seed, "seeds": options.seeds}
        folders = svlta.train(name, config, features="features", out=out, **settings).by_seed
        scores = [svlta.evaluate(folder, config=config, features="features") for folder in folders]
        by_seed = [score.mIoU for score in scores]
        own, shuffled = np.mean([on_single_spans(folder, config) for folder in folders], axis=0)
        spread = ", ".join(f"{score:.1f}" for score in by_seed)
        print_row(name, f"{np.mean(by_seed):.1f}", spread, f"{own:.1f}", f"{shuffled:.1f}", *by_kind(scores))
