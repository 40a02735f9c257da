"""The geometry of every home and every action, checked without drawing."""

from itertools import pairwise
from random import Random

import pytest
from geometry import jumps, misses, paths_of, points_of
from home_checks import journey_faults, journeys, route_faults, spacing_faults

from svlta.generation.activity.chains import Traverser
from svlta.generation.activity.rules import State, replay
from svlta.generation.activity.vocabulary import ACTIONS, AGENTS, ROOMS, SCENES, objects_in
from svlta.generation.homes.builtin import builtin_home
from svlta.generation.homes.layout import layout
from svlta.generation.recipes.format1 import PaperRecord, PaperStep
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.simulator.acting.playback import Playback


def playback_of(scene, start, *names, stretch=4, agent="Male1"):
    home, actions = builtin_home(scene), [ACTIONS[name] for name in names]
    steps = tuple(
        PaperStep(
            action.name, home.rooms[after.place], stretch * home.natural_frames(action, before.place, after.place)
        )
        for action, (before, after) in zip(actions, pairwise(replay(home, start, actions)), strict=True)
    )
    return Playback(PaperRecord("builtin", scene, agent, 1, start, steps).recipe())


@pytest.mark.parametrize("scene", SCENES)
def test_a_home_has_its_rooms_and_objects_well_apart(scene):
    home = layout(scene)
    assert set(home.paper_places) == objects_in(scene) | set(ROOMS)
    assert not spacing_faults(home) + route_faults(home)


def test_the_seven_plans_differ():
    assert len({tuple(room.box for room in layout(scene).plan.rooms) for scene in SCENES}) == 7


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("every", [9, pytest.param(1, marks=pytest.mark.slow)])
def test_the_person_clears_all_furniture_and_the_camera_all_walls(scene, every):
    home = layout(scene)
    chosen = journeys(home, home.paper_places)[::every]
    assert not [fault for journey in chosen for fault in journey_faults(home, journey)]


@pytest.mark.parametrize("scene", SCENES)
def test_hands_reach_what_they_handle(scene):
    home, rng, missed = builtin_home(scene), Random(scene), []
    traverser = Traverser(home, [1.0] * len(ACTIONS), "dfs", rng)
    for action in (action for action in traverser.actions * 3 if not action.is_move):
        playback = playback_of(
            scene, traverser.start_for(action), action.name, stretch=1, agent=rng.choice(list(AGENTS))
        )
        gaps = [0.0] if action.kind in ("sit", "stand") else []
        gaps += misses(playback)
        missed += [(action.name, round(max(gaps), 3))] if max(gaps) > 0.01 else []
    assert not missed


@pytest.mark.parametrize(
    ("stretch", "every", "slack"),
    [
        pytest.param(6, 12, 0.01, id="slow motion", marks=pytest.mark.slow),
        pytest.param(1, 12, 0.02, id="natural speed"),
    ],
)
def test_nothing_jumps_within_or_between_steps(stretch, every, slack, rows):
    for row in rows[::every]:
        recipe = PaperRecord.from_json(row["recipe"])
        actions = [step.action for step in recipe.steps[:5]]
        playback = playback_of(recipe.scene, recipe.start, *actions, stretch=stretch)
        assert not jumps(paths_of(playback), slack), row["recipe"]


def test_a_cut_would_be_found_at_natural_speed(monkeypatch):
    playback = playback_of(0, State("fridge"), "walk to bed", stretch=1)
    moment, last = playback.moment, playback.recipe.frames - 1
    monkeypatch.setattr(playback, "moment", lambda frame: moment(frame if frame < 30 else min(frame + 2, last)))
    assert ("hips 0", 28) in jumps(paths_of(playback), slack=0.02)


def test_every_step_moves_on_its_first_frames_and_its_last(rows):
    for row in rows[::10]:
        playback = Playback(recipe_of(row))
        for _, step in playback.recipe.timeline():
            for frame in (step.start, step.end - 2):
                old, new = points_of(playback, frame), points_of(playback, frame + 1)
                assert any(old[name] != new[name] for name in old if name not in ("eye", "aim"))


@pytest.mark.parametrize(("action", "flies"), [("walk to bed", False), ("run to bedroom", True)])
def test_a_runner_leaves_the_ground_and_a_planted_foot_never_slides(action, flies):
    playback = playback_of(0, State("fridge"), action, stretch=8)
    feet = [playback.moment(frame).acts[0].pose.feet for frame in range(playback.recipe.frames)]
    assert any(left.lift > 0.01 and right.lift > 0.01 for left, right in feet) == flies
    for old, new in pairwise(feet):
        for before, after in zip(old, new, strict=True):
            assert max(before.lift, after.lift) > 1e-9 or abs(after.at - before.at) < 1e-6


def test_states_persist():
    playback = playback_of(
        6,
        State("fridge", held=("chips",)),
        "open fridge",
        "put chips in fridge",
        "walk to tv",
        "switch on tv",
        "walk to sofa",
    )
    last = playback.moment(playback.recipe.frames - 1)
    assert (last.doors, set(last.on), last.acts[0].held) == ({"fridge": 1.0}, {"tv"}, {})
    assert last.resting["chips"] == Rest("fridge", "put_in")
