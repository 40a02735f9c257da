"""A new home from a seed: its empty rooms, then their furniture, and last its colours."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.splits import split_of
from svlta.generation.homes.decor import new_finishes, new_light, new_palette
from svlta.generation.homes.draft import Draft
from svlta.generation.homes.flaws import flaws
from svlta.generation.homes.floorplan import floor_plan, piece_of
from svlta.generation.homes.furnishing import furnished, pin_of
from svlta.generation.homes.layout import layout
from svlta.generation.homes.plan import HomePlan, RoomPlan, home_id
from svlta.generation.homes.shell import new_shell

_TRIES = 60
_LAST_PIECE = "towels"  # in the bathroom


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
    rooms = {name: replace(room, **new_finishes(name, palette, rng)) for name, room in plan.rooms.items()}
    return replace(plan, colours=palette, light=new_light(rng), **rooms)  # type: ignore[arg-type]


def _attempt(rng: Random, split: str | None) -> HomePlan:
    plan = _empty_home(rng)
    drafts = furnished({room.name: room for room in floor_plan(plan).rooms}, plan.side, rng)
    for name, draft in drafts.items():
        plan = _with_room(plan, name, replace(plan.rooms[name], pinned=tuple(map(pin_of, draft.pieces))))
    options = _finished(plan, drafts["bathroom"], rng)
    found = next((option for option in options if split in (None, split_of(home_id(option)))), None)
    if found is None:
        raise SVLTAError(f"the bathroom has no room for the {_LAST_PIECE}")
    if flaw := next(flaws(layout(found)), None):
        raise SVLTAError(flaw)
    return found


def _empty_home(rng: Random) -> HomePlan:
    boxes, doors = new_shell(rng)
    palette = new_palette(rng)
    rooms = {name: RoomPlan(box, **new_finishes(name, palette, rng)) for name, box in boxes.items()}
    return HomePlan(**rooms, doors=doors, side=rng.choice((-1, 1)), colours=palette, light=new_light(rng))


def _finished(plan: HomePlan, bathroom: Draft, rng: Random) -> Iterator[HomePlan]:
    """The home with its last piece in each free position. Each hashes anew, so a split costs no more furnishing."""
    options = bathroom.free_positions(_LAST_PIECE, rng)
    for index in rng.sample(range(len(options)), len(options)):
        pin = pin_of(piece_of(_LAST_PIECE, options.frame(index)))
        yield replace(plan, bathroom=replace(plan.bathroom, pinned=(*plan.bathroom.pinned, pin)))


def _with_room(plan: HomePlan, name: str, room: RoomPlan) -> HomePlan:
    return replace(plan, **{name: room})  # type: ignore[arg-type]
