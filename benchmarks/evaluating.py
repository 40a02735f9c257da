"""The evaluation loop with an instant model, on drawn frames and on MP4 files, start-up included."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from common import arguments, one_a_video, print_row, sample_rows, seconds, typical
from inputs import MODELS

import svlta
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.running import inference
from svlta.evaluation.vidllm.function import FunctionModel
from svlta.generation.recipes.format1 import PaperRecord


def ignore(_: object) -> None:
    pass


if __name__ == "__main__":
    options = arguments(__doc__, videos=10, repeats=30)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("instant.py").write_text(MODELS)
        videos = typical(one_a_video(sample_rows(options.seed)), options.videos)
        svlta.render(videos, "videos")
        videos = [row | {"video": f"videos/{row['video_id']}.mp4"} for row in videos]
        # Files are slow to make, so each serves many times. A recipe with a new seed is a new video to the simulator.
        filmed = [
            row | {"video_id": str(seed), "recipe": replace(PaperRecord.from_json(row["recipe"]), seed=seed).to_json()}
            for seed, row in enumerate(videos * options.repeats)
        ]
        drawn, decoded = (
            seconds(
                inference.ask,
                FunctionModel.from_file("instant.py:answer"),
                Asking(),
                inference.units(rows, 1),
                ignore,
                ignore,
            )
            for rows in ([row | {"video": None} for row in filmed], filmed)
        )
        print_row(
            f"{len(filmed)} videos at 32 frames, drawn and decoded",
            f"{drawn:.1f} s and {decoded:.1f} s, {decoded / drawn:.2f}×",
        )
