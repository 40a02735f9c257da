from collections import Counter

import numpy as np
import pytest

from svlta.generation.common.splits import split_of
from svlta.generation.homes.people import appearance_id
from svlta.generation.planning import stories
from svlta.generation.planning.settings import Settings
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.labels import check_labels
from svlta.generation.rows.table import KINDS


def planned(seed, scale):
    return stories.plan_stories(Settings(seed=seed, scale=scale), np.random.default_rng(seed), lambda: None)


@pytest.fixture(scope="module")
def splits():
    return planned(11, 0.008)


def test_kinds_and_starts_are_even(splits):
    rows = splits["train"].to_pylist()
    assert len(rows) == 320
    kinds = Counter(row["kind"] for row in rows)
    assert set(kinds) == set(KINDS)
    assert max(kinds.values()) - min(kinds.values()) <= 1
    tenths = Counter(int(10 * row["start"] / row["duration"]) for row in rows if len(row["spans"]) == 1)
    assert len(tenths) == 10
    assert max(tenths.values()) < 1.5 * min(tenths.values())
    assert 5 <= len(rows) / len({row["video_id"] for row in rows}) <= 8
    assert all(40 <= row["duration"] <= 120 for row in rows)


def test_a_hash_keeps_homes_and_people_to_one_split(splits):
    for split, table in splits.items():
        check_labels(table)
        for row in table.to_pylist():
            assert split_of(row["home_id"]) == split
            assert {split_of(appearance_id(person.looks)) for person in recipe_of(row).people} == {split}


def test_most_test_queries_are_new(splits):
    known = set(splits["train"]["query"].to_pylist())
    assert np.mean([query not in known for query in splits["test"]["query"].to_pylist()]) > 0.5


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_rows(splits, monkeypatch):
    monkeypatch.setattr(stories, "_WORTH_A_WORKER", 0)
    assert planned(11, 0.008) == splits
    assert planned(12, 0.008) != splits


@pytest.mark.parametrize("seed", [4, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 15))])
def test_the_smallest_corpus_has_every_kind_in_every_split(seed):
    for rows in planned(seed, 1e-6).values():
        assert Counter(rows["kind"].to_pylist()) == dict.fromkeys(KINDS, 3)
