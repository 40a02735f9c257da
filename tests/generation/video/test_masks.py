import numpy as np
import pytest

import svlta

SIZE = (224, 168)


@pytest.fixture(scope="module")
def video():
    steps = {"Female2": ["open fridge", "grab milk", "close fridge"], "Male1": ["switch on tv"]}
    return svlta.script(steps, home=3, camera="fixed")


def middle_of(video, action):
    return next((step.start + step.end) / 2 for step in svlta.steps(video) if step.action == action)


def test_masks_are_the_visible_pixels(video):
    times = [0, middle_of(video, "grab milk")]
    masks, frames = svlta.masks(video, times, SIZE), svlta.frames(video, times, SIZE)
    assert {(mask.shape, mask.dtype) for mask in masks.values()} == {((2, 168, 224), np.dtype(bool))}
    assert sum(mask.astype(int) for mask in masks.values()).max() == 1
    shut_in, in_hand = masks["milk"].sum(axis=(1, 2))
    assert shut_in == 0 and in_hand > 10
    red, green, blue = frames[1][masks["Female2"][1]].astype(int).T
    assert np.mean((red > blue + 80) & (green > blue + 60)) > 0.15  # her yellow top


def test_a_hand_is_part_of_its_person(video):
    masks = svlta.masks(video, [middle_of(video, "open fridge")], SIZE, hands=True)
    hands = masks["Female2's left hand"] | masks["Female2's right hand"]
    assert hands.any() and not (hands & ~masks["Female2"]).any()


def test_masks_leave_the_frames_as_they_were(video):
    before = svlta.frames(video, [5], SIZE)
    svlta.masks(video, [5], SIZE)
    assert np.array_equal(before, svlta.frames(video, [5], SIZE))


def test_seen_agrees_with_the_masks(video):
    seen = {step.action: is_seen for step, is_seen in zip(svlta.steps(video), svlta.seen(video), strict=True)}
    assert seen["grab milk"] and not seen["switch on tv"]
    assert not svlta.masks(video, [middle_of(video, "switch on tv")], SIZE)["tv"].any()
