"""What tuning taught: a model before and after, and with black frames, in homes and words that it never saw.

The stories are like those of the tuning command in docs/figures.md, and are of the test split.
"""

from common import arguments, print_row
from transformers import AutoModelForImageTextToText, AutoProcessor

import svlta
from svlta.generation.planning.lessons import Lessons
from svlta.generation.video.frames import even_times

FRAMES, SIZE = 8, (128, 96)


def rows_of(split, count, homes, seed):
    lessons = Lessons(seed, ("once", "state"), (8, 14), (1,), ("follow",), homes, split)
    rows = [lessons.row(index, lambda duration: even_times(duration, FRAMES)).as_dict() for index in range(count)]
    return sorted(rows, key=lambda row: row["home_id"])


if __name__ == "__main__":
    options = arguments(__doc__, tuned="tuned", base="HuggingFaceTB/SmolVLM2-256M-Video-Instruct", rows=100, out="runs")
    rows, fit = rows_of("test", options.rows, 16, options.seed), rows_of("train", 1000, 16, options.seed)
    # Before tuning, it sees the same small pictures.
    before = AutoModelForImageTextToText.from_pretrained(options.base), AutoProcessor.from_pretrained(options.tuned)
    asked = {"rows": rows, "fit": fit, "frames": FRAMES, "size": SIZE, "feed": "images", "max_new_tokens": 28}
    for name, model, black in (
        ("after", options.tuned, False),
        ("black", options.tuned, True),
        ("before", before, False),
    ):
        run = svlta.evaluate(model, black=black, out=f"{options.out}/{name}", **asked)
        kinds = {kind: round(group["mIoU"], 1) for kind, group in run.by["kind"].items()}
        print_row(name, f"{run.mIoU:.1f}", run.ci["mIoU"], f"{run.share_read:.0%} read", kinds, run.blind, run.lead)
    print(svlta.compare(f"{options.out}/after", f"{options.out}/black").lines()[0])
