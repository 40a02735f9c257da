"""Keeping, of the times that an answer tells of, those that meet the query's condition: after what, and which time.

Only what the answer itself says is used. A bare list is never trimmed, since that would be to answer for the model.
"""

from collections.abc import Iterator
from dataclasses import replace

from svlta.evaluation.parsing.listing.claims import Claim
from svlta.evaluation.parsing.listing.descriptions import Description
from svlta.evaluation.parsing.listing.overlaps import distinct
from svlta.evaluation.parsing.spans import Span


def related(claims: list[Claim], asked: Description, anchors: list[Span]) -> list[Claim]:
    """Those that come after, before or during the anchor, by the answer's words or else by its times."""
    claims = [claim for claim in claims if _relation(claim, asked) in (None, asked.relation)]
    if len(distinct(anchors)) == 1:
        return list(_timed(claims, asked, anchors[0]))
    plain = [claim for claim in claims if _relation(claim, asked)]
    return [claim for claim in claims if claim.is_one_more or _relation(claim, asked)] if plain else claims


def _relation(claim: Claim, asked: Description) -> str | None:
    """How the claim says that it stands to the query's anchor. "After taking the milk" is about something else."""
    told = claim.said.anchor
    if not told or not asked.anchor:
        return None
    if "be_idle" in told.event.actions and told.event.things & asked.anchor.event.things:
        return "outside"
    if told.is_other(asked.anchor):
        return None
    return claim.said.relation if told.event.is_empty or told.is_same(asked.anchor) else None


def _timed(claims: list[Claim], asked: Description, anchor: Span) -> Iterator[Claim]:
    for claim in claims:
        meeting = [span for span in claim.spans if _stands(span, anchor) == asked.relation]
        is_unknown = (
            asked.relation == "during" and anchor.end - anchor.start < claim.spans[0].end - claim.spans[0].start
        )
        if claim.is_bare or is_unknown or _relation(claim, asked):
            yield claim
        elif meeting:
            yield replace(claim, spans=meeting)


def _stands(span: Span, anchor: Span) -> str:
    middle = (span.start + span.end) / 2
    return "before" if middle < anchor.start else "after" if middle > anchor.end else "during"


def nth(claims: list[Claim], place: int) -> list[Claim]:
    """The claims to be that time, or else the one that stands in that place. The last is -1."""
    if named := [claim for claim in claims if place in claim.said.ordinals]:
        return named
    spans = distinct([span for claim in claims for span in claim.spans])
    unnamed = [claim for claim in claims if not claim.said.ordinals]
    if len(spans) == 1 or all(claim.is_bare for claim in claims):
        return unnamed if unnamed or place > 0 else [claim for claim in claims if claim.said.ordinals != {1}]
    if abs(place) > len(spans):
        is_the_rest = len(unnamed) == 1 and len(unnamed[0].spans) == 1 and not unnamed[0].is_one_more
        return unnamed if is_the_rest else []
    chosen = spans[place - 1 if place > 0 else place]
    return [replace(claim, spans=[chosen]) for claim in (unnamed if place > 0 else claims) if chosen in claim.spans]
