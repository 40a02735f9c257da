import json
import time
from pathlib import Path

import pytest
from conftest import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st

import svlta


@needs_shared
def test_every_published_case():
    cases = cases_in(SHARED / "answers.jsonl")
    read = [
        svlta.parse_answer(case["text"], case["duration"], case["unit"], case.get("n_frames")).span for case in cases
    ]
    assert read == [case["span"] and pytest.approx(tuple(case["span"])) for case in cases] and len(cases) == 65


def cases_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def is_read_rightly(case):
    options = {"query": case["query"], "cut_off": case.get("cut_off", False)}
    span = svlta.parse_answer(case["text"], case["duration"], **options).span
    if span is None:
        return case["span"] is None or case.get("may_be_unreadable", False)
    return case["span"] is not None and span == pytest.approx(tuple(case["span"]), abs=case.get("within", 0.06))


def test_answers_in_the_ways_that_models_write():
    """The cases in answers.jsonl are model-written and model-labelled."""
    cases = cases_in(Path(__file__).with_name("answers.jsonl"))
    assert len(cases) > 100
    assert [case["text"] for case in cases if not is_read_rightly(case)] == []


def is_listed_rightly(case):
    options = {"query": case["query"], "cut_off": case.get("cut_off", False)}
    reading = svlta.parse_answer(case["text"], case["duration"], **options)
    if reading.status == "unreadable" and case.get("may_be_unreadable"):
        return True
    return ([list(span) for span in reading.spans] or reading.status) == case.get("spans", case.get("status"))


def test_lists_denials_and_refusals_in_the_ways_that_models_write():
    """The cases in lists.jsonl are model-written and model-labelled."""
    cases = cases_in(Path(__file__).with_name("lists.jsonl"))
    assert len(cases) > 100
    assert [case["text"] for case in cases if not is_listed_rightly(case)] == []


@needs_shared
def test_every_reported_fault():
    cases = cases_in(SHARED.parent / "faults" / "answers.jsonl")
    assert cases
    assert [case["text"] for case in cases if not is_read_rightly(case)] == []


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("From twelve to twenty-five seconds.", (12, 25)),
        ("From 1m05s to 1m20s", (65, 80)),
        ("12,5 - 20,25 s", (12.5, 20.25)),
        ("From 1,500 ms to 4,000 ms", (1.5, 4)),
        ('{"start_ms": 4200, "end_ms": 9000}', (4.2, 9)),
        ("From 1:12 (72 s) to 1:30 (90 s).", (72, 90)),
        ("From frame 4 (16 seconds) to frame 10 (40 seconds).", (16, 40)),
        ("From 45 to 2 minutes.", (45, 120)),
        ("It goes from 150 s until the end of the video.", (150, 200)),
        ("During the last 10 seconds.", (190, 200)),
        ("It ends at 40 s, having started at 30 s.", (30, 40)),
        ("He lifts it at 37 seconds and is done 9 seconds later.", (37, 46)),
        ("Not from 0 to 10 seconds, but from 20 to 30 seconds.", (20, 30)),
        ("I can't be sure, but it is probably 10 to 20 s.", (10, 20)),
        ("He walks from 0 to 12 s. The event occurs from 42 to 55 s.", (42, 55)),
        ("The video runs from 0:00 to 3:20. She sits from 1:44 to 1:57. She stays until 2:20.", (104, 117)),
        ("It is 10-20 s. Sorry, I meant 30-40 s.", (30, 40)),
        ("She takes 2 to 3 plates between 45 and 57 seconds.", (45, 57)),
        ('{"box": [12, 45, 31, 40], "time": [12.0, 20.5]}', (12, 20.5)),
        ("<|channel>thought\nThe event occurs from 3 to 4 seconds.<channel|>From 8 to 9.", (8, 9)),
        ("<|channel>thought\nThe event occurs from 3 to 4 seconds.", None),
        ("from 3 to 4, I think</think>From 8 to 9.", (8, 9)),
        ("It takes about 5 to 8 seconds.", None),
        ("It happens at 12 seconds and 30 seconds.", None),
        ("Answer in this format, for example 24.3 - 30.4 seconds.", None),
        ("From 300 to 400 seconds.", None),
        ("Frames 4-10", None),
    ],
)
def test_readings(text, span):
    assert svlta.parse_answer(text, 200).span == (span and pytest.approx(span))


