"""What the words round a span say of it: that it is the answer, an aside, or where the event is not."""

import re

from evaluation.vidllm.mentions import Mention
from evaluation.vidllm.wording import wording

_LOOK_BACK = 160  # characters before a time that can bear on it

_CLAUSE = re.compile(r"[.!?;]\s|\n|\b(?:but|however|instead|rather|although|though|yet)\b")
DENIED = wording("denies")
_ABOUT_THE_VIDEO = wording("about_the_video")
_DENIED_AFTER = wording("denies_after")
_A_MEASURE = wording("a_measure")
_A_COUNT = re.compile(
    r" (?!(?:and|or|in|of|on|at|as|is|he|she|the|when|where|while|during|with|which|respectively|then)\b)[a-z]"
)
_PLURAL = re.compile(r" (?!(?:is|was|as|his|this|shows|contains|covers|seems|appears|matches)\b)[a-z]{2,20}s\b")
# "Is it 5 to 12? No, he is only standing."
_DISMISSED = re.compile(r"[a-z ]{0,12}(?:\?\s\w|[.,!]{1,3} (?:no|nope|wait)\b[,.])")
ABSENT = wording("absent")
_STILL = re.compile(r"\b(?:but|however|instead|rather|guess|estimate|likely|probably|until|only|first|closest)\b")
_THE_EVENT = wording("the_event")
_THIS_ONE = re.compile(r"match(?:es|ing) the|(?<!not )the (?:queried|requested|target) ")
_AN_ASIDE = wording("an_aside")


def before(text: str, mention: Mention, limit: int = 0) -> str:
    return text[max(mention.first - _LOOK_BACK, limit) : mention.first]


def denied(text: str, first: Mention, last: Mention) -> bool:
    """Whether the text gives these times as where the event is not, as an example, or as the video's own."""
    clause = _CLAUSE.split(before(text, first))[-1]
    return bool(DENIED.search(clause) or _ABOUT_THE_VIDEO.search(clause) or _DENIED_AFTER.match(text, last.last))


def rank(text: str, first: Mention, last: Mention, labelled: bool, absent: bool) -> int | None:
    """How plainly a span is given as the answer, or None if it is not. `absent`: the text denies the event."""
    lead = before(text, first)
    sentence, clause = re.split(r"[.!?]\s|\n\n", lead)[-1], _CLAUSE.split(lead)[-1]
    sequel = _CLAUSE.split(text[last.last : last.last + 100])[0]
    bare, named = not (first.unit or last.unit), bool(_THE_EVENT.search(clause) or _THIS_ONE.search(sequel))
    if denied(text, first, last) or _DISMISSED.match(text, last.last) or (not labelled and _A_MEASURE.search(clause)):
        return None
    if absent and not (labelled or named or _STILL.search(sentence)):
        return None
    counts = bare and not labelled and bool(_A_COUNT.match(text, last.last))
    if counts and (_PLURAL.match(text, last.last) or not re.search(r"(?:from|between|at|:|^) ?$", clause)):
        return None
    return (
        2 * labelled
        + 2 * named
        + (not bare)
        - 3 * bool(_AN_ASIDE.search(clause) or re.match("although [^,]*$", sentence))
        - counts
    )
