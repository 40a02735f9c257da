"""Running one function over many independent shards of work."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, Protocol

from svlta.generation.common.console import progress
from svlta.generation.common.errors import SVLTAError

_STARTING = threading.Lock()


def cores() -> int:
    return os.process_cpu_count() or 1


class Spread(Protocol):
    """A way to do work on many shards at once. It gives the results as they come."""

    def __call__[Shard, Value](self, work: Callable[[Shard], Value], shards: Iterable[Shard]) -> Iterator[Value]: ...


class _Worker(SpawnProcess):
    """A spawned process runs its parent's script again, unless it sees none. Ours need nothing of it.

    So the user's script needs no `__main__` guard, and the model that it loads is not loaded in each worker.
    """

    def start(self) -> None:
        # Else Python would wait for it for ever, if Ctrl-C came just as its pool was being shut down.
        self.daemon = True
        with _STARTING:
            script = sys.modules["__main__"]
            sys.modules["__main__"] = ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class _Workers(SpawnContext):
    Process = _Worker


@dataclass(frozen=True)
class Cores:
    """This machine's cores: one process each, or `workers` processes."""

    workers: int | None = None

    def __call__[Shard, Value](self, work: Callable[[Shard], Value], shards: Iterable[Shard]) -> Iterator[Value]:
        waiting = iter(shards)
        first = list(islice(waiting, self.workers or cores()))
        # A DataLoader's or a pool's own worker may not start processes.
        if len(first) < 2 or multiprocessing.current_process().daemon:
            yield from map(work, chain(first, waiting))
            return
        with ProcessPoolExecutor(len(first), _Workers(), _serve_the_parent) as pool:
            try:
                yield from _as_finished(pool, work, chain(first, waiting), len(first) + 1)
            except BrokenExecutor:
                raise SVLTAError(
                    "A worker was killed, perhaps for lack of memory. Run the command again to resume."
                ) from None


class DaemonThreads(Executor):
    """A thread for each call. Unlike a pool's, they are not waited for, so a stalled request cannot hold up Ctrl-C."""

    def submit[Value](self, work: Callable[..., Value], /, *given: Any, **named: Any) -> Future[Value]:
        future = Future[Value]()

        def settle() -> None:
            try:
                future.set_result(work(*given, **named))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=settle, daemon=True).start()
        return future


def run_shards[Shard, Value](
    work: Callable[[Shard], Value], todo: Sequence[Shard], total: int, description: str, spread: Spread
) -> Iterator[Value]:
    """Do what is left of `total` shards. Results come back to be saved, so workers need not share our disk."""
    with progress(description, total, total - len(todo)) as advance:
        for result in spread(work, todo) if todo else ():
            yield result
            advance()


def _as_finished[Shard, Value](
    pool: Executor, work: Callable[[Shard], Value], shards: Iterable[Shard], width: int
) -> Iterator[Value]:
    """The results as they come. Only `width` shards are out at a time, so memory is flat and a stop is prompt."""
    waiting = iter(shards)
    running = {pool.submit(work, shard) for shard in islice(waiting, width)}
    while running:
        finished = wait(running, return_when=FIRST_COMPLETED).done.pop()
        running.remove(finished)
        yield finished.result()
        running |= {pool.submit(work, shard) for shard in islice(waiting, 1)}


def _serve_the_parent() -> None:
    """End at once and in silence on Ctrl-C, or when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
