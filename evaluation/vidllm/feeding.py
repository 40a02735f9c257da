"""Giving a `transformers` processor the frames together with their true times."""

from dataclasses import replace
from typing import Any, Literal

import torch
from transformers.video_utils import VideoMetadata

from svlta.evaluation.asking.questions import Part, Question, text_part
from svlta.evaluation.vidllm.chat import Chat

Way = Literal["video", "video with times in the text", "images", "images placed in the text", "text"]

WAYS: dict[str, tuple[Way, ...]] = {
    "video": ("video", "video with times in the text"),
    "images": ("images", "images placed in the text"),
}
"""The ways that each `--feed` allows, best first."""

OMNI_SPACING = "video_second_per_grid"

_TICKS = 1000  # the metadata's frame rate, so that an index is a time in milliseconds


def feed(chat: Chat, way: Way, questions: list[Question]) -> Any:
    """The model's inputs for a batch, padded on the left."""
    texts = [chat.text(_parts(chat, way, question)) for question in questions]
    media: dict[str, Any] = {}
    if way in WAYS["video"]:
        media = _videos(chat.processor, questions)
    elif way in WAYS["images"]:
        media = _images(chat.processor, questions)
    start = chat.tokenizer.bos_token
    has_start = bool(start and texts[0].startswith(start))
    inputs = chat.processor(
        text=texts, padding=True, padding_side="left", add_special_tokens=not has_start, return_tensors="pt", **media
    )
    if OMNI_SPACING in inputs:
        # These processors ignore the metadata, and assume one frame rate for every video.
        group = frames_per_patch(chat.processor)
        inputs[OMNI_SPACING] = torch.tensor([group * _spacing(question) for question in questions])
    return inputs


def frames_per_patch(processor: Any) -> int:
    """How many frames of a video are merged, and so share one time."""
    return getattr(processor.video_processor, "temporal_patch_size", None) or 1


def _parts(chat: Chat, way: Way, question: Question) -> list[Part]:
    if way == "video":
        return [{"type": "video"}, text_part(question.prompt)]
    if way == "video with times in the text":
        return [{"type": "video"}, text_part(question.after_listed_times())]
    if way == "images placed in the text":
        # Some templates move every image to the front. They cannot move what is part of the text.
        image = text_part(chat.placeholder("image"))
        return [text_part("".join(part["text"] for part in question.with_times(lambda _: image)))]
    return question.with_times(lambda _: {"type": "image"})


def _images(processor: Any, questions: list[Question]) -> dict[str, Any]:
    media: dict[str, Any] = {"images": [list(question.frames.copy()) for question in questions]}
    # Tiling one small frame into many would cost ten times the tokens, and show nothing more.
    for option in ("do_image_splitting", "crop_to_patches"):
        if hasattr(processor.image_processor, option):
            media[option] = False
    return media


def _videos(processor: Any, questions: list[Question]) -> dict[str, Any]:
    filled = [_filled(question, frames_per_patch(processor)) for question in questions]
    media = {
        "videos": [[question.frames.copy()] for question in filled],
        "video_metadata": [_metadata(question) for question in filled],
        "do_sample_frames": False,
    }
    # Left open, this draws a warning, and a later release would shrink the frames.
    if getattr(processor.video_processor, "cap_pixels_per_frame", False) is None:
        media["cap_pixels_per_frame"] = False
    return media


def _filled(question: Question, count: int) -> Question:
    """Processors repeat the last frame to fill a patch, but some refuse a video that is shorter than one."""
    last = len(question.times) - 1
    if last + 1 >= count:
        return question
    indices = [min(index, last) for index in range(count)]
    return replace(question, frames=question.frames[indices], times=[question.times[index] for index in indices])


def _spacing(question: Question) -> float:
    """The seconds from one frame to the next. A single frame stands for the whole video."""
    return question.times[1] if question.times[-1] > question.times[0] else question.duration


def _metadata(question: Question) -> VideoMetadata:
    count, height, width, _ = question.frames.shape
    # Some processors take the spacing of the frames from the total, so it is the frames' own.
    covered = count * _spacing(question)
    indices = [round(time * _TICKS) for time in question.times]
    return VideoMetadata(round(covered * _TICKS), _TICKS, width, height, question.duration, frames_indices=indices)
