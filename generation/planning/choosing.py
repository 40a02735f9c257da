"""Which of a story's questions are asked, so that no shortcut to their answers is left."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from random import Random

from svlta.generation.balance.herding import Leanings, Scales
from svlta.generation.questions.account import Account, Deed, State
from svlta.generation.questions.candidates import Question, fair_questions
from svlta.generation.questions.rules import Nth, Query, Relative
from svlta.generation.rows.table import KINDS

TENTHS = 10
_MOST_OF_A_KIND = 4  # in one video
_MOST_AHEAD = 16  # rows by which a kind may lead the rarest
_NEVER_ODDS = len(KINDS) - 1
# The strain that a question may bring, and how much more for each row that its kind lags and each barren story.
_TOLERANCE, _TOLERANCE_A_ROW, _TOLERANCE_A_STORY = 0.4, 0.03, 0.2
# How much an imbalance counts, beside one of the text.
_START_WEIGHT = 0.4
_ORDER_WEIGHT = 0.3


class Chooser:
    """It remembers what it has chosen, so each story's questions make up for those before."""

    def __init__(self, rows: int, rng: Random) -> None:
        """`rows`: how many it will choose in all."""
        self._rng = rng
        self._quotas = {kind: (rows + index) // len(KINDS) for index, kind in enumerate(KINDS)}
        self._counts = Counter(dict.fromkeys(KINDS, 0))
        self._scales = Scales()
        self._known_to_happen: set[Deed | State] = set()
        self.barren = 0
        """The stories in a row of which it has chosen nothing."""

    def choose(self, story: Account, most: int) -> list[Question]:
        offers: dict[str, list[Question]] = defaultdict(list)
        for question in fair_questions(story):
            # What never happens in any story would give its answer away.
            if question.answer or question.query.about in self._known_to_happen:
                offers[question.kind].append(question)
        chosen: list[Question] = []
        while len(chosen) < most and (kinds := self._wanted(offers, chosen)):
            kind = min(kinds, key=lambda kind: (self._counts[kind], len(offers[kind])))
            question, leanings = self._best(offers[kind], story)
            if self._scales.strain(leanings) > self._tolerance(kind):
                del offers[kind]
                continue
            chosen.append(question)
            self._scales.add(leanings)
            self._counts[kind] += 1
            self._known_to_happen.add(question.query.about)
            offers = {kind: [one for one in own if _is_apart(one, question)] for kind, own in offers.items()}
        self.barren = 0 if chosen else self.barren + 1
        return chosen

    def _wanted(self, offers: dict[str, list[Question]], chosen: list[Question]) -> list[str]:
        here = Counter(question.kind for question in chosen)
        limit = min(self._counts.values()) + _MOST_AHEAD
        short = [kind for kind in offers if self._counts[kind] < min(limit, self._quotas[kind])]
        return [kind for kind in short if offers[kind] and here[kind] < _MOST_OF_A_KIND]

    def _best(self, offers: list[Question], story: Account) -> tuple[Question, Leanings]:
        self._rng.shuffle(offers)
        weighed = ((question, _leanings(question, story.recipe.frames)) for question in offers)
        return min(weighed, key=lambda entry: self._scales.strain(entry[1]))

    def _tolerance(self, kind: str) -> float:
        """If a story's best question of a kind would tip the balance too far, the kind waits for another story."""
        behind = max(self._counts.values()) - self._counts[kind]
        return _TOLERANCE + _TOLERANCE_A_ROW * behind + _TOLERANCE_A_STORY * self.barren


def _is_apart(question: Question, other: Question) -> bool:
    """Whether the two are worth asking of one video."""
    return question.answer != other.answer or question.query.about != other.query.about


def _leanings(question: Question, frames: int) -> dict[Hashable, float]:
    # Whatever the text shows should be as common among the rows that never happen as among the rest.
    side = 1 / _NEVER_ODDS if question.answer else -1
    leanings: dict[Hashable, float] = dict.fromkeys(_shown_by_text(question.query), side)
    if len(question.answer) == 1:
        [time] = question.answer
        leanings |= {("start", tenth): -_START_WEIGHT / TENTHS for tenth in range(TENTHS)}
        leanings["start", time.start * TENTHS // frames] += _START_WEIGHT
        # The first of several times should be the answer as often as the last.
        order = (time == question.times[0]) - (time == question.times[-1])
        leanings["order", question.kind] = _ORDER_WEIGHT * order
    return leanings


def _shown_by_text(query: Query) -> Iterator[Hashable]:
    about, rule = query
    form = rule if isinstance(rule, Nth) else rule.form
    yield from (form, about.kind, about.object, (form, about.kind), (form, about.object), about)
    if isinstance(about, Deed) and about.place:
        yield about.kind, "place", about.place
    if isinstance(rule, Relative):
        yield rule.relation
        yield rule.relation, about.kind
        yield rule.relation, about.object
        yield rule.relation, "anchor", rule.anchor.kind
        yield "anchor", rule.anchor.object
