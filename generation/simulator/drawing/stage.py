"""A home as a scene graph, and the dressing of it for one frame."""

import math
from functools import cache

import numpy as np

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import PORTABLES
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.people import AGENT_LOOKS, Looks
from svlta.generation.simulator.acting.body import Vec, lifted, placed
from svlta.generation.simulator.acting.camera import FIELD_OF_VIEW
from svlta.generation.simulator.acting.motion import Moment
from svlta.generation.simulator.acting.playback import Playback
from svlta.generation.simulator.acting.props import door_turn, resting
from svlta.generation.simulator.drawing.baking import soft_shadow
from svlta.generation.simulator.drawing.figures import Figure, light
from svlta.generation.simulator.drawing.loose import Prop
from svlta.generation.simulator.drawing.scenery import Scenery
from svlta.generation.simulator.drawing.visibility import Window, visible_rooms
from svlta.generation.simulator.graphics.renderer import attach, p3d, shared_renderer, show

_DROPS_APART = 0.08  # the spacing of the drops in a "flow" part


class Stage:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.root = p3d.NodePath("home")
        self.root.set_bin("near", 0)
        self.camera = self.root.attach_new_node(p3d.Camera("camera"))
        self._cast = self.root.attach_new_node("cast")
        light(self._cast, self.camera)
        self._figures: dict[Looks, Figure] = {}
        self._props = {name: Prop(self.root, name) for name in PORTABLES if name in layout.places}
        self.scenery = Scenery(self.root, layout)
        self._shadow = attach(self.root, "shadow", soft_shadow(0.42, 0.38, 0.34))

    def draw(self, playback: Playback, frame: int, size: tuple[int, int]) -> np.ndarray:
        self.dress(playback, frame, size)
        return shared_renderer().draw(self.camera, size)

    def dress(self, playback: Playback, frame: int, size: tuple[int, int]) -> None:
        """Set everything that can change and be seen, so that nothing shows from an earlier frame."""
        moment = playback.moment(frame)
        rooms = self.aim(*playback.camera(moment, frame), size)
        parts, palms = playback.body.solve(moment.pose)
        self.figure(AGENT_LOOKS[playback.recipe.agent]).pose(parts)
        self._shadow.set_pos(lifted(moment.pose.at, 0.03))
        self._place_things(moment, palms, rooms)
        for name, door in self.scenery.parts["door"].items():
            if self.layout.places[name].room in rooms:
                door.set_mat(door_turn(self.layout.places[name], moment.doors.get(name, 0.0)))
        for kind in ("on", "flow"):
            for name, node in self.scenery.parts[kind].items():
                show(node, name in moment.on)
        for node in self.scenery.parts["flow"].values():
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
        for name, (room, walls) in self.scenery.rooms.items():
            show(room, name in rooms)
            if name not in rooms:
                continue
            # What is nearest is drawn first, and another room only within its doorway, so few pixels are painted twice.
            own = name == next(iter(rooms))
            room.set_bin("near" if own else "far", 0)
            walls.set_bin("walls" if own else "far", 0)
            room.set_scissor(*_on_pixels(rooms[name], size))
        return set(rooms)

    def figure(self, looks: Looks) -> Figure:
        """Bring on the person alone."""
        if looks not in self._figures:
            self._figures[looks] = Figure(self._cast, looks)
        for other, figure in self._figures.items():
            show(figure.root, other == looks)
        return self._figures[looks]

    def _place_things(self, moment: Moment, palms: list[Vec], rooms: set[str]) -> None:
        for name, prop in self._props.items():
            put = moment.put.get(name)
            grip = moment.held.get(name)
            show(prop.root, bool(grip) or self.layout.places[put[1] if put else name].room in rooms)
            if grip:
                prop.hold(palms[grip.hand], grip)
            else:
                prop.rest(_resting_matrix(self.layout, name, put))


def _on_pixels(window: Window, size: tuple[int, int]) -> list[float]:
    """The renderer rounds a window down to whole pixels, and would shift the picture inside one that was not."""
    sides = size[0], size[0], size[1], size[1]
    return [
        min((round(edge * side) + 0.001) / side, 1) if edge else 0 for edge, side in zip(window, sides, strict=True)
    ]


@cache
def _resting_matrix(layout: Layout, name: str, put: tuple[str, str] | None) -> p3d.LMatrix4f:
    return placed(*resting(layout, name, put))


@cache
def stage(layout: Layout) -> Stage:
    return Stage(layout)
