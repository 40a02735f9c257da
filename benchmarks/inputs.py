"""Made-up inputs of any size for `speed.py`. Each is written once, in the current folder, and gives its name."""

import json
import shutil
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
from common import PAPERS, run_svlta

from svlta.generation.activity.vocabulary import OBJECTS
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus

_VERBS = ("opens", "holds", "washes", "takes", "throws", "watches", "fixes", "moves", "drops", "carries")
_ANSWERS = (
    "The event happens from {:.1f} to {:.1f} seconds.",
    "{:.1f} - {:.1f}",
    '{{"start": {:.1f}, "end": {:.1f}}}',
    "The man enters the room first. He begins at about {:.0f} s, and has finished by {:.0f} s.",
)
MODELS = """
def answer(frames, duration):
    return "From 1 to 5 seconds."

def search(view, duration):
    for share in (1, 0.1, 0.01, 0.001):
        view([duration * share * index / 16 for index in range(16)])
    return 1, 5

def rewrite(query):
    return query.replace("walks", "strolls")
"""


class Inputs:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        Path("instant.py").write_text(MODELS)

    def corpus(self, scale: float) -> str:
        if not Path(name := f"corpus{scale:g}").exists():
            run_svlta("generate", *PAPERS.split(), "--seed", self.seed, "--scale", scale, "--out", name)
        return name

    def stories(self, scale: float) -> str:
        if not Path(name := f"stories{scale:g}").exists():
            run_svlta("generate", "--config", "stories", "long", "--seed", self.seed, "--scale", scale, "--out", name)
        return name

    def story_run(self, scale: float) -> str:
        if not Path(name := f"run{scale:g}-stories").exists():
            run_svlta("eval", "--model", "blind", "--config", "stories", "--data", self.stories(scale), "--out", name)
        return name

    def copy(self, scale: float) -> str:
        return shutil.copytree(self.corpus(scale), "out")

    def answers(self, rows: pa.Table, path: Path) -> Path:
        rng = Random(f"{self.seed} {path}")
        with path.open("w") as file:
            for name in rows["id"].to_pylist():
                answer = rng.choice(_ANSWERS).format(*sorted(rng.uniform(0, 100) for _ in range(2)))
                file.write(json.dumps({"id": name, "answer": answer}) + "\n")
        return path

    def predictions(self, scale: float) -> Path:
        """Raw answers for the default test."""
        return self.answers(Corpus.open(self.corpus(scale)).rows("default", "test"), Path(f"answers{scale:g}.jsonl"))

    def run(self, scale: float, config: str = "default") -> str:
        if not Path(name := f"run{scale:g}-{config}").exists():
            run_svlta("eval", "--model", "blind", "--config", config, "--data", self.corpus(scale), "--out", name)
        return name

    def runs(self, count: int) -> str:
        """Runs on `qa`, each with raw answers of its own."""
        rows = Corpus.open(self.corpus(1)).rows("qa", "test")
        for number in range(count):
            folder = shutil.copytree(self.run(1, "qa"), Path(f"runs{count}/{number}"), dirs_exist_ok=True)
            self.answers(rows, folder / "predictions.jsonl")
        return f"runs{count}"

    def annotations(self, rows: int) -> str:
        """Free text. Every sentence differs, so each must be tagged."""
        rng = Random(self.seed)
        with Path(name := f"annotations{rows}.jsonl").open("w") as file:
            for index in range(rows):
                start, end = sorted(round(rng.uniform(0, 120), 1) for _ in range(2))
                text = f"a person {rng.choice(_VERBS)} the {rng.choice(list(OBJECTS.values()))} and leaves room {index}"
                row = {"video": f"v{index // 3}", "start": start, "end": end, "duration": 120, "text": text}
                file.write(json.dumps(row) + "\n")
        return name

    def ranked(self, rows: int) -> str:
        """Ten windows for each of the `annotations`."""
        rng = Random(self.seed)
        with Path(name := f"ranked{rows}.jsonl").open("w") as file:
            for index in range(rows):
                windows = [[*sorted(rng.uniform(0, 120) for _ in range(2)), 1 - rank / 10] for rank in range(10)]
                file.write(json.dumps({"id": f"v{index // 3}-{index % 3}", "ranked": windows}) + "\n")
        return name

    def features(self, scale: float) -> Path:
        """Noise in the default features' shape: what training costs does not depend on the values."""
        from svlta.evaluation.grounding.store import Entry, Store, StoreRecord, one_row_a_video

        if not (folder := Path(f"features{scale:g}")).exists():
            store = Store.for_writing(Output(folder, "features"), StoreRecord(encoding=_encoding(), look=1))
            rng = np.random.default_rng(0)
            rows = pa.concat_tables(Corpus.open(self.corpus(scale)).configs()["default"].values())
            for video in one_row_a_video(rows):
                store.append(Entry.of(video), rng.random((_encoding().clips, _encoding().width)))
        return folder


@cache
def _encoding():
    from svlta.evaluation.grounding.features import choose_encoding

    return choose_encoding(Output(Path("none"), "features"), None, None, None, None).model_copy(update={"width": 512})
