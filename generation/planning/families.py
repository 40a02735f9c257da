"""The questions of a diagnosis. A family is one story with its twins, and gives each check one pair."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Any

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import OPPOSITES
from svlta.generation.common.files import digest
from svlta.generation.homes.generator import new_home
from svlta.generation.questions.account import Account
from svlta.generation.questions.asking import rows_of
from svlta.generation.questions.candidates import Question, fair_questions
from svlta.generation.questions.rules import LAST, Nth, Query
from svlta.generation.recipes.recipe import Recipe
from svlta.generation.recipes.stored import story_json
from svlta.generation.rows.table import StoryRow
from svlta.generation.stories import twins
from svlta.generation.stories.improvising import improvised
from svlta.generation.stories.production import Production

QUESTIONS_A_FAMILY = 12
"""Three first questions, and a twin for each of the nine checks."""

_SPLIT = "test"
_SECONDS = (40, 60)
_DELAYS = (12, 20)  # whole seconds, so that one frame a second shows the same pictures
_STRETCHES = (2 / 3, 3 / 2)
_EARLIEST = 12 * FPS  # an earlier event would hardly move when the story is stretched
_STORIES_A_HOME = 25
_WORDINGS = 12

type Pair = tuple[Question, Question]


def family(seed: int, number: int) -> list[dict[str, Any]]:
    """Rows like those of `stories`. A twin's also names its `check`, and its first question as `first_id`."""
    rng = Random(f"{seed} family {number}")
    while True:
        home = new_home(rng, _SPLIT)
        for _ in range(_STORIES_A_HOME):
            production = Production.newly_cast(home, 2, "fixed", _SPLIT, rng)
            story = Account(improvised(production, FPS * rng.randint(*_SECONDS)))
            # Half of the first questions are about the earlier event of a pair, so a model that always takes the
            # earlier one, or the later, is right often enough to be measured.
            if rows := _Family(story, rng, later_first=number % 2 == 1).rows(_STRETCHES[number // 2 % 2]):
                return rows


class _Family:
    def __init__(self, story: Account, rng: Random, later_first: bool) -> None:
        self._story = story
        self._rng = rng
        self._later_first = later_first
        # With "the last" left out, two questions about order differ in one word.
        self._fair = [one for one in fair_questions(story, ("once", "nth", "who")) if one.query.rule != Nth(LAST)]

    def rows(self, stretch: float) -> list[dict[str, Any]]:
        """No rows, if the story lacks what some check needs."""
        orders, people = self._pairs("nth", _have_one_deed), self._pairs("who", _have_one_deed)
        if not (orders and people):
            return []
        for verbs in self._pairs("once", _are_opposite):
            if filmed := self._filmed_again(verbs[0], stretch):
                return list(self._rows({"verb": verbs, "order": orders[0], "person": people[0]}, filmed))
        return []

    def _pairs(self, kind: str, fit: Callable[[Question, Question], bool]) -> list[Pair]:
        """In a random order, each with its first question first."""
        questions = [question for question in self._fair if question.kind == kind]
        questions.sort(key=lambda question: question.answer, reverse=self._later_first)
        pairs = [(one, other) for one, other in combinations(questions, 2) if one.answer != other.answer]
        self._rng.shuffle(pairs)
        return [pair for pair in pairs if fit(*pair)]

    def _filmed_again(self, first: Question, stretch: float) -> dict[str, tuple[Account, Question]]:
        """The twins whose video differs, each with the same query. Empty, unless it is fair in all of them."""
        [time], recipe = first.answer, self._story.recipe
        assert time.person is not None
        absence = twins.without(recipe, time.person, time.start) if time.start >= _EARLIEST else None
        if absence is None:
            return {}
        recipes = {
            "absence": absence,
            "delay": twins.delayed(recipe, FPS * self._rng.randint(*_DELAYS)),
            "speed": twins.stretched(recipe, stretch),
            "appearance": twins.restyled(recipe, self._rng),
        }
        filmed = {}
        for check, twin in recipes.items():
            if not (twin and (asked := _asked_of(twin, first.query))):
                return {}
            filmed[check] = asked
        return filmed

    def _rows(self, pairs: dict[str, Pair], filmed: dict[str, tuple[Account, Question]]) -> Iterator[dict[str, Any]]:
        # One seed for the words of a pair, so that they differ only in what the check changes.
        wordings = {check: self._rng.random() for check in pairs}
        firsts = {check: _row(pair[0], self._story, wordings[check]) for check, pair in pairs.items()}
        first, usual = firsts["verb"], wordings["verb"]

        def entry(row: StoryRow, check: str = "") -> dict[str, Any]:
            first_id = firsts.get(check, first).id if check else ""
            own = {"family_id": first.video_id, "check": check, "first_id": first_id, "black": check == "frames"}
            return row.as_dict() | own

        for check, (_, other) in pairs.items():
            yield entry(firsts[check])
            yield entry(_row(other, self._story, wordings[check]), check)
        yield entry(self._reworded(pairs["verb"][0], first), "wording")
        yield entry(_under_another_name(first), "frames")
        for check, (story, question) in filmed.items():
            yield entry(_row(question, story, usual), check)

    def _reworded(self, question: Question, first: StoryRow) -> StoryRow:
        """Of several wordings, the one that shares the fewest words with the first."""
        options = [_row(question, self._story, self._rng.random()) for _ in range(_WORDINGS)]
        return max(options, key=lambda row: len({*row.query.split()} ^ {*first.query.split()}))


def _have_one_deed(one: Question, other: Question) -> bool:
    return one.query.about == other.query.about


def _are_opposite(one: Question, other: Question) -> bool:
    deed, opposite = one.query.about, other.query.about
    return deed.object == opposite.object and opposite.kind in OPPOSITES.get(deed.kind, ())


def _asked_of(recipe: Recipe, query: Query) -> tuple[Account, Question] | None:
    story = Account(recipe)
    return next(((story, question) for question in fair_questions(story) if question.query == query), None)


def _row(question: Question, story: Account, wording: float) -> StoryRow:
    [row] = rows_of([question], story, story_json(story.recipe), _SPLIT, Random(wording))
    return row


def _under_another_name(row: StoryRow) -> StoryRow:
    """Questions of one video share its frames, and this one must get black ones."""
    name = f"v{digest(row.video_id)[:14]}"
    return replace(row, video_id=name, id=row.id.replace(row.video_id, name))
