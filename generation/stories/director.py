"""The director: it adds the walks that people's wishes need, and times each step so that they take turns."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from svlta.generation.activity.home import FPS
from svlta.generation.activity.household import TAKEN, Situation, misfit
from svlta.generation.activity.rules import site
from svlta.generation.activity.vocabulary import ROOMS, Action, action_named, unnumbered
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.people import PEOPLE
from svlta.generation.homes.story_home import story_home
from svlta.generation.recipes.recipe import MAX_FRAMES, MAX_STEPS, Step
from svlta.generation.simulator.acting.cues import is_turned_after
from svlta.generation.simulator.acting.journeys import Journey, route_of, track_of
from svlta.generation.stories.traffic import Course, crowded
from svlta.generation.stories.wishes import Wish, particular

_PACES = (0.8, 1.1)  # times a step's natural length
_PATIENCE = 6  # frames between tries
_MOST_TRIES = 15  # after so many, somebody who follows no script thinks of something else to do
_TURNING = 1.35  # how much longer a step takes that begins with turning round
_MAKING_WAY = "Nobody can make way"
_MOST_DETOURS = 12  # times that people make way for one wish


class Hindrance(NamedTuple):
    reason: str
    person: int | None = None
    """Somebody who stands in the way."""


@dataclass
class Actor:
    name: str
    source: Iterator[Wish]
    """Read only when the last wish is met, so it can look at how things stand."""
    course: Course
    turned: bool
    clock: int = 0
    steps: list[Step] = field(default_factory=list)
    wishes: deque[Wish] = field(default_factory=deque)
    is_done: bool = False
    hindrance: Hindrance | None = None
    tries: int = 0
    detours: int = 0

    @property
    def has_given_up(self) -> bool:
        return self.tries == _MOST_TRIES


class Director:
    """Always moves on whoever is furthest behind in time, so each step only has to fit what is already settled."""

    def __init__(self, layout: Layout, start: Situation, seed: int, last_frame: int | None = None) -> None:
        """With a `last_frame` they improvise: they stop before it, and give up a wish that is hindered for long."""
        self.layout = layout
        self.home = story_home(layout)
        self.situation = start
        self.actors: list[Actor] = []
        self._seed = seed
        self._horizon = last_frame or math.inf
        self._is_scripted = last_frame is None
        self._hindered: set[int] = set()
        """Those who have failed since anything last changed."""

    def add(self, name: str, wishes: Iterable[Wish]) -> None:
        stance = self.situation.people[len(self.actors)]
        self.actors.append(Actor(name, iter(wishes), Course.standing(self.layout, stance.place), stance.seated))

    def run(self) -> None:
        while busy := [person for person, actor in enumerate(self.actors) if not actor.is_done]:
            person = min(busy, key=lambda index: self.actors[index].clock)
            self._advance(person)
            if self._is_scripted and self._hindered.issuperset(busy):
                raise SVLTAError(self._explanation(min(self._hindered)))

    def _advance(self, person: int) -> None:
        actor = self.actors[person]
        if not actor.wishes:
            wish = next(actor.source, None) if actor.clock < self._horizon else None
            if wish is None:
                actor.is_done = True
                return
            actor.wishes.append(wish)
            actor.tries = actor.detours = 0
        actor.hindrance = self._try(person, actor.wishes[0])
        if not actor.hindrance:
            self._hindered.clear()
            return
        all_still = all(other.course.arrival <= actor.clock for other in self.actors)
        if not self._ask_to_make_way(person, actor.hindrance.person) and all_still:
            self._hindered.add(person)
        actor.clock += _PATIENCE
        actor.is_done = actor.clock >= self._horizon
        actor.tries += not self._is_scripted
        if actor.has_given_up:
            actor.wishes.clear()

    def _try(self, person: int, wish: Wish) -> Hindrance | None:
        """Take the next step towards the wish: the walk that it needs, or else the action itself."""
        if wish.is_pause:
            self.actors[person].clock += wish.frames or 0
            self.actors[person].wishes.popleft()
            return None
        situation, stance = self.situation, self.situation.people[person]
        action = wish.action if wish.is_settled else particular(wish.action, situation, person, self.layout)
        if reason := misfit(self.home, action) or situation.whereabouts_fault(self.home, person, action):
            return Hindrance(reason)
        goal = site(situation.state(person), action)
        if action.is_move or goal == stance.place or goal not in self.home.rooms:
            hindrance = self._step(person, action, wish.frames)
            if not hindrance and self.actors[person].wishes:
                self.actors[person].wishes.popleft()
            return hindrance
        # Nobody sets out for what they could not do on arriving.
        people = list(situation.people)
        people[person] = replace(stance, place=goal)
        if reason := Situation(situation.world, tuple(people)).refusal(self.home, person, action):
            return Hindrance(reason)
        in_view = action.kind in ("grab", "reach") and action.object in self.home.loose
        in_view = in_view and (action.object, "put_on", goal) in situation.world.put
        return self._step(person, action_named(f"walk to {action.object if in_view else goal}"), None)

    def _step(self, person: int, action: Action, frames: int | None) -> Hindrance | None:
        actor = self.actors[person]
        reason = self.situation.refusal(self.home, person, action)
        if reason and reason != TAKEN:
            return Hindrance(reason)
        if action.is_move:
            return self._move(person, action)
        turning = actor.turned and action.kind not in ("stand", "drink", "wait", "sit")
        seconds = PEOPLE["seconds"].get(action.kind, 0) * (_TURNING if turning else 1)
        self._commit(person, action, frames or self._frames(actor, action, seconds))
        return None

    def _move(self, person: int, action: Action) -> Hindrance | None:
        actor = self.actors[person]
        goal = site(self.situation.state(person), action)
        others = {index: other.course for index, other in enumerate(self.actors) if index != person}
        for index, other in others.items():
            if crowded(self.layout, goal, [other.place]):
                return Hindrance(f"{self.actors[index].name} is there", index)
        journey = Journey(action.kind, actor.course.place, goal, (), actor.turned)
        while True:
            frames = self._frames(actor, action, track_of(self.layout, journey).seconds)
            course = Course.moving(self.layout, journey, actor.clock, frames)
            met = next((index for index, other in others.items() if course.meets(other)), None)
            if met is None:
                self._commit(person, action, frames, journey.around, course)
                return None
            around = (*journey.around, others[met].place)
            if others[met].place in journey.around or route_of(self.layout, journey.origin, goal, around) is None:
                return Hindrance(f"{self.actors[met].name} is in the way", met)
            journey = journey._replace(around=around)

    def _frames(self, actor: Actor, action: Action, seconds: float) -> int:
        """Chance is seeded by the step, so that adding or removing another never changes this one."""
        pace = Random(f"{self._seed} {actor.name} {action.name}").uniform(*_PACES)
        return round(FPS * seconds * pace)

    def _commit(
        self, person: int, action: Action, frames: int, around: Sequence[str] = (), course: Course | None = None
    ) -> None:
        actor = self.actors[person]
        if actor.clock + frames > self._horizon:
            actor.wishes.clear()
            actor.source = iter(())
            return
        if actor.clock + frames > MAX_FRAMES or len(actor.steps) == MAX_STEPS:
            raise SVLTAError(
                f"A video has at most {MAX_FRAMES // FPS // 3600} hours, and {MAX_STEPS:,} steps a person."
            )
        self.situation = self.situation.after(person, action)
        room = self.home.rooms[self.situation.people[person].place]
        actor.steps.append(Step(action.name, room, actor.clock, frames, tuple(around)))
        actor.clock += frames
        actor.course = course or actor.course
        actor.turned = is_turned_after(action, actor.turned)

    def _ask_to_make_way(self, person: int, blocker: int | None) -> bool:
        """Somebody who has finished, or is waiting too, goes and stands elsewhere."""
        if blocker is None:
            return False
        actor, other = self.actors[person], self.actors[blocker]
        if not (other.is_done or other.hindrance) or self.situation.people[blocker].seated:
            return False
        if other.course.arrival > actor.clock or actor.detours == _MOST_DETOURS:
            return False
        here = other.course.place
        taken = [stance.place for stance in self.situation.people]
        spots = [place for place in self.home.rooms if unnumbered(place) in ROOMS]
        spots = [place for place in spots if not crowded(self.layout, place, taken)]
        spots.sort(key=lambda place: self.layout.metres(here, place))
        if not spots:
            return False
        if other.wishes and other.wishes[0].label == _MAKING_WAY:
            other.wishes.popleft()
        # If the nearest spot was in the way too, the next is tried.
        spot = spots[actor.detours // 2 % len(spots)]
        other.wishes.appendleft(Wish(action_named(f"walk to {spot}"), label=_MAKING_WAY, is_settled=True))
        other.clock = max(other.clock, actor.clock + 1)
        other.is_done = False
        other.hindrance = None
        actor.detours += 1
        self._hindered.clear()
        return True

    def _explanation(self, person: int) -> str:
        actor = self.actors[person]
        assert actor.hindrance
        reason, blocker = actor.hindrance
        if blocker is not None and self.situation.people[blocker].seated:
            reason += ", and never stands up"
        wish = actor.wishes[0]
        return f"{wish.label or f'{actor.name} cannot {wish.action.name}'}: {reason}."
