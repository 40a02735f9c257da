"""A home as a scene graph, and the dressing of it for one frame."""

import math
import weakref
from functools import lru_cache

import numpy as np

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import PORTABLES
from svlta.generation.homes.caching import KEPT_HOMES, cached_by_home
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.people import Looks
from svlta.generation.recipes.recipe import MAX_PEOPLE, Shot
from svlta.generation.simulator.acting.body import Body, lifted, placed
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.simulator.acting.motion import Act
from svlta.generation.simulator.acting.playback import Moment, Playback
from svlta.generation.simulator.acting.props import door_turn, resting
from svlta.generation.simulator.drawing.baking import soft_shadow
from svlta.generation.simulator.drawing.figures import Figure, light
from svlta.generation.simulator.drawing.loose import Prop
from svlta.generation.simulator.drawing.scenery import Scenery
from svlta.generation.simulator.drawing.visibility import Window, visible_rooms
from svlta.generation.simulator.graphics.renderer import attach, dismantle, p3d, set_layer, shared_renderer, show

_DROPS_APART = 0.08  # the spacing of the drops in a "flow" part
_ARMS_LENGTH = 0.9  # somebody this near a room may show in it
_KEPT_FIGURES = 8


class Stage:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.root = p3d.NodePath("home")
        self.root.set_bin("near", 0)
        weakref.finalize(self, dismantle, self.root)
        self.camera = self.root.attach_new_node(p3d.Camera("camera"))
        self._cast = self.root.attach_new_node("cast")
        light(self._cast, self.camera)
        self._figures: dict[tuple[int, Looks], Figure] = {}
        self.cast: list[Figure] = []
        """The people of the frame that was last dressed."""
        self.props = {name: Prop(self.root, name) for name in PORTABLES}
        self.scenery = Scenery(self.root, layout)
        self.shadows = [attach(self.root, "shadow", soft_shadow(0.42, 0.38, 0.34)) for _ in range(MAX_PEOPLE)]

    def draw(self, playback: Playback, frame: int, size: tuple[int, int]) -> np.ndarray:
        self.dress(playback, frame, size)
        return shared_renderer().draw(self.camera, size)

    def dress(self, playback: Playback, frame: int, size: tuple[int, int]) -> None:
        """Set everything that can change and be seen, so that nothing shows from an earlier frame."""
        moment = playback.moment(frame)
        rooms = self.aim(moment.shot, size)
        for prop in self.props.values():
            prop.root.hide()
        self.bring_on([person.looks for person in playback.recipe.people])
        for act, body, figure, shadow in zip(moment.acts, playback.bodies, self.cast, self.shadows, strict=False):
            if any(room.name in rooms and room.holds(act.pose.at, _ARMS_LENGTH) for room in self.layout.plan.rooms):
                self._pose(act, body, figure, shadow)
        for name, rest in moment.resting.items():
            if self.layout.places[rest.place].room in rooms:
                self.props[name].root.show()
                # A flat thing must show above its surface, and one that is put away must not show through the door.
                set_layer(self.props[name].root, int(rest.how != "put_in"))
                self.props[name].rest(_resting_matrix(self.layout, name, rest))
        self._set_fixtures(moment, rooms)

    def aim(self, shot: Shot, size: tuple[int, int]) -> set[str]:
        """Point the camera, and hide the rooms that it cannot see. Another shape than 4:3 shows more, never less."""
        half_wide = math.tan(math.radians(shot.degrees / 2)) * max(1, size[0] / size[1] * 3 / 4)
        half_high = half_wide * size[1] / size[0]
        lens = self.camera.node().get_lens()
        lens.set_near_far(0.15, 40)
        lens.set_fov(*(2 * math.degrees(math.atan(half)) for half in (half_wide, half_high)))
        self.camera.set_pos(shot.eye)
        self.camera.look_at(p3d.LPoint3f(shot.aim))
        projection = p3d.invert(self.camera.get_mat()) * lens.get_projection_mat()
        rooms = visible_rooms(self.layout.plan, complex(*shot.eye[:2]), projection)
        for room in self.layout.plan.rooms:
            show(self.scenery.rooms[room.name], room.name in rooms)
            if room.name not in rooms:
                continue
            whole, walls = self.scenery.build(room)
            # What is nearest is drawn first, and another room only within its doorway, so few pixels are painted twice.
            own = room.name == next(iter(rooms))
            whole.set_bin("near" if own else "far", 0)
            walls.set_bin("walls" if own else "far", 0)
            whole.set_scissor(*_on_pixels(rooms[room.name], size))
        return set(rooms)

    def bring_on(self, people: list[Looks]) -> None:
        """Make these the cast. Everybody stays hidden until they are posed."""
        if len(self._figures) > _KEPT_FIGURES:
            self._cast.node().remove_all_children()
            self._figures.clear()
        for index, looks in enumerate(people):
            if (index, looks) not in self._figures:
                self._figures[index, looks] = Figure(self._cast, looks)
                # Drawn in the recipe's order, whoever was on this stage before.
                self._figures[index, looks].root.reparent_to(self._cast, index)
        for node in (*self._cast.children, *self.shadows):
            node.hide()
        self.cast = [self._figures[role] for role in enumerate(people)]

    def _pose(self, act: Act, body: Body, figure: Figure, shadow: p3d.NodePath) -> None:
        parts, palms = body.solve(act.pose)
        figure.root.show()
        figure.pose(parts)
        shadow.show()
        shadow.set_pos(lifted(act.pose.at, 0.03))
        for name, grip in act.held.items():
            self.props[name].root.show()
            set_layer(self.props[name].root, 0)
            self.props[name].hold(palms[grip.hand], grip)

    def _set_fixtures(self, moment: Moment, rooms: set[str]) -> None:
        for name, door in self.scenery.parts["door"].items():
            if self.layout.places[name].room in rooms:
                door.set_mat(door_turn(self.layout.places[name], moment.doors.get(name, 0.0)))
        for kind in ("on", "flow"):
            for name, node in self.scenery.parts[kind].items():
                show(node, name in moment.on)
        for name, node in self.scenery.parts["flow"].items():
            node.set_z(-(0.23 * moment.on.get(name, 0) / FPS % _DROPS_APART))


def _on_pixels(window: Window, size: tuple[int, int]) -> list[float]:
    """The renderer rounds a window down to whole pixels, and would shift the picture inside one that was not."""
    sides = size[0], size[0], size[1], size[1]
    return [
        min((round(edge * side) + 0.001) / side, 1) if edge else 0 for edge, side in zip(window, sides, strict=True)
    ]


@cached_by_home(maxsize=256)
def _resting_matrix(layout: Layout, name: str, rest: Rest) -> p3d.LMatrix4f:
    return placed(*resting(layout, name, rest))


@lru_cache(maxsize=KEPT_HOMES)
def stage(layout: Layout) -> Stage:
    return Stage(layout)
