"""Choosing, among the spans of a text, the one that it gives as the answer. Where nothing decides, none is chosen."""

from itertools import pairwise

from svlta.evaluation.parsing import context
from svlta.evaluation.parsing.events import Event, event, fit, is_another_event
from svlta.evaluation.parsing.spans import Span
from svlta.evaluation.parsing.timeline import MAX_REACH, Entry, entries
from svlta.evaluation.parsing.wording import wording

MAX_SLACK = 1.0  # seconds by which two times may differ and still be the same moment

_THE_ANSWER = wording("the_answer")
_CONCLUDES = wording("concludes")
_AN_ASIDE = wording("an_aside")
_CONTINUES = wording("continues")
_UNDECIDED = wording("undecided")
_LISTS = wording("separates_a_list")
_TWICE = wording("happens_twice")


def choose(text: str, spans: list[Span], asked: Event | None, only_if_plain: bool) -> Span | None:
    """The span given as the answer. `only_if_plain`: being the text's only span is not enough."""
    if len(spans) == 1 and not only_if_plain and not asked:
        return spans[0]
    told = _continuations_joined(text, entries(text, spans))
    if asked:
        told = _without_other_events(text, told, asked)
    if only_if_plain:
        told = [entry for entry in told if _is_offered(entry) or _fit(entry, asked)]
    if len(told) <= 1:
        # What is left of a timeline is not the answer merely because the rest was ruled out.
        return next((entry.span for entry in told if len(spans) == 1 or _stands_alone(entry, spans, asked)), None)
    merits = [_merit(text, entry, told, asked) for entry in told]
    highest = max(merits)
    best = [entry for entry, merit in zip(told, merits, strict=True) if merit == highest]
    if asked and not (_fit(best[0], asked) or _is_offered(best[0])):
        return None
    return _one_of_equals(text, best, asked)


def _fit(entry: Entry, asked: Event | None) -> float:
    return fit(entry.told, asked) if asked else 0


def _is_named(entry: Entry) -> bool:
    """Whether it is called the event, the answer or the like."""
    return bool(_THE_ANSWER.search(entry.words))


def _is_offered(entry: Entry) -> bool:
    return entry.told.is_empty or _is_named(entry)


def _stands_alone(entry: Entry, spans: list[Span], asked: Event | None) -> bool:
    is_all_of_them = (entry.span.first, entry.span.last) == (spans[0].first, spans[-1].last)
    return is_all_of_them or _is_offered(entry) or bool(_fit(entry, asked))


def _without_other_events(text: str, told: list[Entry], asked: Event) -> list[Entry]:
    kept = [entry for entry in told if _fit(entry, asked) or not _is_another_event(text, entry, asked)]
    return [entry for entry in kept if not _starts_with_another_event(text, entry, asked)]


def _starts_with_another_event(text: str, entry: Entry, asked: Event) -> bool:
    """As in "he starts walking at 2 s. He finishes grabbing it at 18 s"."""
    span = entry.span
    if not span.labelled or ". " not in text[span.first.last : span.last.first] or _is_named(entry):
        return False
    return is_another_event(event(entry.lead), asked)


def _is_another_event(text: str, entry: Entry, asked: Event) -> bool:
    if _is_offered(entry) or context.THE_EVENT.search(entry.lead):
        return False
    if is_another_event(entry.told, asked):
        return True
    # "He walks to the milk from 0 to 9 s. Then he grabs it."
    does_something_else = entry.told.actions and entry.told.actions.isdisjoint(asked.actions)
    sequel = text[entry.span.last.last : entry.span.last.last + MAX_REACH]
    return bool(does_something_else and event(sequel).actions & asked.actions)


def _merit(text: str, entry: Entry, told: list[Entry], asked: Event | None) -> tuple[float, ...]:
    """What speaks for a span, weightiest first."""
    fits = _fit(entry, asked)
    is_aside = bool(_AN_ASIDE.search(entry.words))
    is_about_another = bool(asked and is_another_event(entry.told, asked))
    is_bare_item = entry.told.is_empty and entry.lead.strip() == "-"
    is_offered = _is_offered(entry) and not (is_aside or is_about_another or is_bare_item)
    may_conclude = is_offered or ((fits or not asked) and not is_aside and _restates(entry, told))
    concludes = bool(may_conclude and _CONCLUDES.search(context.sentence_before(text, entry.span.first)))
    happens = not entry.told.actions and bool(context.THE_EVENT.search(entry.lead))
    return concludes, is_offered and _is_named(entry), is_offered, bool(fits), not is_aside, fits, happens


def _restates(entry: Entry, told: list[Entry]) -> bool:
    """Whether the last span goes back over the one before it, as a conclusion does, and does not merely follow it."""
    return entry is told[-1] and entry.span.start < told[-2].span.end


def _continuations_joined(text: str, told: list[Entry]) -> list[Entry]:
    joined = told[:1]
    for entry in told[1:]:
        if _continues(text, joined[-1], entry):
            joined[-1] = joined[-1]._replace(span=_union(joined[-1].span, entry.span))
        else:
            joined.append(entry)
    return joined


def _continues(text: str, earlier: Entry, later: Entry) -> bool:
    if not _adjoin(earlier.span, later.span) or not later.told.actions <= earlier.told.actions:
        return False
    if _between(text, earlier, later).removesuffix("from ").strip(" ,") in ("and", "then", "and then"):
        return not later.told.actions or later.told == earlier.told
    return bool(_CONTINUES.search(later.words)) and later.told.things <= earlier.told.things


def _one_of_equals(text: str, best: list[Entry], asked: Event | None) -> Span | None:
    """Equals give a span if they agree, or are the parts or the repeats of one event."""
    first = best[0].span
    if all(_agree(first, entry.span) for entry in best):
        return first
    around = text[max(first.first.first - 60, 0) : best[-1].span.last.last]
    if _UNDECIDED.search(around):
        return None
    fits = bool(_fit(best[0], asked))
    if (fits or _is_named(best[0])) and all(_contains(first, entry.span) for entry in best):
        return first
    if fits and all(_adjoin(one.span, other.span) for one, other in pairwise(best)):
        return _union(first, best[-1].span)
    are_apart = all(one.span.end + MAX_SLACK < other.span.start for one, other in pairwise(best))
    return first if are_apart and (fits or _are_occurrences(text, best)) else None


def _are_occurrences(text: str, best: list[Entry]) -> bool:
    """Whether the spans are one list of the times at which the event happens. The first of those is the answer."""
    if _TWICE.search(context.before(text, best[0].span.first)):
        return True
    return all(_LISTS.fullmatch(_between(text, one, other)) for one, other in pairwise(best))


def _between(text: str, earlier: Entry, later: Entry) -> str:
    return text[earlier.span.last.last : later.span.first.first]


def _agree(one: Span, other: Span) -> bool:
    return abs(one.start - other.start) <= MAX_SLACK and abs(one.end - other.end) <= MAX_SLACK


def _adjoin(earlier: Span, later: Span) -> bool:
    return abs(later.start - earlier.end) <= MAX_SLACK and later.end > earlier.end


def _contains(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _union(earlier: Span, later: Span) -> Span:
    return earlier._replace(end=later.end, last=later.last)
