"""The time, peak memory and size of `svlta generate`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments, print_row

if __name__ == "__main__":
    options = arguments(__doc__, scales="0.05,1,10")
    for scale in options.scales.split(","):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            command = [sys.executable, "-m", "svlta", "generate", "--seed", str(options.seed), "--scale", scale]
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
            print_row(
                scale, f"{time.perf_counter() - start:.1f} s", f"{usage.ru_maxrss // 1024} MB", f"{size / 1e6:.1f} MB"
            )
