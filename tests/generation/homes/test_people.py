"""Generated people: their descriptions, their splits, and the checking of looks that are read from a recipe."""

import json
from dataclasses import asdict, replace
from itertools import combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.splits import split_of
from svlta.generation.homes.people import (
    AGENT_LOOKS,
    Looks,
    appearance_id,
    colour_gap,
    describe,
    new_people,
    reclothed,
    top_colour,
)

LOOKS = TypeAdapter(Looks)
WORN = {"red", "orange", "yellow", "green", "blue", "purple", "pink", "white", "black"}
seeds = st.integers(0, 2**32)
colours = st.integers(0, 2**24 - 1).map("#{:06x}".format)
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def in_top(colour):
    return replace(AGENT_LOOKS["Male1"], top=("short", colour))


def test_the_six_agents_are_described():
    assert [describe(looks) for looks in AGENT_LOOKS.values()] == [
        *(f"the woman in the {colour} top" for colour in ("red", "yellow", "purple")),
        *(f"the man in the {colour} top" for colour in ("blue", "orange", "green")),
    ]


@pytest.mark.parametrize(
    ("colour", "name"),
    [("#000080", "blue"), ("#8B4513", "brown"), ("#808080", "grey"), ("#ff69b4", "pink"), ("#006400", "green")],
)
def test_any_colour_has_a_name(colour, name):
    assert top_colour(in_top(colour)) == name


@seeded
@given(seeds, st.lists(st.sampled_from(list(AGENT_LOOKS.values())), max_size=2, unique=True))
def test_people_can_be_told_apart(seed, beside):
    people = new_people(Random(seed), 3 - len(beside), beside=beside)
    assert people == new_people(Random(seed), 3 - len(beside), beside=beside)
    assert len({top_colour(looks) for looks in people + beside}) == 3
    for one, other in combinations(people + beside, 2):
        assert (other in beside and one in beside) or colour_gap(one.top[1], other.top[1]) > 45
    for looks in people:
        assert colour_gap(looks.top[1], looks.skin) >= 30
        assert LOOKS.validate_json(LOOKS.dump_json(looks)) == looks


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_a_split_has_its_own_people_of_every_sex_and_colour(split):
    people = [looks for seed in range(60) for looks in new_people(Random(seed), 3, split)]
    assert {split_of(appearance_id(looks)) for looks in people} == {split}
    assert {(looks.woman, top_colour(looks)) for looks in people} == {(w, c) for w in (True, False) for c in WORN}


@seeded
@given(seeds, colours)
def test_other_clothes_change_neither_the_description_nor_the_split(seed, colour):
    rng = Random(seed)
    for looks in (*new_people(rng, 1), in_top(colour)):
        changed = reclothed(looks, rng)
        assert (describe(changed), appearance_id(changed)) == (describe(looks), appearance_id(looks))
        assert changed.top != looks.top and changed.bottom != looks.bottom and changed.shoes != looks.shoes


@pytest.mark.parametrize(("count", "split", "problem"), [(10, None, "No colour"), (1, "dev", "split 'dev'")])
def test_people_who_cannot_be_made_are_explained(count, split, problem):
    with pytest.raises(SVLTAError, match=problem):
        new_people(Random(0), count, split)


@pytest.mark.parametrize(
    "change",
    [{"skin": "red"}, {"shoes": "#ffffff\n"}, {"hair": ["mohawk", "#000000"]}, {"woman": 1}, {"hat": True}],
)
def test_bad_looks_are_refused(change):
    with pytest.raises(ValidationError):
        LOOKS.validate_json(json.dumps(asdict(AGENT_LOOKS["Male1"]) | change))
