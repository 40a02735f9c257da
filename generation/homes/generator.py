"""A new home from a seed: its empty rooms, then their furniture, and last its colours."""

from dataclasses import replace
from random import Random
from typing import Any

from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.splits import split_of
from svlta.generation.homes.decor import new_finishes, new_light, new_palette
from svlta.generation.homes.flaws import flaws
from svlta.generation.homes.floorplan import floor_plan
from svlta.generation.homes.furnishing import furnished
from svlta.generation.homes.layout import layout
from svlta.generation.homes.plan import HomePlan, Pin, RoomPlan, home_id
from svlta.generation.homes.shell import new_shell

_TRIES = 60
_ORDERS = 100  # of one home's pieces


def new_home(rng: Random, split: str | None = None) -> HomePlan:
    """A home that is fit to film in, and that belongs to `split` if one is given."""
    return new_home_and_rejects(rng, split)[0]


def new_home_and_rejects(rng: Random, split: str | None = None) -> tuple[HomePlan, list[str]]:
    """The home, and what was wrong with each try before it."""
    if split is not None:
        check_choice("split", split, ("train", "validation", "test"))
    # Each split has its own chance, or one seed would give nearly the same home to all three.
    rng = Random(f"{split} {rng.getrandbits(64)}")
    rejects: list[str] = []
    for _ in range(_TRIES):
        try:
            return _attempt(rng, split), rejects
        except SVLTAError as error:
            rejects.append(str(error).removesuffix("."))
    raise SVLTAError(f"No home was found in {_TRIES} tries. In the last, {rejects[-1]}.")


def redecorated(plan: HomePlan, rng: Random) -> HomePlan:
    """The same home in other colours, finishes and light."""
    palette = new_palette(rng)
    finishes = {name: new_finishes(name, palette, rng) for name in plan.rooms}
    return replace(_with_rooms(plan, finishes), colours=palette, light=new_light(rng))


def _attempt(rng: Random, split: str | None) -> HomePlan:
    plan = _empty_home(rng)
    pins = furnished({room.name: room for room in floor_plan(plan).rooms}, plan.side, rng)
    plan = _in_split(plan, pins, split, rng)
    if flaw := next(flaws(layout(plan)), None):
        raise SVLTAError(flaw)
    return plan


def _empty_home(rng: Random) -> HomePlan:
    boxes, doors = new_shell(rng)
    palette = new_palette(rng)
    rooms = {name: RoomPlan(box, **new_finishes(name, palette, rng)) for name, box in boxes.items()}
    return HomePlan(**rooms, doors=doors, side=rng.choice((-1, 1)), colours=palette, light=new_light(rng))


def _in_split(empty: HomePlan, pins: dict[str, list[Pin]], split: str | None, rng: Random) -> HomePlan:
    """The pieces' order decides what hangs above each. Each order hashes anew, so a split costs no more furnishing."""
    for _ in range(_ORDERS):
        shuffled = {name: {"pinned": tuple(rng.sample(own, len(own)))} for name, own in pins.items()}
        plan = _with_rooms(empty, shuffled)
        if split in (None, split_of(home_id(plan))):
            return plan
    raise SVLTAError(f"it does not fall in the {split} split")


def _with_rooms(plan: HomePlan, changes: dict[str, dict[str, Any]]) -> HomePlan:
    rooms: dict[str, Any] = {name: replace(plan.rooms[name], **fields) for name, fields in changes.items()}
    return replace(plan, **rooms)
