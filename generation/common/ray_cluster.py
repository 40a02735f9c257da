"""Spreading shards over a Ray cluster. Nothing here ever starts one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from svlta.generation.common.addresses import reachable
from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError, require
from svlta.generation.common.release import LOOK, __version__


@dataclass(frozen=True)
class Cluster:
    """`gpus` is the share of a GPU that a shard takes, if the cluster has any."""

    address: str
    gpus: float = 0

    def __post_init__(self) -> None:
        # This also refuses "local" and "auto", with which Ray would start a cluster or choose one.
        reachable(self.address, "ray", "Ray cluster")
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        require("ray", "ray")

    def __call__[Shard, Value](self, work: Callable[[Shard], Value], shards: Iterable[Shard]) -> Iterator[Value]:
        import ray

        self._join(ray)
        try:
            yield from self._run(ray, work, iter(shards))
        except (ray.exceptions.RayError, ConnectionError) as error:
            cause = getattr(error, "cause", error)
            raise SVLTAError(f"On the Ray cluster: {_gist(cause)} What was finished is saved.") from None
        finally:
            ray.shutdown()

    def _join(self, ray: Any, tries: int = 4) -> None:
        try:
            ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:  # Ray raises its own, gRPC's and the system's errors
            if isinstance(error, ConnectionAbortedError) and tries > 1:
                # The server behind ray:// sometimes dies as it starts: github.com/ray-project/ray/issues/63202
                err.print("Ray's client server did not start. Trying again.")
                ray.shutdown()
                return self._join(ray, tries - 1)
            hint = (
                "" if "://" in self.address else " From a machine that is not one of its nodes, use ray://HOST:10001."
            )
            raise SVLTAError(f"Cannot join the Ray cluster at {self.address}: {_gist(error)}{hint}") from None

    def _run[Shard, Value](self, ray: Any, work: Callable[[Shard], Value], waiting: Iterator[Shard]) -> Iterator[Value]:
        gpus = self.gpus if ray.cluster_resources().get("GPU") else 0
        # Ray runs a lost worker's shard again. With `max_calls` at 0 a GPU worker stays, with what it has loaded.
        task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=5, max_calls=0)(_checked)
        release, running = _release(), list[Any]()
        while True:
            # Asked each time, as a cluster can grow. Only so many shards are out, so that memory stays flat.
            room = max(2 * int(ray.cluster_resources().get("CPU", 0)) + 1 - len(running), 0)
            running += [task.remote(release, work, shard) for shard in islice(waiting, room)]
            if not running:
                return
            ray.wait(running)
            finished, running = ray.wait(running, num_returns=len(running), timeout=0)
            yield from map(ray.get, finished)


def _checked[Shard, Value](release: str, work: Callable[[Shard], Value], shard: Shard) -> Value:
    if _release() != release:
        raise SVLTAError(f"a node has svlta {_release()}, and the command has {release}.")
    return work(shard)


def _release() -> str:
    return f"{__version__} (look {LOOK})"


def _gist(error: BaseException) -> str:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    gist = next((line for line in lines if "No module named" in line), lines[0])[:400].rstrip(".")
    return f"{gist}. Install svlta and the same extras on every node." if "No module named" in gist else f"{gist}."
