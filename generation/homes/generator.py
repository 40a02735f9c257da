"""A new home from a seed."""

from dataclasses import replace
from random import Random

from svlta.generation.activity.vocabulary import SCENES
from svlta.generation.homes.plan import HomePlan, builtin_plan


def new_home(rng: Random, split: str | None = None) -> HomePlan:
    """For now, the fullest built-in home, in the colours of another."""
    return redecorated(builtin_plan(6), rng)


def redecorated(plan: HomePlan, rng: Random) -> HomePlan:
    return replace(plan, colours=builtin_plan(rng.choice(SCENES)).colours)
