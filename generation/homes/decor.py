"""A home's colours, finishes and light, drawn from decor.toml."""

import math
from dataclasses import asdict
from random import Random
from typing import Any

from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import data_file
from svlta.generation.homes.plan import Finish, Palette

DECOR = data_file(__file__, "decor")
STANDS_OUT = 45  # the least distance from a wall's colour to that of a thing used before it, in RGB from 0 to 255
_SCHEME = ("units", "fabric", "bedding", "accent")
_TRIES = 200


def new_palette(rng: Random) -> Palette:
    scheme = dict(zip(_SCHEME, rng.sample(rng.choice(DECOR["schemes"]), len(_SCHEME)), strict=True))
    return Palette(wood=rng.choice(DECOR["woods"]), top=rng.choice(DECOR["shades"]["counter"]), **scheme)


def new_light(rng: Random) -> str:
    warm, white, cool = DECOR["lights"]
    return _mixed(white, rng.choice([warm, cool]), rng.random())


def new_finishes(room: str, palette: Palette, rng: Random) -> dict[str, Any]:
    """The room's `floor`, `wall` and `trim`."""
    entry = DECOR["rooms"][room]
    colours = asdict(palette)
    used = [colours.get(name, name) for name in entry["against"]]
    floor = _finish(rng.choice(entry["floor"]), colours, rng)
    for _ in range(_TRIES):
        wall = _finish(rng.choice(entry["wall"]), colours, rng)
        spelling = rng.choice(entry["trim"])
        trim = ("paint", wall[1]) if spelling == "paint" else _finish(spelling, colours, rng)
        if all(contrast(behind, colour) >= STANDS_OUT for _, behind in (wall, trim) for colour in used):
            return {"floor": floor, "wall": wall, "trim": trim}
    raise SVLTAError(f"No finish for the {room}'s walls stands out from {', '.join(used)}.")


def contrast(one: str, other: str) -> float:
    return math.dist(_channels(one), _channels(other))


def _finish(spelling: str, colours: dict[str, str], rng: Random) -> Finish:
    pattern, name, *whiter = spelling.split()
    if name == "scheme":
        name = rng.choice(_SCHEME)
    colour = colours.get(name) or rng.choice(DECOR["shades"][name])
    return pattern, _mixed(colour, "#ffffff", float(whiter[0]) if whiter else 0)  # type: ignore[return-value]


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _mixed(one: str, other: str, share: float) -> str:
    pairs = zip(_channels(one), _channels(other), strict=True)
    return "#" + bytes(round(start + share * (end - start)) for start, end in pairs).hex()
