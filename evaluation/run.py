"""`svlta eval` for `accelerate launch evaluation/run.py`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts this folder on the path, where its modules could hide the user's own, or other libraries'.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]

    from svlta.evaluation.commands.app import run_commands
    from svlta.evaluation.commands.evaluating import evaluate

    run_commands({"eval": evaluate})
