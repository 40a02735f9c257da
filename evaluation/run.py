"""`svlta eval` for `accelerate launch evaluation/run.py`."""

import sys
from pathlib import Path

# Python puts this folder on the path, where its modules could hide other libraries'. The packages are one up.
# The processes that draw frames read this file again, and need the same.
sys.path[0] = str(Path(__file__).resolve().parent.parent)

if __name__ == "__main__":
    from evaluation.commands import evaluate
    from generation.console import run_commands

    run_commands({"eval": evaluate})
