"""What makes a home that can be laid out a poor one to film in."""

from collections.abc import Iterator
from itertools import combinations

from svlta.generation.activity.vocabulary import ROOMS
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.places import APART

LONGEST_ROUTE = 25.0
_IN_A_NOOK = 2  # places. Somebody who cuts off more stands in a thoroughfare


def flaws(home: Layout) -> Iterator[str]:
    for (name, place), (other, neighbour) in combinations(home.paper_places.items(), 2):
        if abs(place.spot - neighbour.spot) <= APART + 1e-6:
            yield f"the {name} is too near the {other}"
    for name, place in home.objects.items():
        if not place.in_view(home.screens):
            yield f"the camera has no room at the {name}"
    if home.longest_route >= LONGEST_ROUTE:
        yield f"a route is {LONGEST_ROUTE:g} m or longer"
    for room in ROOMS:
        yield from _room_flaws(home, room)


def _room_flaws(home: Layout, room: str) -> Iterator[str]:
    places = {name: place for name, place in home.places.items() if place.room == room}
    taken = {place.spot for place in home.objects.values()}
    if not any(place.use and place.spot not in taken for place in places.values()):
        yield f"the {room} has no bare surface"
    standing = [name for name, place in places.items() if not place.use]
    if len(standing) < 2:
        yield f"the {room} has no spare spot"
    for name in standing:
        if len({home.places[other].spot for other in home.cut_off(name)}) > _IN_A_NOOK:
            yield f"somebody at {name} would block the way"
