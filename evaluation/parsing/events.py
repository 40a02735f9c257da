"""Comparing what an answer describes with what the query asks for."""

import re
from dataclasses import dataclass
from functools import lru_cache

from svlta.evaluation.parsing.notation import folded
from svlta.evaluation.parsing.wording import glossary, wording, words

MAX_CHARACTERS = 1_000  # of a query or a description
MAX_CARRIED = 20  # words that a pronoun brings along, so that a chain of them cannot pile words up
MIN_OVERLAP = 0.6  # the share of the query's words that a description must hold where verbs do not decide
ROOM_WEIGHT = 0.25  # a room says little, since most of a video passes in the same one

_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$|(?<=\w[^aeo])(?:ies|ied|y)$")
_DOUBLED = re.compile(r"(.)\1$")
_IDLE = wording("describes_nothing")
_RUN_TOGETHER = re.compile(r"(wine|water|kitchen|bathroom)(?=glass|cabinet)")
_NOT_HAPPENING = wording("not_happening_now")
_EMPTY = words("says_no_event")
_PRONOUNS = words("stands_for_a_thing")
_PARTICLES = words("particles")
_ENDS_A_PHRASE = words("ends_a_verb_phrase")


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word))


def _by_stems(table: str) -> dict[tuple[str, ...], str]:
    return {tuple(map(_stem, phrase.split("+"))): meaning for phrase, meaning in glossary(table).items()}


_ACTIONS = _by_stems("actions")
_FURNITURE = _by_stems("furniture")
_PORTABLE = _by_stems("portable")
_ROOMS = _by_stems("rooms")
_VAGUE = frozenset(map(_stem, words("might_be_anything")))
_NOUNS = _FURNITURE | _PORTABLE | _ROOMS
_OPPOSITES = {frozenset(pair.split("/")) for pair in words("opposites")}
_AKIN = {frozenset(pair.split("/")) for pair in words("akin")}
_KINDS = frozenset(_FURNITURE.values()), frozenset(_PORTABLE.values())
_ROOM_NAMES = frozenset(_ROOMS.values())


@dataclass(frozen=True)
class Event:
    actions: frozenset[str]
    things: frozenset[str]
    """Every other word that carries meaning, under its usual name where it has one."""
    rooms: frozenset[str]
    words: frozenset[str]

    @property
    def is_empty(self) -> bool:
        return not (self.actions or self.things or self.rooms)

    def after(self, earlier: "Event") -> "Event":
        """This event, with "it" taken to be what the earlier one was about."""
        if self.words.isdisjoint(_PRONOUNS):
            return self
        # In "picks up the juice and drinks it", "it" is not the earlier milk.
        replaced = [kind for kind in _KINDS if kind & self.things]
        things = self.things | frozenset(sorted(earlier.things.difference(*replaced))[:MAX_CARRIED])
        return Event(self.actions, things, self.rooms, self.words)


def is_known(word: str) -> bool:
    key = (_stem(word),)
    return word in _EMPTY or key in _ACTIONS or key in _NOUNS


def event(description: str) -> Event:
    written = _telling_words(description[:MAX_CHARACTERS])
    if _EMPTY.issuperset(written):
        return Event(frozenset(), frozenset(), frozenset(), frozenset(written))
    stems = [_stem(word) for word in written]
    actions, nouns = set(), set()
    is_second_half = False
    for index, word in enumerate(written):
        if is_second_half:
            is_second_half = False
        elif compound := _NOUNS.get(tuple(stems[index : index + 2])):
            nouns.add(compound)
            is_second_half = True
        elif action := _action(written, stems, index):
            actions.add(action)
        elif word not in _EMPTY and len(word) > 1:
            nouns.add(_NOUNS.get((stems[index],), stems[index]))
    return Event(frozenset(actions), frozenset(nouns - _ROOM_NAMES), _ROOM_NAMES & nouns, frozenset(written))


def _telling_words(description: str) -> list[str]:
    """The words of a description, less those about anything but what happens during its span."""
    written = _WORD.findall(description)
    if _EMPTY.issuperset(written):
        return written
    description = _IDLE.sub(" ", description)
    # A word stays in place of what is struck out, since a span with no description at all passes for the answer.
    description = _NOT_HAPPENING.sub(" background ", description)
    return _WORD.findall(_RUN_TOGETHER.sub(_with_a_space, description))


def _with_a_space(match: re.Match[str]) -> str:
    return match[0] + " "


@lru_cache(maxsize=256)
def _queried(query: str) -> Event:
    return event(folded(query))


def queried(query: str | None) -> Event | None:
    """The event that a query asks for, or None if it names none."""
    asked = _queried(query[:MAX_CHARACTERS]) if query else None
    return None if asked is None or asked.is_empty else asked


def _action(written: list[str], stems: list[str], index: int) -> str | None:
    """The action that a verb names. Its particle may come a few words later: "turns the tv off"."""
    if index and written[index - 1] in ("the", "a", "an", "his", "her"):
        return None
    for later in written[index + 1 : index + 6]:
        if later in _ENDS_A_PHRASE:
            break
        if later in _PARTICLES and (action := _ACTIONS.get((stems[index], _stem(later)))):
            return action
    return _ACTIONS.get((stems[index],))


def fit(told: Event, asked: Event) -> float:
    """How well a description fits the query. 0 if it cannot be taken for the same event."""
    if not _is_same_event(told, asked):
        return 0
    shared = 2 * len(told.actions & asked.actions) + len(told.things & asked.things)
    # Of two that fit, prefer the one in which less else goes on.
    return shared + ROOM_WEIGHT * len(told.rooms & asked.rooms) - 0.01 * len(told.actions - asked.actions)


def _is_same_event(told: Event, asked: Event) -> bool:
    if _has_another_thing(told, asked):
        return False
    if told.actions & asked.actions:
        if asked.things:
            leaves_it_unnamed = not (told.things or told.rooms) or not told.things.isdisjoint(_VAGUE)
            return bool(told.things & asked.things) or leaves_it_unnamed
        # In "runs to the kitchen" the room is the point. In "stands up in the kitchen" it is not.
        return bool(told.rooms & asked.rooms) or not told.rooms or not asked.rooms
    if asked.actions and told.actions:
        return False
    wanted = len(asked.things) + 2 * len(asked.actions)
    return len(told.things & asked.things) >= max(MIN_OVERLAP * wanted, 1)


def is_another_event(told: Event, asked: Event) -> bool:
    """Whether a description is plainly of something else, and not merely the same in other words."""
    if _has_another_thing(told, asked):
        return bool(told.actions)
    if not told.actions or not asked.actions or told.actions & asked.actions:
        return False
    pairs = {frozenset((one, other)) for one in told.actions for other in asked.actions}
    if pairs & _OPPOSITES:
        return True
    # An unfamiliar query may be put in words that look like another event: "walks along a rope" for slacklining.
    is_familiar = bool(asked.rooms) or any(kind & asked.things for kind in _KINDS)
    return is_familiar and not (told.things & asked.things or pairs & _AKIN)


def _has_another_thing(told: Event, asked: Event) -> bool:
    """Whether a thing that the query names has given way to another: the juice for the milk."""
    missing, added = asked.things - told.things, told.things - asked.things
    return any(kind & missing and kind & added for kind in _KINDS)
