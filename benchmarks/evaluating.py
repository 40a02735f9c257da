"""An instant model on drawn and on decoded frames; scoring 100,000 predictions; a leaderboard of 100 runs."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import arguments, one_a_video, print_row, run_svlta, seconds, typical

import svlta
from evaluation import loop
from evaluation.questions import Asking
from evaluation.vidllm.function import FunctionModel
from generation.corpus import Corpus
from generation.frames import SIZE, draw
from generation.recipe import recipe_of
from generation.shards import Cores
from generation.video import encode

INSTANT = "def answer(frames, duration):\n    return 'From 1 to 5 seconds.'\n"


def export(video: tuple[str, str]) -> None:
    recipe = recipe_of({"recipe": video[1]})
    Path(f"{video[0]}.mp4").write_bytes(encode(draw(recipe, range(recipe.frames)), SIZE, preset="medium"))


def against_decoding(corpus: Corpus, limit: int) -> None:
    """The same loop on rows without and with an MP4 (x264's defaults), once the homes have been built."""
    rows = typical(one_a_video(corpus.rows("qa", "test").to_pylist()), limit)
    list(Cores()(export, [(row["video_id"], row["recipe"]) for row in rows]))
    filmed = [row | {"video": f"{row['video_id']}.mp4"} for row in rows]
    for row in corpus.rows("needle", "test").to_pylist()[:200]:
        svlta.frames(row, [0])
    model = FunctionModel("instant.py:answer")
    drawn, decoded = (
        seconds(loop.ask, model, Asking(), loop.units(own, 1), lambda _: None, lambda _: None) for own in (rows, filmed)
    )
    print_row(
        f"{limit} videos at 32 frames, drawn and decoded", f"{drawn:.1f} s and {decoded:.1f} s, {decoded / drawn:.2f}×"
    )


def memory(limit: int) -> None:
    for rows in (3 * limit, 30 * limit):
        time, megabytes = run_svlta(
            "eval", "--model", "instant.py:answer", "--config", "qa", "--limit", rows, "--out", f"run{rows}"
        )
        print_row(f"`svlta eval` on {rows} rows", f"{time:.0f} s, {megabytes} MB")


def scoring(corpus: Corpus, count: int = 100_000) -> None:
    fit, rng = corpus.rows("default", "train"), np.random.default_rng(0)
    rows = fit.take(np.arange(count) % len(fit)).drop_columns(["id", "video_id"])
    rows = rows.append_column("id", [[str(index) for index in range(count)]]).append_column(
        "video_id", [[str(index // 3) for index in range(count)]]
    )
    spans = np.sort(rng.uniform(0, 100, (count, 2))).round(1).tolist()
    kinds = {
        "pairs of seconds": lambda start, end: {"start": start, "end": end},
        "raw answers": lambda start, end: {"answer": f"The event happens from {start} to {end} seconds."},
    }
    for kind, record in kinds.items():
        Path("p.jsonl").write_text(
            "".join(json.dumps({"id": str(index)} | record(*span)) + "\n" for index, span in enumerate(spans))
        )
        print_row(f"scoring {count:,} {kind}", f"{seconds(svlta.score, 'p.jsonl', rows, fit):.1f} s")


def board(corpus: Corpus, runs: int = 100) -> None:
    run_svlta("eval", "--model", "blind", "--config", "qa", "--out", "blind")
    ids, rng = corpus.rows("qa", "test")["id"].to_pylist(), np.random.default_rng(0)
    for run in range(runs):
        folder = shutil.copytree("blind", Path("runs") / str(run))
        answers = ("The event happens from {:.1f} to {:.1f} seconds.".format(*rng.uniform(0, 100, 2)) for _ in ids)
        (folder / "predictions.jsonl").write_text(
            "".join(
                json.dumps({"id": name, "answer": answer}) + "\n" for name, answer in zip(ids, answers, strict=True)
            )
        )
    print_row(
        f"a leaderboard of {runs} runs of raw answers", f"{run_svlta('leaderboard', 'runs', '--out', 'board')[0]:.0f} s"
    )


if __name__ == "__main__":
    options = arguments(__doc__, rows=16, parts="decoding,memory,scoring,board")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("instant.py").write_text(INSTANT)
        run_svlta("generate", "--seed", options.seed)
        corpus = Corpus.open("svlta")
        if "decoding" in options.parts:
            against_decoding(corpus, options.rows)
        if "memory" in options.parts:
            memory(options.rows)
        if "scoring" in options.parts:
            scoring(corpus)
        if "board" in options.parts:
            board(corpus)
