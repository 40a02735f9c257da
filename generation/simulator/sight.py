"""Which rooms the camera can see, by looking through one doorway after another."""

import cmath
import math
from functools import cache

from generation.simulator.floorplan import DOOR_WIDTH, WALL, FloorPlan


@cache
def _doorways(plan: FloorPlan) -> dict[str, list[tuple[str, complex, complex]]]:
    """For each room: the room beyond each doorway, and the doorway's left and right edges."""
    return {
        room.name: [
            (beyond.name, wall.frame.at(door - DOOR_WIDTH / 2, WALL), wall.frame.at(door + DOOR_WIDTH / 2, WALL))
            for wall in room.walls
            for door in wall.doors
            for beyond in plan.rooms
            if beyond.holds(wall.frame.at(door, 0.3))
        ]
        for room in plan.rooms
    }


def visible_rooms(plan: FloorPlan, eye: complex, bearing: float, spread: float) -> list[str]:
    """The camera's own room, then those seen within `spread` radians to either side of the bearing."""
    here = next((room.name for room in plan.rooms if room.holds(eye)), plan.rooms[0].name)
    ahead = cmath.rect(1, bearing)
    seen, frontier = [here], [([here], -spread, spread)]
    while frontier:
        path, low, high = frontier.pop()
        for beyond, left_edge, right_edge in _doorways(plan)[path[-1]]:
            right = cmath.phase((right_edge - eye) / ahead)
            width = cmath.phase((left_edge - eye) / (right_edge - eye))
            # A doorway behind the camera may reach round into view from either side.
            windows = [(max(low, start), min(high, start + width)) for start in (right, right - math.tau)]
            if abs(width) > 2.6:  # standing in it
                windows = [(low, high)]
            for window in windows:
                if window[0] < window[1] and beyond not in path:
                    frontier.append(([*path, beyond], *window))
                    seen += [beyond] * (beyond not in seen)
    return seen
