"""Predictions from the replies that lmms-eval collects, and from its samples log."""

from collections.abc import Mapping
from typing import Any

from svlta.generation.common.errors import SVLTAError

QUESTION = "svlta"
"""The log leaves out a sample's row, so our tasks note under this key which question was asked."""
FAILED = "after a failed request"

_ABOUT_THE_QUESTION = ("id", "asked", "unit", "n_frames")
# lmms-eval gives these in place of a reply. An error's text follows, whose numbers are no span.
_FAULTS = ("[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")


def from_reply(question: Mapping[str, Any], reply: str) -> dict[str, Any]:
    record = {name: question[name] for name in _ABOUT_THE_QUESTION if name in question}
    if reply.startswith(_FAULTS):
        return record | {"answer": "", "why_empty": FAILED}
    if not reply.strip():
        return record | {"answer": "", "why_empty": "with no reason given"}
    return record | {"answer": reply}


def is_sample(record: Mapping[str, Any]) -> bool:
    return "doc_id" in record and "filtered_resps" in record


def from_sample(sample: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Only the reply is taken. The sample's `target` and scores come from the labels."""
    question = sample.get(QUESTION)
    if not isinstance(question, Mapping):
        raise SVLTAError(f"{where}: this sample of lmms-eval is not from a task that `svlta lmms-eval` wrote.")
    match sample["filtered_resps"]:
        case str(reply) | [str(reply)]:
            return from_reply(question, reply)
    raise SVLTAError(f"{where}: expected the text of one reply in `filtered_resps`.")
