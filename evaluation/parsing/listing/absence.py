"""Telling "it does not happen" from "I cannot say", and both from a "never" that is about something else."""

import re
from dataclasses import replace
from typing import Literal

from svlta.evaluation.parsing.listing.descriptions import Description, described
from svlta.evaluation.parsing.wording import wording

MAX_CLAUSE = 400  # characters

_CLAUSE_END = re.compile(
    r"[.!?](?:\s|$)|[\n;]| -+ |--|,(?= not )|\b(?:but|however|although|though|because|since|so|and(?= never))\b"
)
_PHRASE_END = re.compile(r"[,:(]")
_NEVER = wording("never")
_NOTHING = wording("nothing")
_DOES_NOT_HAPPEN = wording("does_not_happen")
_NEGATES = wording("negates")
_LIMITED = wording("limits_a_denial")
_NOT_AGAIN = wording("not_again")
_STAYS = wording("stays_as_it_was")
_HAS_NO_VIDEO = wording("has_no_video")
_CANNOT_TELL = wording("cannot_tell")
_SUPPOSES = wording("supposes")
_ONLY_BY = wording("only_by")
_COUNTS = [wording(name) for name in ("only_once", "only_twice", "only_three_times")]

Denial = Literal["outright", "in passing"]


def denial(text: str, asked: Description | None) -> Denial | None:
    """Whether a text says that the queried event does not happen: as its verdict, or in telling of other things."""
    clauses = [clause.strip()[:MAX_CLAUSE] for clause in dict.fromkeys(_CLAUSE_END.split(text))]
    clauses = [clause for clause in clauses if not _SUPPOSES.search(clause)]
    if any(_is_a_verdict(clause, text) for clause in clauses):
        return "outright"
    if _HAS_NO_VIDEO.search(text):
        return None
    denying = [clause for clause in clauses if _denies(clause, asked)]
    if any(_DOES_NOT_HAPPEN.search(clause) or _STAYS.search(clause) for clause in denying):
        return "outright"
    if denying and asked and asked.is_conditional:
        return "outright"
    return "in passing" if denying or (asked and _rules_it_out(clauses, asked)) else None


def declines(text: str) -> bool:
    return bool(_HAS_NO_VIDEO.search(text) or _CANNOT_TELL.search(text))


def _is_a_verdict(clause: str, text: str) -> bool:
    """Whether it is a word such as "never" by itself. "N/A" may also stand for "I cannot say"."""
    opening = _PHRASE_END.split(clause, maxsplit=1)[0]
    return any(
        _NEVER.fullmatch(words) or (_NOTHING.fullmatch(words) and not declines(text[:MAX_CLAUSE]))
        for words in (clause, opening)
    )


def _denies(clause: str, asked: Description | None) -> bool:
    if asked and (stays := _STAYS.search(clause)):
        is_of_its_thing = not described(_STAYS.sub("", clause)).is_other(asked)
        return is_of_its_thing and stays.lastgroup in asked.as_its_beginning().event.actions
    is_generic = bool(_DOES_NOT_HAPPEN.search(clause))
    if not (is_generic or _NEGATES.search(clause)) or _is_limited(clause, asked):
        return False
    if not is_generic and _CANNOT_TELL.search(clause.partition(",")[0]):
        return False
    return not asked or _is_of_the_query(
        described(_NEGATES.sub(" ", _DOES_NOT_HAPPEN.sub(" ", clause))), asked, is_generic
    )


def _is_limited(clause: str, asked: Description | None) -> bool:
    """Whether it leaves room for the event at another time, as "and never again" does unless a later time is meant."""
    wants_a_later_time = asked and (asked.relation == "after" or max(asked.ordinals, default=0) > 1)
    if _NOT_AGAIN.search(clause) and not (wants_a_later_time and described(_NEGATES.sub(" ", clause)).event.actions):
        return True
    return bool(_LIMITED.search(clause))


def _is_of_the_query(denied: Description, asked: Description, is_generic: bool) -> bool:
    if asked.anchor and denied.is_same(asked.anchor) and not (denied.is_conditional or is_generic):
        return True
    denied, asked = denied.as_its_beginning(), asked.as_its_beginning()
    if denied.is_other(asked) or not _has_the_same_condition(denied, asked):
        return False
    names_no_more = denied.event.is_empty or bool(denied.event.things & asked.event.things)
    return is_generic or denied.is_same(asked) or (not denied.event.actions and names_no_more)


def _has_the_same_condition(said: Description, asked: Description) -> bool:
    """Unlike "she never opens it before he sits down", where the query has "after"."""
    if said.ordinals and not said.ordinals & asked.ordinals:
        return False
    return not said.relation or said.relation == asked.relation or (said.relation == "during" and not asked.relation)


def _rules_it_out(clauses: list[str], asked: Description) -> bool:
    """Whether it says "only once" where the second time is asked for, or "only the woman" where the man is."""
    too_few = _COUNTS[: max(max(asked.ordinals, default=0) - 1, 0)]
    if any(count.search(clause) for count in too_few for clause in clauses):
        return True
    exclusive = [described(clause) for clause in clauses if _ONLY_BY.search(clause)]
    return any(said.is_other(asked) and replace(said, person=None).is_same(asked) for said in exclusive)
