"""`render` and `features` on one core, on two, and on a Ray cluster of two nodes that share those two cores."""

import os
import sys
import tempfile
from pathlib import Path

from common import arguments, print_row, run_svlta

from svlta.generation.corpus.reader import Corpus
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.video.render import videos_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from fakes.nodes import two_nodes

if __name__ == "__main__":
    options = arguments(__doc__, videos=20, scale=0.1, parts="render,features")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        run_svlta("generate", "--seed", options.seed, "--scale", options.scale, "--config", "qa", cwd=folder)
        recipes = list(videos_of(Corpus.open(Path(folder, "svlta")).rows("default", "test")).values())
        frames = sum(recipe_of({"recipe": recipe}).frames for recipe in recipes[: options.videos])
        jobs = {
            "render": (("--limit", options.videos), f"{options.videos} videos, {frames:,} frames"),
            "features": (("--split", "test"), f"{len(recipes)} videos"),
        }
        for name in options.parts.split(","):
            words = name, "--config", "default", *jobs[name][0], "--out"
            two, _ = run_svlta(*words, f"{name}2", cwd=folder)
            with two_nodes(folder) as nodes:
                on_a_node = *nodes.enter, "env", *(f"{key}={value}" for key, value in nodes.environment.items())
                ray, _ = run_svlta(*words, f"{name}-ray", "--ray", nodes.address, cwd=folder, before=on_a_node)
            on_one_core = "taskset", "-c", str(min(os.sched_getaffinity(0)))
            one, _ = run_svlta(*words, f"{name}1", cwd=folder, before=on_one_core)
            size = sum(path.stat().st_size for path in Path(folder, f"{name}2").iterdir()) / 1e6
            print_row(
                f"`{name}`: {jobs[name][1]}, {size:.0f} MB",
                f"{one:.0f} s",
                f"{two:.0f} s, {one / two:.2f}×",
                f"{ray:.0f} s, {two / ray:.0%}",
            )
