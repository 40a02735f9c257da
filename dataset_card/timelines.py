"""What the viewer shows beside a video: a lane of steps for each person, and the rows' answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from svlta.generation.activity.vocabulary import action_named
from svlta.generation.homes.people import describe
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.recipes.timed import TimedStep, steps

Row = Mapping[str, Any]


class Entry(NamedTuple):
    step: TimedStep
    text: str
    is_marked: bool
    """It is annotated, in a paper video, or an event, in a story."""


class Lane(NamedTuple):
    looks: str
    colour: str


class Question(NamedTuple):
    query: str
    kind: str
    spans: Sequence[Sequence[float]]


class Timeline(NamedTuple):
    video_id: str
    duration: float
    home: str
    lanes: dict[str, Lane]
    entries: list[Entry]
    questions: list[Question]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Timeline":
        """From the rows of one video. They need no query."""
        recipe = recipe_of(rows[0])
        home = f"scene {recipe.home}" if isinstance(recipe.home, int) else "a generated home"
        lanes = {person.name: Lane(describe(person.looks), person.looks.top[1]) for person in recipe.people}
        asked = [row for row in rows if row.get("query")]
        if recipe.format == 1:
            entries, asked = _annotated(steps(rows[0]), asked)
        else:
            entries = [Entry(step, step.action, _is_event(step)) for step in steps(rows[0])]
        return cls(rows[0]["video_id"], recipe.duration, home, lanes, entries, [_question(row) for row in asked])


def _annotated(timed: list[TimedStep], rows: list[Row]) -> tuple[list[Entry], list[Row]]:
    """The steps, in the words of the rows that ask for them, and any other rows."""
    moments = {(step.start, step.end): step for step in timed}
    queries = {moments.get((row.get("start", 0), row.get("end", 0))): row["query"] for row in rows}
    entries = [Entry(step, queries.get(step, step.action), step in queries) for step in timed]
    return entries, [row for row in rows if (row.get("start"), row.get("end")) not in moments]


def _is_event(step: TimedStep) -> bool:
    return action_named(step.action).kind not in ("walk", "run", "wait")


def _question(row: Row) -> Question:
    spans = row.get("spans")
    if spans is None:
        spans = [] if row.get("start") is None or row.get("end") is None else [(row["start"], row["end"])]
    return Question(row["query"], row.get("kind") or "", [(float(start), float(end)) for start, end in spans])
