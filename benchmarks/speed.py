"""Every feature's time and peak memory, on a small input, a usual one and ten times that.

A command is timed from start to exit. A Python call is timed on first use, so with its imports, but not its set-up.
"""

import os
import re
import shutil
import tempfile

from common import arguments, print_row, run_python, run_svlta
from inputs import Inputs
from jobs import FEATURES


def measure(job: str | tuple[str, str]) -> str:
    time, megabytes = run_svlta(*job.split()) if isinstance(job, str) else run_python(*job)
    for folder in ("out", "cache"):
        shutil.rmtree(folder, ignore_errors=True)
    return f"{time:.2g} s, {megabytes} MB" if time < 10 else f"{time:.0f} s, {megabytes} MB"


if __name__ == "__main__":
    options = arguments(__doc__, seed=4096, only="", sizes=3, folder="")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(options.folder or scratch)
        os.environ["HF_DATASETS_CACHE"] = "cache"
        inputs = Inputs(options.seed)
        print_row("`--help`", "", measure("--help"), "", "")
        for feature in FEATURES:
            if re.search(options.only, feature.name):
                sizes = feature.sizes[: options.sizes]
                cells = [measure(feature.job(inputs, size)) for size in sizes]
                print_row(feature.name, f"{feature.unit} {' / '.join(f'{size:,}' for size in sizes)}", *cells)
