"""The timing self-test: do the frames and their times come out of the processor as they went in?"""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.parsing.clocks import clock_seconds
from svlta.evaluation.vidllm.feeding import Way, feed
from svlta.generation.common.errors import SVLTAError

_TYPICAL = 137.3  # seconds: long enough that no default frame rate gives the right times by luck
_ROUNDING = 1.0  # some processors write whole seconds
_SIDE = 56
_SPACING = "second_per_grid_ts"  # how Qwen2.5-VL and its kin carry time


def checked_way(processor: Any, asking: Asking, durations: tuple[float, float]) -> Way:
    """The way to feed this processor, once it has been seen to keep frames and times."""
    way: Way = "images"
    if getattr(processor, "video_processor", None) and _has_a_place_for_video(processor):
        inputs = feed(processor, "video", [_probe(asking, _TYPICAL)])
        blind_to_time = _SPACING not in inputs and len(_numbers(processor, inputs)) < len(
            asking.times(_TYPICAL)
        ) / _group(processor, "video")
        way = "video with times in the text" if blind_to_time else "video"
    for duration in {_TYPICAL, *durations}:
        _check_times(processor, way, _probe(asking, duration))
    _check_frames(processor, way, _probe(asking, durations[1]))
    return way


def _has_a_place_for_video(processor: Any) -> bool:
    if not processor.chat_template:
        return True
    text = {"type": "text", "text": "?"}
    chats = {
        processor.apply_chat_template([{"role": "user", "content": parts}], tokenize=False).replace(" ", "")
        for parts in ([text], [{"type": "video"}, text])
    }
    return len(chats) == 2


def _probe(asking: Asking, duration: float) -> Question:
    times = asking.times(duration)
    frames = np.zeros((len(times), _SIDE, _SIDE, 3), np.uint8)
    return Question("probe", "", "When?", duration, times, frames, "seconds")


def _group(processor: Any, way: Way) -> int:
    """How many frames share one time stamp."""
    return (getattr(processor.video_processor, "temporal_patch_size", 1) or 1) if way == "video" else 1


def _numbers(processor: Any, inputs: Any) -> list[float]:
    """The numbers and clock times in the text that the model will read, in seconds."""
    text = re.sub(r"<[^<>\s]*[^\W\d][^<>\s]*>", " ", processor.tokenizer.decode(inputs["input_ids"][0]))
    clocks = re.findall(r"\d+(?::\d\d)*(?:\.\d+)?", text)
    return [clock_seconds(clock) for clock in clocks]


def _failure(what: str) -> SVLTAError:
    return SVLTAError(
        f"The timing self-test failed: {what}. Scores would mean nothing; run this model through FILE.py:FUNCTION."
    )


def _check_times(processor: Any, way: Way, probe: Question) -> None:
    inputs, group, times = feed(processor, way, [probe]), _group(processor, way), probe.times
    if _SPACING in inputs:
        given = float(inputs[_SPACING][0]) / group
        if len(times) > 1 and abs(given - times[1]) > 0.01 * times[1]:
            raise _failure(f"frames {times[1]:.2f} s apart come out of the processor as {given:.2f} s apart")
        return
    numbers = iter(_numbers(processor, inputs))
    for first in range(0, len(times), group):
        early, late = times[first], times[first : first + group][-1]
        if not any(early - _ROUNDING <= number <= late + _ROUNDING for number in numbers):
            raise _failure(f"the time of the frame at {early:.1f} s is not in the processor's output")


def _check_frames(processor: Any, way: Way, probe: Question) -> None:
    """Flash each frame's number in binary, so that every value in the output says which frame it came from.

    That needs no knowledge of how the processor resizes, normalises or lays out its pixels.
    """

    def pixels(white: np.ndarray) -> np.ndarray:
        frames = np.where(white[:, None, None, None], 255, probe.frames).astype(np.uint8)
        inputs = feed(processor, way, [replace(probe, frames=frames)])
        tensors = [
            value for value in inputs.values() if hasattr(value, "is_floating_point") and value.is_floating_point()
        ]
        return max(tensors, key=lambda tensor: tensor.numel()).flatten()[::13].float().numpy()

    numbers = np.arange(1, len(probe.times) + 1)
    black = pixels(numbers < 0)
    source = sum(
        (pixels(numbers >> bit & 1 > 0) != black).astype(np.int32) << bit for bit in range(len(numbers).bit_length())
    )
    found, first_seen = np.unique(source, return_index=True)
    arrived = found[np.argsort(first_seen)]
    if not np.array_equal(arrived[arrived > 0], numbers):
        raise _failure(
            f"{len(numbers)} frames went into the processor, and {np.count_nonzero(found)} came out or not in order"
        )
