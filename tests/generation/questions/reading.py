"""What a query asks, from its text alone. It shares nothing with the code that words queries."""

import re
from typing import NamedTuple

# Each thing's name in a recipe, and what a reader would take for it.
NAMES = {
    "bathroomcabinet": "bathroom cabinet",
    "kitchencabinet": "wall cabinet(?: in the kitchen)?|kitchen cabinet",
    "cabinet": "(?:living room|bedroom) cabinet",
    "cereal": "cereal(?: box)?",
    "chips": "(?:bag of )?chips",
    "coffeetable": "coffee table",
    "console": "console table",
    "sidetable": "side table",
    "table": "kitchen table",
    "worktop": "kitchen counter",
    "mouse": "computer mouse",
    "cutleryfork": "fork",
    "facecream": "face cream",
    "faucet": "(?:kitchen )?(?:faucet|tap)",
    "fryingpan": "frying pan",
    "paper": "(?:sheet of )?paper",
    "remotecontrol": "remote(?: control)?",
    "waterglass": "(?:glass of )?water",
    "wineglass": "wine(?: glass)?",
    "tv": "tv|television",
}
PLAIN_NAMES = (
    "bed|bench|chair|computer|desk|dishwasher|dresser|folder|fridge|juice|microwave|milk|nightstand|plate|salmon|sofa"
    "|stove|toaster|washstand"
)
THING = re.compile(
    r"\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in NAMES.items()) + rf"|(?P<plain>{PLAIN_NAMES}))\b"
)
# In a clause, each thing is replaced by @. The first pattern that is found decides.
VERBS = {
    "is open": r"@ (is|stands|stays|remains|is left) open\b",
    "is on": r"@ (is|stays|remains|is left) (on|running)\b",
    "is held": r"\b(held|holds|holding|hands?|carried)\b",
    "drink": r"\b(drinks?|sips?)\b",
    "stand": r"\b((stands|gets) up|rises)\b",
    "sit": r"\b(sits|seat)\b",
    "walk": r"\b(walks|goes|heads|crosses)\b",
    "switch on": r"\b(switch|turn)(e?s|ed) (the @ )?on\b",
    "switch off": r"\b(switch|turn)(e?s|ed) (the @ )?off\b",
    "close": r"\b(close[sd]|shuts?)\b",
    "open": r"\bopen(s|ed)?\b",
    "put in": r"\b(puts?|place[sd]|sets?)\b.* (in|into|inside) the @",
    "put on": r"\b(puts?|place[sd]|sets?|lays|laid)\b.* (on|onto) the @",
    "grab": r"\b(pick(s|ed)|grab(s|bed)|take[sn]|lift(s|ed))\b",
}
RANKS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "final": -1}
PERSON = r"the (woman|man) in the (\w+) top"
RELATION = r"\b(before|after|while)\b"
ANCHOR = r"\b(is|gets|stands open|stays on|anyone)\b"
ALL_TIMES = r"\b(every|each|whenever|all the)\b"


class Clause(NamedTuple):
    verb: str
    thing: str
    place: str | None
    """Where a thing is put, or where a walk begins."""

    @property
    def is_state(self):
        return self.verb.startswith("is ")


class Reading(NamedTuple):
    clause: Clause
    person: tuple[str, str] | None
    """Their sex, and the colour of their top."""
    rank: int | None
    all_times: bool
    relation: str | None
    anchor: Clause | None

    @property
    def kind(self):
        """If it happens."""
        signs = {
            "state": self.clause.is_state,
            "relative": self.relation,
            "who": self.person,
            "nth": self.rank is not None,
            "every": self.all_times,
        }
        return next((kind for kind, shown in signs.items() if shown), "once")


def read(query):
    asked, relation, anchor = _parts(query.lower())
    person = re.search(PERSON, asked)
    ranks = [RANKS[word] for word in re.findall(r"\w+", asked) if word in RANKS]
    return Reading(
        clause=_clause(re.sub(PERSON, "someone", asked)),
        person=person and person.groups(),
        rank=ranks[0] if ranks else None,
        all_times=bool(re.search(ALL_TIMES, asked)),
        relation=relation,
        anchor=anchor and _clause(anchor),
    )


def _parts(text):
    """What is asked for, and any relation with its anchor."""
    if not re.search(RELATION, text):
        return text, None, None
    earlier, relation, later = re.split(RELATION, text)
    if not THING.search(earlier):
        later, comma, earlier = later.partition(",")
        if not comma:
            return later, None, None  # "While the fridge is open" asks for a state.
    assert re.search(ANCHOR, later), f"the anchor could be taken for what is asked: {text}"
    return earlier, relation, later


def _clause(text):
    things = [match["plain"] or match.lastgroup for match in THING.finditer(text)]
    bare = THING.sub("@", text)
    verb = next((verb for verb, pattern in VERBS.items() if re.search(pattern, bare)), None)
    assert verb, f"no known verb: {text}"
    assert len(things) == (2 if verb in ("walk", "put in", "put on") else 1), f"unknown or spare things: {text}"
    if verb == "walk" and re.search("from the @.*@", bare):
        things.reverse()
    return Clause(verb, things[0], things[1] if things[1:] else None)
