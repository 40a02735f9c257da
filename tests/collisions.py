"""Finding what passes through what, among the triangles that are drawn."""

import numpy as np

from svlta.generation.simulator.drawing.stage import stage
from svlta.generation.simulator.graphics.renderer import p3d

DEPTH = 0.015  # a thing that can be freed by moving it this far only touches
NUDGES = DEPTH * np.concatenate([np.zeros((1, 3)), np.eye(3), -np.eye(3)])
BODY = ("chest", "head", "skirt", "thigh0", "thigh1", "shin0", "shin1")


def crossed(starts, ends, faces):
    """Which segments pass through any of the triangles."""
    rays = (ends - starts)[:, None]
    first, second = faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]
    offsets = starts[:, None] - faces[:, 0]
    across, aside = np.cross(rays, second), np.cross(offsets, first)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 / (across * first).sum(-1)
        u, v, along = ((a * b).sum(-1) * scale for a, b in ((offsets, across), (rays, aside), (second, aside)))
        return ((u >= 0) & (v >= 0) & (u + v <= 1) & (along > 0) & (along < 1)).any(axis=1)


def normals(faces):
    return np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])


def drawn(faces, eye):
    """The renderer leaves out the triangles that face away."""
    return faces[(normals(faces) * (eye - faces[:, 0])).sum(axis=1) > 0]


def near(faces, others):
    low, high = others.min(axis=(0, 1)), others.max(axis=(0, 1))
    return faces[((faces.max(axis=1) >= low) & (faces.min(axis=1) <= high)).all(axis=1)]


def edges_cross(faces, others):
    return crossed(faces.reshape(-1, 3), np.roll(faces, 1, axis=1).reshape(-1, 3), others).any()


def intersect(faces, others):
    others = near(others, faces)
    if not len(others):
        return False
    faces = near(faces, others)
    return edges_cross(faces, others) or edges_cross(others, faces)


def passes_through(faces, others):
    return all(intersect(faces + nudge, others) for nudge in NUDGES)


def faces_of(node):
    """A node's own solid triangles, in the world: [triangle, corner, xyz]."""
    matrix = np.array(node.get_net_transform().get_mat())
    geoms = node.node().get_geoms()
    return np.concatenate([np.empty((0, 3, 3)), *map(_corners, geoms)]) @ matrix[:3, :3] + matrix[3, :3]


def _corners(geom):
    array = geom.get_vertex_data().get_array(0)
    points = np.frombuffer(array.get_handle().get_data(), np.float32).reshape(array.get_num_rows(), -1)[:, :3]
    indices = np.concatenate([np.asarray(memoryview(primitive.get_vertices())) for primitive in geom.get_primitives()])
    return points[indices.reshape(-1, 3)]


def solids(root):
    """The nodes with something to draw at or beneath the root, shadows aside."""
    nodes = (root, *root.find_all_matches("**/+GeomNode"))
    return [node for node in dict.fromkeys(nodes) if node.node().is_geom_node() and node.name != "shadow"]


def whole(root):
    return np.concatenate([faces_of(node) for node in solids(root)])


def clashes(playback, frame):
    """What the followed person's things pass through: (thing, "body", "thing" or "furniture", its name)."""
    home = stage(playback.layout)
    home.dress(playback, frame, (64, 48))
    act = playback.moment(frame).acts[playback.recipe.followed]
    chest = np.array([act.pose.at.real, act.pose.at.imag, act.pose.height + 0.4])
    for thing in act.held:
        faces = whole(home.props[thing].root)
        box = p3d.BoundingBox(*home.props[thing].root.find(thing).get_tight_bounds(home.root))
        for kind, node in _others(home, thing):
            if node.is_hidden() or not _may_meet(node, box):
                continue
            # A cupboard's opening is closed by faces that are turned inwards, and so never drawn.
            if passes_through(faces, drawn(faces_of(node), chest) if kind == "furniture" else faces_of(node)):
                yield thing, kind, node.name


def _others(home, thing):
    yield from (("body", node) for figure in home.cast for node in solids(figure.root) if node.name in BODY)
    yield from (("thing", prop.root.find(name)) for name, prop in home.props.items() if name != thing)
    yield from (("furniture", node) for room in home.scenery.rooms.values() for node in solids(room))


def _may_meet(node, box):
    bounds = node.node().get_internal_bounds().make_copy()
    bounds.xform(node.get_net_transform().get_mat())
    return bool(box.contains(bounds))
