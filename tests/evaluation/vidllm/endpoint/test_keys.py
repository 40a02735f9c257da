"""Keys go only where the user has pointed them, and are never shown or stored."""

import json

import pytest
from fakes.endpoint import KEY, completion, error
from fakes.hosted import ask, everything_written, hosted, stop_of

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.routes import PRESETS, resolve
from svlta.evaluation.vidllm.hosted import HostedModel

GOOGLE = PRESETS["gemini-1.5-pro"]["base_url"]


def test_a_wrong_key_stops_at_once_and_is_never_shown(evaluate_endpoint, server, tmp_path):
    server.script = lambda number: error(401, f"Bad key {KEY}")
    assert "Bad key [hidden]" in stop_of(evaluate_endpoint, key_env="MY_KEY", limit=100)
    assert len(server.requests) <= 8
    assert KEY.encode() not in everything_written(tmp_path)


@pytest.mark.parametrize(
    ("given", "base_url", "key_env"),
    [
        ({"model": "openai:gemini-next"}, GOOGLE, "GEMINI_API_KEY"),
        ({"model": "openai:gemini-next", "key_env": "MINE"}, GOOGLE, "MINE"),
        ({"model": "openai:other", "key_env": "GEMINI_API_KEY"}, GOOGLE, "GEMINI_API_KEY"),
        ({"model": "openai:other"}, None, None),
        ({"model": "openai:gemini-next", "base_url": "http://localhost:1/v1"}, "http://localhost:1/v1", None),
        ({"model": "org/local"}, None, None),
        ({"model": print}, None, None),
    ],
)
def test_a_preset_gives_any_model_its_settings_but_not_its_provider(given, base_url, key_env):
    choice, asking = resolve(given, "gemini-1.5-pro")
    assert (choice.base_url, choice.key_env, asking.fps, asking.frames) == (base_url, key_env, 1, 600)


def test_a_preset_does_not_guess_where_a_key_goes():
    assert "--base-url" in stop_of(resolve, {"model": "openai:other", "key_env": "MINE"}, "gemini-1.5-pro")


def test_a_retired_default_asks_for_a_model(evaluate_endpoint, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    assert "is retired. Add --model" in stop_of(evaluate_endpoint, preset="gemini-1.5-pro", model=None, base_url=None)


def test_openais_settings_go_only_where_the_user_has_pointed_them(server, monkeypatch):
    settings = {"API_KEY": "sk-mine", "ORG_ID": "org-mine", "CUSTOM_HEADERS": "X-Token: mine"}
    for name, value in settings.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    ask(hosted(server))
    ask(hosted(server, key_env="OPENAI_API_KEY"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
    ask(HostedModel(ModelChoice("openai:m"), Asking()))
    ask(hosted(server, "/elsewhere/v1"))
    unnamed, named, usual, elsewhere = (request["headers"] for request in server.requests)
    assert [headers.count("mine") for headers in (unnamed, named, elsewhere)] == [0, 1, 0]
    # Only newer clients read the custom headers.
    assert "sk-mine" in usual and "org-mine" in usual


def test_no_secret_or_path_reaches_the_run_or_a_message(evaluate_endpoint, server, tmp_path):
    server.script = lambda number: completion(model="/home/private/checkpoint-9")
    url = f"http://user:private-1@127.0.0.1:{server.server_port}/private-2/v1?token=private-3"
    request = {"api_key": "private-4", "metadata": {"who": ["private-5"]}, "reasoning_effort": "low", "top_p": 0.5}
    options = {"model": "openai:/home/private/m", "base_url": url}
    result = evaluate_endpoint(**options, request=request)
    assert b"private" not in everything_written(tmp_path)
    assert server.requests[0].items() >= request.items()
    assert result.protocol["model"]["request"].items() >= {"reasoning_effort": "low", "top_p": 0.5}.items()
    assert evaluate_endpoint(**options, request=request | {"api_key": "new"}).running["asked"] == 0
    assert "given otherwise" in stop_of(evaluate_endpoint, **options, request=request | {"metadata": {"who": ["b"]}})
    server.script = lambda number: (404, {"error": f"No {url} for {json.dumps(request)}"})
    assert "private" not in stop_of(evaluate_endpoint, **options, request=request, limit=7)
