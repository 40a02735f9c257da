"""Why a plan cannot be lived in. A plan may come from a stranger's dataset, so nothing in it is taken on trust."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from svlta.generation.homes.floorplan import DOOR_WIDTH, FloorPlan, Room
from svlta.generation.homes.plan import CATALOGUE, HomePlan
from svlta.generation.homes.plane import overlap

_SHORTEST_WALL, _LONGEST_WALL = 3.0, 10.0
_MOST_PIECES = 40  # in a room


def room_faults(plan: HomePlan) -> Iterator[str]:
    for name, room in plan.rooms.items():
        west, south, east, north = room.box
        if not all(_SHORTEST_WALL <= side <= _LONGEST_WALL for side in (east - west, north - south)):
            yield f"the {name}'s walls must be from {_SHORTEST_WALL:g} to {_LONGEST_WALL:g} m long"
    for (name, room), (other, neighbour) in combinations(plan.rooms.items(), 2):
        if overlap(room.box, neighbour.box):
            yield f"the {name} and the {other} overlap"


def furnishing_faults(plan: HomePlan, floor: FloorPlan) -> Iterator[str]:
    walls = [wall for room in floor.rooms for wall in room.walls]
    if sum(len(wall.doors) for wall in walls) != 2 * len(plan.doors):
        yield "a door is not in a wall between two rooms"
    for wall in walls:
        if (np.diff([-DOOR_WIDTH / 2, *wall.doors, wall.length + DOOR_WIDTH / 2]) <= DOOR_WIDTH).any():
            yield "a doorway runs into a corner or another doorway"
    counts = Counter(piece.object for room in floor.rooms for piece in room.pieces if piece.object)
    yield from (f"there is more than one {name}" for name, count in counts.items() if count > 1)
    for room in floor.rooms:
        yield from _piece_faults(room)


def _piece_faults(room: Room) -> Iterator[str]:
    if len(room.pieces) > _MOST_PIECES:
        yield f"the {room.name} has more than {_MOST_PIECES} pieces"
    landmark = CATALOGUE["landmarks"][room.name]
    if all(piece.kind != landmark for piece in room.pieces):
        yield f"the {room.name} has no {landmark}"
    for piece in room.pieces:
        west, south, east, north = piece.box
        if not (room.holds(complex(west, south)) and room.holds(complex(east, north))):
            yield f"the {piece.kind} is not inside the {room.name}"
