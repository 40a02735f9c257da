"""Running one function over many independent shards of work, on every core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, ProcessPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice
from typing import TypeVar

from generation.console import progress
from generation.errors import SVLTAError

Shard = TypeVar("Shard")
Value = TypeVar("Value")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_shards(
    work: Callable[[Shard], Value],
    shards: Sequence[Shard],
    is_done: Callable[[Shard], bool],
    description: str,
    workers: int | None = None,
) -> Iterator[Value]:
    """Do the shards that are not yet done, and give their results as they come."""
    todo = [shard for shard in shards if not is_done(shard)]
    workers = min(workers or cores(), len(todo))
    with progress(description, len(shards), len(shards) - len(todo)) as advance, ExitStack() as stack:
        results: Iterator[Value] = map(work, todo)
        if workers > 1:
            pool = stack.enter_context(
                ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve_the_parent)
            )
            results = as_finished(pool, work, todo, workers + 1)
        try:
            for result in results:
                yield result
                advance()
        except BrokenExecutor:
            raise SVLTAError(
                "A worker was killed, perhaps for lack of memory. Run the command again to resume."
            ) from None


def as_finished(pool: Executor, work: Callable[[Shard], Value], shards: Iterable[Shard], width: int) -> Iterator[Value]:
    """The results as they come. Only `width` shards are out at a time, so memory is flat and a stop is prompt."""
    waiting = iter(shards)
    running = {pool.submit(work, shard) for shard in islice(waiting, width)}
    while running:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)
        running |= {pool.submit(work, shard) for shard in islice(waiting, len(finished))}


def _serve_the_parent() -> None:
    """End at once and in silence on Ctrl-C, or when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
