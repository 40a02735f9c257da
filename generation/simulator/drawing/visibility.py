"""Which rooms the camera can see, by looking through one doorway after another."""

from functools import lru_cache
from itertools import pairwise

from svlta.generation.homes.floorplan import DOOR_HEIGHT, DOOR_WIDTH, WALL, FloorPlan
from svlta.generation.simulator.graphics.renderer import p3d

Window = tuple[float, float, float, float]
"""A part of the frame: left, right, bottom and top, from 0 to 1."""

WHOLE_FRAME = (0.0, 1.0, 0.0, 1.0)
_SLACK = 0.01


@lru_cache(maxsize=16)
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


def visible_rooms(plan: FloorPlan, eye: complex, projection: p3d.LMatrix4f) -> dict[str, Window]:
    """The camera's own room, then each other that it sees, with the part of the frame in which it does."""
    here = next((room.name for room in plan.rooms if room.holds(eye)), plan.rooms[0].name)
    seen: dict[str, Window] = {here: WHOLE_FRAME}
    frontier = [([here], seen[here])]
    while frontier:
        path, through = frontier.pop()
        for beyond, left, right in _doorways(plan)[path[-1]]:
            across = (eye - left) / (right - left)
            # In a doorway the camera's near plane is already in the next room.
            in_it = 0 < across.real < 1 and abs(across.imag) < 0.2
            if beyond in path:
                continue
            window = through if in_it else _overlap(_on_screen(left, right, projection), through)
            if window:
                frontier.append(([*path, beyond], window))
                seen[beyond] = _round_both(seen.get(beyond, window), window)
    return seen


def _on_screen(left: complex, right: complex, projection: p3d.LMatrix4f) -> Window | None:
    """The rectangle round a doorway, or round the part of it that is in front of the camera."""
    outline = (left, 0.0), (right, 0.0), (right, DOOR_HEIGHT), (left, DOOR_HEIGHT), (left, 0.0)
    corners = [projection.xform((flat.real, flat.imag, z, 1)) for flat, z in outline]
    ahead = [corner for corner in corners if corner.w > _SLACK]
    for first, second in pairwise(corners):
        if (first.w > _SLACK) != (second.w > _SLACK):
            ahead.append(first + (second - first) * ((_SLACK - first.w) / (second.w - first.w)))
    if not ahead:
        return None
    xs = [(corner.x / corner.w + 1) / 2 for corner in ahead]
    ys = [(corner.y / corner.w + 1) / 2 for corner in ahead]
    return min(xs) - _SLACK, max(xs) + _SLACK, min(ys) - _SLACK, max(ys) + _SLACK


def _round_both(one: Window, other: Window) -> Window:
    return min(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), max(one[3], other[3])


def _overlap(one: Window | None, other: Window) -> Window | None:
    if one is None:
        return None
    left, right = max(one[0], other[0]), min(one[1], other[1])
    bottom, top = max(one[2], other[2]), min(one[3], other[3])
    return (left, right, bottom, top) if right - left > _SLACK and top - bottom > _SLACK else None
