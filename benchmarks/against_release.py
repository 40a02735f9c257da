"""This checkout and that of release 0.1 in turn, so that both meet the same machine: frames of each size, and commands.

`--released FOLDER` is such a checkout: `mkdir old && git archive 611681f | tar -x -C old`.
"""

import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from common import PAPERS, arguments, one_a_video, print_row, run_svlta, sample_rows, worker
from inputs import Inputs

SIZES = [(896, 672), (448, 336), (224, 168), (112, 84)]
_WARM_UP = 40  # videos, which build the rooms of the seven homes
# Looking round first builds most of a new home, as all but its first video finds it.
PAINTER = """
import json, sys, time, svlta
for line in sys.stdin:
    row, size = json.loads(line)
    svlta.frames(row, [row["duration"] * index / 4 for index in range(5)], (16, 16))
    began = time.process_time()
    svlta.frames(row, [row["duration"] * (index + 0.5) / 32 for index in range(32)], size)
    print((time.process_time() - began) / 32, flush=True)
"""


def frames(rows: list[dict], count: int, released: Path) -> None:
    """Each size has videos of its own."""
    with worker(PAINTER, PYTHONPATH=str(released)) as old, worker(PAINTER) as new:

        def milliseconds(videos: list[dict], size: tuple[int, int]) -> np.ndarray:
            return 1000 * np.mean([[old([row, size]), new([row, size])] for row in videos], axis=0)

        milliseconds(rows[-_WARM_UP:], (16, 16))
        for number, size in enumerate(SIZES):
            before, now = milliseconds(rows[number * count :][:count], size)
            print_row("a frame of {}×{}".format(*size), f"{before:.1f} ms", f"{now:.1f} ms", f"{before / now:.2f}×")


def commands(seed: int, released: Path) -> None:
    """On the corpus that the release writes, which has only the paper's configs."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        of_the_release = "env", f"PYTHONPATH={released}"
        generate = f"generate --seed {seed} --scale 1"
        before, _ = run_svlta(*generate.split(), "--out", "corpus1", before=of_the_release)
        now, _ = run_svlta(*generate.split(), *PAPERS.split())
        print_row("`generate`", f"{before:.1f} s", f"{now:.1f} s", f"{before / now:.2f}×")
        jobs = {
            "`eval`, blind": "eval --model blind --config default --data corpus1 --out RUN",
            "`score`, raw answers": f"score {Inputs(seed).predictions(1)} --config default --data corpus1",
            "`compare`": "compare RUN RUN",
        }
        for name, words in jobs.items():
            before, _ = run_svlta(*words.replace("RUN", "old").split(), before=of_the_release)
            now, _ = run_svlta(*words.replace("RUN", "new").split())
            print_row(name, f"{before:.1f} s", f"{now:.1f} s", f"{before / now:.2f}×")


if __name__ == "__main__":
    options = arguments(__doc__, videos=20, released="old", parts="frames,commands")
    folder = Path(options.released).resolve(strict=True)
    if "frames" in options.parts:
        frames(one_a_video(sample_rows(options.seed, scale=0.02)), options.videos, folder)
    if "commands" in options.parts:
        commands(options.seed, folder)
