"""New homes are whole, varied, and as fit to film in as the built-in ones."""

from random import Random

import pytest
from home_checks import journey_faults, journeys, route_faults, spacing_faults

from svlta.generation.activity.vocabulary import OBJECTS, PORTABLES
from svlta.generation.common.splits import split_of
from svlta.generation.homes.generator import new_home
from svlta.generation.homes.layout import layout
from svlta.generation.homes.plan import home_id


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_a_home_is_whole_and_in_its_split(split):
    plan = new_home(Random(0), split)
    home = layout(plan)
    assert split_of(home_id(plan)) == split
    assert set(home.objects) >= set(OBJECTS) - set(PORTABLES)
    assert len(set(home.objects) & set(PORTABLES)) >= 8
    assert not spacing_faults(home) + route_faults(home)


@pytest.mark.parametrize("seed", [3, 18, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(100, 120))])
def test_the_person_clears_all_furniture_and_the_camera_all_walls(seed):
    rng = Random(f"{seed} home")
    home = layout(new_home(rng))
    chosen = rng.sample(journeys(home, home.places), 100)
    assert not [fault for journey in chosen for back in (False, True) for fault in journey_faults(home, journey, back)]
