"""Spans that cover the same time."""

from svlta.evaluation.parsing.spans import Span


def distinct(spans: list[Span]) -> list[Span]:
    """The spans in order of time, less those that only repeat another, round it, or tell of a part of it."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or not _repeats(span, kept[-1]):
            kept.append(span)
    return kept


def joined(spans: list[Span]) -> list[Span]:
    """With those that touch made one, since a narrator may tell one event in several parts."""
    whole = spans[:1]
    for span in spans[1:]:
        if span.start <= whole[-1].end:
            whole[-1] = whole[-1]._replace(end=span.end, last=span.last)
        else:
            whole.append(span)
    return whole


def _repeats(span: Span, earlier: Span) -> bool:
    is_rounded = span.start < earlier.end and span.start - earlier.start < 1 and span.end - earlier.end < 1
    return span.end <= earlier.end or is_rounded
