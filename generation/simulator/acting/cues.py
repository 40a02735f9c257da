"""What a recipe leaves to the actors: which hand does what, which slot a thing goes in, and when they pause."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from svlta.generation.activity.household import Stance
from svlta.generation.activity.vocabulary import PORTABLES, WAIT, Action, unnumbered
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.surfaces import SLOTS
from svlta.generation.recipes.recipe import Person, Recipe, Turn
from svlta.generation.simulator.acting.journeys import Journey, track_of


class Rest(NamedTuple):
    """Where a thing stands. Without a `how`, it is a paper video's thing that has not left its own place."""

    place: str
    how: str = ""
    slot: int = 0

    def point(self, layout: Layout) -> tuple[float, float, float]:
        slot = SLOTS[self.how][unnumbered(self.place)]["slots"][self.slot] if self.how else [0, 0, 0]
        return layout.places[self.place].point(slot)


@dataclass(frozen=True, slots=True)
class Cue:
    """One person's step or pause, and how they stand as it begins."""

    action: Action
    start: int
    frames: int
    stance: Stance
    hands: tuple[str, str]
    """What the left and the right hand hold."""
    hand: int
    """The hand that acts."""
    turned: bool
    """The person has their back to the place, as after standing up."""
    chance: str
    """Seeds what is left to chance. It names the step before, and not the time, so edits elsewhere leave it alone."""
    journey: Journey | None = None
    rest: Rest | None = None
    """Where the thing that is handled stands, before a grab or after a put."""

    def share(self, frame: float) -> float:
        """How far through it the middle of a frame is, at an even pace."""
        return (frame + 0.5 - self.start) / self.frames

    def position(self, layout: Layout, share: float) -> complex:
        if not self.journey:
            return layout.places[self.stance.place].spot
        track = track_of(layout, self.journey)
        return track.body(share * track.seconds)[0]


@dataclass(frozen=True, slots=True)
class Setting:
    """The world once the steps that have begun are done. One that is under way shows its own object part-way."""

    start: int
    opened: tuple[str, ...]
    on: tuple[str, ...]
    since: dict[str, int]
    """The frame from which each switch was last turned on."""
    resting: dict[str, Rest]


class CueSheet:
    """Worked out once, so that finding a frame's cues costs the same late in a video as early."""

    def __init__(self, recipe: Recipe, layout: Layout) -> None:
        self._settings = [_first_setting(recipe, layout)]
        actors = [_Actor(person, recipe.seed, layout) for person in recipe.people]
        self.steps: list[tuple[int, Cue]] = []
        """For each step of the recipe's timeline: its person and its cue."""
        for turn in recipe.turns():
            before = self._settings[-1]
            after = _setting_after(before, turn)
            self._settings.append(after)
            rest = before.resting.get(turn.action.object) or after.resting.get(turn.action.object)
            self.steps.append((turn.person, actors[turn.person].take(turn, rest)))
        for actor in actors:
            actor.pause_until(recipe.frames)
        self.tracks = [actor.cues for actor in actors]

    def cue(self, person: int, frame: float) -> Cue:
        track = self.tracks[person]
        return track[bisect_right(track, frame, key=_start) - 1]

    def setting(self, frame: int) -> Setting:
        return self._settings[bisect_right(self._settings, frame, key=_start) - 1]


def near_hand(side: int) -> int:
    """The hand on the object's side, for somebody who stands on this side of it."""
    return 0 if side > 0 else 1


def is_turned_after(action: Action, was_turned: bool) -> bool:
    """Whether the person then has their back to the place."""
    return action.kind in ("sit", "stand") or (was_turned and action.kind in ("drink", "wait"))


def _start(entry: Cue | Setting) -> int:
    return entry.start


def _first_setting(recipe: Recipe, layout: Layout) -> Setting:
    resting = {}
    if recipe.format == 1:
        away = {*recipe.people[0].start.held, *(thing for thing, _, _ in recipe.world.put)}
        resting = {name: Rest(name) for name in PORTABLES if name in layout.places and name not in away}
    for thing, how, place in recipe.world.put:
        resting[thing] = _free_slot(resting, place, how)
    return Setting(-1, recipe.world.opened, recipe.world.on, dict.fromkeys(recipe.world.on, 0), resting)


def _free_slot(resting: dict[str, Rest], place: str, how: str) -> Rest:
    return next(rest for slot in count() if (rest := Rest(place, how, slot)) not in resting.values())


def _setting_after(setting: Setting, turn: Turn) -> Setting:
    action = turn.action
    since, resting = setting.since, setting.resting
    if action.kind == "switch_on":
        since = since | {action.object: turn.step.start}
    elif action.kind == "grab":
        resting = {thing: rest for thing, rest in resting.items() if thing != action.object}
    elif action.target:
        resting = resting | {action.object: _free_slot(resting, action.target, action.kind)}
    return Setting(turn.step.start, turn.after.world.opened, turn.after.world.on, since, resting)


class _Actor:
    """Goes through one person's steps, and fills the gaps with pauses."""

    def __init__(self, person: Person, seed: int, layout: Layout) -> None:
        self.cues: list[Cue] = []
        self._layout = layout
        self._who = f"{seed} {person.name}"
        self._pause = Cue(WAIT, 0, 0, person.start, self._first_hands(person), 0, person.start.seated, self._who)
        """What they would do next if they had no step."""

    def pause_until(self, frame: int) -> None:
        if frame > self._pause.start:
            self.cues.append(replace(self._pause, frames=frame - self._pause.start))

    def take(self, turn: Turn, rest: Rest | None) -> Cue:
        self.pause_until(turn.step.start)
        action, step, now = turn.action, turn.step, self._pause
        stance = turn.after.people[turn.person]
        hand = self._hand_for(action)
        journey = None
        if action.is_move:
            journey = Journey(action.kind, now.stance.place, stance.place, step.around, now.turned)
        cue = Cue(action, step.start, step.frames, now.stance, now.hands, hand, now.turned, now.chance, journey, rest)
        self.cues.append(cue)
        hands = list(now.hands)
        if action.kind == "grab" or action.target:
            hands[hand] = "" if action.target else action.object
        turned = is_turned_after(action, now.turned)
        self._pause = Cue(WAIT, step.end, 0, stance, (hands[0], hands[1]), 0, turned, f"{self._who} {action.name}")
        return cue

    def _hand_for(self, action: Action) -> int:
        hands = self._pause.hands
        if action.object and action.object in hands:
            return hands.index(action.object)
        return next((hand for hand in self._nearer_first(self._pause.stance.place) if not hands[hand]), 0)

    def _nearer_first(self, place: str) -> tuple[int, int]:
        """The hands, that on the object's side first."""
        near = near_hand(self._layout.places[place].frame.side)
        return near, 1 - near

    def _first_hands(self, person: Person) -> tuple[str, str]:
        hands = ["", ""]
        near, far = self._nearer_first(person.start.place)
        for thing in person.start.held:
            # A thing that is only carried goes in the far hand, where it hides nothing.
            handled = any(thing in step.action.split() for step in person.steps)
            first, second = (near, far) if handled else (far, near)
            hands[second if hands[first] else first] = thing
        return hands[0], hands[1]
