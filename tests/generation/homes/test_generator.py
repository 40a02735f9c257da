"""New homes are whole, varied, and as fit to film in as the built-in ones."""

from random import Random

import pytest
from home_checks import route_faults, spacing_faults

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
