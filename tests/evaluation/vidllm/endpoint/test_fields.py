"""The temperature and the token limit, where a server refuses them or a model needs room to reason."""

import json
import threading

import pytest
from fakes.endpoint import completion, error, with_usage
from fakes.hosted import ask, hosted, stop_of

from svlta.evaluation.asking.questions import Asking

NO_TEMPERATURE = error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
THINKING = completion(None, "length", reasoning_content="Perhaps")


def test_a_refused_temperature_is_dropped_and_recorded_and_the_run_resumes(evaluate_endpoint, server, tmp_path):
    together = threading.Barrier(2, timeout=20)

    def script(number):
        if number <= 2:
            together.wait()
        return NO_TEMPERATURE if "temperature" in server.requests[number - 1] else completion()

    server.script = script
    evaluate_endpoint(retries=0)
    running = evaluate_endpoint(limit=7).running
    assert (running["kept"], running["adjusted"]) == (6, {"temperature was dropped because the server refused it": 7})
    for name in ("result.json", "report.html"):
        assert "temperature was dropped" in (tmp_path / "run" / name).read_text()
    assert {request["max_tokens"] for request in server.requests} == {1024}


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Invalid value", param="temperature"),
        error(400, "`temperature` is not supported. Allowed: max_tokens"),
        (422, {"error": "Input validation error: `temperature` must be strictly positive"}),
        (422, {"detail": [{"loc": ["body", "temperature"], "msg": "Extra inputs are not permitted"}]}),
    ],
)
def test_only_our_own_temperature_is_dropped(server, fault):
    server.replies(lambda request: fault if "temperature" in request else completion())
    assert ask(hosted(server)).adjusted == ["temperature was dropped because the server refused it"]
    assert "refused" in stop_of(ask, hosted(server, request='{"temperature": 0}'))
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("own", "refused", "taken"),
    [
        ({}, "max_tokens", {"max_completion_tokens": 1024}),
        ({"max_tokens": 50}, "max_tokens", {"max_completion_tokens": 50}),
        ({"max_completion_tokens": 50}, "max_tokens", {"max_completion_tokens": 50}),
        ({"max_tokens": None, "max_completion_tokens": 50}, "max_completion_tokens", {"max_tokens": 50}),
    ],
)
def test_the_token_limit_is_renamed(server, own, refused, taken):
    fault = error(400, f"Unsupported parameter: '{refused}'. Allowed: temperature")
    server.replies(lambda request: fault if refused in request else completion())
    assert len(ask(hosted(server, request=json.dumps(own))).adjusted) == 1
    assert server.requests[1].items() >= taken.items()


def test_the_token_limit_is_never_dropped(server):
    server.script = lambda number: error(400, "max_tokens and max_completion_tokens are not supported")
    assert "not supported" in stop_of(ask, hosted(server))
    assert [request.get("max_completion_tokens") for request in server.requests] == [None, 1024]


@pytest.mark.parametrize(
    "thinking",
    [
        THINKING,
        completion("<think>Perhaps", "length"),
        with_usage(completion("From", "length"), completion_tokens_details={"reasoning_tokens": 1023}),
        with_usage((200, {"choices": [{"finish_reason": "length"}]}), prompt_tokens=9, total_tokens=1033),
    ],
)
def test_reasoning_gets_room_for_the_rest_of_the_run(server, thinking):
    server.replies(lambda request: thinking if request["max_tokens"] < 5000 else completion())
    model = hosted(server)
    for _ in range(2):
        assert ask(model).adjusted == ["the token limit was raised to 16384 to leave room for reasoning"]
    assert [request["max_tokens"] for request in server.requests] == [1024, 4096, 16384, 16384]


def test_a_users_limit_is_never_raised(server):
    server.script = lambda number: THINKING
    assert ask(hosted(server, asking=Asking(max_new_tokens=1024))).cut_off
    assert ask(hosted(server, request='{"max_tokens": 50}')).cut_off
    assert [request["max_tokens"] for request in server.requests] == [1024, 50]


def test_a_raised_limit_that_the_server_refuses_is_lowered_again(server):
    too_large = error(400, "max_tokens is too large")
    server.replies(lambda request: too_large if request["max_tokens"] > 5000 else THINKING)
    assert ask(hosted(server)).cut_off
    assert [request["max_tokens"] for request in server.requests] == [1024, 4096, 16384, 4096]
