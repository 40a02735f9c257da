"""Meshes that change their shape from frame to frame: a skirt, and what a glass holds."""

import numpy as np

from svlta.generation.simulator.graphics.renderer import p3d


def reshape(node: p3d.NodePath, **columns: np.ndarray) -> None:
    """Give the points of the node's one mesh a new `vertex`, `normal` or both. Copies of the node keep their own."""
    array = node.node().modify_geom(0).modify_vertex_data().modify_array(0)
    rows = np.frombuffer(memoryview(array).cast("B"), np.float32).reshape(array.get_num_rows(), -1)
    for name, values in columns.items():
        first = array.array_format.get_column(name).get_start() // rows.itemsize
        rows[:, first : first + 3] = values.reshape(-1, 3)