def test_the_status_says_why():
    texts = ("1 to 2 s", "1 to 99 s", "Never.", "Sorry, I cannot view videos.", "A man.")
    statuses = [svlta.parse_answer(text, 60).status for text in texts]
    assert statuses == ["parsed", "clipped", "absent", "refused", "unreadable"]


def test_equal_spans_are_all_listed_and_none_is_the_one():
    reading = svlta.parse_answer("- 40 - 44 seconds\n- 12 - 15 seconds", 60)
    assert (reading.spans, reading.status) == (((12, 15), (40, 44)), "parsed")
    assert (reading.span, reading.span_status) == (None, "unreadable")


FORMS = [
    "{} - {} seconds",
    "From {}s to {}s.",
    "[{}, {}]",
    '{{"start": {}, "end": {}}}',
    "<answer>{} to {}</answer>",
    "It starts at {} and ends at {}.",
]
NOISE = ["", "Male10 is in room3. ", "<think>Perhaps 1 to 2 seconds.</think>", "I looked at 32 frames.\n"]


@given(
    st.sampled_from(FORMS), st.sampled_from(NOISE), st.lists(st.integers(0, 6000), min_size=2, max_size=2, unique=True)
)
def test_any_two_times_are_read_back_in_order(form, noise, tenths):
    times = [value / 10 for value in tenths]
    assert svlta.parse_answer(noise + form.format(*times), 600).span == tuple(sorted(times))


PIECES = [
    "1",
    "23.5",
    ":",
    "-",
    " to ",
    " and ",
    "from ",
    "start",
    "end",
    " s",
    " minutes",
    "%",
    "frame ",
    "[",
    "]",
    ",",
    "\n",
    "<think>",
    " lasts ",
    " ",
]


@given(
    st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
    st.sampled_from(["seconds", "percent", "frames"]),
    st.sampled_from([None, "The man opens the fridge."]) | st.text(),
    st.booleans(),
)
def test_any_text_gives_a_span_inside_the_video_or_none(text, unit, query, cut_off):
    reading = svlta.parse_answer(text, 50, unit, 8, query=query, cut_off=cut_off)
    assert (reading.span is not None) == (reading.span_status in ("parsed", "clipped"))
    assert bool(reading.spans) == (reading.status in ("parsed", "clipped"))
    assert reading.span is None or 0 <= reading.span[0] < reading.span[1] <= 50


HOSTILE = [
    "1",
    "1-",
    "1 ",
    "1:",
    " ",
    "<think>",
    "<answer>",
    "not 1 to 2 s ",
    "start 1 ",
    "(1",
    "~~",
    "one ",
    "1,",
    "秒",
]


@pytest.mark.parametrize("piece", HOSTILE)
@pytest.mark.parametrize("options", [{}, {"query": "He opens it."}, {"cut_off": True}])
def test_long_hostile_text_does_not_hang(piece, options):
    """Quadratic work would take minutes here."""
    start = time.process_time()
    svlta.parse_answer(piece * (100_000 // len(piece)), 60, **options)
    assert time.process_time() - start < 5


def test_a_lone_surrogate_is_only_a_character():
    assert svlta.parse_answer("\ud83d From 3 to 9 s.", 60, query="\ud83d").span == (3, 9)


def test_a_cut_off_refusal_is_unreadable():
    assert svlta.parse_answer("Sorry, I cannot see it. The", 60, cut_off=True).status == "unreadable"


def test_a_query_is_text():
    with pytest.raises(svlta.SVLTAError, match="query"):
        svlta.parse_answer("From 3 to 9 s.", 60, query=["open"])


@pytest.mark.parametrize("arguments", [(None, 10), ("", 0), ("", float("nan")), ("", 10, "hours"), ("", 10, "frames")])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(svlta.SVLTAError):
        svlta.parse_answer(*arguments)
