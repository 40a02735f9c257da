"""How a home's rooms and furniture are drawn."""

import gc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import svlta
from svlta.generation.homes.layout import Layout, layout
from svlta.generation.homes.plan import builtin_plan
from svlta.generation.recipes.recipe import Shot
from svlta.generation.simulator.drawing.stage import stage
from svlta.generation.simulator.graphics.renderer import p3d, shared_renderer

SIZE = (224, 168)


def looking_at(home, frame, eye, aim):
    """The empty home's picture. The eye and the aim are measured in the frame."""
    built = stage(layout(home))
    built.bring_on([])
    for prop in built.props.values():
        prop.root.hide()
    built.aim(Shot(*(tuple(point_in(frame, *point)) for point in (eye, aim)), 70), SIZE)
    return shared_renderer().draw(built.camera, SIZE).astype(int)


def point_in(frame, x, y, z):
    return p3d.LPoint3f(frame.at(x, y).real, frame.at(x, y).imag, z)


def colour_at(picture, home, frame, *point):
    camera, on_film = stage(layout(home)).camera, p3d.LPoint2f()
    seen = camera.get_relative_point(camera.get_parent(), point_in(frame, *point))
    assert camera.node().get_lens().project(seen, on_film)
    return picture[int((1 - on_film.y) / 2 * SIZE[1]), int((1 + on_film.x) / 2 * SIZE[0])]


def hanging(home, kind):
    return next(frame for room in layout(home).plan.rooms for name, frame in room.hangings if name == kind)


def test_a_homes_light_tints_its_walls_but_not_the_view_from_its_windows():
    white = builtin_plan(0)
    warm = replace(white, light="#ffe0c0")
    window = hanging(white, "window")
    pictures = {home: looking_at(home, window, (0, -2.5, 1.6), (0, 0, 1.6)) for home in (white, warm)}
    walls, skies = (
        [colour_at(picture, home, window, *point) for home, picture in pictures.items()]
        for point in ((0, 0, 2.55), (0.2, -0.03, 2.1))
    )
    assert walls[1] == pytest.approx(walls[0] * (1, 0.88, 0.75), abs=4)
    assert skies[1] == pytest.approx(skies[0])


@pytest.mark.parametrize("aside", np.linspace(-2.5, 0.5, 7))
def test_a_distant_picture_hides_the_board_of_its_frame(aside):
    gallery = hanging(0, "gallery")
    picture = looking_at(0, gallery, (aside, -5.5, 2.2), (0, 0, 1.2))
    # The flowers are on cream paper, in a frame that is nearly black.
    for x, z in ((-0.33, 1.6), (-0.16, 1.6), (-0.33, 1.88), (-0.16, 1.88), (-0.25, 1.75)):
        assert colour_at(picture, 0, gallery, x, -0.03, z)[0] > 130


def test_the_panelling_does_not_show_in_an_open_cabinet():
    cabinet = layout(0).places["cabinet"].frame
    looking_at(0, cabinet, (-0.25, -1.6, 0.9), (-0.25, 0, 0.8))  # which builds its room
    door = stage(layout(0)).scenery.parts["door"]["cabinet"]
    door.hide()
    picture = looking_at(0, cabinet, (-0.25, -1.6, 0.9), (-0.25, 0, 0.8))
    door.show()
    back = [(x, -0.004, z) for x in np.linspace(-0.45, -0.05, 30) for z in np.linspace(0.45, 1.15, 50)]
    red, _, blue = np.array([colour_at(picture, 0, cabinet, *point) for point in back]).T
    assert (red - blue).min() > 30  # wood, where the panelling is white


def megabytes():
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's count of a process's memory")
def test_memory_stays_flat_over_many_homes():
    used = []
    for seed in range(80):
        video = svlta.story(seconds=8, people=3, camera=("follow", "fixed")[seed % 2], seed=seed)
        svlta.frames(video, [0, 4, 8], SIZE)
        used.append(megabytes())
    # One home's scenery takes 8 MB, and its textures alone 3 MB.
    assert used[-1] - used[29] < 40
    gc.collect()
    assert sum(type(thing) is Layout for thing in gc.get_objects()) < 45
