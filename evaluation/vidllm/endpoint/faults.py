"""What a server's error means: whether it will pass, and what it is about."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_PASSING_STATUSES = (408, 409, 425, 429, 499)
_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|maximum (?:model|context)|(?:prompt|input) is too long|request too large"
)
_NO_QUOTA = re.compile(
    r"insufficient.(?:quota|balance|credit|funds)|billing|exceeded.(?:your.)?(?:\w+.)?quota|out of (?:credit|quota)"
    r"|quota.(?:is |has been )?(?:exceeded|exhausted)|credit balance|spend(?:ing)?.limit"
)
# Gemini words a limit a minute as it does an empty account, but also says how long to wait.
_SHORT_WAIT = re.compile(r"per.?(?:min|sec)|(?:retry|try again) (?:in|after) \d|retrydelay")
_DAILY = re.compile(r"per.?day")
_POLICY = re.compile(
    r"content.?(?:filter|policy|management|moderation|exists risk)|policy.?violation|usage polic|responsible.?ai"
    r"|safety.(?:system|filter|polic|reason|violation)|\"safety\"|moderation|(?:prohibited|inappropriate).content"
    r"|data.?inspection|flagged|block.?reason"
)
_UNKNOWN_FIELD = re.compile(
    r"unsupported|unknown|unrecogni[sz]ed|unexpected|deprecated|instead|extra.(?:inputs|fields|forbidden)"
    r"|not (?:a )?(?:support|permit|allow|accept|recogni|compatible)|n't support|no longer|same time|additional prop"
)
_BAD_VALUE = re.compile(r"too (?:large|high|big)|at most|exceed|(?:less|greater) than|range|must be (?:between|<)")
_THE_ACCOUNT = re.compile(r"account|api.key|suspended|terminated")
_ECHOES = ("input", "request", "body")


@dataclass(eq=False)
class Fault(Exception):
    """An error that the server answered with."""

    status: int
    words: str
    """The server's own message, with no secret in it."""
    details: str = field(repr=False)
    """All of its error in lower case, with the codes. It may hold secrets, so it is only for matching."""

    def __str__(self) -> str:
        return f"{self.words} (HTTP {self.status})"

    @property
    def will_pass(self) -> bool:
        if self.is_too_long or self.is_out_of_quota:
            return False
        return self.status in _PASSING_STATUSES or self.status >= 500

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or self.mentions(_TOO_LONG)

    @property
    def is_out_of_quota(self) -> bool:
        if self.status != 429:
            return self.status == 402
        return self.mentions(_NO_QUOTA) and (self.mentions(_DAILY) or not self.mentions(_SHORT_WAIT))

    @property
    def is_filter(self) -> bool:
        """Whether a content policy turned down this one question."""
        if self.mentions(_UNKNOWN_FIELD) or self.mentions(_THE_ACCOUNT):
            return False
        return self.status in (400, 403, 422, 451) and self.mentions(_POLICY)

    @property
    def is_bad_request(self) -> bool:
        return self.status in (400, 422)

    def disowns(self, name: str) -> bool:
        """Whether the server takes no field of this name, whatever its value."""
        if self.is_too_long or self.mentions(_BAD_VALUE):
            return False
        return self.is_bad_request and name in self.details and self.mentions(_UNKNOWN_FIELD)

    def asks_for(self, name: str) -> bool:
        return self.is_bad_request and self.mentions(rf"(?:use|requires|expected)\W+{name}|{name}\W+is required")

    def mentions(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(re.search(pattern, self.details))


def message_in(body: Any) -> str:
    """The sentence that an error is meant to show, or else all of it."""
    if isinstance(body, list) and len(body) == 1:
        return message_in(body[0])
    # A router's own message says only that its provider failed. The provider's is in the metadata.
    if isinstance(body, dict) and not body.get("metadata"):
        for name in ("message", "error", "detail"):
            if body.get(name):
                return message_in(body[name])
    return as_text(body) if body else ""


def as_text(body: Any) -> str:
    return body if isinstance(body, str) else json.dumps(_without_echoes(body), ensure_ascii=False)


def _without_echoes(body: Any) -> Any:
    """A validation error may quote the whole request, and would then seem to be about every field."""
    if isinstance(body, dict):
        return {name: _without_echoes(value) for name, value in body.items() if name not in _ECHOES}
    if isinstance(body, list):
        return [_without_echoes(value) for value in body]
    return body
