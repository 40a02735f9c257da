"""What the words round a span say of it: that it is no answer, but an example, a measure or where the event is not."""

import re

from svlta.evaluation.parsing.mentions import Mention
from svlta.evaluation.parsing.wording import wording

MAX_LOOK_BACK = 160  # characters before a time that can bear on it

DENIED = wording("denies")
ABSENT = wording("absent")
THE_EVENT = wording("the_event")
_CLAUSE_END = re.compile(r"[.!?;]\s|\n|\b(?:but|however|instead|rather|although|though|yet)\b")
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_ABOUT_THE_VIDEO = wording("about_the_video")
_DENIED_AFTER = wording("denies_after")
_A_MEASURE = wording("a_measure")
_STILL_OFFERED = wording("still_offered")


def before(text: str, mention: Mention, limit: int = 0) -> str:
    return text[max(mention.first - MAX_LOOK_BACK, limit) : mention.first]


def clause_before(text: str, mention: Mention) -> str:
    return _CLAUSE_END.split(before(text, mention))[-1]


def sentence_before(text: str, mention: Mention) -> str:
    return _SENTENCE_END.split(before(text, mention))[-1]


def denied(text: str, first: Mention, last: Mention) -> bool:
    """Whether the text gives these times as where the event is not, as an example, or as the video's own."""
    clause = clause_before(text, first)
    return bool(DENIED.search(clause) or _ABOUT_THE_VIDEO.search(clause) or _DENIED_AFTER.match(text, last.last))


def is_a_measure(text: str, first: Mention) -> bool:
    """Whether a range is a length, a score, a margin of error or the part that was searched."""
    return bool(_A_MEASURE.search(before(text, first)[-60:]))


def is_offered_despite_doubt(text: str, first: Mention) -> bool:
    """Whether a text that doubts the event still puts this span forward."""
    return bool(THE_EVENT.search(clause_before(text, first)) or _STILL_OFFERED.search(sentence_before(text, first)))
