"""The verb and the object of a sentence."""

import re
from functools import cache
from typing import NamedTuple

from svlta.evaluation.annotations.lemmas import noun_lemma, verb_lemma
from svlta.generation.activity.sentences import query, sentence
from svlta.generation.activity.vocabulary import ACTIONS, AGENTS, ROOMS, Action

_AUXILIARIES = {"be", "have", "do", "begin", "start", "continue", "see", "show", "try", "proceed", "appear", "keep"}
# After these a word is a verb, although the tagger, which knows no context, takes "opens" and "drinks" for nouns.
_SUBJECTS = {"person", "man", "woman", "he", "she", "they", "someone", "girl", "boy", "lady", "people", "guy", "then"}
_WHO_AND_WHERE = re.compile(r"^the (?:Fem|M)ale\d+ | in the room\d+$")


class Classes(NamedTuple):
    action: str
    verb: str
    object: str
    is_tagged: bool
    """They come from the tagger, and not from the benchmark's own vocabulary."""


def classes_of(text: str, label: str) -> Classes:
    if action := known_action(text, label):
        return Classes(action.name, action.verb, action.object, is_tagged=False)
    verb, noun = verb_and_object(text) if text else ("", "")
    return Classes(f"{verb} {noun}".strip(), verb, noun, is_tagged=True)


@cache
def _our_texts() -> dict[str, Action]:
    texts: dict[str, Action] = {}
    for action in ACTIONS.values():
        for room in ROOMS:
            texts |= {query(action, agent, room): action for agent in AGENTS}
            origins = [origin for origin in ROOMS if action.is_move or origin == room]
            texts |= {_WHO_AND_WHERE.sub("", sentence(action, "Male1", 0, origin, room)): action for origin in origins}
    return texts


def known_action(text: str, label: object) -> Action | None:
    """The benchmark's own action, where a row names it or is worded by our templates."""
    return ACTIONS.get(str(label)) or _our_texts().get(_WHO_AND_WHERE.sub("", text))


def verb_and_object(text: str) -> tuple[str, str]:
    """The first verb that is no auxiliary, and the head of the first noun phrase after it. Either may be empty."""
    from textblob.en import parser

    verb = noun = previous = ""
    for word, tag in parser.find_tags(re.findall(r"[^\W\d_]+", text[:1000].lower())):
        if verb and tag.startswith("NN"):
            noun = word
        elif noun:
            break
        elif not verb and verb_lemma(word) not in _AUXILIARIES and len(word) > 1:
            follows_subject = (
                previous in _SUBJECTS and tag in ("NN", "NNS", "JJ") and (tag != "JJ" or previous != "then")
            )
            verb = word if tag.startswith("VB") or (follows_subject and word not in _SUBJECTS) else ""
        previous = word
    return verb and verb_lemma(verb), noun and noun_lemma(noun)
