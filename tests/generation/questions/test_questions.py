import re

import pytest

import svlta
from svlta.generation.common.splits import split_of
from svlta.generation.questions.wording import WORDING
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.table import KINDS, STORY_SCHEMA
from svlta.generation.simulator.acting.playback import Playback

TWICE = [
    "open fridge",
    "close fridge",
    "switch on faucet",
    "wait 2",
    "switch off faucet",
    "open fridge",
    "close fridge",
]


def asked(steps, kinds=KINDS, **options):
    video = svlta.script(steps, **{"home": 3} | options)
    return video, svlta.questions(video, kinds=kinds, per_kind=1000)


def spans_of(video, action, person=None):
    steps = [step for step in svlta.steps(video) if step.action == action and person in (None, step.person)]
    return [[step.start, step.end] for step in steps]


def answers(rows, kind, action, words=""):
    own = (row for row in rows if (row["kind"], row["action"]) == (kind, action))
    return sorted(row["spans"] for row in own if re.search(words, row["query"]))


def test_rows_are_like_those_of_the_config():
    video, rows = asked(TWICE)
    assert {row["kind"] for row in rows} == set(KINDS) - {"who"}
    assert len({row["id"] for row in rows}) == len(rows)
    for row in rows:
        assert list(row) == STORY_SCHEMA.names
        assert [row["start"], row["end"]] == (row["spans"] or [[None, None]])[0]
        assert row["recipe"] == video["recipe"]
    assert rows == svlta.questions(video, per_kind=1000)


def test_a_repeated_event_is_asked_for_by_its_order_and_never_as_if_it_happened_once():
    video, rows = asked(TWICE)
    first, second = spans_of(video, "open fridge")
    assert answers(rows, "once", "open fridge") == []
    assert answers(rows, "nth", "open fridge", "first") == [[first]]
    assert answers(rows, "nth", "open fridge", "second|last|final") == [[second], [second]]
    assert answers(rows, "never", "open fridge", "third") == [[]]
    assert answers(rows, "every", "open fridge") == [[first, second]]
    assert answers(rows, "relative", "open fridge", "(?i)before the kitchen faucet") == [[first], [first]]
    assert answers(rows, "relative", "open fridge", "(?i)after the kitchen faucet") == [[second], [second]]
    assert answers(rows, "never", "open fridge", "(?i)while the kitchen faucet") == [[]]


def test_an_event_is_asked_for_once_only_beside_its_opposite():
    video, rows = asked(["switch on faucet", "open fridge", "close fridge"], "once")
    assert answers(rows, "once", "open fridge") == [spans_of(video, "open fridge")]
    assert answers(rows, "once", "switch on faucet") == []


def test_people_are_named_by_their_looks():
    both = ["sit on sofa", "stand up"]
    video, rows = asked({"Female2": both, "Male1": ["wait 10", *both]}, camera="fixed")
    assert answers(rows, "who", "sit on sofa", "woman in the yellow top") == [spans_of(video, "sit on sofa", "Female2")]
    assert answers(rows, "who", "sit on sofa", " man in the blue top") == [spans_of(video, "sit on sofa", "Male1")]
    assert {row["person"] for row in rows if row["kind"] == "who"} == {"Female2", "Male1"}


def test_a_near_miss_is_never():
    _, rows = asked(["reach for fridge", "switch on faucet"])
    assert {row["kind"] for row in rows if row["object"] == "fridge" and row["verb"] != "walk"} == {"never"}
    assert answers(rows, "never", "open fridge")


def test_nothing_is_asked_about_an_object_that_is_also_used_out_of_sight():
    alone = ["open fridge", "close fridge", "walk to bedroom", "wait 30"]
    assert answers(asked(alone)[1], "once", "open fridge")
    _, rows = asked({"Female2": alone, "Male1": ["wait 30", "open fridge", "close fridge"]})
    assert not [row for row in rows if row["object"] == "fridge"]


@pytest.mark.parametrize(
    ("steps", "holds"),
    [
        (["open fridge", "wait 3", "close fridge"], lambda moment: moment.doors.get("fridge", 0) > 0.05),
        (["switch on tv", "wait 3", "switch off tv"], lambda moment: "tv" in moment.on),
        (["grab milk", "wait 3", "put milk on table"], lambda moment: "milk" in moment.acts[0].held),
        (["sit on sofa", "stand up", "put chips on sofa"], lambda moment: "chips" in moment.acts[0].held),
    ],
)
def test_a_state_lasts_as_long_as_the_frames_show_it(steps, holds):
    video, [row] = asked([*steps, "wait 20"], "state")
    playback = Playback(recipe_of(video))
    frames = [frame for frame in range(playback.recipe.frames) if holds(playback.moment(frame))]
    assert row["spans"] == [pytest.approx([frames[0] / 10, frames[-1] / 10], abs=0.25)]


def test_a_walk_names_where_it_begins_and_a_cabinet_its_room():
    _, rows = asked(["sit on sofa", "stand up", "open cabinet", "close cabinet"], "once")
    [walk] = [row["query"] for row in rows if row["action"] == "walk to cabinet"]
    assert "from the sofa" in walk
    assert "to the living room cabinet" in walk


def test_every_list_has_a_wording_for_train_and_every_form_one_that_train_never_has():
    for part in ("frames", "does", "anchors", "states"):
        for name, options in WORDING[part].items():
            needed = {"train", "validation", "test"} if part == "frames" else {"train"}
            assert needed <= set(map(split_of, options)), name


@pytest.mark.parametrize(
    ("options", "message"), [({"kinds": ["twice"]}, "twice"), ({"per_kind": 0}, "per_kind"), ({"kinds": 3}, "kinds")]
)
def test_bad_options_are_named(options, message):
    with pytest.raises(svlta.SVLTAError, match=message):
        svlta.questions(svlta.script(["open fridge"], home=3), **options)
