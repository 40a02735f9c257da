"""How a home stands when a story begins in it."""

from random import Random

from svlta.generation.activity.home import Home
from svlta.generation.activity.household import World
from svlta.generation.activity.rules import has_room
from svlta.generation.activity.vocabulary import CONTAINERS, SEATS, SWITCHES
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import as_furnished, story_home
from svlta.generation.stories.sets import Set

_PUT_AWAY = 0.3  # the share of things that start in a container
_LEFT_ON = 0.12  # the share of doors and switches that start open or on
_STRAYS = ("chips", "folder", "juice", "milk", "paper", "plate", "remotecontrol", "waterglass", "wineglass")
_IN_VIEW = 4  # things that a fixed camera should have before it

Put = tuple[str, str, str]


def lived_in(layout: Layout, stage: Set | None, rng: Random) -> World:
    """The home as it is furnished, with some things put away, and the odd door left open or switch left on."""
    home = story_home(layout)
    put = list(as_furnished(layout))
    containers = [spot for spot in home.storage if spot[0] == "put_in" and spot[1] != "microwave"]
    for index in range(len(put)):
        if rng.random() < _PUT_AWAY:
            _move(put, index, containers, home, rng)
    if stage:
        _bring_into_view(put, stage, home, rng)
    opened, on = (
        tuple(name for name in names if name in home.rooms and rng.random() < _LEFT_ON)
        for names in (CONTAINERS, SWITCHES)
    )
    return World(opened, on, tuple(put))


def _bring_into_view(put: list[Put], stage: Set, home: Home, rng: Random) -> None:
    """People leave some things anywhere. That gives them enough to do in the one room that is filmed."""
    spots = [(how, place) for how, place in home.storage if stage.shows_things_at(place)]
    spots = [(how, place) for how, place in spots if place not in (*SEATS, "microwave")]
    for index in rng.sample(range(len(put)), len(put)):
        thing, _, place = put[index]
        in_view = sum(stage.shows_things_at(place) for _, _, place in put)
        if in_view < _IN_VIEW and thing in _STRAYS and not stage.shows_things_at(place):
            _move(put, index, spots, home, rng)


def _move(put: list[Put], index: int, spots: list[tuple[str, str]], home: Home, rng: Random) -> None:
    """To one of the spots, if any has room for it."""
    thing = put[index][0]
    if suited := [spot for spot in spots if thing in home.storage[spot].takes and has_room(home, put, *spot)]:
        put[index] = thing, *rng.choice(suited)
