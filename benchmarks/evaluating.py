"""An instant model on drawn and on decoded frames."""

import os
import tempfile
from pathlib import Path

from common import arguments, one_a_video, print_row, seconds, typical
from inputs import Inputs

import svlta
from evaluation import loop
from evaluation.questions import Asking
from evaluation.vidllm.function import FunctionModel
from generation.corpus import Corpus
from generation.frames import SIZE, draw
from generation.recipe import recipe_of
from generation.shards import Cores
from generation.video import encode


def export(video: tuple[str, str]) -> None:
    recipe = recipe_of({"recipe": video[1]})
    Path(f"{video[0]}.mp4").write_bytes(encode(draw(recipe, range(recipe.frames)), SIZE, preset="medium"))


def against_decoding(corpus: Corpus, limit: int) -> None:
    """The same loop on rows without and with an MP4 (x264's defaults), once the homes have been built."""
    rows = typical(one_a_video(corpus.rows("qa", "test").to_pylist()), limit)
    list(Cores()(export, [(row["video_id"], row["recipe"]) for row in rows]))
    filmed = [row | {"video": f"{row['video_id']}.mp4"} for row in rows]
    for row in corpus.rows("needle", "test").to_pylist()[:200]:
        svlta.frames(row, [0])
    model = FunctionModel("instant.py:answer")
    drawn, decoded = (
        seconds(loop.ask, model, Asking(), loop.units(own, 1), lambda _: None, lambda _: None) for own in (rows, filmed)
    )
    print_row(
        f"{limit} videos at 32 frames, drawn and decoded", f"{drawn:.1f} s and {decoded:.1f} s, {decoded / drawn:.2f}×"
    )


if __name__ == "__main__":
    options = arguments(__doc__, rows=16)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        against_decoding(Corpus.open(Inputs(options.seed).corpus(0.3)), options.rows)
