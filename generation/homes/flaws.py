"""What makes a home that can be laid out a poor one to film in."""

from collections.abc import Iterator
from itertools import combinations

from svlta.generation.homes.layout import Layout
from svlta.generation.homes.places import APART

LONGEST_ROUTE = 25.0


def flaws(home: Layout) -> Iterator[str]:
    for (name, place), (other, neighbour) in combinations(home.paper_places.items(), 2):
        if abs(place.spot - neighbour.spot) <= APART + 1e-6:
            yield f"the {name} is too near the {other}"
    for name, place in home.objects.items():
        if not place.in_view(home.screens):
            yield f"the camera has no room at the {name}"
    taken = {place.spot for place in home.objects.values()}
    with_a_bare_surface = {place.room for place in home.places.values() if place.use and place.spot not in taken}
    for room in home.plan.rooms:
        if room.name not in with_a_bare_surface:
            yield f"the {room.name} has no bare surface"
    if home.longest_route >= LONGEST_ROUTE:
        yield f"a route is {LONGEST_ROUTE:g} m or longer"
