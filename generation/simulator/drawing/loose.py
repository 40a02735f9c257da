"""The things that can be carried, as nodes that are placed for each frame."""

from functools import cache

import numpy as np

from svlta.generation.simulator.acting.body import Vec
from svlta.generation.simulator.acting.holding import Grip, in_hand
from svlta.generation.simulator.assets import Colours
from svlta.generation.simulator.drawing.baking import baked, built, soft_shadow
from svlta.generation.simulator.graphics.renderer import attach, p3d, show

_NO_PALETTE = Colours(*["#808080"] * 6)  # these things look the same in every home


class Prop:
    def __init__(self, parent: p3d.NodePath, name: str) -> None:
        self.name = name
        self.root = _model(name).copy_to(parent)
        self.shadow = self.root.find("shadow")

    def rest(self, where: p3d.LMatrix4f) -> None:
        self.root.set_mat(where)
        show(self.shadow, True)

    def hold(self, palm: Vec, grip: Grip) -> None:
        self.root.set_mat(in_hand(self.name, palm, grip))
        show(self.shadow, False)


@cache
def _model(name: str) -> p3d.NodePath:
    root = p3d.NodePath(name)
    shape = built(name, _NO_PALETTE)
    attach(root, name, baked(shape))
    reach = np.concatenate([mesh.points for mesh in shape.meshes]).max(axis=0)
    shadow = attach(root, "shadow", soft_shadow(reach[0] + 0.035, reach[1] + 0.035, 0.3))
    shadow.set_z(0.004)
    shadow.set_bin("shadow", 0, 1)
    return root
