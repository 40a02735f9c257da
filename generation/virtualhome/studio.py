"""Filming recipes on one or more running simulators."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import SimpleQueue

from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.common.console import err
from svlta.generation.common.errors import NotFilmed, SVLTAError
from svlta.generation.recipes.format1 import PaperRecord
from svlta.generation.recipes.stored import paper_record_of
from svlta.generation.video.files import encode
from svlta.generation.virtualhome.client import Silent, Simulator
from svlta.generation.virtualhome.programs import program_of
from svlta.generation.virtualhome.recording import Recording, retimed
from svlta.generation.virtualhome.scenes import SIMULATOR, Scene

_MAX_ATTEMPTS = 3
_RECOVERY = 60.0  # seconds in which a silent simulator must answer again, or be left out
_MIN_FRAMES = SIMULATOR["frame_rate"] // 2  # of an annotated step


class Studio:
    """`annotated` has each video's annotated actions. `recordings` is a folder that the simulators can write to."""

    def __init__(
        self, addresses: Sequence[str], recordings: Path, annotated: Mapping[str, Sequence[str]], timeout: float
    ) -> None:
        connected = [Simulator(address, timeout) for address in addresses]
        # Two names for one simulator would have two videos filmed into each other.
        simulators = {simulator.peer: simulator for simulator in connected}
        self._recordings = recordings.resolve()
        self._annotated = annotated
        self._working = set(simulators.values())
        # None in the queue says that no simulator is left.
        self._free: SimpleQueue[Simulator | None] = SimpleQueue()
        for simulator in simulators.values():
            self._free.put(simulator)

    def side_by_side[Shard, Value](self, work: Callable[[Shard], Value], shards: Iterable[Shard]) -> Iterator[Value]:
        # This pool's threads, unlike an executor's, do not hold up Ctrl-C while a simulator takes its time.
        with ThreadPool(len(self._working)) as pool:
            yield from pool.imap_unordered(work, shards)

    def film(self, name: str, text: str, size: tuple[int, int]) -> bytes:
        """The video as MP4. An attempt that loses its simulator is not counted against the video."""
        recipe = paper_record_of(text)
        failures = 0
        while True:
            simulator = self._take()
            try:
                return self._attempt(simulator, recipe, self._annotated[name], size)
            except (NotFilmed, Silent) as fault:
                if isinstance(fault, Silent) and not simulator.answers(min(_RECOVERY, simulator.timeout)):
                    err.print(f"Leaving out the simulator at {simulator.address}: {fault}.")
                    self._working.remove(simulator)
                    continue
                failures += 1
                if failures == _MAX_ATTEMPTS:
                    raise NotFilmed(str(fault)) from None
            finally:
                self._give_back(simulator)

    def _take(self) -> Simulator:
        """Wait for a free simulator."""
        simulator = self._free.get()
        if simulator is None:
            # The next thread that waits must learn it too.
            self._free.put(None)
            raise SVLTAError("No simulator answers any more. Restart them, and run the command again to resume.")
        return simulator

    def _give_back(self, simulator: Simulator) -> None:
        if simulator in self._working:
            self._free.put(simulator)
        elif not self._working:
            self._free.put(None)

    def _attempt(
        self, simulator: Simulator, recipe: PaperRecord, annotated: Sequence[str], size: tuple[int, int]
    ) -> bytes:
        simulator.reset(recipe.scene)
        simulator.add_character(recipe.agent, recipe.home.rooms[recipe.start.place])
        program = program_of(recipe, Scene.read(simulator.graph(), f"The answer from {simulator.address}"))
        folder = self._recordings / uuid.uuid4().hex
        recording = Recording(folder)
        try:
            for line in program.lead_in:
                simulator.perform(line, folder, size, recording=False)
            for line, step in zip(program.script, recipe.steps, strict=True):
                simulator.perform(line, folder, size, recording=True)
                if not folder.exists():
                    raise SVLTAError(
                        f"What the simulator at {simulator.address} records does not appear in {self._recordings}. "
                        "Give --recordings a folder that both can use under the same path."
                    )
                recording.add(ACTIONS[step.action])
            for step, take in zip(recipe.steps, recording.takes, strict=True):
                if step.action in annotated and len(take) < _MIN_FRAMES:
                    raise NotFilmed(f"{step.action!r} took only {len(take)} frames, too few to be seen")
            return encode(retimed(recording.takes, [step.frames for step in recipe.steps], size), size)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
