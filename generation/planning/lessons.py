"""Rows to train on. Each is planned by itself, from a seed and its index, in a story of its own."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from svlta.generation.activity.home import FPS
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.caching import KEPT_HOMES
from svlta.generation.homes.generator import new_home
from svlta.generation.homes.plan import HomePlan
from svlta.generation.planning.stories import COMPANIES
from svlta.generation.questions.account import Account, Time
from svlta.generation.questions.asking import rows_of
from svlta.generation.questions.candidates import Question, fair_questions
from svlta.generation.questions.rules import Relative
from svlta.generation.recipes.stored import story_json
from svlta.generation.rows.table import StoryRow
from svlta.generation.stories.improvising import improvised
from svlta.generation.stories.production import Production

_MOST_STORIES = 2_000  # for one row
_STORIES_A_KIND = 200  # few frames hardly ever show some kinds, which must not stop a long training
_STORIES_A_HOME = 40  # a home may have too little in view of its cameras
_FAINT = 0.15  # at either end of an event, the share in which the hand has hardly moved


@dataclass(frozen=True)
class Lessons:
    seed: int
    kinds: tuple[str, ...]
    seconds: tuple[float, float]
    people: tuple[int, ...]
    cameras: tuple[str, ...]
    homes: int | None
    """How many there are to choose from. Without a limit, each row has its own."""
    split: str = "train"

    def row(self, index: int, times_of: Callable[[float], list[float]]) -> StoryRow:
        """`times_of` gives the times of the frames that are shown of a video of some duration."""
        rng = Random(f"{self.seed} lesson {index}")
        untried: list[str] = []
        for attempt in range(_MOST_STORIES):
            if attempt % _STORIES_A_KIND == 0:
                untried = untried or list(self.kinds)
                # Not in turn, since a shard that takes every seventh row would then have one kind.
                kind = rng.choice(untried)
                untried.remove(kind)
            if attempt % _STORIES_A_HOME == 0:
                home = _home(self.seed, self.split, rng.randrange(self.homes or 2**62))
            story = self._story(home, kind, rng)
            shown = [time * FPS for time in times_of(story.recipe.duration)]
            offers = [one for one in fair_questions(story, [kind]) if _is_shown(one, story, shown)]
            if offers:
                [row] = rows_of([_evenly_chosen(offers, rng)], story, story_json(story.recipe), self.split, rng)
                return row
        raise SVLTAError(
            f"{_MOST_STORIES:,} stories gave no question of {', '.join(self.kinds)} that their frames show. Ask for "
            "more frames, for other lengths, or for other kinds."
        )

    def _story(self, home: HomePlan, kind: str, rng: Random) -> Account:
        companies = {
            (camera, people): weight
            for (camera, people), weight in COMPANIES.items()
            if camera in self.cameras and people in self.people and (people > 1 or kind != "who")
        }
        [(camera, people)] = rng.choices(list(companies), list(companies.values()))
        production = Production.newly_cast(home, people, camera, self.split, rng)
        return Account(improvised(production, round(FPS * rng.uniform(*self.seconds))))


@lru_cache(maxsize=KEPT_HOMES)
def _home(seed: int, split: str, number: int) -> HomePlan:
    return new_home(Random(f"{seed} lessons' home {number}"), split)


def _is_shown(question: Question, story: Account, frames: Sequence[float]) -> bool:
    """Whether a frame falls in the answer, and in each other time that must be told from it or be counted."""
    rule = question.query.rule
    anchors = story.times(rule.anchor) if isinstance(rule, Relative) else []
    return all(_holds_a_frame(time, frames) for time in (*question.times, *anchors))


def _holds_a_frame(time: Time, frames: Sequence[float]) -> bool:
    margin = _FAINT * (time.end - time.start)
    return bisect_left(frames, time.start + margin) < bisect_left(frames, time.end - margin)


def _evenly_chosen(offers: list[Question], rng: Random) -> Question:
    """First the form and then the verb. Some are far more often answered by never, which would give that away."""
    traits: list[Callable[[Question], Hashable]] = [lambda one: one.query.rule.form, lambda one: one.query.about.kind]
    for trait in traits:
        groups = defaultdict(list)
        for question in offers:
            groups[trait(question)].append(question)
        offers = rng.choice(list(groups.values()))
    return rng.choice(offers)
