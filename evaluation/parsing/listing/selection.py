"""Choosing, among the claims of a text, all that it gives as the answer. Where it cannot be told which, none are."""

from dataclasses import replace
from itertools import pairwise

from svlta.evaluation.parsing.listing.claims import Claim
from svlta.evaluation.parsing.listing.conditions import nth, related
from svlta.evaluation.parsing.listing.descriptions import Description
from svlta.evaluation.parsing.listing.overlaps import distinct, joined
from svlta.evaluation.parsing.spans import Span
from svlta.evaluation.parsing.wording import wording

_ALTERNATIVE = wording("an_alternative")
_A_PART = wording("a_part_of_the_event")


def selected(claims: list[Claim], asked: Description | None, anchors: list[Span]) -> list[Span]:
    """`anchors`: when the text says that the event happens on which the query depends."""
    standing = _standing(claims, asked)
    chosen = _offered(standing, claims, asked)
    if asked and asked.relation:
        chosen = related(chosen, asked, anchors)
    if asked and asked.ordinals:
        chosen = nth(chosen, max(asked.ordinals))
    spans = distinct([span for claim in chosen for span in claim.spans])
    if len(spans) > 1 and _is_undecided(chosen, spans):
        return []
    return spans if all(claim.is_bare for claim in chosen) else joined(_with_their_parts(spans, claims))


def _standing(claims: list[Claim], asked: Description | None) -> list[Claim]:
    """Those that are neither of something else nor rejected, there or where their times come again."""
    rejected = {span[:2]: index for index, claim in enumerate(claims) if claim.is_rejected for span in claim.spans}
    return [
        replace(claim, spans=spans)
        for index, claim in enumerate(claims)
        if not (asked and claim.said.is_other(asked))
        and (spans := [span for span in claim.spans if rejected.get(span[:2], -1) < index])
    ]


def _offered(standing: list[Claim], claims: list[Claim], asked: Description | None) -> list[Claim]:
    """A conclusion, or else what is put forward as the answer, or else what is described as the queried event."""
    for index, claim in enumerate(standing):
        if claim.is_conclusion and _may_be_it(claim, asked):
            return _stated(standing[index:], asked)
    stated = _stated(standing, asked)
    if _is_one_list(standing if stated else claims, asked):
        return standing
    same = [claim for claim in standing if asked and claim.said.is_same(asked)]
    if stated:
        return stated if _only_explains(same, stated, asked) else stated + same
    if asked and any(claim.said.is_in_doubt(asked) for claim in standing):
        return standing if len(claims) == 1 else []
    return same or (standing if _is_one_event(claims, asked) else [])


def _stated(claims: list[Claim], asked: Description | None) -> list[Claim]:
    stated: list[Claim] = []
    for claim in claims:
        is_offered = claim.is_bare or ((claim.is_conclusion or claim.is_singled_out) and _may_be_it(claim, asked))
        if is_offered or (stated and _adds_to(claim, asked)):
            stated.append(claim)
    return stated


def _only_explains(told: list[Claim], stated: list[Claim], asked: Description | None) -> bool:
    """Whether what is told of the event is the reasoning behind a stated answer, and not more of the answer."""
    if not asked or asked.is_conditional or (asked.person and asked.person.colour):
        return True
    spans = [span for claim in told + stated for span in claim.spans]
    return any(claim.is_singled_out for claim in stated) or len(distinct(spans)) < len(set(spans))


def _may_be_it(claim: Claim, asked: Description | None) -> bool:
    return not asked or not claim.said.event.actions or claim.said.is_same(asked)


def _adds_to(claim: Claim, asked: Description | None) -> bool:
    if asked and asked.is_conditional:
        return claim.shares_a_sentence and claim.is_one_more
    return (claim.is_one_more or bool(claim.said.ordinals) or claim.shares_a_sentence) and _may_be_it(claim, asked)


def _is_one_list(claims: list[Claim], asked: Description | None) -> bool:
    """Whether the lines of an answer merely differ in having a remark, as "3 - 5 s" and "9 - 12 s (briefly)" do."""
    if asked and asked.is_conditional:
        return False
    are_items = all(claim.opens_its_line and _is_at_most_remarked_on(claim, asked) for claim in claims)
    return are_items and _are_apart(claims)


def _is_at_most_remarked_on(claim: Claim, asked: Description | None) -> bool:
    if claim.said.event.actions:
        return bool(asked and claim.said.is_same(asked))
    return claim.said.event.is_empty or claim.is_one_more or bool(claim.said.ordinals) or "(" in claim.words


def _is_one_event(claims: list[Claim], asked: Description | None) -> bool:
    """Whether words that are not understood, perhaps of another language, at least tell of one event only."""
    first, *rest = claims
    return not rest or all(
        _may_be_it(claim, asked)
        and (claim.is_one_more or claim.said.ordinals or claim.said.event.things <= first.said.event.things)
        for claim in rest
    )


def _are_apart(claims: list[Claim]) -> bool:
    """Unlike the parts of a timeline."""
    return all(one.spans[-1].end < other.spans[0].start for one, other in pairwise(claims))


def _is_undecided(chosen: list[Claim], spans: list[Span]) -> bool:
    if any(_ALTERNATIVE.search(claim.words) for claim in chosen):
        return True
    return any(one.end > other.start for one, other in pairwise(spans)) and not all(claim.is_bare for claim in chosen)


def _with_their_parts(spans: list[Span], claims: list[Claim]) -> list[Span]:
    """Each span with the reach that leads into it and the withdrawal that follows, where those are timed apart."""
    parts = [span for claim in claims if _A_PART.search(claim.words) and not claim.is_rejected for span in claim.spans]
    starts, ends = {part.end: part.start for part in parts}, {part.start: part.end for part in parts}
    return [span._replace(start=starts.get(span.start, span.start), end=ends.get(span.end, span.end)) for span in spans]
