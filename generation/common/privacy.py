"""What a run may record of a model: enough to tell it from another, and no key, token or local path."""

import json
import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from svlta.generation.common.files import digest

_A_PATH = re.compile(r"[/~\\]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|\w+://")
_A_COMMON_SEGMENT = re.compile(r"|api|openai|v\d(?:alpha|beta)?")
_A_CREDENTIAL = re.compile(r"key$|^token$|(?:access|api|auth|bearer|hf|session).?token|secret|passw|auth|credential")
# Fields that hold a word from a short list. Any other text in a request might be private.
_PLAIN_FIELDS = ("reasoning_effort", "effort", "verbosity", "service_tier", "type", "detail", "video_backend")
_HIDDEN = "hidden"
_MIN_SECRET = 6  # characters; hiding anything shorter would garble a message


def public_model(identity: dict[str, Any]) -> dict[str, Any]:
    """Applying it again changes nothing, so it also serves for records that are read back."""
    public = {name: without_folders(value) for name, value in identity.items()}
    if isinstance(identity.get("endpoint"), str):
        public["endpoint"] = public_endpoint(identity["endpoint"])
    if "request" in identity:
        public["request"] = _public_field("request", identity["request"])
    return public


def without_folders(value: Any) -> Any:
    """Each path in it becomes its last name, with a hash that tells it from others of that name."""
    if isinstance(value, dict):
        return {name: without_folders(own) for name, own in value.items()}
    if isinstance(value, list):
        return [without_folders(own) for own in value]
    if isinstance(value, str) and _A_PATH.match(value):
        return f"{PureWindowsPath(value.partition('?')[0]).name} ({digest(value)[:6]})"
    return value


def public_endpoint(url: str) -> str:
    address = urlsplit(url)
    segments = address.path.rstrip("/").split("/")
    path = "/".join(segment if _A_COMMON_SEGMENT.fullmatch(segment) else _hidden(segment) for segment in segments)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{path}"


def texts_in(value: Any, name: str = "") -> list[str]:
    """What a server might quote back from a request's fields, and a run does not record."""
    if isinstance(value, dict):
        return [text for field, own in value.items() for text in texts_in(own, field)]
    if isinstance(value, list):
        return [text for own in value for text in texts_in(own, name)]
    return [str(value)] if _public_field(name, value) != value else []


def secrets_in(url: str) -> list[str]:
    address = urlsplit(url)
    segments = [segment for segment in address.path.split("/") if not _A_COMMON_SEGMENT.fullmatch(segment)]
    values = [pair.rpartition("=")[2] for pair in address.query.split("&")]
    return [secret for secret in (address.username, address.password, *segments, *values) if secret]


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Each is hidden as it stands, and as JSON would quote it."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _MIN_SECRET:
            text = text.replace(secret, "[hidden]").replace(json.dumps(secret)[1:-1], "[hidden]")
    return text


def _public_field(name: str, value: Any) -> Any:
    if _A_CREDENTIAL.search(name.lower()):
        # Without a hash: a new key changes no answer, so the run may resume with one.
        return _HIDDEN
    if isinstance(value, dict):
        return {field: _public_field(field, own) for field, own in value.items()}
    if isinstance(value, list):
        return [_public_field(name, own) for own in value]
    if not isinstance(value, str) or (name in _PLAIN_FIELDS and re.fullmatch(r"[a-z_]{1,16}", value)):
        return value
    return _hidden(value)


def _hidden(text: str) -> str:
    return text if re.fullmatch(rf"{_HIDDEN}-[0-9a-f]{{8}}", text) else f"{_HIDDEN}-{digest(ascii(text))[:8]}"
