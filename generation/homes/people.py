"""What people look like: the paper's six, and new ones who can be told apart by the colour of their tops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import ConfigDict, StringConstraints, with_config

from svlta.generation.activity.vocabulary import AGENTS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import data_file, digest
from svlta.generation.common.splits import split_of

PEOPLE = data_file(__file__, "people")
CHOICES = data_file(__file__, "looks")
_COLOURS = CHOICES["colours"]

Colour = Annotated[str, StringConstraints(pattern="^#[0-9a-fA-F]{6}$")]
HairStyle = Literal["long", "bun", "ponytail", "bob", "curly", "short", "cropped"]
Sleeves = Literal["short", "long"]
Bottom = Literal["skirt", "trousers"]

CONTRAST = 30  # the least `colour_gap` between a top and the skin, or the clothes below it
_LIGHTER_SKIN = 65  # lightness, out of 100
_TRIES = 500  # a tenth of all people are in the smallest split
_RGB_TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])  # white is 1


@with_config(ConfigDict(strict=True, extra="forbid"))
@dataclass(frozen=True, slots=True)
class Looks:
    """A person's appearance. Hair and clothes are each a style and a colour."""

    woman: bool
    skin: Colour
    hair: tuple[HairStyle, Colour]
    top: tuple[Sleeves, Colour]
    bottom: tuple[Bottom, Colour]
    shoes: Colour
    beard: bool = False
    glasses: bool = False


def describe(looks: Looks) -> str:
    """Such as "the woman in the green top"."""
    return f"the {_sex(looks.woman)} in the {top_colour(looks)} top"


def top_colour(looks: Looks) -> str:
    """The name of the nearest named shade."""
    return _name_of(looks.top[1])


def appearance_id(looks: Looks) -> str:
    """Names the face, the hair and the top's named colour, so a change of trousers makes nobody new to a model."""
    traits = (looks.woman, looks.skin, *looks.hair, looks.beard, looks.glasses, top_colour(looks))
    return digest(*(str(trait).lower() for trait in traits))


def new_people(rng: Random, count: int, split: str | None = None, beside: Sequence[Looks] = ()) -> list[Looks]:
    """People, all of the split if one is given, who cannot be mistaken for each other or for those `beside` them."""
    people: list[Looks] = []
    for _ in range(count):
        colour = rng.choice(_colours_left([*beside, *people]))
        people.append(_person_of_split(rng, rng.random() < 0.5, colour, split))
    return people


def reclothed(looks: Looks, rng: Random) -> Looks:
    """The same person in other clothes, with the same description and the same `appearance_id`."""
    shade = rng.choice(_standing_out(_COLOURS[top_colour(looks)]["worn"], looks.skin, looks.top[1]) or [looks.top[1]])
    return replace(
        looks,
        top=("long" if looks.top[0] == "short" else "short", shade),
        bottom=_bottom(rng, looks.woman, shade, unlike=looks.bottom[1]),
        shoes=rng.choice([shoes for shoes in CHOICES["shoes"] if shoes != looks.shoes]),
    )


def colour_gap(one: str, other: str) -> float:
    """How different two colours look: their distance in CIELAB, where black is 100 from white."""
    return math.dist(_lab(one), _lab(other))


def _colours_left(people: Sequence[Looks]) -> list[str]:
    taken = {top_colour(looks) for looks in people}
    left = [name for name in _COLOURS if _COLOURS[name]["worn"] and not any(_alike(name, other) for other in taken)]
    if not left:
        raise SVLTAError(f"No colour of top is left that could be told from those of {len(people)} other people.")
    return left


def _alike(name: str, other: str) -> bool:
    return name == other or other in _COLOURS[name]["like"] or name in _COLOURS[other]["like"]


def _person_of_split(rng: Random, woman: bool, colour: str, split: str | None) -> Looks:
    """The sex and the colour are settled first, so that every split has as many of each."""
    for _ in range(_TRIES):
        looks = _person(rng, woman, colour)
        if split in (None, split_of(appearance_id(looks))):
            return looks
    raise SVLTAError(f"Nobody belongs to the split {split!r}. The splits are train, validation and test.")


def _person(rng: Random, woman: bool, colour: str) -> Looks:
    styles = CHOICES[_sex(woman)]
    shades = _COLOURS[colour]["worn"]
    skin = rng.choice([skin for skin in CHOICES["skins"] if _standing_out(shades, skin)])
    shade = rng.choice(_standing_out(shades, skin))
    hair_colours = CHOICES["hair"]["dark"] + (CHOICES["hair"]["light"] if _lab(skin)[0] > _LIGHTER_SKIN else [])
    return Looks(
        woman=woman,
        skin=skin,
        hair=(rng.choice(styles["hair"]), rng.choice(hair_colours)),
        top=(rng.choice(get_args(Sleeves)), shade),
        bottom=_bottom(rng, woman, shade),
        shoes=rng.choice(CHOICES["shoes"]),
        beard=rng.random() < styles["beard"],
        glasses=rng.random() < styles["glasses"],
    )


def _bottom(rng: Random, woman: bool, top: str, unlike: str = "") -> tuple[Bottom, str]:
    return rng.choice(CHOICES[_sex(woman)]["bottom"]), rng.choice(_standing_out(CHOICES["bottoms"], top, unlike))


def _standing_out(shades: list[str], against: str, unlike: str = "") -> list[str]:
    return [shade for shade in shades if shade != unlike and colour_gap(shade, against) >= CONTRAST]


def _sex(woman: bool) -> str:
    return "woman" if woman else "man"


@lru_cache(maxsize=256)
def _name_of(colour: str) -> str:
    def gap(name: str) -> float:
        return min(colour_gap(colour, shade) for shade in _COLOURS[name]["worn"] + _COLOURS[name]["others"])

    return min(_COLOURS, key=gap)


@lru_cache(maxsize=256)
def _lab(colour: str) -> tuple[float, float, float]:
    srgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    xyz = _RGB_TO_XYZ @ np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).tolist()
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _looks_of(agent: str) -> Looks:
    entry = PEOPLE["agents"][agent]
    styles = {part: tuple(entry[part]) for part in ("hair", "top", "bottom")}
    return Looks(woman=AGENTS[agent] == "woman", **entry | styles)


AGENT_LOOKS = {agent: _looks_of(agent) for agent in AGENTS}
