"""A recipe may come from a stranger's dataset, so one that cannot be played is refused in plain words."""

import json
from contextlib import suppress
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svlta


@pytest.fixture(scope="module")
def text():
    return svlta.script({"A": ["open fridge", "grab milk"], "B": ["sit on sofa"]}, seed=1)["recipe"]


def edited(text, path, value):
    record = json.loads(text)
    reduce(getitem, path[:-1], record)[path[-1]] = value
    return {"recipe": json.dumps(record)}


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["format"], 3, "Upgrade svlta"),
        (["frames"], 5, "after the last frame"),
        (["frames"], 10**9, "frames"),
        (["camera"], {"follow": "C"}, "'C', who is not in it"),
        (["camera"], "leaning", "paper's videos"),
        (["people", 1, "name"], "A", "one name"),
        (["people", 0, "steps", 1, "start"], 0, "overlap"),
        (["people", 0, "steps", 1, "action"], "close fridge", "A's step 2, 'close fridge', is impossible"),
        (["people", 0, "steps", 0, "room"], "bedroom", "ends in the kitchen"),
        (["people", 0, "start", "place"], "garden", "garden"),
    ],
    ids=str,
)
def test_a_fault_is_named(path, value, cause, text):
    with pytest.raises(svlta.SVLTAError, match=f"Bad recipe: .*{cause}"):
        svlta.steps(edited(text, path, value))


def paths_in(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@settings(max_examples=60)
@given(data=st.data())
def test_any_one_change_is_played_or_refused(text, data):
    path = data.draw(st.sampled_from(list(paths_in(json.loads(text)))))
    value = data.draw(st.sampled_from([None, 0, -1, 2.5, 1e9, "", "sofa", "#123456", [], {}, True]))
    video = edited(text, path, value)
    with suppress(svlta.SVLTAError):
        assert len(svlta.seen(video)) == len(svlta.steps(video))
