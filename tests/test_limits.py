"""Input far past each stated limit is refused quickly, in a process that may not grow large."""

import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import run

CAPPED = "prlimit", f"--data={2 * 2**30}", "--cpu=20"
# Each call, and what its refusal must say.
CALLS = {
    'svlta.steps(changed(steps=recipe["steps"] * 100_000))': "limit is 6,000,000",
    'svlta.steps(changed(steps=[recipe["steps"][0]] * 201))': "at most 200",
    'svlta.steps(changed(steps=[recipe["steps"][0] | {"frames": 10**12}]))': "36000",
    'svlta.steps(row | {"recipe": "[" * 40_000})': "recursion limit",
    "svlta.frames(row, itertools.repeat(0))": "at most 8 GB",
    "svlta.frames(row, [0], (10**6, 10**6))": "16 to 2048",
    "svlta.masks(row, itertools.repeat(0))": "at most 8 GB",
    'svlta.script(["open fridge", "close fridge"] * 10**6)': "limit is 10,000",
    'svlta.script(["wait 1e12"])': "43,200",
    'svlta.script({f"Person{number}": ["wait 1"] for number in range(10**5)})': "1 to 3 people",
    "svlta.story(seconds=10**9)": "43,200",
    "svlta.training_set(10**12)": "100,000,000",
    "svlta.training_set(1, seconds=10**9)": "1,800",
    "svlta.training_set(1, frames=10**9)": "4096",
    'svlta.parse_answer("from 1 to 2 s " * 10**7, 60).status': "unreadable",
    'svlta.reward(["from 1 to 2 s " * 10**7], spans=[[[1, 2]]], duration=[60])': "[0.0]",
}
PROGRAM = f"""
import itertools, json, svlta
row = json.load(open("row.json"))
recipe = json.loads(row["recipe"])
def changed(**fields):
    return row | dict(recipe=json.dumps(recipe | fields))
for call in ({", ".join(f"lambda: {call}" for call in CALLS)}):
    try:
        print(call())
    except svlta.SVLTAError as error:
        print(error)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")


def test_calls(tmp_path, short_row):
    (tmp_path / "row.json").write_text(json.dumps(short_row))
    printed = run(*CAPPED, sys.executable, "-c", PROGRAM, cwd=tmp_path).stdout.splitlines()
    assert all(cause in line for cause, line in zip(CALLS.values(), printed, strict=True)), printed


ROW = {"vid": "a", "query": "A man sits.", "duration": 9}


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        ("audit big", None, "limit of 1 GB"),
        ("score big --config qa", None, "limit of 1 GB"),
        ("audit big", "[" + '{"a": [' * 10**6, "nested too deeply"),
        ("score big --config qa", "[" * 10**6, "nested too deeply"),
        ("audit big", "video,start,end,duration,text\na,0,1,2," + "x" * 10**7, "field limit"),
        ("audit big", json.dumps(ROW | {"relevant_windows": [[n / 1e5, 8] for n in range(10**5)]}), "limit is 1,000"),
        ("audit big", "parquet", "limit of"),
        ("eval --model blind --config qa --out run --frames 1000000000", "", "4096"),
        ("generate --scale 1e9", "", "100"),
        ("eval --model blind --config long --search 1000000000 --out run", "", "4096"),
        ("diagnose --model big:answer --questions 1000000000 --out run", "", "100,000"),
        ("shift --model all --seeds 1000000000 --features big --out run", "", "100"),
        ("export --config stories --format ms-swift --fps 1e9 --out big.jsonl", "", "10"),
    ],
    ids=range(13),
)
def test_files_and_options(words, content, cause, work):
    if content == "parquet":
        # A few kilobytes that unpack to 3 GB.
        text = pa.DictionaryArray.from_arrays([0] * 30_000, ["A man sits. " * 10_000])
        columns = {"video": "a", "start": 0, "end": 1, "duration": 2}
        pq.write_table(
            pa.table({name: [value] * len(text) for name, value in columns.items()} | {"text": text}),
            work / "big",
            store_schema=False,
        )
    else:
        with (work / "big").open("w") as file:
            file.truncate(2**33) if content is None else file.write(content)
    done = run(*CAPPED, "svlta", *words.split(), cwd=work, check=False)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr, done.stderr[-500:]
