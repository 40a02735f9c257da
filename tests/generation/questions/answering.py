"""The answers to a query that has been read, from a story's public steps and the JSON of its recipe."""

import colorsys
import json
import re
from typing import NamedTuple

import svlta

# The verbs that begin and end each state, and the recipe's list of what starts in it.
STATES = {
    "is open": ({"open"}, {"close"}, "opened"),
    "is on": ({"switch on"}, {"switch off"}, "on"),
    "is held": ({"grab"}, {"put in", "put on"}, "held"),
}
HUES = {15: "red", 40: "orange", 70: "yellow", 170: "green", 250: "blue", 300: "purple", 345: "pink", 360: "red"}


class Event(NamedTuple):
    verb: str
    things: set[str]
    """A walk to a thing is also one to where it lies."""
    places: set[str]
    person: str
    start: float
    end: float


class Time(NamedTuple):
    """The least and the most that its start, and its end, could be."""

    start: tuple[float, float]
    end: tuple[float, float]

    def fits(self, span):
        return all(least <= edge <= most for edge, (least, most) in zip(span, self, strict=True))


class Story:
    def __init__(self, row):
        recipe = json.loads(row["recipe"])
        self.duration = row["duration"]
        self.people = {person["name"]: _described(person["looks"]) for person in recipe["people"]}
        self.events = list(_events(svlta.steps(row), recipe))
        held = [thing for person in recipe["people"] for thing in person["start"].get("held", [])]
        self._at_first = recipe["world"] | {"held": held}

    def named(self, description):
        return [name for name, own in self.people.items() if own == description]

    def about(self, thing):
        return [event for event in self.events if thing in event.things]

    def doing(self, clause):
        same = [event for event in self.about(clause.thing) if event.verb == clause.verb]
        return [event for event in same if not clause.place or clause.place in event.places]

    def times(self, clause, person=None):
        if clause.is_state:
            return list(self._spells(clause))
        events = [event for event in self.doing(clause) if not person or self.people[event.person] == person]
        return [Time((event.start, event.start), (event.end, event.end)) for event in events]

    def _spells(self, clause):
        beginning, ending, listed = STATES[clause.verb]
        since = (0, 0) if clause.thing in self._at_first.get(listed, []) else None
        for event in self.about(clause.thing):
            if event.verb in beginning:
                since = event.start, event.end
            elif event.verb in ending:
                yield Time(since, (event.start, event.end))
                since = None
        if since:
            yield Time(since, (self.duration, self.duration))


def answers(reading, story):
    """The answer under each reasonable reading, so a fair query has one."""
    times = story.times(reading.clause, reading.person)
    if reading.relation:
        anchors = story.times(reading.anchor)
        # "Before it is opened" may mean before any opening or before all, and so holds of nothing or all without one.
        quantifiers = [any] if reading.relation == "while" else [any, all]
        return {
            tuple(time for time in times if some(holds(time, anchor) for anchor in anchors))
            for holds in _SENSES[reading.relation]
            for some in quantifiers
        }
    if reading.rank is not None:
        return {tuple(times[reading.rank :][:1])}
    return {tuple(times)}


def _ends_before(time, other):
    return time.end[1] <= other.start[0]


def _centred_in(time, state):
    return sum(state.start) / 2 <= (time.start[0] + time.end[0]) / 2 <= sum(state.end) / 2


def _wholly_in(time, state):
    return _centred_in(time, state) and state.start[0] <= time.start[0] and time.end[0] <= state.end[1]


def _partly_in(time, state):
    return _centred_in(time, state) or (state.start[1] < time.end[0] and time.start[0] < state.end[0])


# Each relation, taken strictly and loosely.
_SENSES = {
    "before": [_ends_before, lambda time, anchor: not _ends_before(anchor, time)],
    "after": [lambda time, anchor: _ends_before(anchor, time), lambda time, anchor: not _ends_before(time, anchor)],
    "while": [_wholly_in, _partly_in],
}


def _events(steps, recipe):
    lies = {thing: _unnumbered(place) for thing, _, place in recipe["world"].get("put", [])}
    at = {person["name"]: {_unnumbered(person["start"]["place"])} for person in recipe["people"]}
    for step in steps:
        verb, thing, place = _words(step.action)
        things, places = {thing}, {place}
        if verb == "walk":
            things, places = {thing, lies.get(thing, thing)}, at[step.person]
            at[step.person] = things
        elif verb == "stand":
            things = at[step.person]
        elif place:
            lies[thing] = place
        yield Event(verb, things, places, step.person, step.start, step.end)


def _words(action):
    """The verb, the thing and the place."""
    if put := re.fullmatch(r"put (\w+) (in|on) (\w+)", action):
        return f"put {put[2]}", put[1], put[3]
    first, *rest = action.split()
    verb = {"switch": action.rpartition(" ")[0], "run": "walk"}.get(first, first)
    return verb, rest[-1] if rest else None, None


def _unnumbered(place):
    return re.sub(r"\d+$", "", place)


def _described(looks):
    hue, lightness, _ = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(looks["top"][1][1:])))
    tint = next(name for most, name in HUES.items() if 360 * hue <= most)
    colour = "black" if lightness < 0.2 else "white" if lightness > 0.9 else tint
    return "woman" if looks["woman"] else "man", colour
