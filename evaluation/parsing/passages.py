"""Which part of a reply is its answer: not its reasoning, and not what the token limit left unfinished."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from svlta.evaluation.parsing.wording import wording

MAX_OPENING = 600  # characters in which a cut-off reply must have given its answer

_REASONING = r"(?:think(?:ing)?|thought|reason(?:ing)?|analysis|scratchpad|reflection)"
OPENS_REASONING = re.compile(
    rf"[<\[◁]{_REASONING}[>\]▷]|<\|begin_of_thought\|>|<\|channel\|>analysis|<\|channel>thought"
)
_CLOSES = re.compile(rf"[<\[◁]/{_REASONING}[>\]▷]|<\|end_of_thought\|>|<\|channel\|>final|<channel\|>")
_UNSAID = re.compile(rf'~~[^~]{{1,200}}~~|"(?:{_REASONING}|explanation|rationale)": ?"[^"]{{0,2000}}"')
_TAG_OPENS = re.compile(r"<(?:(?:final_)?answer|conclusion)>|<\|begin_of_(?:box|solution)\|>|\\boxed\{")
_TAG_CLOSES = re.compile(r"</(?:(?:final_)?answer|conclusion)>|<\|end_of_(?:box|solution)\|>|\}(?=\.?\s*$)")
_GIVES_THE_ANSWER = wording("gives_the_answer")
_CORRECTS = wording("corrects")
_NARRATES_ON = wording("narrates_on")
_DRAFTS = wording("drafts")
# A full stop that ends the text after a digit may be the point of "12.5".
_FINISHED = re.compile(r"[.!?](?=\s)|(?<=[^\d.])[.!?]$|(?<=[^\n:])\n|</\w{1,24}>")
_OPENS_AS_JSON = re.compile(r"(?:json)?\s{0,9}(?:\[\s{0,9})?\{|(?:json)?\s{0,9}\[")
_AWAITS_AN_END = re.compile(r"[\s-]{0,9}(?:it |he |she |the \w{1,12} )?(?:end|finish|stop)")


class Passage(NamedTuple):
    text: str
    only_if_plain: bool = False
    """Whether a span counts only if it is plainly the answer, since more might have followed."""


def passages(reply: str) -> Iterator[Passage]:
    """Where to look in a `folded` reply, best first. An answer tag leaves nowhere else to look."""
    text = without_reasoning(reply)
    if tags := _tagged(text):
        yield Passage(tags[-1][0])
        return
    for marker in (_GIVES_THE_ANSWER, _CORRECTS):
        *earlier, last = marker.split(text)
        if earlier:
            yield Passage(last.lstrip(" :,\n"))
    yield Passage(text)


def finished_passages(reply: str) -> Iterator[Passage]:
    """Likewise for a reply that was cut off: only what was finished, and not taken back."""
    text = without_reasoning(reply)
    if tags := _tagged(text):
        answer, sequel = tags[-1] if tags[-1][1] is not None else tags[0]
        if sequel is not None and not _CORRECTS.search(sequel):
            yield Passage(answer)
    elif _OPENS_AS_JSON.match(text):
        yield from _closed_json(text)
    elif _CLOSES.search(reply):
        yield from _after_reasoning(text)
    else:
        yield from _opening(text)


def without_reasoning(text: str) -> str:
    *earlier, rest = _CLOSES.split(_UNSAID.sub("", text))
    # A chat template may open the block itself, so text before a closing tag with no opening one is reasoning too.
    kept = [parts[0] for part in earlier if len(parts := OPENS_REASONING.split(part, maxsplit=1)) > 1]
    rest, *unclosed = OPENS_REASONING.split(rest, maxsplit=1)
    return "\n".join([*kept, rest, *map(_closing_answer, unclosed)]).lstrip()


def _closing_answer(unclosed_reasoning: str) -> str:
    """A model may forget to close its reasoning. An answer tag that is closed and ends the reply is then no draft."""
    tags = _tagged(unclosed_reasoning)
    answer, sequel = tags[-1] if tags else ("", None)
    return f"<answer>{answer}</answer>" if sequel is not None and not sequel.strip(" .\n") else ""


def _tagged(text: str) -> list[tuple[str, str | None]]:
    """What each answer tag holds, with what follows it; None for that if it is not closed. Empty tags are left out."""
    tags: list[tuple[str, str | None]] = []
    for part in _TAG_OPENS.split(text)[1:]:
        answer, *sequel = _TAG_CLOSES.split(part, maxsplit=1)
        if answer.strip():
            tags.append((answer.strip(), sequel[0] if sequel else None))
    return tags


def _closed_json(text: str) -> Iterator[Passage]:
    """The JSON that opens the text. A list that was cut gives its closed objects, of which the rest is unknown."""
    depth = 0
    for bracket in re.finditer(r"[\[\]{}]", text):
        depth += 1 if bracket[0] in "[{" else -1
        if depth == 0:
            if not _CORRECTS.search(text, bracket.end()):
                yield Passage(text[: bracket.end()], only_if_plain=True)
            return
    yield Passage(text[: text.rfind("}") + 1], only_if_plain=True)


def _after_reasoning(text: str) -> Iterator[Passage]:
    end = max((match.end() for match in _FINISHED.finditer(text)), default=0)
    finished, unfinished = text[:end], text[end:]
    if not _CORRECTS.search(text, max(end - 2, 0)):
        more_was_coming = bool(_NARRATES_ON.search(unfinished))
        yield from (Passage(passage.text, more_was_coming) for passage in passages(finished))


def _opening(text: str) -> Iterator[Passage]:
    """The first sentence or line, with the next if that gives the end."""
    for match in _FINISHED.finditer(text):
        if match.end() > MAX_OPENING:
            return
        if not _AWAITS_AN_END.match(text, match.end()):
            opening = text[: match.end()]
            if not _DRAFTS.search(opening) and not _CORRECTS.search(text):
                yield Passage(opening, only_if_plain=True)
            return
