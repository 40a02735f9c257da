"""A new home's empty rooms: their sizes, how they lie, and the doors between them.

Lengths here are whole decimetres, so that neighbours' walls meet exactly.
"""

from itertools import product
from random import Random

from svlta.generation.activity.vocabulary import ROOMS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.plane import Box, Point, overlap
from svlta.generation.homes.positions import FURNISHING

_PER_METRE = 10
_DOOR_FROM_CORNER = 17  # to its middle, which leaves room for the next wall's pieces
_PER_DOOR = 4  # added to each side of a room, for the wall that a further door takes
_OBLONG = 0.09  # the most by which a side is longer than a square's
_STAGGER = 25
_RING_SHARE = 0.25
_TRIES = 100

_Link = tuple[str, str]
_Box = tuple[int, int, int, int]


def new_shell(rng: Random) -> tuple[dict[str, Box], tuple[Point, ...]]:
    """Each room's box, and the doors."""
    links = _links(rng)
    for _ in range(_TRIES):
        sizes = {room: _size(room, sum(room in link for link in links), rng) for room in ROOMS}
        boxes = _lay_rooms(links, sizes, rng)
        if len(boxes) == len(ROOMS):
            lines = [_room_for_a_door(boxes[room], boxes[other]) for room, other in links]
            return _in_metres(boxes, [_door(line, rng) for line in lines if line])
    raise SVLTAError("the rooms cannot be joined")


def _links(rng: Random) -> list[_Link]:
    """The pairs of rooms with a door between them: a new room, and one that is there already."""
    first, second = rng.sample(["kitchen", "livingroom"], 2)
    chain = [(second, first), ("bedroom", second)]
    if rng.random() < _RING_SHARE:
        return [*chain, ("bathroom", first), ("bathroom", "bedroom")]
    return [*chain, ("bathroom", rng.choice([first, second, "bedroom"]))]


def _size(room: str, doors: int, rng: Random) -> tuple[int, int]:
    side = round(_PER_METRE * rng.uniform(*FURNISHING["rooms"][room]["side"])) + _PER_DOOR * (doors - 1)
    longer = round(side * rng.uniform(-_OBLONG, _OBLONG))
    return side + longer, side - longer


def _lay_rooms(links: list[_Link], sizes: dict[str, tuple[int, int]], rng: Random) -> dict[str, _Box]:
    """Each room beside those that it is linked to, for as long as there is space."""
    first = links[0][1]
    boxes = {first: (0, 0, *sizes[first])}
    for room in dict(links):
        neighbours = [boxes[other] for name, other in links if name == room]
        options = [
            box
            for box in _lined_up(neighbours, sizes[room], rng)
            if all(_room_for_a_door(box, other) for other in neighbours)
            and not any(overlap(box, other) for other in boxes.values())
        ]
        if not options:
            break
        boxes[room] = rng.choice(options)
    return boxes


def _lined_up(neighbours: list[_Box], size: tuple[int, int], rng: Random) -> list[_Box]:
    """Boxes whose walls are in line with a neighbour's, and a few that are staggered."""
    starts = []
    for axis, length in enumerate(size):
        in_line = [edge - shift for box in neighbours for edge in box[axis::2] for shift in (0, length)]
        starts.append([*in_line, neighbours[0][axis] + rng.randint(-_STAGGER, _STAGGER)])
    return [(x, y, x + size[0], y + size[1]) for x, y in product(*starts)]


def _room_for_a_door(one: _Box, other: _Box) -> _Box | None:
    """The line on which the middle of a door between the two may lie."""
    west, south = max(one[0], other[0]), max(one[1], other[1])
    east, north = min(one[2], other[2]), min(one[3], other[3])
    if west == east and north - south >= 2 * _DOOR_FROM_CORNER:
        return west, south + _DOOR_FROM_CORNER, east, north - _DOOR_FROM_CORNER
    if south == north and east - west >= 2 * _DOOR_FROM_CORNER:
        return west + _DOOR_FROM_CORNER, south, east - _DOOR_FROM_CORNER, north
    return None


def _door(line: _Box, rng: Random) -> tuple[int, int]:
    """More often at an end, where it leaves the longest wall to furnish."""
    west, south, east, north = line
    return rng.choice([(west, south), (east, north), (rng.randint(west, east), rng.randint(south, north))])


def _in_metres(boxes: dict[str, _Box], doors: list[tuple[int, int]]) -> tuple[dict[str, Box], tuple[Point, ...]]:
    """Measured from the home's south-west corner."""
    west = min(box[0] for box in boxes.values())
    south = min(box[1] for box in boxes.values())

    def point(x: int, y: int) -> Point:
        return (x - west) / _PER_METRE, (y - south) / _PER_METRE

    metres = {room: (*point(*box[:2]), *point(*box[2:])) for room, box in boxes.items()}
    return metres, tuple(point(*door) for door in doors)
