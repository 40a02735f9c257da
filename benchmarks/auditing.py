"""The time and memory of `svlta audit` on 100,000 and 1,000,000 rows of free text, and on any files given."""

import json
import tempfile
from pathlib import Path
from random import Random

from common import arguments, print_row, run_svlta

from generation.vocabulary import OBJECTS

VERBS = ("opens", "holds", "washes", "takes", "throws", "watches", "fixes", "moves", "drops", "carries")


def write(path: Path, rows: int, rng: Random) -> None:
    """Every sentence differs, so each must be tagged."""
    with path.open("w") as file:
        for index in range(rows):
            start, end = sorted(round(rng.uniform(0, 120), 1) for _ in range(2))
            text = f"a person {rng.choice(VERBS)} the {rng.choice(list(OBJECTS.values()))} and then leaves room {index}"
            file.write(
                json.dumps({"video": f"v{index // 3}", "start": start, "end": end, "duration": 120, "text": text})
                + "\n"
            )


if __name__ == "__main__":
    options = arguments(__doc__, files="")
    if options.files:
        print_row(options.files, "{:.1f} s | {} MB".format(*run_svlta("audit", *options.files.split())))
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100_000, 1_000_000):
            write(path := Path(folder) / "rows.jsonl", rows, Random(options.seed))
            print_row(f"{rows:,} rows", "{:.1f} s | {} MB".format(*run_svlta("audit", path)))
