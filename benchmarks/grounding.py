"""Each small model on the default test, with its own features and with another video's; and its training time.

Run it in a folder where `svlta generate` and `svlta features --config default --out features` have run.
"""

import json
from pathlib import Path

import numpy as np
from common import arguments, print_row

from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.examples import Examples
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.grounding.trainer import TrainingData, train
from svlta.evaluation.scoring.blind import blind_scores
from svlta.evaluation.scoring.metrics import iou
from svlta.generation.corpus.reader import Corpus

if __name__ == "__main__":
    options = arguments(__doc__, models=",".join(MODELS), seed=0)
    corpus = Corpus.open("svlta")
    store = Store(Path("features"))
    training_data = TrainingData.of(corpus, "default")
    test = Examples(corpus.rows("default", "test"), store)
    print_row("best blind baseline", f"{max(blind_scores(test.rows, training_data.train).values()):.1f}")
    own = test.slots
    for name in options.models.split(","):
        out = Path("models") / name
        train(name, "small", options.seed, None, training_data, store, out)
        _, model = checkpoints.load(out)
        scores = []
        for test.slots in (own, np.random.default_rng(0).permutation(own)):
            scores.append(f"{100 * iou(*test.predict(model).T, *test.fractions.T).mean():.1f}")
        log = [json.loads(line) for line in (out / checkpoints.LOG).read_text().splitlines()]
        spent = f"{sum(line['seconds'] for line in log):.0f} s", f"{max(line['data_share'] for line in log):.0%}"
        print_row(name, *scores, *spent)
