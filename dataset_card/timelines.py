"""What the viewer shows beside a video: a lane of steps for each person, and the rows' answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from svlta.generation.activity.vocabulary import action_named
from svlta.generation.common.files import digest
from svlta.generation.common.release import LOOK
from svlta.generation.homes.people import describe
from svlta.generation.questions.wording import in_plain_words
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.recipes.timed import TimedStep, steps
from svlta.generation.video.clips import LONGEST_WHOLE, Stretch

Row = Mapping[str, Any]
"""One that is `chosen` was asked for by its id. One from a run has the model's `reply`, and its marks."""


class Entry(NamedTuple):
    step: TimedStep
    text: str
    is_marked: bool
    """It is annotated, in a paper video, or an event, in a story."""


class Lane(NamedTuple):
    looks: str
    colour: str


class Timeline(NamedTuple):
    row: Row
    """The first of its video."""
    stretch: Stretch
    """What is played."""
    about: str
    lanes: dict[str, Lane]
    entries: list[Entry]
    questions: list[Row]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Timeline":
        """From the rows of one video. They need no query, and those of somebody else's videos have no recipe."""
        row = rows[0]
        asked: list[Row] = [{**row, "spans": _spans(row)} for row in rows if row.get("query")]
        stretch = Stretch.around(_spans(row), row["duration"])
        about = f"{row['duration']:g} s"
        if not row.get("recipe"):
            return cls(row, stretch, about, {}, [], asked)
        recipe = recipe_of(row)
        home = f"scene {recipe.home}" if isinstance(recipe.home, int) else "a generated home"
        lanes = {person.name: Lane(describe(person.looks), person.looks.top[1]) for person in recipe.people}
        timed = [step for step in steps(row) if step.end > stretch.start and step.start < stretch.end]
        if recipe.format == 1:
            entries, asked = _annotated(timed, asked)
        else:
            entries = [Entry(step, in_plain_words(step.action), _is_event(step)) for step in timed]
        return cls(row, stretch, f"{home}, {about}", lanes, entries, asked)

    @property
    def is_whole(self) -> bool:
        return self.stretch == (0, self.row["duration"])

    @property
    def is_as_rendered(self) -> bool:
        """Whether it plays the file that `render` would write. A run's wrong answers get clips, which are quicker."""
        return self.is_whole and bool(self.row.get("recipe")) and not self.row.get("black") and "reply" not in self.row

    @property
    def is_drawn(self) -> bool:
        return not self.row.get("video")

    @property
    def file(self) -> str:
        """A drawn clip's name says all that decides its pictures. Another dataset's ids need not be fit for a name."""
        name = self.row["video_id"] if self.row.get("recipe") else f"v{digest(self.row['video_id'])}"
        if self.is_as_rendered:
            return f"{name}.mp4"
        pictures = "black" if self.row.get("black") else f"look{LOOK}" if self.is_drawn else "cut"
        return f"{name}-{self.stretch.start:g}-{self.stretch.end:g}-{pictures}.mp4"

    @property
    def opens_at(self) -> float | None:
        return next((row["spans"][0][0] for row in self.questions if row.get("chosen") and row["spans"]), None)


def timelines_of(rows: Sequence[Row]) -> Iterator[Timeline]:
    """One for each video, or for each question about a long one."""
    by_video = defaultdict(list)
    for row in rows:
        by_video[row["video_id"]].append(row)
    for own in by_video.values():
        if own[0]["duration"] <= LONGEST_WHOLE:
            yield Timeline.of(own)
        else:
            yield from (Timeline.of([row]) for row in [row for row in own if row.get("chosen")] or own)


def _annotated(timed: list[TimedStep], rows: list[Row]) -> tuple[list[Entry], list[Row]]:
    """The steps, in the words of the rows that ask for them, and the rows that need a line of their own."""
    moments = {(step.start, step.end): step for step in timed}
    queries = {moments.get((row.get("start", 0), row.get("end", 0))): row["query"] for row in rows}
    entries = [Entry(step, queries.get(step) or in_plain_words(step.action), step in queries) for step in timed]
    return entries, [row for row in rows if row.get("chosen") or (row.get("start"), row.get("end")) not in moments]


def _is_event(step: TimedStep) -> bool:
    return action_named(step.action).kind not in ("walk", "run", "wait")


def _spans(row: Row) -> list[tuple[float, float]]:
    spans = row.get("spans")
    if spans is None:
        spans = [] if row.get("start") is None or row.get("end") is None else [(row["start"], row["end"])]
    return [(float(start), float(end)) for start, end in spans]
