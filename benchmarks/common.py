"""What the benchmarks share."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from svlta.generation.planning.pipeline import generate
from svlta.generation.planning.settings import Settings

PAPERS = "--config qa shift_low_bias needle"
"""Makes `svlta generate` write the paper's five configs, and no others."""


def arguments(doc: str | None, **defaults: Any) -> argparse.Namespace:
    """`--seed`, and an option for each default."""
    parser = argparse.ArgumentParser(description=doc)
    for name, value in ({"seed": 2027} | defaults).items():
        parser.add_argument(f"--{name}", type=type(value), default=value)
    return parser.parse_args()


def sample_rows(seed: int, scale: float = 0.1) -> list[dict[str, Any]]:
    """A fresh corpus's training rows, shuffled."""
    rows = generate(Settings(seed=seed, scale=scale), ["default"])["default"]["train"]
    return rows.take(np.random.default_rng(seed).permutation(len(rows))).to_pylist()


def one_a_video(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({row["video_id"]: row for row in rows}.values())


def typical(rows: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """Rows at even quantiles of duration: decoding costs more on long videos, so a few at random could mislead."""
    ordered = sorted(rows, key=lambda row: row["duration"])
    return [ordered[int((index + 0.5) * len(ordered) / count)] for index in range(count)]


def seconds(work: Callable[..., Any], *given: Any, **named: Any) -> float:
    start = time.perf_counter()
    work(*given, **named)
    return time.perf_counter() - start


def timed(*words: object, cwd: str | Path | None = None) -> tuple[float, int, str]:
    """GNU time measures the peak, since a child of ours would inherit our own."""
    command = ["/usr/bin/time", "--format", "%e %M", *map(str, words)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    elapsed, kilobytes = done.stderr.split()[-2:]
    return float(elapsed), int(kilobytes) // 1024, done.stdout


def run_svlta(*words: object, cwd: str | Path | None = None, before: Sequence[str] = ()) -> tuple[float, int]:
    """A command's seconds, and the peak megabytes of its largest process."""
    return timed(*before, sys.executable, "-m", "svlta", *words, cwd=cwd)[:2]


def run_python(setup: str, call: str) -> tuple[float, int]:
    """A call's seconds, and the peak megabytes of a new process that makes it."""
    program = f"{setup}\nimport time\nbegan = time.perf_counter()\n{call}\nprint(time.perf_counter() - began)"
    _, megabytes, printed = timed(sys.executable, "-c", program)
    return float(printed.split()[-1]), megabytes


@contextmanager
def worker(program: str, **variables: str) -> Iterator[Callable[[Any], float]]:
    """A new process, which answers each request with a number."""
    command = [sys.executable, "-P", "-c", program]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | variables) as process:

        def ask(request: Any) -> float:
            print(json.dumps(request), file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield ask


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
