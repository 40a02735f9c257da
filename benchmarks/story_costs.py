"""What stories cost in CPU time: a new home, a frame with three people, a frame late in a long story; and in memory.

`--released FOLDER` is a checkout of release 0.1, whose frames are then drawn in turn with those of the stories.
"""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from against_release import PAINTER
from common import arguments, one_a_video, print_row, sample_rows, worker

import svlta
from svlta.generation.homes.generator import new_home
from svlta.generation.homes.layout import Layout, layout
from svlta.generation.simulator.drawing.stage import stage
from svlta.generation.video.frames import SIZE

HOUR = 3600
VISITOR = """
import sys, svlta
for line in sys.stdin:
    seed = int(line)
    video = svlta.story(seconds=8, people=3, camera=("follow", "fixed")[seed % 2], seed=seed)
    svlta.frames(video, [0, 4, 8], (224, 168))
    print(int(open("/proc/self/status").read().split("VmRSS:")[1].split()[0]) / 1024, flush=True)
"""


def cpu_seconds(work: Callable[..., Any], *given: Any) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*given)
    return time.process_time() - began, result


def build(home: Layout) -> None:
    for room in home.plan.rooms:
        stage(home).scenery.build(room)


def new_homes(seed: int, count: int) -> None:
    """After one home, which pays for the imports and for the things that all homes share."""
    costs = []
    for number in range(count + 1):
        planning, home = cpu_seconds(lambda rng: layout(new_home(rng)), Random(f"{seed} {number}"))
        costs.append((planning, cpu_seconds(build, home)[0]))
    planned, built = np.array(costs[1:]).T
    total = planned + built
    print_row(
        f"a new home, mean of {count}",
        f"{total.mean():.2f} s: {planned.mean():.2f} s to plan and {built.mean():.2f} s to build",
        f"nine in ten take under {np.quantile(total, 0.9):.2f} s, and the slowest {total.max():.2f} s",
    )


def three_people(seed: int, count: int, released: Path) -> None:
    rows = one_a_video(sample_rows(seed, scale=0.02))[:count]
    with worker(PAINTER, PYTHONPATH=str(released)) as old, worker(PAINTER) as new:
        costs = []
        for number, row in enumerate(rows):
            stories = [svlta.story(people=3, camera=camera, seed=seed + number) for camera in ("follow", "fixed")]
            costs.append([old([row, SIZE]), *(new([story, SIZE]) for story in stories)])
    before, *now = 1000 * np.mean(costs, axis=0)
    print_row(f"a frame of {count} paper videos in release 0.1", f"{before:.1f} ms")
    for name, cost in zip(("three people, followed", "three people, fixed"), now, strict=True):
        print_row(name, f"{cost:.1f} ms, {cost / before:.2f}×")


def third_hour(seed: int, count: int) -> None:
    """A call for each frame, early and late in turn. Only the first call reads the recipe and builds the home."""
    costs, rng = [], Random(seed)
    for number in range(count):
        video = svlta.story(seconds=3 * HOUR, people=3, seed=seed + number)
        start = svlta.story(seconds=60, people=3, seed=seed + number)
        svlta.frames(video, [0])
        svlta.frames(start, [0])
        late = rng.uniform(2 * HOUR, 3 * HOUR - 60)
        for second in range(60):
            asked = (start, second), (video, second), (video, late + second)
            costs.append([cpu_seconds(svlta.frames, row, [moment])[0] for row, moment in asked])
    short, early, late = 1000 * np.mean(costs, axis=0)
    print_row(f"a frame in the first minute of {count} stories of three hours", f"{early:.1f} ms")
    print_row("in a minute of their third hour", f"{late:.1f} ms, {late / early:.2f}×")
    print_row("in the same stories when they last one minute", f"{short:.1f} ms, {short / early:.2f}×")


def memory(seed: int, count: int) -> None:
    with worker(VISITOR) as visit:
        megabytes = [visit(seed + number) for number in range(count)]
    marks = [count * tenths // 10 for tenths in (1, 2, 5, 10)]
    print_row("memory after so many homes", ", ".join(f"{mark:,}: {megabytes[mark - 1]:.0f} MB" for mark in marks))


if __name__ == "__main__":
    options = arguments(__doc__, parts="homes,people,hours,memory", videos=30, long=5, homes=1000, released="")
    if "homes" in options.parts:
        new_homes(options.seed, options.videos)
    if "people" in options.parts and options.released:
        three_people(options.seed, options.videos, Path(options.released).resolve())
    if "hours" in options.parts:
        third_hour(options.seed, options.long)
    if "memory" in options.parts:
        memory(options.seed, options.homes)
