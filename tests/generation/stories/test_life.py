"""People in stories move like people, and the cameras give nothing away."""

from itertools import combinations

import numpy as np
import pytest
from collisions import clashes
from geometry import jumps, paths_of

import svlta
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.playback import Playback

SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 22))]


def playback_of(video):
    return Playback(recipe_of(video))


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_comes_within_reach_of_another_and_nothing_jumps(seed):
    paths = paths_of(playback_of(svlta.story(50, people=3, camera=("follow", "fixed")[seed % 2], seed=seed)))
    for one, other in combinations(range(3), 2):
        assert np.linalg.norm((paths[f"hips {one}"] - paths[f"hips {other}"])[:, :2], axis=1).min() > 0.4
    assert not jumps(paths, slack=0.04)


@pytest.mark.parametrize("camera", ["follow", "fixed"])
def test_everybody_keeps_busy_for_as_long_as_the_story_lasts(camera):
    steps = svlta.steps(svlta.story(600, people=3, camera=camera, seed=4))
    for person in {step.person for step in steps}:
        events = [step.start for step in steps if step.person == person and not step.action.startswith("walk")]
        assert np.diff([0, *events, 600]).max() < 90
    assert {"reach", "grab", "put"} <= {step.action.split()[0] for step in steps}


def test_a_story_may_end_while_somebody_waits_for_a_seated_person():
    for seconds in range(5, 45):
        assert svlta.story(seconds, people=3, home=2, camera="fixed", seed=seconds)["duration"] == seconds


def test_somebody_who_waits_is_alive():
    paths = paths_of(playback_of(svlta.script(["wait 6"], home=0)))
    assert 0.01 < np.ptp(paths["head 0"], axis=0).max() < 0.3


@pytest.mark.parametrize("camera", ["follow", "fixed"])
def test_the_camera_keeps_still_whatever_is_done_at_a_place(camera):
    video = svlta.script(["open fridge", "grab milk", "wait 1", "close fridge"], home=3, camera=camera)
    arrival = 0 if camera == "fixed" else round(10 * svlta.steps(video)[0].end)
    playback = playback_of(video)
    assert len({playback.moment(frame).shot for frame in range(arrival, playback.recipe.frames)}) == 1


@pytest.mark.parametrize(
    "steps",
    [
        ["open fridge", "grab milk", "close fridge"],
        ["grab fryingpan", "open kitchencabinet", "close kitchencabinet"],
        ["grab plate", "open microwave", "put plate in microwave"],
    ],
    ids=" ".join,
)
def test_what_is_carried_passes_through_nothing(steps):
    playback = playback_of(svlta.script(steps, home=3))
    assert not [(frame, *clash) for frame in range(0, playback.recipe.frames, 6) for clash in clashes(playback, frame)]


@pytest.mark.parametrize(("options", "cause"), [({"seconds": 0}, "lasts"), ({"people": 4}, "1 to 3 people")])
def test_bad_options_are_named(options, cause):
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.story(**options)


@pytest.mark.parametrize("home", [3, 6])
def test_the_fixed_camera_holds_things_that_are_far_apart(home):
    video = svlta.script(["open fridge", "switch on stove", "switch on faucet"], home=home, camera="fixed")
    for step in (step for step in svlta.steps(video) if not step.action.startswith("walk")):
        masks = svlta.masks(video, [(step.start + step.end) / 2])
        assert masks[step.action.split()[-1]].any() and masks[step.person].any()
