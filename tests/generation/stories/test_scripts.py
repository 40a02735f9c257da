"""`svlta.script`: plain steps become a video, or are explained."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svlta
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.stories.routines import ROUTINES

MILK = ["open fridge", "grab milk", "wait 3", "close fridge"]
STEPS = [name for name in ACTIONS if " back " not in name]  # those come back in plainer words


def actions_of(video):
    return [step.action for step in svlta.steps(video)]


def events_of(video, person=None):
    own = (step for step in svlta.steps(video) if person in (None, step.person))
    return [step for step in own if not step.action.startswith("walk")]


def test_walks_are_added_and_the_milk_starts_in_the_fridge():
    video = svlta.script(MILK, home=3)
    assert actions_of(video) == ["walk to fridge", "open fridge", "grab milk", "wait", "close fridge"]
    wait = svlta.steps(video)[3]
    assert wait.end - wait.start == pytest.approx(3)
    assert video["duration"] == pytest.approx(svlta.steps(video)[-1].end + 1)


def test_steps_may_be_worded_as_people_write_them():
    worded = ["Open the refrigerator.", "take some milk", "Pause for 3 seconds", "shut the fridge door"]
    assert svlta.script(worded, home=3) == svlta.script(MILK, home=3)


@pytest.mark.parametrize("step", ["close fridge", "switch off tv", "stand up", "drink juice", "put plate on table"])
def test_a_first_step_gets_the_state_that_it_needs(step):
    assert [event.action for event in events_of(svlta.script([step], home=0))] == [step]


def test_the_seed_decides_the_home_and_the_people():
    one, again, other = (json.loads(svlta.script(MILK, seed=seed)["recipe"]) for seed in (5, 5, 6))
    assert one == again
    assert one["home"] != other["home"]
    assert one["people"][0]["looks"] != other["people"][0]["looks"]


@pytest.mark.parametrize(
    ("steps", "options", "cause"),
    [
        (["open fridge", "open fridge"], {}, r"Step 2, 'open fridge', is impossible: .*open"),
        (["grab milk", "grab juice", "grab cereal"], {}, r"Step 3.*hand"),
        (["open sofa"], {}, r"Step 1, 'open sofa', is impossible"),
        (["open frigde"], {}, "Did you mean 'fridge'"),
        (["juggle milk"], {}, "no such action"),
        (["wait -1"], {}, "number of seconds"),
        (["wait 1e9"], {}, "number of seconds"),
        ("open fridge", {}, "as a list"),
        ([], {}, "at least one step"),
        ([3], {}, "a few words"),
        (["wait"] * 10_001, {}, "the limit is 10,000"),
        ({"A": ["sit on sofa"], "B": ["wait 20", "sit on sofa"]}, {}, "B's step 2.*A is there, and never stands up"),
        (dict.fromkeys("ABCD", MILK), {}, "1 to 3 people"),
        (MILK, {"home": 7}, "`home`"),
        (MILK, {"camera": "drone"}, "follow, fixed"),
        (MILK, {"seed": -1}, "seed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_impossible_is_explained(steps, options, cause):
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.script(steps, **{"home": 3} | options)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(STEPS), min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_script_is_played_in_order_or_explained(tracks):
    script = dict(zip("ABC", tracks, strict=False))
    try:
        video = svlta.script(script, home=6)
    except svlta.SVLTAError as error:
        assert "step" in str(error) or "hands" in str(error)
        return
    for person, track in script.items():
        asked = [action for action in track if not action.startswith(("walk", "run"))]
        assert [step.action for step in events_of(video, person) if not step.action.startswith("run")] == asked


@pytest.mark.parametrize("name", ROUTINES)
def test_every_routine_can_be_scripted_in_a_new_home(name):
    before = {"shut a door": ["open fridge"], "save energy": ["switch on tv"]}.get(name, [])
    assert len(events_of(svlta.script([*before, name], seed=1))) > len(before)


def test_people_take_turns_at_a_thing():
    video = svlta.script({name: ["open fridge", "close fridge"] for name in ("Female2", "Male1")}, home=3)
    first, second = sorted((events_of(video, name) for name in ("Female2", "Male1")), key=lambda own: own[0].start)
    assert first[-1].end <= second[0].start


def test_an_edit_changes_only_what_it_touches():
    plain, edited = (
        svlta.script(["open fridge", f"wait {seconds}", "close fridge", "switch on tv"], home=3) for seconds in (2, 6)
    )
    before, after = ({step.action: step for step in svlta.steps(video)} for video in (plain, edited))
    for action, delay in {"open fridge": 0, "close fridge": 4, "walk to tv": 4, "switch on tv": 4}.items():
        old, new = before[action], after[action]
        assert (new.start, new.end) == pytest.approx((old.start + delay, old.end + delay))
        middle = old.start + 1.05
        assert np.array_equal(svlta.frames(plain, [middle], (64, 48)), svlta.frames(edited, [middle + delay], (64, 48)))
