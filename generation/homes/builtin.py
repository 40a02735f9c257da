"""What the planner may know about the built-in homes."""

from functools import cache

from svlta.generation.activity.home import Home
from svlta.generation.homes.layout import layout
from svlta.generation.homes.people import PEOPLE


@cache
def builtin_home(scene: int) -> Home:
    places = layout(scene).paper_places
    return Home(
        scene,
        rooms={name: place.room for name, place in places.items()},
        metres={(origin, place): layout(scene).metres(origin, place) for origin in places for place in places},
        seconds=PEOPLE["seconds"],
        speeds={kind: gait["speed"] for kind, gait in PEOPLE["gaits"].items()},
    )
