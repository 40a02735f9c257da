"""A home as a scene graph, and the dressing of it for one frame."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import AGENTS, PORTABLES
from svlta.generation.homes.builtin import PEOPLE
from svlta.generation.homes.floorplan import Room
from svlta.generation.homes.places import Layout
from svlta.generation.simulator.acting.body import Vec, lifted, placed
from svlta.generation.simulator.acting.camera import FIELD_OF_VIEW
from svlta.generation.simulator.acting.motion import Moment
from svlta.generation.simulator.acting.playback import Playback
from svlta.generation.simulator.acting.props import door_turn, in_hand, resting
from svlta.generation.simulator.assets import Colours, kitchen
from svlta.generation.simulator.assets.people import person
from svlta.generation.simulator.drawing import surfaces
from svlta.generation.simulator.drawing.baking import baked, built, soft_shadow
from svlta.generation.simulator.drawing.visibility import Window, visible_rooms
from svlta.generation.simulator.graphics.mesh import Shape, rgb
from svlta.generation.simulator.graphics.renderer import attach, p3d, shared_renderer

_DROPS_APART = 0.08  # the spacing of the drops in a "flow" part


class Stage:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.colours = Colours(**layout.plan.colours)
        self.root = p3d.NodePath("home")
        self.root.set_bin("near", 0)
        self.camera = self.root.attach_new_node(p3d.Camera("camera"))
        self.objects: dict[str, p3d.NodePath] = {}
        self._parts: dict[str, dict[str, p3d.NodePath]] = {"door": {}, "on": {}, "flow": {}}
        self._cast = self.root.attach_new_node("cast")
        self._light_the_cast()
        self._people: dict[str, tuple[p3d.NodePath, dict[str, p3d.NodePath]]] = {}
        self._things = {name: self._thing(name) for name in PORTABLES if name in layout.places}
        self._rooms = {room.name: self._room(room) for room in layout.plan.rooms}
        self._shadow = attach(self.root, "shadow", soft_shadow(0.42, 0.38, 0.34))

    def draw(self, playback: Playback, frame: int, size: tuple[int, int]) -> np.ndarray:
        self.dress(playback, frame, size)
        return shared_renderer().draw(self.camera, size)

    def dress(self, playback: Playback, frame: int, size: tuple[int, int]) -> None:
        """Set everything that can change and be seen, so that nothing shows from an earlier frame."""
        moment = playback.moment(frame)
        rooms = self.aim(*playback.camera(moment, frame), size)
        parts, palms = playback.body.solve(moment.pose)
        for name, node in self.person(playback.recipe.agent).items():
            node.set_mat(parts[name])
        self._shadow.set_pos(lifted(moment.pose.at, 0.03))
        self._place_things(moment, palms, rooms)
        for name, door in self._parts["door"].items():
            if self.layout.places[name].room in rooms:
                door.set_mat(door_turn(self.layout.places[name], moment.doors.get(name, 0.0)))
        for kind in ("on", "flow"):
            for name, node in self._parts[kind].items():
                _show(node, name in moment.on)
        for node in self._parts["flow"].values():
            node.set_z(-(0.23 * frame / FPS % _DROPS_APART))

    def aim(self, eye: Vec, target: Vec, size: tuple[int, int]) -> set[str]:
        """Point the camera, and hide the rooms that it cannot see. Another shape than 4:3 shows more, never less."""
        half_wide = math.tan(math.radians(FIELD_OF_VIEW / 2)) * max(1, size[0] / size[1] * 3 / 4)
        half_high = half_wide * size[1] / size[0]
        lens = self.camera.node().get_lens()
        lens.set_near_far(0.15, 40)
        lens.set_fov(*(2 * math.degrees(math.atan(half)) for half in (half_wide, half_high)))
        self.camera.set_pos(eye)
        self.camera.look_at(p3d.LPoint3f(target))
        projection = p3d.invert(self.camera.get_mat()) * lens.get_projection_mat()
        rooms = visible_rooms(self.layout.plan, complex(eye.x, eye.y), projection)
        for name, (room, walls) in self._rooms.items():
            _show(room, name in rooms)
            if name not in rooms:
                continue
            # What is nearest is drawn first, and another room only within its doorway, so few pixels are painted twice.
            own = name == next(iter(rooms))
            room.set_bin("near" if own else "far", 0)
            walls.set_bin("walls" if own else "far", 0)
            room.set_scissor(*_on_pixels(rooms[name], size))
        return set(rooms)

    def person(self, agent: str) -> dict[str, p3d.NodePath]:
        """Bring on the agent alone, and give their parts."""
        if agent not in self._people:
            root = self._cast.attach_new_node(agent)
            self._people[agent] = root, {part.name: part.copy_to(root) for part in figure(agent).children}
        for name, (root, _) in self._people.items():
            _show(root, name == agent)
        return self._people[agent][1]

    def _place_things(self, moment: Moment, palms: list[Vec], rooms: set[str]) -> None:
        for name, (node, shadow) in self._things.items():
            put = moment.put.get(name)
            held = moment.held.get(name)
            shown = bool(held) or self.layout.places[put[1] if put else name].room in rooms
            _show(node, shown)
            if not shown:
                continue
            _show(shadow, not held)
            if held:
                hand, facing, tip = held
                node.set_mat(in_hand(name, palms[hand], facing, tip))
            else:
                node.set_mat(_resting_matrix(self.layout, name, put))

    def _thing(self, name: str) -> tuple[p3d.NodePath, p3d.NodePath]:
        root = self.root.attach_new_node(name)
        shape = built(name, self.colours)
        self.objects[name] = attach(root, name, baked(shape))
        reach = np.concatenate([mesh.points for mesh in shape.meshes]).max(axis=0)
        shadow = attach(root, "shadow", soft_shadow(reach[0] + 0.035, reach[1] + 0.035, 0.3))
        shadow.set_z(0.004)
        shadow.set_bin("shadow", 0, 1)
        return root, shadow

    def _room(self, room: Room) -> tuple[p3d.NodePath, p3d.NodePath]:
        furniture = self.root.attach_new_node(room.name)
        # Panda3D notices a new window only together with a new transform, so each room has its own, too small to see.
        furniture.set_z(-1e-4 * (1 + self.layout.plan.rooms.index(room)))
        for piece in room.pieces:
            if piece.object and piece.object not in PORTABLES:
                self._fixture(furniture, piece.object)
            if piece.kind != piece.object:
                shape = Shape()
                if piece.kind == "worktop":
                    kitchen.worktop(shape, self.colours, piece.size[0])
                else:
                    shape = built(piece.kind, self.colours)
                attach(furniture, piece.kind, baked(shape, piece.frame))
        for name, frame in room.hangings:
            attach(furniture, name, baked(built(name, self.colours), frame))
        walls = furniture.attach_new_node("walls")
        for wall in room.walls:
            faces = Shape(list(surfaces.wall_faces(room, wall)))
            attach(walls, "wall", baked(surfaces.mouldings(room, wall), wall.frame) + baked(faces))
        attach(walls, "floor", baked(Shape(list(surfaces.floor(room, self.colours)))))
        attach(walls, "ceiling", baked(surfaces.ceiling(room)))
        return furniture, walls

    def _fixture(self, parent: p3d.NodePath, name: str) -> None:
        shape = built(name, self.colours)
        frame = self.layout.places[name].frame
        node = self.objects[name] = attach(parent, name, baked(shape, frame))
        for kind, part in shape.parts.items():
            # A door's back comes to face the room, so it is lit as its front is.
            lit = [
                replace(mesh, normals=mesh.normals * (1, 0, 1) - abs(mesh.normals) * (0, 1, 0)) for mesh in part.meshes
            ]
            self._parts[kind][name] = attach(node, kind, baked(Shape(lit), frame))

    def _light_the_cast(self) -> None:
        """People turn, so theirs is the only shading that cannot be baked."""
        fill, key = p3d.AmbientLight("fill"), p3d.DirectionalLight("key")
        fill.set_color((0.6, 0.59, 0.61, 1))
        key.set_color((0.52, 0.49, 0.43, 1))
        key.set_direction(Vec(0.5, 0.7, -0.5))
        for light in (fill, key):
            self._cast.set_light(self.camera.attach_new_node(light))


def _on_pixels(window: Window, size: tuple[int, int]) -> list[float]:
    """The renderer rounds a window down to whole pixels, and would shift the picture inside one that was not."""
    sides = size[0], size[0], size[1], size[1]
    return [
        min((round(edge * side) + 0.001) / side, 1) if edge else 0 for edge, side in zip(window, sides, strict=True)
    ]


def _show(node: p3d.NodePath, shown: bool) -> None:
    if shown:
        node.show()
    else:
        node.hide()


@cache
def _resting_matrix(layout: Layout, name: str, put: tuple[str, str] | None) -> p3d.LMatrix4f:
    return placed(*resting(layout, name, put))


@cache
def figure(agent: str) -> p3d.NodePath:
    root = p3d.NodePath(agent)
    for name, part in person(PEOPLE["agents"][agent], AGENTS[agent] == "woman").parts.items():
        # The renderer multiplies a lit point by its colour twice.
        attach(root, name, [(mesh, np.sqrt([rgb(mesh.paint.colour)])) for mesh in part.meshes])
    return root


@cache
def stage(layout: Layout) -> Stage:
    return Stage(layout)
