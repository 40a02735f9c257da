"""The processes of one run. Alone, a process needs neither torch nor accelerate."""

import atexit
import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any, cast

from svlta.generation.common.errors import SVLTAError, require_models


class Processes:
    def __init__(self) -> None:
        self.rank, self.size = 0, int(os.environ.get("WORLD_SIZE", "1"))
        if self.size > 1:
            require_models()
            import torch
            from accelerate import PartialState

            # Without `cpu`, processes on a machine with no GPU would each believe that they are alone.
            # The long time-out is for one that finishes its share hours before another.
            state = PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=7))
            if state.num_processes != self.size:
                raise SVLTAError(f"{self.size} processes were launched, but accelerate joined {state.num_processes}.")
            self.rank = state.process_index
            # A group that is still open when Python shuts down can abort the process, and with it the others.
            atexit.register(state.destroy_process_group)

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def each[Value](self, work: Callable[[], Value]) -> list[Value]:
        """Every process's result, in order of rank. If one fails, all stop with its message and none waits for ever."""
        if self.size == 1:
            return [work()]
        from accelerate.utils import gather_object

        outcome: Any
        try:
            outcome = work()
        except (SVLTAError, OSError) as error:
            outcome = SVLTAError(str(error))
        outcomes = gather_object([outcome])
        for other in outcomes:
            if isinstance(other, SVLTAError):
                raise other
        return outcomes

    def leader[Value](self, work: Callable[..., Value], *arguments: Any) -> Value:
        """Only the leading process does the work. The others wait for its result."""
        return cast(Value, self.each(lambda: work(*arguments) if self.leads else None)[0])

    def own[Value](self, work: Callable[[], Value]) -> Value:
        """As `each`, for a result that stays in its process."""
        results = []
        self.each(lambda: results.append(work()))
        return results[0]


def is_leading_process() -> bool:
    return os.environ.get("RANK", "0") == "0"
