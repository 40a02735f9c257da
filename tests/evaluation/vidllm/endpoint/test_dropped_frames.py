"""A server's count of tokens shows whether it read every frame."""

import pytest
from fakes.endpoint import completion, with_usage
from fakes.hosted import ask, hosted, parts_of, questions, stop_of

from svlta.evaluation.asking.model import SpoiledAnswers
from svlta.evaluation.asking.questions import Asking


def counting(usage):
    """A server whose usage follows from a request's tokens of text and its number of pictures."""

    def reply_to(request):
        parts = parts_of(request)
        text = 10 + sum(len(part.get("text", "")) for part in parts) // 4
        return with_usage(completion(), **usage(text, sum(part["type"] == "image_url" for part in parts)))

    return reply_to


@pytest.mark.parametrize(
    ("usage", "extra_requests"),
    [
        (lambda text, pictures: {}, 0),
        (lambda text, pictures: {"prompt_tokens": 0}, 0),
        (lambda text, pictures: {"prompt_tokens": 100}, 0),
        (lambda text, pictures: {"prompt_tokens": text}, 0),
        (lambda text, pictures: {"prompt_tokens": text + 256 * pictures}, 0),
        (lambda text, pictures: {"prompt_tokens": text, "cache_read_input_tokens": 256 * pictures}, 0),
        (lambda text, pictures: {"prompt_tokens": text + 64 * pictures}, 1),
        (lambda text, pictures: {"prompt_tokens": 900 + text + 64 * pictures}, 2),
        (lambda text, pictures: {"prompt_tokens": 4096}, 2),
    ],
)
def test_a_server_that_reads_every_frame_raises_no_alarm(server, usage, extra_requests):
    server.replies(counting(usage))
    assert len(hosted(server).answer(questions(Asking().times(143.3), count=3))) == 3
    assert len(server.requests) == 3 + extra_requests


@pytest.mark.parametrize(
    "tokens",
    [
        lambda text, pictures: min(text + 256 * pictures, 4096),
        lambda text, pictures: min(text + 256 * pictures, 8192),
        lambda text, pictures: text + 768 * min(pictures, 5),
        lambda text, pictures: text + 256 * min(pictures, 1),
    ],
)
def test_a_server_that_drops_frames_is_caught(server, tokens):
    server.replies(counting(lambda text, pictures: {"prompt_tokens": tokens(text, pictures)}))
    with pytest.raises(SpoiledAnswers, match="OLLAMA_CONTEXT_LENGTH"):
        ask(hosted(server), frames=32)


def test_no_answer_on_dropped_frames_is_kept(evaluate_endpoint, server):
    # The first count is whole, the second is short but plausible, and the third gives the server away.
    contexts = {1: 9000, 2: 2500}

    def usage(text, pictures):
        return {"prompt_tokens": min(text + 800 * pictures, contexts.get(len(server.requests), 2048))}

    server.replies(counting(usage))
    assert "dropped frames" in stop_of(evaluate_endpoint, frames=6, concurrency=1)
    server.script = lambda number: completion()
    assert evaluate_endpoint(frames=6).running["kept"] == 1
