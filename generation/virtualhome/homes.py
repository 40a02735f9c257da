"""What the planner may know about a VirtualHome scene. Of each class it gets one instance, the easiest to film."""

from svlta.generation.activity.home import Home
from svlta.generation.activity.vocabulary import OBJECTS, PORTABLES, ROOMS, SEATS, objects_in
from svlta.generation.common.errors import SVLTAError
from svlta.generation.virtualhome.scenes import SIMULATOR, Node, Scene, gap

_REACH = 1.0  # metres: a person stops short of what they walk to, and has what is this near before them too
_MIN_SHARE = 0.75  # of the objects that the vocabulary gives a scene


def home_of(scene: Scene, number: int) -> Home:
    wanted = sorted(objects_in(number))
    places = {name: _main_room(scene, name, number) for name in ROOMS}
    for name in wanted:
        usable = [node for room in ROOMS for node in scene.instances(name, room) if _usable(scene, node, places)]
        if usable:
            places[name] = min(usable, key=lambda node: _awkwardness(scene, node, places))
    missing = [name for name in wanted if name not in places]
    if len(missing) > (1 - _MIN_SHARE) * len(wanted) or not places.keys() & set(SEATS):
        raise SVLTAError(f"The graph of scene {number} is of another home: it has no usable {', '.join(missing)}.")
    rooms = {name: room.name for name, node in places.items() if (room := scene.room_of(node))}
    return Home(
        number,
        rooms=rooms,
        metres={
            (origin, place): max(scene.metres(places[origin], places[place]) - _REACH, 0)
            for origin in places
            for place in places
        },
        seconds=SIMULATOR["seconds"],
        speeds=SIMULATOR["speeds"],
        instances={name: scene.instances(name, rooms[name]).index(node) for name, node in places.items()},
        beside=frozenset(
            (place, name)
            for place in places.keys() - ROOMS.keys()
            for name in places.keys() - ROOMS.keys()
            if any(gap(places[place], other) < _REACH for other in scene.instances(name, rooms[place]))
        ),
    )


def _main_room(scene: Scene, name: str, number: int) -> Node:
    """Of two bedrooms, only the better furnished is used, so that "the bedroom" has one meaning."""
    if not (rooms := scene.instances(name, name)):
        raise SVLTAError(f"The graph of scene {number} has no {name}. The Trimmed graphs name rooms otherwise.")
    things = [node for node in scene.nodes.values() if node.name in OBJECTS]
    return max(rooms, key=lambda room: len({node.name for node in things if scene.room_of(node) is room}))


def _usable(scene: Scene, node: Node, places: dict[str, Node]) -> bool:
    room = scene.room_of(node)
    return (
        room is not None
        and room is places[room.name]
        and not any("CLOSED" in holder.states for holder in scene.linked(node, "INSIDE") if holder is not room)
        and (node.name not in SEATS or len(scene.linked(node, "CARRIES")) <= SIMULATOR["clutter"][node.name])
    )


def _awkwardness(scene: Scene, node: Node, places: dict[str, Node]) -> tuple[int, int, float]:
    """Best is a thing that is not under another, stands in the open, and is far from the others in use."""
    covered = len(scene.linked(node, "CARRIES")) if node.name in PORTABLES else 0
    return covered, len(scene.linked(node, "INSIDE")), -min(gap(node, other) for other in places.values())
