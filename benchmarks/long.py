"""The `long` config: what it costs, how guessable it is, and whether searching finds what even frames cannot."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from common import arguments, one_a_video, print_row, run_svlta, seconds
from drawing import decode_all, render_apart

import svlta
from svlta.generation.corpus.reader import Corpus
from svlta.generation.video.frames import even_times

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from fakes import searcher


def balance(rows):
    for minutes in sorted({row["duration"] / 60 for row in rows}):
        own = [row for row in rows if row["duration"] == 60 * minutes]
        tenths = np.bincount([int(10 * row["start"] / row["duration"]) for row in own], minlength=10)
        blind = max(svlta.evaluate("blind", rows=own).blind.values())
        kinds = dict(Counter(row["kind"] for row in own))
        print_row(minutes, len(own), len(one_a_video(own)), kinds, f"tenths {tenths.max() / tenths.min():.2f}", blind)


def searching(rows, count):
    by_id = {row["id"]: row for row in rows}
    lengths = sorted({row["duration"] for row in rows})
    chosen = [row for length in lengths for row in [own for own in rows if own["duration"] == length][::4][:count]]
    run = svlta.evaluate(lambda id, view: searcher.search(by_id[id], view), rows=chosen, search=64, size=(16, 16))
    print(run)
    chosen = [row for row in chosen if row["duration"] >= 3600][::2]
    print(svlta.evaluate(lambda id: searcher.even(by_id[id]), rows=chosen, frames=1, size=(16, 16)).grids()[-2])


def first_frames(video):
    """32 frames of a video that is new to the process, in a home that is built."""
    return seconds(svlta.frames, video, even_times(video["duration"], 32))


def against_short(rows, seed):
    from svlta.generation.recipes.stored import recipe_of
    from svlta.generation.stories.improvising import improvised
    from svlta.generation.stories.production import Production, video_of

    totals = np.zeros(2)
    for row in one_a_video([row for row in rows if row["duration"] == 10_800])[:10]:
        recipe = recipe_of({"recipe": row["recipe"] + " "})
        cast = {person.name: person.looks for person in recipe.people}
        warm, short = (improvised(Production(recipe.home, cast, "fixed", seed + take), 1200) for take in range(2))
        first_frames(video_of(warm))
        totals += first_frames(row), first_frames(video_of(short))
    print_row("32 frames of three hours, and of two minutes", *(f"{total / 10:.2f} s" for total in totals))


def against_mp4(rows, folder):
    row = next(row for row in rows if row["duration"] == 3600)
    render_apart(row, folder / "hour.mp4")
    times = even_times(3600, 32)
    svlta.frames(rows[0], [0])
    print_row("32 frames of an hour, with its home to build", f"{first_frames(row):.2f} s")
    print_row("seeking in its MP4", f"{seconds(svlta.frames, row | {'video': folder / 'hour.mp4'}, times):.2f} s")
    print_row("decoding straight through", f"{seconds(decode_all, folder / 'hour.mp4', times):.2f} s")


if __name__ == "__main__":
    options = arguments(__doc__, parts="balance searching short mp4", rows=40)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cost = run_svlta("generate", "--config", "long", "--seed", options.seed, cwd=folder)
        size = sum(path.stat().st_size for path in folder.rglob("*.parquet"))
        print_row("generate --config long", "{} s, {} MB of memory".format(*cost), f"{size / 1e6:.1f} MB")
        rows = Corpus.open(folder / "svlta").rows("long", "test").to_pylist()
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        parts = {
            "balance": lambda: balance(rows),
            "searching": lambda: searching(rows, options.rows),
            "short": lambda: against_short(rows, options.seed),
            "mp4": lambda: against_mp4(rows, folder),
        }
        for name in options.parts.split():
            parts[name]()
