"""Every row is answered again from its text, by code that was written without sight of the code that made it."""

import numpy as np
import pytest
from answering import STATES, Story, Time, answers
from reading import read

import svlta
from svlta.generation.planning.settings import Settings
from svlta.generation.planning.stories import plan_stories
from svlta.generation.rows.table import KINDS

PUTS = {"put in", "put on"}
OPPOSITES = {
    "open": {"close"},
    "close": {"open"},
    "switch on": {"switch off"},
    "switch off": {"switch on"},
    "sit": {"stand"},
    "stand": {"sit"},
    "grab": PUTS,
    "put in": {"grab"},
    "put on": {"grab"},
}


def faults(row):
    reading, story = read(row["query"]), Story(row)
    answer, *others = answers(reading, story)
    if others:
        yield "it has two readings"
        return
    if len(answer) != len(row["spans"]) or not all(map(Time.fits, answer, row["spans"])):
        yield f"the answer is {answer}"
    if len(answer) > 1 and not (reading.all_times or reading.clause.is_state):
        yield "it asks for one time of several"
    if row["kind"] != (reading.kind if answer else "never"):
        yield f"it is worded as {reading.kind}"
    named = story.named(reading.person) if reading.person else [""]
    if named != [row["person"]]:
        yield f"it names {named}"
    if not has_its_distractor(row, reading, story):
        yield "the video lacks what must also be in it"


def has_its_distractor(row, reading, story):
    clause = reading.clause
    verbs_on_it = {event.verb for event in story.about(clause.thing)}
    match row["kind"]:
        case "once":
            return verbs_on_it & OPPOSITES.get(clause.verb, verbs_on_it - {clause.verb})
        case "nth" | "every":
            return len(story.times(clause, reading.person)) > 1
        case "relative":
            return len(story.times(clause, reading.person)) > len(row["spans"])
        case "who":
            return {event.person for event in story.doing(clause)} - {row["person"]}
        case "state":
            return sum(end - start for start, end in row["spans"]) < row["duration"]
        case "never":
            verbs = STATES[clause.verb][0] if clause.is_state else {clause.verb}
            near_misses = {"reach"}.union(*(OPPOSITES.get(verb, {"grab"}) for verb in verbs))
            verb_is_done = any(event.verb in verbs for event in story.events)
            return verbs_on_it and (verb_is_done or verbs_on_it & near_misses)


def disagreements(rows):
    assert {row["kind"] for row in rows} == set(KINDS)
    return [f"{row['id']} {row['query']} {row['spans']}: {fault}" for row in rows for fault in faults(row)]


def planned(seed, scale):
    splits = plan_stories(Settings(scale=scale), np.random.default_rng(seed), lambda: None)
    return [row for table in splits.values() for row in table.to_pylist()]


@pytest.fixture(scope="module")
def story_rows():
    return planned(seed=3, scale=0.006)


def test_a_few_hundred_rows_get_the_same_answer(story_rows):
    assert disagreements(story_rows) == []


@pytest.mark.slow
def test_thousands_of_rows_get_the_same_answer():
    assert disagreements(planned(seed=17, scale=0.1)) == []


def test_the_questions_of_a_scripted_video_get_the_same_answer():
    tracks = {
        "Female2": ["open fridge", "grab milk", "close fridge", "drink milk", "open fridge", "put milk in fridge"],
        "Male1": ["switch on tv", "sit on sofa", "wait 20", "stand up", "switch off tv", "close fridge"],
    }
    rows = svlta.questions(svlta.script(tracks, home=3))
    assert len(rows) > 5
    assert [fault for row in rows for fault in faults(row)] == []


def test_a_wrong_answer_or_kind_is_noticed(story_rows):
    for row in story_rows[:60]:
        moved = [[start + 6, end + 6] for start, end in row["spans"]] or [[0, 4]]
        assert any(faults(row | {"spans": moved}))
        assert any(faults(row | {"kind": KINDS[KINDS.index(row["kind"]) - 1]}))


@pytest.mark.parametrize(
    "query",
    [
        "Someone closes the fridge after the fridge is opened.",
        "Someone opens the fridge before the fridge gets closed.",
        "Someone opens the fridge before the TV gets switched on.",
    ],
)
def test_an_anchor_that_repeats_or_is_missing_gives_two_readings(query):
    video = svlta.script(["open fridge", "close fridge"] * 2, home=3)
    assert len(answers(read(query), Story(video))) == 2
