"""Questions about videos of noise, and tiny models that are ready to be asked them."""

import numpy as np

from fakes.tiny_models import tiny
from fakes.tiny_models.parts import SIDE
from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.pretrained import hardware
from svlta.evaluation.vidllm.local import LocalModel

DURATIONS = (7.0, 59.0)
QUERIES = ("opens the fridge", "sits", "puts a mug on the kitchen table")
BRIEF = Asking(frames=4, size=(SIDE, SIDE), max_new_tokens=6)


def about_a_video(duration, asking=BRIEF, queries=QUERIES):
    times = asking.times(duration)
    frames = np.random.default_rng(int(duration)).integers(0, 256, (len(times), SIDE, SIDE, 3), np.uint8)
    return [
        Question(f"{duration} {query}", query, f"When: {query}?", duration, times, frames, "seconds")
        for query in queries
    ]


def on_device(family):
    """In float32, so that rounding does not decide between tokens."""
    model, processor = tiny(family)
    return model.to(hardware()[0]), processor


def local(model, asking=BRIEF, **options):
    """`model` is a folder or a pair."""
    return LocalModel(ModelChoice(model, **options), asking, DURATIONS)


def answers(model, questions):
    return [prediction.answer for prediction in model.answer(questions)]


def one_by_one(model, questions):
    """With nothing to share and nothing to pad."""
    return [answers(model, [question])[0] for question in questions]
