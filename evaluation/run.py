"""`svlta eval` for `accelerate launch evaluation/run.py`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts this folder on the path, where its modules could hide other libraries'. The packages are one up.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)

    from evaluation.commands import evaluate
    from generation.console import run_commands

    run_commands({"eval": evaluate})
