"""Frames a second on one core beside MuJoCo's software renderer: the same triangles, cameras and size.

Needs `pip install mujoco` and Debian's libosmesa6. MuJoCo gets the easier job: no textures, no transparency, no
shadows, no posing of the person, and only the rooms and pieces that our renderer leaves visible.
"""

import os

os.environ |= {"MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "1"}

import time

import mujoco
import numpy as np
from common import arguments, one_a_video, print_row, sample_rows, seconds
from PIL import Image

import svlta
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.playback import Playback
from svlta.generation.simulator.drawing.stage import Stage, stage
from svlta.generation.simulator.graphics.renderer import p3d, shared_renderer
from svlta.generation.video.frames import SIZE, even_times, staged

VERTEX_FLOATS = 13


def as_mujoco(home: Stage, samples: int) -> mujoco.MjModel:
    """What is in the camera's frustum in the dressed stage, as one mesh for each batch."""
    spec = mujoco.MjSpec()
    spec.visual.quality.offsamples = samples
    spec.visual.headlight.ambient, spec.visual.map.znear = [0.5] * 3, 0.01
    frustum = home.camera.node().get_lens().make_bounds()
    for index, node in enumerate(home.root.find_all_matches("**/+GeomNode")):
        bounds = node.node().get_internal_bounds().make_copy()
        bounds.xform(node.get_mat(home.camera))
        if node.is_hidden() or not frustum.contains(bounds):
            continue
        matrix = np.array(node.get_mat(home.root))
        for number, geom in enumerate(node.node().get_geoms()):
            stored = geom.get_vertex_data().get_array(0).get_handle().get_data()
            vertices = np.frombuffer(stored, "f4").reshape(-1, VERTEX_FLOATS)
            faces = np.frombuffer(geom.get_primitive(0).get_vertices().get_handle().get_data(), "u4")
            mesh = spec.add_mesh(name=f"{index}-{number}", inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
            mesh.uservert, mesh.userface = (vertices[:, :3] @ matrix[:3, :3] + matrix[3, :3]).ravel(), faces.tolist()
            colour = [*vertices[:, 7:10].mean(axis=0), 1]
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, rgba=colour, contype=0, conaffinity=0
            )
    # MuJoCo's cameras look along -z, and Panda3D's along +y.
    turn = p3d.LQuaternionf(p3d.LRotationf((1, 0, 0), 90)) * home.camera.get_quat()
    spec.worldbody.add_camera(
        pos=list(home.camera.get_pos()), quat=list(turn), fovy=home.camera.node().get_lens().get_vfov()
    )
    return spec.compile()


def mujoco_seconds(model: mujoco.MjModel, picture: str) -> float:
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with mujoco.Renderer(model, SIZE[1], SIZE[0]) as renderer:
        for effect in ("SHADOW", "REFLECTION", "SKYBOX"):
            renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = 0
        times = []
        for _ in range(4):
            start = time.perf_counter()
            renderer.update_scene(data, 0)
            pixels = renderer.render()
            times.append(time.perf_counter() - start)
    if picture:
        Image.fromarray(pixels).save(picture)
    return min(times)


def our_seconds(row: dict, moment: float, is_smooth: bool) -> float:
    if is_smooth:
        return seconds(svlta.frames, row, [moment])
    # A picture of half the size, before it is averaged down, is one of the full size with jagged edges.
    half = SIZE[0] // 2, SIZE[1] // 2

    def jagged(home: Stage, playback: Playback, frame: int) -> np.ndarray:
        home.dress(playback, frame, half)
        return shared_renderer().draw_large(home.camera, half)

    return seconds(list, staged(recipe_of(row), [int(10 * moment)], jagged))


if __name__ == "__main__":
    options = arguments(__doc__, videos=15, picture="")
    rows = one_a_video(sample_rows(options.seed))[: options.videos]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print_row("Edges", "svlta.frames", "MuJoCo", "Ratio")
    for edges, samples in (("smooth, the default of both", 4), ("jagged, which svlta does not offer", 0)):
        ours, theirs = [], []
        for row in rows:
            for moment in even_times(row["duration"], 4):
                ours.append(min(our_seconds(row, moment, samples > 0) for _ in range(4)))
                theirs.append(mujoco_seconds(as_mujoco(stage(layout(row["scene"])), samples), options.picture))
        print_row(
            edges,
            *(f"{1 / np.mean(times):.0f} frames/s" for times in (ours, theirs)),
            f"{np.mean(theirs) / np.mean(ours):.1f}×",
        )
