"""The timing self-test: do the frames and their times come out of the processor as they went in?"""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from svlta.evaluation.asking.questions import Asking, Question
from svlta.evaluation.parsing.clocks import clock_seconds
from svlta.evaluation.vidllm.chat import Chat
from svlta.evaluation.vidllm.feeding import OMNI_SPACING, WAYS, Way, feed, frames_per_patch
from svlta.generation.common.errors import SVLTAError

_TYPICAL = 137.3  # seconds: long enough that no default frame rate gives the right times by luck
_SPARSE = Asking(frames=6)  # so far apart that no frame's number, and no neighbour's time, passes for its time
_ROUNDING = 1.0  # some processors write whole seconds
_SIDE = 56
_SPACINGS = ("second_per_grid_ts", OMNI_SPACING)  # how Qwen2.5-VL and its kin carry time


class _Unsound(Exception):
    """Why a way of feeding cannot be used."""


def checked_way(chat: Chat, asking: Asking, durations: tuple[float, float], only: str | None = None) -> Way:
    """The first way of feeding that is seen to keep frames and times. `only` is a `--feed`."""
    faults: dict[str, list[Way]] = {}
    for way in WAYS[only] if only else WAYS["video"] + WAYS["images"]:
        try:
            _check(chat, way, asking, durations)
            return way
        except _Unsound as fault:
            reason = str(fault)
        except Exception as error:  # whatever a processor or a template raises at input that it does not take
            reason = f"{type(error).__name__}: {str(error).strip()[:200]}"
        faults.setdefault(reason, []).append(way)
    reasons = " ".join(f"As {' or '.join(ways)}: {reason.rstrip('.')}." for reason, ways in faults.items())
    advice = f"leave out --feed {only}" if only else "run this model through FILE.py:FUNCTION"
    raise SVLTAError(f"The timing self-test failed. {reasons} Scores would mean nothing; {advice}.")


def _check(chat: Chat, way: Way, asking: Asking, durations: tuple[float, float]) -> None:
    if way in WAYS["video"] and not _takes_video(chat):
        raise _Unsound("the model takes no video")
    if way == "video with times in the text":
        _check_no_other_times(chat)
    _check_times(chat, way, _probe(_SPARSE, _TYPICAL))
    for duration in sorted({_TYPICAL, *durations}):
        _check_times(chat, way, _probe(asking, duration))
    _check_frames(chat, way, _probe(asking, durations[1]))


def _takes_video(chat: Chat) -> bool:
    return bool(getattr(chat.processor, "video_processor", None) and chat.placeholder("video").strip())


def _probe(asking: Asking, duration: float) -> Question:
    times = asking.times(duration)
    frames = np.zeros((len(times), _SIDE, _SIDE, 3), np.uint8)
    return Question("probe", "", "When?", duration, times, frames, "seconds")


def _check_no_other_times(chat: Chat) -> None:
    """A list of times is no cure for wrong ones beside the frames. Labels that count the frames do no harm."""
    between = _numbers_around_pictures(chat, feed(chat, "video", [_probe(_SPARSE, _TYPICAL)]))[1:-1]
    if any(numbers != [label] for label, numbers in enumerate(between, start=2)):
        raise _Unsound("the processor writes other times beside the frames")


def _check_times(chat: Chat, way: Way, probe: Question) -> None:
    inputs = feed(chat, way, [probe])
    group = frames_per_patch(chat.processor) if way in WAYS["video"] else 1
    spacing = next((float(inputs[name][0]) / group for name in _SPACINGS if name in inputs), None)
    if spacing is not None:
        _check_spacing(spacing, probe.times)
    elif way == "video with times in the text":
        _check_listed(_numbers_around_pictures(chat, inputs), probe.times)
    else:
        patches = [probe.times[first : first + group] for first in range(0, len(probe.times), group)]
        _check_beside(_numbers_around_pictures(chat, inputs), patches, may_follow=way == "video")


def _check_spacing(spacing: float, times: list[float]) -> None:
    if len(times) > 1 and abs(spacing - times[1]) > 0.01 * times[1]:
        raise _Unsound(f"frames {times[1]:.2f} s apart come out of the processor as {spacing:.2f} s apart")


def _check_listed(gaps: list[list[float]], times: list[float]) -> None:
    # One iterator, so that each time is looked for after the one before.
    numbers = (number for gap in gaps for number in gap)
    for time in times:
        if not any(abs(number - time) <= _ROUNDING for number in numbers):
            raise _Unsound(f"the time of the frame at {time:.1f} s is not in the processor's output")


def _check_beside(gaps: list[list[float]], patches: list[list[float]], may_follow: bool) -> None:
    """Each picture must come right after its time or, if times `may_follow`, each right before it."""
    if len(gaps) != len(patches) + 1:
        raise _Unsound("the frames do not each stand beside their time in the processor's output")
    lost = _first_without_its_time(patches, gaps[:-1])
    if lost is None or (may_follow and _first_without_its_time(patches, gaps[1:]) is None):
        return
    raise _Unsound(f"the time of the frame at {lost:.1f} s is not beside it in the processor's output")


def _first_without_its_time(patches: list[list[float]], gaps: list[list[float]]) -> float | None:
    for times, numbers in zip(patches, gaps, strict=True):
        if not any(times[0] - _ROUNDING <= number <= times[-1] + _ROUNDING for number in numbers):
            return times[0]
    return None


def _numbers_around_pictures(chat: Chat, inputs: Any) -> list[list[float]]:
    """The numbers before the first picture, between each two, and after the last.

    Pictures with no number between them count as one.
    """
    tokens = inputs["input_ids"][0].tolist()
    picture = _picture_token(chat, tokens)
    gaps: list[list[float]] = [[]]
    for is_picture, run in groupby(tokens, key=lambda token: token == picture):
        if not is_picture:
            gaps[-1] += _numbers(chat.tokenizer.decode(list(run)))
        elif gaps[-1] or len(gaps) == 1:
            gaps.append([])
    return gaps


def _picture_token(chat: Chat, tokens: list[int]) -> int | None:
    """The token that stands for pixels. Processors name it in many ways, but it is their commonest special one."""
    special = set(chat.tokenizer.added_tokens_decoder) - set(chat.tokenizer.encode(chat.bare_text()))
    return next((token for token, _ in Counter(tokens).most_common() if token in special), None)


def _numbers(text: str) -> list[float]:
    """The numbers and clock times in a text, in seconds. Those in tags, such as <row_1_col_2>, are left out."""
    text = re.sub(r"<[^<>\s]*[^\W\d][^<>\s]*>", " ", text)
    clocks = re.findall(r"\d+(?::\d\d)*(?:\.\d+)?", text)
    return [clock_seconds(clock) for clock in clocks]


def _check_frames(chat: Chat, way: Way, probe: Question) -> None:
    """Flash each frame's number in binary, so that every value in the output says which frame it came from.

    That needs no knowledge of how the processor resizes, normalises or lays out its pixels.
    """

    def pixels(white: np.ndarray) -> np.ndarray:
        frames = np.where(white[:, None, None, None], 255, probe.frames).astype(np.uint8)
        inputs = feed(chat, way, [replace(probe, frames=frames)])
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
        raise _Unsound(
            f"{len(numbers)} frames went into the processor, and {np.count_nonzero(found)} came out or not in order"
        )
