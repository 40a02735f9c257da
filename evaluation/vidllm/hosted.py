"""Any OpenAI-compatible endpoint."""

import json
import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import openai

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Model, Unanswered
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.scoring.predictions import FILTERED, Prediction
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.privacy import public_endpoint, secrets_in, texts_in
from svlta.generation.video.frames import jpeg

_OPENAI = "https://api.openai.com/v1"
_HOPELESS = (openai.AuthenticationError, openai.PermissionDeniedError, openai.NotFoundError)
# Servers spell their `finish_reason` in many ways.
_GAVE_UP = ("abort", "error", "cancel", "fail", "timeout", "insufficient")
_CUT_OFF = ("length", "max_tokens", "repetition")
_MIN_SECRET = 6  # characters; hiding anything shorter would garble a message


class HostedModel(Model):
    def __init__(self, choice: ModelChoice, asking: Asking) -> None:
        self.concurrency = choice.concurrency
        self._name = choice.model.removeprefix("openai:")
        self._retries = choice.retries
        usual = os.environ.get("OPENAI_BASE_URL") or _OPENAI
        url = choice.base_url or usual
        try:
            origin = _origin(url)
            extra = dict(json.loads(choice.request))
        except (ValueError, TypeError):
            raise SVLTAError(
                "--base-url must be an address such as http://localhost:8000/v1, and --request a JSON object."
            ) from None
        if not self._name:
            raise SVLTAError("Expected --model openai:NAME.")
        is_openai = origin == _origin(_OPENAI)
        # A local port may be a tunnel to anywhere, so OpenAI's settings go only where the user has pointed them.
        is_usual = is_openai or url.rstrip("/") == usual.rstrip("/")
        key = _key(choice.key_env or ("OPENAI_API_KEY" if is_usual else ""), needed=is_openai or bool(choice.key_env))
        with nullcontext() if is_usual else _openai_settings_hidden():
            self._client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=choice.retries)
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        request = {"temperature": 0, limit: asking.max_new_tokens} | extra
        self._request = {name: value for name, value in request.items() if value is not None}
        self._key = key
        self._secrets = [key, *secrets_in(url), *texts_in(self._request)]
        self._endpoint = public_endpoint(url)
        self._reached = False
        self.identity = {"route": "openai", "name": self._name, "endpoint": self._endpoint, "request": self._request}

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        # An endpoint never learns a frame's time but from the text.
        content = question.with_times(lambda frame: {"type": "image_url", "image_url": {"url": _data_url(frame)}})
        for _ in range(1 + self._retries):
            try:
                reply = self._send([{"role": "user", "content": content}])
                finish = str(reply.choices[0].finish_reason).lower()
                if not any(word in finish for word in _GAVE_UP):
                    return self._prediction(question, reply, finish)
            except (AttributeError, LookupError, TypeError, json.JSONDecodeError):
                raise Unanswered("the reply was not a chat completion") from None
        raise Unanswered(f"the server gave up on its reply, with {finish[:40]!r}")

    def _send(self, messages: Any) -> Any:
        try:
            reply = self._client.chat.completions.create(model=self._name, messages=messages, extra_body=self._request)
        except _HOPELESS as error:
            hint = "Check the model's name, --base-url, and the key (--key-env names its variable)."
            raise SVLTAError(f"{self._endpoint} refused: {self._told(error)}. {hint}") from None
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ == "ConnectError" and not self._reached:
                raise SVLTAError(f"Nothing answers at {self._endpoint}. Is the server running?") from None
            raise Unanswered(f"the reply broke off: {self._told(error.__cause__ or error)}") from None
        except openai.APIError as error:
            self._reached = True
            raise Unanswered(self._told(error)) from None
        self._reached = True
        return reply

    def _prediction(self, question: Question, reply: Any, finish: str) -> Prediction:
        if "filter" in finish:
            return question.said("", why_empty=FILTERED, served_by=reply.model)
        message = reply.choices[0].message
        text = _hidden(_text_of(message.content) or message.refusal or "", [self._key])
        reasoned = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
        cut_off = any(word in finish for word in _CUT_OFF)
        return question.said(text, cut_off, "with reasoning only" if reasoned else None, reply.model)

    def _told(self, error: BaseException) -> str:
        return _hidden(str(error) or type(error).__name__, self._secrets)[:300]


def _origin(url: str) -> tuple[str, str, int | None]:
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ValueError
    return address.scheme, address.hostname, address.port


def _key(variable: str, needed: bool) -> str:
    key = os.environ.get(variable, "").strip()
    if needed and not key:
        # What was given for a variable's name may be the key itself.
        name = variable if variable.isupper() else "that --key-env names"
        raise SVLTAError(f"Put the key in the environment variable {name}.")
    return key


@contextmanager
def _openai_settings_hidden() -> Iterator[None]:
    """The client reads an organisation, a project and headers from the environment, and sends them to any host."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _hidden(text: str, secrets: list[str]) -> str:
    """Some servers quote the request back."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _MIN_SECRET:
            text = text.replace(secret, "[hidden]")
    return text


def _text_of(content: Any) -> str:
    """Some servers give a list of parts, with the reasoning in parts of its own."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _data_url(frame: Any) -> str:
    return "data:image/jpeg;base64," + b64encode(jpeg(frame)).decode()
