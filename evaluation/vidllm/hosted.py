"""Any OpenAI-compatible endpoint."""

import json
import os
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

import openai

from evaluation.predictions import Prediction
from evaluation.questions import Asking, Model, Question, Unanswered
from evaluation.vidllm.routes import Choice
from generation.errors import SVLTAError
from generation.frames import jpeg

_USUAL_KEY = "OPENAI_API_KEY"
_OPENAI = "api.openai.com"
# Where the usual key may go unasked. Any other host gets only the key that --key-env names.
_TRUSTED = (_OPENAI, "localhost", "127.0.0.1", "::1")
_HOPELESS = (openai.AuthenticationError, openai.PermissionDeniedError, openai.NotFoundError)


class HostedModel(Model):
    def __init__(self, choice: Choice, asking: Asking) -> None:
        self._name, self.concurrency = choice.model.removeprefix("openai:"), choice.concurrency
        url = choice.base_url or os.environ.get("OPENAI_BASE_URL") or f"https://{_OPENAI}/v1"
        try:
            address = urlsplit(url)
            host, _ = address.hostname, address.port
            extra = dict(json.loads(choice.request))
        except (ValueError, TypeError):
            raise SVLTAError(
                "--base-url must be an address such as http://localhost:8000/v1, and --request a JSON object."
            ) from None
        if address.scheme not in ("http", "https") or not host or not self._name:
            raise SVLTAError("Expected --model openai:NAME, and a --base-url that starts with http:// or https://.")
        key_env = choice.key_env or (_USUAL_KEY if host in _TRUSTED or not choice.base_url else "")
        key = os.environ.get(key_env, "").strip()
        if not key and (choice.key_env or host == _OPENAI):
            raise SVLTAError(
                "Put the key in the environment variable "
                f"{'that --key-env names' if not key_env.isupper() else key_env}."
            )
        self._secrets = [secret for secret in (key, address.password, address.query) if secret]
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=choice.retries)
        limit = "max_completion_tokens" if host == _OPENAI else "max_tokens"
        request = {"temperature": 0, limit: asking.max_new_tokens} | extra
        self._request = {name: value for name, value in request.items() if value is not None}
        self._endpoint = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path.rstrip('/')}"
        self.identity = {"route": "openai", "name": self._name, "endpoint": self._endpoint, "request": self._request}
        self._reached = False

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        # An endpoint never learns a frame's time but from the text.
        content = question.with_times(lambda frame: {"type": "image_url", "image_url": {"url": _data_url(frame)}})
        messages: Any = [{"role": "user", "content": content}]
        try:
            reply = self._client.chat.completions.create(model=self._name, messages=messages, extra_body=self._request)
            self._reached = True
            (first, *_) = reply.choices
            answer = question.said(
                first.message.content or first.message.refusal or "", first.finish_reason == "length"
            )
        except _HOPELESS as error:
            hint = "Check the model's name, --base-url, and the key (--key-env names its variable)."
            raise SVLTAError(f"{self._endpoint} refused: {self._told(error)}. {hint}") from None
        except openai.APIError as error:
            if type(error) is openai.APIConnectionError and not self._reached:
                raise SVLTAError(f"Nothing answers at {self._endpoint}. Is the server running?") from None
            self._reached = True
            raise Unanswered(self._told(error)) from None
        except (AttributeError, TypeError, ValueError):
            raise Unanswered("the reply was not a chat completion") from None
        if first.finish_reason == "error":
            raise Unanswered("the server gave up on its reply")
        return answer.model_copy(update={"served_by": str(reply.model)})

    def _told(self, error: Exception) -> str:
        """Some servers quote the key back."""
        message = str(error)
        for secret in self._secrets:
            message = message.replace(secret, "[hidden]")
        return message[:300]


def _data_url(frame: Any) -> str:
    return "data:image/jpeg;base64," + b64encode(jpeg(frame)).decode()
