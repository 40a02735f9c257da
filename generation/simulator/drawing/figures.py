"""People, as nodes that are posed for each frame."""

from functools import lru_cache

import numpy as np

from svlta.generation.homes.people import Looks
from svlta.generation.simulator.acting.body import Parts, Vec
from svlta.generation.simulator.assets.people import person
from svlta.generation.simulator.assets.skirts import draped
from svlta.generation.simulator.drawing.pliable import reshape
from svlta.generation.simulator.graphics.mesh import rgb
from svlta.generation.simulator.graphics.renderer import attach, p3d


class Figure:
    def __init__(self, parent: p3d.NodePath, looks: Looks) -> None:
        self.root = parent.attach_new_node("person")
        self.parts = {part.name: part.copy_to(self.root) for part in _model(looks).children}
        self._skirt = self.parts.pop("skirt", None)
        self.hands = self._gather("hand0", "fingers0"), self._gather("hand1", "fingers1")

    def pose(self, parts: Parts) -> None:
        """`parts` are the matrices that `Body.solve` gives."""
        for name, node in self.parts.items():
            node.set_mat(parts[name])
        if self._skirt:
            points, normals = draped(*(np.asarray(parts[name]) for name in ("chest", "thigh0", "thigh1")))
            reshape(self._skirt, vertex=points, normal=normals)

    def _gather(self, *names: str) -> p3d.NodePath:
        group = self.root.attach_new_node("hand")
        for name in names:
            self.parts[name].reparent_to(group)
        return group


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
    for name, part in person(looks).parts.items():
        # The renderer multiplies a lit point by its colour twice.
        attach(root, name, [(mesh, np.sqrt([rgb(mesh.paint.colour)])) for mesh in part.meshes])
    for skirt in root.find_all_matches("skirt"):
        skirt.set_two_sided(True)
    return root
