"""What a query asks for, or an answer says of a span: the event, who does it, which time, and after or before what."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from svlta.evaluation.parsing.events import MAX_CHARACTERS, Event, event, fit, is_another_event
from svlta.evaluation.parsing.listing.people import Person, subject, without_people
from svlta.evaluation.parsing.wording import glossary, rewriting, wording, words

_ORDINALS = {word: int(place) for word, place in glossary("ordinals").items()}
_ORDINAL = re.compile(rf"\b(?:the |an? |his |her )? ?({'|'.join(_ORDINALS)})\b")
_RELATIONS = {phrase.replace("+", " "): relation for phrase, relation in glossary("relations").items()}
_CONDITION = re.compile(rf"\b({'|'.join(_RELATIONS)})\b([^,;:()|]*)")
_ORIGIN = wording("where_it_comes_from")
_IN_PLAIN_VERBS = rewriting("in_plain_verbs")
_RIVALS = [event(group).things for group in words("rivals")]
_THINGS = frozenset().union(*_RIVALS)
_CONTRASTS = [event(group).things for group in words("contrasts")]
_PRONOUNS = words("stands_for_a_thing")
_MOVES = frozenset(("walk", "run"))

STATES = glossary("states")
"""The action that begins each state."""


@dataclass(frozen=True)
class Description:
    event: Event
    person: Person | None = None
    ordinals: frozenset[int] = frozenset()
    """Which time it is, from 1, and -1 for the last. "The third and last time" has two."""
    origin: Event | None = None
    relation: str | None = None
    """`before`, `after` or `during` the anchor."""
    anchor: "Description | None" = None

    @property
    def is_conditional(self) -> bool:
        """Whether only some of the times that the event happens are meant."""
        return bool(self.ordinals or self.relation)

    @property
    def names_a_thing(self) -> bool:
        return not self.event.things.isdisjoint(_THINGS)

    def filled_from(self, other: "Description") -> "Description":
        """This description, with what it leaves unsaid taken from the other."""
        conditioned = self if self.relation else other
        return Description(
            self.event if self.event.actions else _merged(self.event, other.event),
            self.person or other.person,
            self.ordinals or other.ordinals,
            self.origin or (None if self.event.actions else other.origin),
            conditioned.relation,
            conditioned.anchor,
        )

    def as_its_beginning(self) -> "Description":
        """With "opens" for "is open"."""
        actions = frozenset(STATES.get(action, action) for action in self.event.actions)
        return replace(self, event=replace(self.event, actions=actions))

    def is_same(self, asked: "Description") -> bool:
        return not self.is_other(asked) and bool(fit(self.event, asked.event) or self._has_its_verb(asked))

    def is_other(self, asked: "Description") -> bool:
        """Whether it is plainly of another person, thing or deed."""
        if self.person and asked.person and self.person.is_not(asked.person):
            return True
        if self.origin and asked.origin and _are_rivals(self.origin, asked.origin):
            return True
        return _are_rivals(self.event, asked.event) or is_another_event(self.event, asked.event)

    def is_in_doubt(self, asked: "Description") -> bool:
        """Whether it has the query's verb, and yet cannot be told to be the same event or another."""
        return bool(self.event.actions & asked.event.actions - _MOVES) and not self.is_same(asked)

    def _has_its_verb(self, asked: "Description") -> bool:
        """Whether the verb is the query's, and no thing that is named is its object: "opens it to get the milk"."""
        shared = self.event.actions & asked.event.actions
        stands_for_it = not (shared & _MOVES or self.event.words.isdisjoint(_PRONOUNS))
        return bool(shared) and (stands_for_it or not self.names_a_thing)


@lru_cache(maxsize=1024)
def described(said: str, ends_in_its_span: bool = False) -> Description:
    """`ends_in_its_span`: the times follow at once, so those after "once he has sat down at" are the sitting's."""
    said = said[:MAX_CHARACTERS]
    conditions = list(_CONDITION.finditer(said))
    if not conditions:
        return _clause(said)
    main, condition = _clause(_CONDITION.sub(" ", said)), conditions[0]
    if ends_in_its_span and not main.event.actions and not said[conditions[-1].end() :].strip("(: "):
        last = _clause(conditions[-1][2])
        if last.event.actions:
            return last
    return replace(main, relation=_RELATIONS[condition[1]], anchor=_clause(condition[2]))


def _clause(said: str) -> Description:
    ordinals = frozenset(_ORDINALS[word] for word in _ORDINAL.findall(said))
    deed = _IN_PLAIN_VERBS(_ORDINAL.sub(" ", without_people(said)))
    origin = _ORIGIN.search(deed)
    return Description(event(_ORIGIN.sub(" ", deed)), subject(said), ordinals, event(origin[0]) if origin else None)


def _merged(own: Event, other: Event) -> Event:
    """As in "he opens the fridge at 3-5 s and the cabinet at 9-12 s"."""
    things = own.things | other.things.difference(*(kind for kind in _RIVALS if kind & own.things))
    return Event(other.actions, things, own.rooms or other.rooms, own.words | other.words)


def _are_rivals(told: Event, asked: Event) -> bool:
    """Whether one of a kind stands in place of another: the table for the sofa, the bathroom for the kitchen."""
    if told.rooms and asked.rooms and told.rooms.isdisjoint(asked.rooms):
        return True
    missing, added = asked.things - told.things, told.things - asked.things
    return any(kind & missing and kind & added for kind in _RIVALS + _CONTRASTS)
