"""What the words round a span say of it: that it is the answer, an aside, or where the event is not."""

import re

from evaluation.vidllm.mentions import Mention

VIDEO = r"(?:video|clip|footage|recording)"
_LOOK_BACK = 160  # characters before a time that can bear on it

_CLAUSE = re.compile(r"[.!?;]\s|\n|\b(?:but|however|instead|rather|although|though|yet)\b")
DENIED = re.compile(
    r"(?:\bnot|n't|\bnever|\bcannot|\bunable to) (?:\w{1,12} ){0,2}?(?:appear|happen|occur|take place|see\b|seen"
    r"|visible|show|present|find|found|contain|perform|observe|detect|locate)"
    r"|\bnot (?:from|between|at|in|during)?\b ?$|\bno (?:such|sign|evidence|instance|event|one|1)\b|\bnothing\b"
    r"|\bno(?:body|ne of)\b|\babsent\b|(?:\bis not|\bisn\'t) (?:the|it|in|at|from)\b|\b(?:reviewed|analy[sz]ed"
    r"|provided)\b[^a-z]{0,4}$"
    r"|\bnowhere\b|\bfor example\b|\be\.g\.|\bsuch as\b|\bformat\b"
)
_ABOUT_THE_VIDEO = re.compile(
    rf"(?:^|\b(?:the|this|a|total|entire|whole|provided) ){VIDEO}(?:'s)?[ _](?:itself |only )?(?:is|was|lasts|runs"
    rf"|spans|covers|ranges|goes|duration|length|has a)\b[^,]{{0,40}}$"
    rf"|\b(?:total (?:duration|length)|(?:duration|length) of the {VIDEO})[^,]{{0,20}}$|\b(?:sampled|taken"
    rf"|extracted) (?:uniformly |evenly )?(?:at|from|between|every)[^a-z]{{0,60}}$"
)
_DENIED_AFTER = re.compile(
    r",? (?:[a-z]{1,12} ){0,4}(?:does not|doesn't|is not|isn't|nothing) (?:appear|happen|occur|visible|shown)"
)
# A length, a margin of error or the range of the frames, which are not when the event happens.
_A_MEASURE = re.compile(
    r"\b(?:last(?:s|ed|ing)|takes?|took|off by|accurate to|margin of(?: error)?|error of|every|aged?|covering|spanning"
    r"|checked|searched|scanned|reviewed|watched the)\b"
    rf"(?: (?:for|only|about|around|roughly|approximately|of|all|the|entire|whole|full|frames|{VIDEO})\b"
    rf"|(?<=[egd]) from|(?<=video) from){{0,5}} $"
)
_A_COUNT = re.compile(
    r" (?!(?:and|or|in|of|on|at|as|is|he|she|the|when|where|while|during|with|which|respectively|then)\b)[a-z]"
)
_PLURAL = re.compile(r" (?!(?:is|was|as|his|this|shows|contains|covers|seems|appears|matches)\b)[a-z]{2,20}s\b")
# "Is it 5 to 12? No, he is only standing."
_DISMISSED = re.compile(r"[a-z ]{0,12}(?:\?\s\w|[.,!]{1,3} (?:no|nope|wait)\b[,.])")
ABSENT = re.compile(
    r"\"\w{1,12}\": ?(?:false|null)|\bis not in the|"
    r"\bthere is no (?!doubt|audio|sound|time)|\bno (?:moment|point|scene|sign|such|instance|evidence)\b|\bnot enough\b"
    r"|(?:\bnot|n't|\bcannot|\bunable to) (?:\w{1,12} )?(?:appear|happen|occur|take place|find|locate|see\b|shown"
    r"|present)|\bnever\b"
)
_STILL = re.compile(r"\b(?:but|however|instead|rather|guess|estimate|likely|probably|until|only|first|closest)\b")
_THE_EVENT = re.compile(
    r"\b(?:(?:the|this|that|queried|requested|described|target|actual|specific) (?:\w{1,12} )?(?:event|action|moment"
    r"|activity|segment|interval|period)"
    r"|you asked|in question|occur|happen|it appears|takes? place|time ?(?:range|period|span|frame|stamps?)|relevant"
    r"|\"(?:time"
    r"|span|range|window)s?\")"
)
_THIS_ONE = re.compile(r"match(?:es|ing) the|(?<!not )the (?:queried|requested|target) ")
_AN_ASIDE = re.compile(
    rf"\b(?:{VIDEO} (?:opens|starts|begins|ends|closes)|most of the {VIDEO}|before (?:that|this|then)|after (?:that"
    r"|this)|afterwards?|earlier|later|previously"
    r"|although|initially|at first|i thought|might seem|again|also|second time|merely|only (?:walk|stand|sit))\b"
)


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
