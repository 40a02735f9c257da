"""What stands still in a home: its rooms and furniture, with the doors and lights that are set for each frame."""

from dataclasses import replace

from svlta.generation.activity.vocabulary import PORTABLES, unnumbered
from svlta.generation.homes.floorplan import Piece, Room
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.plan import CATALOGUE
from svlta.generation.homes.plane import Frame
from svlta.generation.simulator.assets import Colours, kitchen
from svlta.generation.simulator.drawing import surfaces
from svlta.generation.simulator.drawing.baking import baked, built
from svlta.generation.simulator.graphics.mesh import Shape
from svlta.generation.simulator.graphics.renderer import attach, p3d


class Scenery:
    """A room is built when it is first seen, since many videos show only one or two."""

    def __init__(self, root: p3d.NodePath, layout: Layout) -> None:
        self.layout = layout
        self.colours = Colours(**layout.plan.colours)
        self.objects: dict[str, p3d.NodePath] = {}
        """Each of the vocabulary's objects that cannot be carried, with its parts, and each surface with a place."""
        self.parts: dict[str, dict[str, p3d.NodePath]] = {"door": {}, "on": {}, "flow": {}}
        self.rooms = {room.name: root.attach_new_node(room.name) for room in layout.plan.rooms}
        self._walls: dict[str, p3d.NodePath] = {}
        # Panda3D notices a new window only together with a new transform, so each room has its own, too small to see.
        for number, node in enumerate(self.rooms.values(), start=1):
            node.set_z(-1e-4 * number)

    def build(self, room: Room) -> tuple[p3d.NodePath, p3d.NodePath]:
        """Unless that is done. Gives all of the room, and beneath that its walls, floor and ceiling."""
        node = self.rooms[room.name]
        if room.name not in self._walls:
            # An interrupted build may have left some of it.
            node.node().remove_all_children()
            self._furnish(node, room)
            self._walls[room.name] = self._enclose(node, room)
        return node, self._walls[room.name]

    def _furnish(self, parent: p3d.NodePath, room: Room) -> None:
        for piece in room.pieces:
            if piece.object and piece.object not in PORTABLES:
                self._fixture(parent, piece.object)
            if piece.kind != piece.object:
                shape = Shape()
                if piece.kind == "worktop":
                    kitchen.worktop(shape, self.colours, piece.size[0])
                else:
                    shape = built(piece.kind, self.colours)
                node = self._attach(parent, piece.kind, shape, piece.frame)
                if name := self._surface_name(piece):
                    self.objects[name] = node
        for name, frame in room.hangings:
            self._attach(parent, name, built(name, self.colours), frame)

    def _enclose(self, parent: p3d.NodePath, room: Room) -> p3d.NodePath:
        walls = parent.attach_new_node("walls")
        for wall in room.walls:
            self._attach(walls, "mouldings", surfaces.mouldings(room, wall), wall.frame)
            self._attach(walls, "wall", Shape(list(surfaces.wall_faces(room, wall))))
        self._attach(walls, "floor", Shape(list(surfaces.floor(room, self.colours))))
        self._attach(walls, "ceiling", surfaces.ceiling(room))
        return walls

    def _attach(self, parent: p3d.NodePath, name: str, shape: Shape, frame: Frame | None = None) -> p3d.NodePath:
        return attach(parent, name, baked(shape, frame, self.layout.plan.light))

    def _surface_name(self, piece: Piece) -> str | None:
        x, y, _ = CATALOGUE["pieces"][piece.kind].get("rest", (0, 0, 0))
        places = self.layout.places.items()
        here = (name for name, place in places if abs(place.frame.origin - piece.frame.at(x, y)) < 1e-6)
        return next((name for name in here if unnumbered(name) == piece.kind), None)

    def _fixture(self, parent: p3d.NodePath, name: str) -> None:
        shape = built(name, self.colours)
        frame = self.layout.places[name].frame
        node = self.objects[name] = self._attach(parent, name, shape, frame)
        for kind, part in shape.parts.items():
            # A door's back comes to face the room, so it is lit as its front is.
            lit = [
                replace(mesh, normals=mesh.normals * (1, 0, 1) - abs(mesh.normals) * (0, 1, 0)) for mesh in part.meshes
            ]
            self.parts[kind][name] = self._attach(node, kind, Shape(lit), frame)
