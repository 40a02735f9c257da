"""All that decides a home's content, as a short record that a recipe can store. homes.toml explains the fields."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config

from svlta.generation.activity.vocabulary import OBJECTS, ROOMS, SCENES
from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.common.files import data_file, digest

CATALOGUE = data_file(__file__, "pieces")
WHITE_LIGHT = "#ffffff"


def _known_piece(spelling: str) -> str:
    kind, colon, carried = spelling.partition(":")
    if kind not in CATALOGUE["pieces"]:
        raise ValueError(f"there is no piece {kind!r}")
    can_carry = "rest" in CATALOGUE["pieces"][kind] and kind not in OBJECTS
    if colon and not (can_carry and carried in OBJECTS and carried not in CATALOGUE["pieces"]):
        raise ValueError(f"{carried!r} cannot stand on a {kind}")
    return spelling


def _known_group(group: str) -> str:
    for spelling in group.split(" "):
        _known_piece(spelling)
    return group


Metres = Annotated[float, Field(ge=-50, le=50, allow_inf_nan=False)]
Colour = Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]
Pattern = Literal["paint", "panels", "planks", "parquet", "tiles", "checks", "subway", "carpet", "stripes", "dots"]
Finish = tuple[Pattern, Colour]
Spelling = Annotated[str, Field(max_length=40), AfterValidator(_known_piece)]
Group = Annotated[str, Field(max_length=120), AfterValidator(_known_group)]
Pin = tuple[Spelling, Metres, Metres, Literal[0, 90, 180, 270]]


@dataclass(frozen=True, slots=True)
class Palette:
    wood: Colour
    units: Colour
    top: Colour
    fabric: Colour
    bedding: Colour
    accent: Colour


@dataclass(frozen=True, slots=True)
class RoomPlan:
    box: tuple[Metres, Metres, Metres, Metres]
    floor: Finish
    wall: Finish
    trim: Finish
    walls: Annotated[tuple[Group, ...], Field(max_length=24)] = ()
    pinned: Annotated[tuple[Pin, ...], Field(max_length=24)] = ()


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True, slots=True)
class HomePlan:
    bathroom: RoomPlan
    bedroom: RoomPlan
    kitchen: RoomPlan
    livingroom: RoomPlan
    doors: Annotated[tuple[tuple[Metres, Metres], ...], Field(min_length=3, max_length=6)]
    side: Literal[-1, 1]
    colours: Palette
    light: Colour = WHITE_LIGHT

    @property
    def rooms(self) -> dict[str, RoomPlan]:
        return {name: getattr(self, name) for name in ROOMS}

    def to_json(self) -> str:
        return _SCHEMA.dump_json(self, exclude_defaults=True, warnings=False).decode()


_SCHEMA = TypeAdapter(HomePlan)


def read_plan(text: str) -> HomePlan:
    try:
        return _SCHEMA.validate_json(text)
    except ValidationError as error:
        raise SVLTAError(f"Bad home plan: {first_problem(error)}.") from None


def builtin_plan(scene: int) -> HomePlan:
    if scene not in SCENES:
        raise SVLTAError(f"There is no built-in home {scene!r}. They are numbered from 0 to {SCENES[-1]}.")
    return read_plan(json.dumps(_builtin_entries()[scene]))


@cache
def _builtin_entries() -> list[dict[str, Any]]:
    return data_file(__file__, "homes")["homes"]


def home_id(plan: HomePlan) -> str:
    """A hash of the rooms, doors and furniture. The same home in other colours keeps it."""
    rooms = [(room.box, room.walls, room.pinned) for room in plan.rooms.values()]
    return digest(json.dumps(_in_centimetres((*rooms, plan.doors, plan.side))))


def _in_centimetres(value: Any) -> Any:
    """So that 7 and 7.0, or 0.0 and -0.0, hash alike."""
    if isinstance(value, tuple):
        return [_in_centimetres(part) for part in value]
    return value if isinstance(value, str) else round(100 * value)
