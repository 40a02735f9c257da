"""People, as nodes that are posed for each frame."""

from functools import lru_cache

import numpy as np

from svlta.generation.homes.people import Looks
from svlta.generation.simulator.acting.body import Vec
from svlta.generation.simulator.assets.people import person
from svlta.generation.simulator.graphics.mesh import Shape, rgb
from svlta.generation.simulator.graphics.renderer import attach, p3d


class Figure:
    def __init__(self, parent: p3d.NodePath, looks: Looks) -> None:
        self.root = parent.attach_new_node("person")
        self.parts = {part.name: part.copy_to(self.root) for part in _model(looks).children}
        self.hands = self.parts["forearm0"].find("hand"), self.parts["forearm1"].find("hand")

    def pose(self, parts: dict[str, p3d.LMatrix4f]) -> None:
        """`parts` are the matrices that `Body.solve` gives."""
        for name, node in self.parts.items():
            node.set_mat(parts[name])


def light(cast: p3d.NodePath, camera: p3d.NodePath) -> None:
    """People turn, so theirs is the only shading that cannot be baked."""
    fill, key = p3d.AmbientLight("fill"), p3d.DirectionalLight("key")
    fill.set_color((0.6, 0.59, 0.61, 1))
    key.set_color((0.52, 0.49, 0.43, 1))
    key.set_direction(Vec(0.5, 0.7, -0.5))
    for lamp in (fill, key):
        cast.set_light(camera.attach_new_node(lamp))


@lru_cache(maxsize=32)
def _model(looks: Looks) -> p3d.NodePath:
    root = p3d.NodePath("person")
    _attach_parts(root, person(looks))
    return root


def _attach_parts(parent: p3d.NodePath, shape: Shape) -> None:
    for name, part in shape.parts.items():
        # The renderer multiplies a lit point by its colour twice.
        node = attach(parent, name, [(mesh, np.sqrt([rgb(mesh.paint.colour)])) for mesh in part.meshes])
        _attach_parts(node, part)
