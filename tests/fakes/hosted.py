"""Asking the stand-in endpoint, and reading what it was sent."""

import numpy as np
import pytest

from svlta import SVLTAError
from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.vidllm.hosted import HostedModel


def stop_of(action, *arguments, **options):
    with pytest.raises(SVLTAError) as stop:
        action(*arguments, **options)
    return str(stop.value)


def everything_written(folder):
    return b"".join(path.read_bytes() for path in (folder / "run").rglob("*") if path.is_file())


def hosted(server, path="/v1", asking=None, **options):
    url = f"http://127.0.0.1:{server.server_port}{path}"
    return HostedModel(ModelChoice("openai:m", base_url=url, **options), asking or Asking())


def questions(times, count=1):
    """Each frame is brighter than the last."""
    frames = np.stack([np.full((48, 64, 3), 7 * index, np.uint8) for index in range(len(times))])
    return [
        Question(f"q{number}", "x", f"When is {number}?", 143.3, times, frames, "seconds") for number in range(count)
    ]


def ask(model, frames=1):
    (answer,) = model.answer(questions(Asking(frames=frames).times(143.3)))
    return answer


def parts_of(request):
    return request["messages"][0]["content"]
