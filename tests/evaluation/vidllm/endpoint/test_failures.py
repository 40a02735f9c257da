"""Which of an endpoint's failures are asked again, which stop the run, and which are answers."""

import pytest
from conftest import free_port
from fakes.endpoint import TORN, completion, error
from fakes.hosted import ask, hosted, stop_of

from svlta.evaluation.asking.model import Unanswered
from svlta.evaluation.scoring.predictions import FILTERED


def test_a_failed_request_is_asked_again_and_never_scored(evaluate_endpoint, server, tmp_path):
    faults = {1: (429, {}), 3: (500, {}), 4: (408, {}), 5: (200, {"choices": []})}
    server.script = lambda number: faults.get(number, completion())
    assert "2 of 6 questions got no answer" in stop_of(evaluate_endpoint, concurrency=1, retries=1)
    assert not (tmp_path / "run/result.json").exists()
    before = len(server.requests)
    assert evaluate_endpoint().running["kept"] == 4
    assert len(server.requests) == before + 2


@pytest.mark.parametrize(
    "fault",
    [
        (409, {}),
        error(429, "You exceeded your current quota, please check your plan and billing details. Please retry in 3s."),
        error(429, "Resource has been exhausted (e.g. check quota)."),
        error(200, "The provider is overloaded", code=502),
        error(500, "Cannot set the temperature"),
    ],
)
def test_a_passing_fault_is_retried_unchanged(server, fault):
    server.script = lambda number: fault if number == 1 else completion()
    assert ask(hosted(server)).adjusted is None
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(400, "This model takes no images"), "takes no images"),
        (error(400, "'max_tokens' or 'max_completion_tokens' is too large: the context length is 900"), "is 900"),
        (error(400, "Unsupported value: max_tokens must be at most 512"), "at most 512"),
        (error(400, "Unknown parameter: 'moderation'"), "Unknown parameter"),
        (error(403, "Your account was flagged under our usage policies"), "account was flagged"),
        (error(404, "No such model"), "add --model"),
        ((413, "Entity too large"), "Entity too large"),
        ((422, {"detail": [{"msg": "Too many parts", "input": {"temperature": 0}}]}), "Too many parts"),
        (error(429, "You have run dry", code="insufficient_quota"), "run dry"),
        (error(500, "The request exceeds the context size"), "context size"),
        ((400, [{"error": {"message": "In a list"}}]), "refused: In a list"),
        (error(200, "In the body", code=400), "In the body"),
    ],
)
def test_a_permanent_error_stops_at_once_in_the_servers_words(server, fault, words):
    server.script = lambda number: fault
    message = stop_of(ask, hosted(server))
    assert words in message
    assert "again" not in message
    assert len(server.requests) == 1


def test_a_server_that_is_down_or_always_failing_stops_the_run(evaluate_endpoint, server):
    assert "Nothing answers" in stop_of(evaluate_endpoint, base_url=f"http://127.0.0.1:{free_port()}/v1", retries=0)
    server.script = lambda number: (503, {})
    assert "20 requests failed in a row" in stop_of(evaluate_endpoint, retries=0, limit=100)


def test_an_abort_is_asked_again_and_never_saved(server):
    server.script = lambda number: completion("From 10 to 6", "abort") if number < 3 else completion()
    with pytest.raises(Unanswered, match="abort"):
        ask(hosted(server, retries=0))
    assert ask(hosted(server)).answer == "From 2 to 9 seconds."


def test_a_torn_reply_is_not_taken_for_a_dead_server(server):
    server.script = lambda number: TORN
    with pytest.raises(Unanswered, match="broke off"):
        ask(hosted(server, retries=0))


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "No.", code="content_policy_violation"),
        error(400, "The prompt triggered our content management policy", code="content_filter"),
        (200, {"choices": [{"index": 0, "finish_reason": "stop"}]}),
        (200, {"choices": [], "promptFeedback": {"blockReason": "OTHER"}}),
        completion(None, "SAFETY"),
    ],
)
def test_a_filtered_question_is_a_refusal(server, reply):
    server.script = lambda number: reply
    assert ask(hosted(server)).why_empty == FILTERED
    assert len(server.requests) == 1


def test_a_draft_is_no_answer_and_each_empty_reply_has_its_reason(evaluate_endpoint, server):
    replies = [
        completion(None, reasoning_content="Perhaps from 2 to 9 seconds."),
        completion("", "length"),
        completion("From 2 to 9 seconds.", "content_filter"),
        completion(None),
        completion("From 0 to 9 seconds he is walking to the", "length"),
        completion("Half an emoji: \ud83d"),
    ]
    server.script = lambda number: replies[number - 1]
    result = evaluate_endpoint()
    assert (result["mIoU"], result["answers"]["unreadable"], result["answers"]["refused"]) == (0, 5, 1)
    reasons = "with reasoning only", "cut off at the token limit", "filtered by the server", "with no reason given"
    assert result["empty"] == dict.fromkeys(reasons, 1)
    assert "1 with reasoning only" in result.report.read_text()
