"""The time, peak memory and size of `svlta generate`."""

import tempfile
from pathlib import Path

from common import arguments, print_row, run_svlta

if __name__ == "__main__":
    options = arguments(__doc__, scales="0.05,1,10")
    for scale in options.scales.split(","):
        with tempfile.TemporaryDirectory() as folder:
            time, megabytes = run_svlta("generate", "--seed", options.seed, "--scale", scale, cwd=folder)
            size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
            print_row(scale, f"{time:.1f} s", f"{megabytes} MB", f"{size / 1e6:.1f} MB")
