"""Drawing frames against decoding them, small frames against large, and a worker's memory."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import av
from common import arguments, one_a_video, print_row, sample_rows, seconds, typical

import svlta
from svlta.generation.video.frames import SIZE, even_times

WORKER = """
import json, sys, svlta
for number, line in enumerate(sys.stdin, start=1):
    row = json.loads(line)
    svlta.frames(row, [row["duration"] * index / 32 for index in range(32)])
    if number in (100, 500, 1000):
        peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        print(number, "videos:", peak // 1024, "MB;", end=" ")
"""


def decode_all(path: Path, times: list[float], size: tuple[int, int] = SIZE) -> None:
    wanted = {int(10 * time) for time in times}
    with av.open(path) as file:
        for index, frame in enumerate(file.decode(video=0)):
            if index in wanted:
                frame.to_ndarray(width=size[0], height=size[1], format="rgb24")
            if index == max(wanted):
                return


def build_homes(rows: list[dict]) -> None:
    for row in rows:
        svlta.frames(row, even_times(row["duration"], 4), (16, 16))


def render_apart(videos: dict | list[dict], out: Path) -> None:
    """In another process, which leaves this one's caches cold."""
    render = multiprocessing.get_context("spawn").Process(target=svlta.render, args=(videos, out))
    render.start()
    render.join()


def against_decoding(rows: list[dict], warm_up: list[dict], folder: Path) -> None:
    """On one core, against the file that `render` writes. Each video is new, but its home has been built."""
    render_apart(rows, folder)
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(everywhere)})
    print_row(
        "a process's first frame, with its imports and its home", f"{seconds(svlta.frames, warm_up[0], [0]):.2f} s"
    )
    build_homes(warm_up)
    totals = [0.0, 0.0, 0.0]
    for row in rows:
        times, path = even_times(row["duration"], 32), folder / f"{row['video_id']}.mp4"
        totals[0] += seconds(svlta.frames, row, times)
        totals[1] += seconds(svlta.frames, row | {"video": path}, times)
        totals[2] += seconds(decode_all, path, times)
    os.sched_setaffinity(0, everywhere)
    drawn, skipping, plain = (1000 * total / len(rows) for total in totals)
    mean = sum(row["duration"] for row in rows) / len(rows)
    print_row(f"32 frames of {len(rows)} videos of {mean:.0f} s on average, drawn", f"{drawn:.0f} ms")
    print_row("decoded, skipping all that is not needed", f"{skipping:.0f} ms, {skipping / drawn:.2f}×")
    print_row("decoded in sequence", f"{plain:.0f} ms, {plain / drawn:.2f}×")


def by_size(rows: list[dict], warm_up: list[dict]) -> None:
    """Each size has videos of its own, so none finds the camera's way already planned by another."""
    build_homes(warm_up)
    totals = dict.fromkeys([SIZE, (224, 168), (112, 84)], 0.0)
    for row, size in zip(rows, cycle(totals)):
        totals[size] += seconds(svlta.frames, row, even_times(row["duration"], 32), size)
    for (width, height), total in totals.items():
        each = 1000 * total * len(totals) / (32 * len(rows))
        print_row(f"a frame of {width}×{height}", f"{each:.1f} ms", f"{total / totals[SIZE]:.0%}")


def memory(rows: list[dict]) -> None:
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    worker = subprocess.run([sys.executable, "-c", WORKER], input=lines, text=True, capture_output=True, check=True)
    print_row("a worker's peak memory after", worker.stdout)


if __name__ == "__main__":
    options = arguments(__doc__, videos=20, parts="decoding,sizes,memory")
    rows = one_a_video(sample_rows(options.seed))
    with tempfile.TemporaryDirectory() as scratch:
        if "decoding" in options.parts:
            against_decoding(typical(rows, options.videos), rows[-60:], Path(scratch))
        if "sizes" in options.parts:
            by_size(rows[:120], rows[-60:])
        if "memory" in options.parts:
            memory(rows[:1000])
