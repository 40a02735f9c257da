"""The things that can be carried, as nodes that are placed for each frame."""

from functools import cache

import numpy as np

from svlta.generation.simulator.acting.body import Vec
from svlta.generation.simulator.acting.holding import Grip, in_hand
from svlta.generation.simulator.assets.things import HINGES, LIQUIDS, shape_of
from svlta.generation.simulator.drawing.baking import baked, soft_shadow
from svlta.generation.simulator.drawing.pliable import reshape
from svlta.generation.simulator.graphics.renderer import attach, p3d, show

_CAP_OPEN = 175  # degrees


class Prop:
    def __init__(self, parent: p3d.NodePath, name: str) -> None:
        self.name = name
        self.root = _model(name).copy_to(parent)
        self.shadow = self.root.find("shadow")
        self._cap = self.root.find("cap")
        self._liquid = self.root.find("liquid")
        self._tip = 0.0

    def rest(self, where: p3d.LMatrix4f) -> None:
        self.root.set_mat(where)
        show(self.shadow, True)
        self._open(0.0)
        self._level(0.0)

    def hold(self, palm: Vec, grip: Grip) -> None:
        self.root.set_mat(in_hand(self.name, palm, grip))
        show(self.shadow, False)
        self._open(grip.uncapped)
        self._level(grip.tip)

    def _open(self, share: float) -> None:
        """A cap flips open, so one hand can do it."""
        if self.name in HINGES:
            turn = p3d.LMatrix4f.rotate_mat(_CAP_OPEN * share, Vec.unit_x())
            pivot = Vec(0, *HINGES[self.name])
            turn.set_row(3, pivot - turn.xform_vec(pivot))
            self._cap.set_mat(turn)

    def _level(self, tip: float) -> None:
        if self.name in LIQUIDS and tip != self._tip:
            self._tip = tip
            reshape(self._liquid, vertex=LIQUIDS[self.name].points(tip))


@cache
def _model(name: str) -> p3d.NodePath:
    root = p3d.NodePath(name)
    shape = shape_of(name)
    # A liquid is drawn before the glass that it is seen through.
    for part_name, part in (*shape.parts.items(), (name, shape)):
        attach(root, part_name, baked(part))
    reach = np.concatenate([mesh.points for mesh in shape.meshes]).max(axis=0)
    shadow = attach(root, "shadow", soft_shadow(reach[0] + 0.035, reach[1] + 0.035, 0.3))
    shadow.set_z(0.004)
    shadow.set_bin("shadow", 0, 1)
    return root
