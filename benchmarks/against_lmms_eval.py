"""Questions an hour, against lmms-eval's own `transformers` back end: the same model, frames, prompt and token limit.

Each command is timed from start to exit. `--python` is that of an environment with lmms-eval, as `make test-all` makes.
"""

import json
import os
import tempfile
from pathlib import Path

from common import arguments, print_row, run_svlta, timed

from svlta.evaluation.scoring.prediction_files import by_id

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
HERE = Path(__file__).resolve().parent


def side_by_side(config: str, limit: int, asking: list[str], python: str) -> None:
    rows = f"--limit {limit}".split()
    ours, _ = run_svlta(
        "eval", "--model", MODEL, "--config", config, *rows, *asking, "--feed", "images", "--out", config
    )
    theirs, _, _ = timed(
        python,
        HERE / "lmms_eval_repaired.py",
        *f"--include_path tasks --tasks svlta_{config} --log_samples --output_path logs --model huggingface".split(),
        *f"--model_args pretrained={MODEL},device=cpu,device_map=cpu".split(),
        *rows,
    )
    own = by_id(Path(config))
    logged = by_id(next(Path("logs").rglob(f"*samples_svlta_{config}.jsonl")))
    same = sum(own[name].answer == (logged[name].answer or "").strip() for name in own)
    videos = json.loads(Path(config, "result.json").read_text())["videos"]
    rates = (f"{3600 * limit / seconds:.0f}" for seconds in (ours, theirs))
    print_row(
        f"`{config}`: {limit} questions on {videos} videos", *rates, f"{theirs / ours:.2f}×", f"{same} of {limit}"
    )


if __name__ == "__main__":
    options = arguments(
        __doc__, python=str(HERE.parent / ".venv/lmms/bin/python"), frames=4, tokens=16, default=45, qa=12
    )
    asking = f"--frames {options.frames} --max-new-tokens {options.tokens}".split()
    os.environ["WANDB_MODE"] = "disabled"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run_svlta("generate", "--seed", options.seed, "--config", "qa")
        run_svlta("lmms-eval", *asking, "--out", "tasks")
        side_by_side("default", options.default, asking, options.python)
        side_by_side("qa", options.qa, asking, options.python)
