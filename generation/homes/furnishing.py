"""What stands in a new home's rooms: first what each must have, then the rest wherever there is room."""

import cmath
import math
from collections.abc import Mapping
from random import Random

from svlta.generation.activity.vocabulary import PORTABLES
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.draft import Draft
from svlta.generation.homes.floorplan import Piece, Room
from svlta.generation.homes.plan import Pin
from svlta.generation.homes.positions import FURNISHING, stands_anywhere

_TRIES = 4  # for one room


def furnished(empty: Mapping[str, Room], side: int, rng: Random) -> dict[str, list[Pin]]:
    drafts = {name: _with_its_furniture(empty[name], side, rng) for name in FURNISHING["rooms"]}
    _add_objects(drafts, rng)
    for name, draft in drafts.items():
        extras = FURNISHING["rooms"][name].get("sometimes", [])
        for spelling in dict.fromkeys(extra for extra in extras if rng.random() < 0.6):
            draft.place(spelling, rng)
    return {name: [_pin_of(piece) for piece in draft.pieces] for name, draft in drafts.items()}


def _pin_of(piece: Piece) -> Pin:
    spelling = piece.kind if piece.object in ("", piece.kind) else f"{piece.kind}:{piece.object}"
    degrees = round(math.degrees(cmath.phase(piece.frame.turn))) % 360
    return spelling, piece.frame.origin.real, piece.frame.origin.imag, degrees  # type: ignore[return-value]


def _with_its_furniture(empty: Room, side: int, rng: Random) -> Draft:
    spellings = FURNISHING["rooms"][empty.name]["always"]
    for _ in range(_TRIES):
        draft = Draft(empty, side)
        if all(draft.place(spelling, rng) for spelling in spellings):
            return draft
    raise SVLTAError(f"the {empty.name} has no room for the {spellings[len(draft.pieces)]}")


def _add_objects(drafts: dict[str, Draft], rng: Random) -> None:
    things = FURNISHING["things"]
    fixtures = [name for name in FURNISHING["places"] if name not in PORTABLES]
    needed = [rng.choice(options) for options in things["needed"]]
    for name in (*fixtures, *needed):
        if not _add_object(name, drafts, rng):
            raise SVLTAError(f"there is no room for the {name}")
    others = [name for name in PORTABLES if name not in needed]
    count, wanted = len(needed), rng.randint(things["fewest"], things["most"])
    for name in rng.sample(others, len(others)):
        count += count < wanted and _add_object(name, drafts, rng)
    if count < things["fewest"]:
        raise SVLTAError(f"there is room for only {count} things")


def _add_object(name: str, drafts: dict[str, Draft], rng: Random) -> bool:
    options = FURNISHING["places"][name]
    for room, carrier in map(str.split, dict.fromkeys(rng.sample(options, len(options)))):
        if drafts[room].put(name, carrier, rng):
            return True
        if stands_anywhere(carrier) and drafts[room].place(name if name == carrier else f"{carrier}:{name}", rng):
            return True
    return False
