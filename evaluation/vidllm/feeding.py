"""Giving a `transformers` processor the frames together with their true times."""

from typing import Any, Literal

from transformers.video_utils import VideoMetadata

from svlta.evaluation.asking.questions import Question

Way = Literal["video", "video with times in the text", "images", "text"]

_TICKS = 1000  # the metadata's frame rate, so that an index is a time in milliseconds


def feed(processor: Any, way: Way, questions: list[Question]) -> Any:
    """The model's inputs for a batch, padded on the left."""
    texts = [_chat(processor, _content(way, question)) for question in questions]
    tokenizer = getattr(processor, "tokenizer", processor)
    media: dict[str, Any] = {}
    if way == "images":
        media = {"images": [list(question.frames.copy()) for question in questions]}
        # Tiling one small frame into many would cost ten times the tokens, and show nothing more.
        media |= {
            option: False
            for option in ("do_image_splitting", "crop_to_patches")
            if hasattr(processor.image_processor, option)
        }
    elif way != "text":
        videos, metadata = [question.frames.copy() for question in questions], list(map(_metadata, questions))
        media = {"videos": videos, "video_metadata": metadata, "do_sample_frames": False}
    has_start = bool(tokenizer.bos_token and texts[0].startswith(tokenizer.bos_token))
    return processor(
        text=texts, padding=True, padding_side="left", add_special_tokens=not has_start, return_tensors="pt", **media
    )


def _content(way: Way, question: Question) -> list[dict[str, Any]]:
    if way in ("images", "text"):
        return question.with_times(lambda _: {"type": "image"})
    listed = ", ".join(f"{time:.1f}" for time in question.times)
    times = f"The video lasts {question.duration:g} seconds. Its frames are at {listed} seconds.\n"
    return [{"type": "video"}, {"type": "text", "text": question.prompt if way == "video" else times + question.prompt}]


def _chat(processor: Any, content: list[dict[str, Any]]) -> str:
    if processor.chat_template:
        # A language model's own template takes plain text, and not a list of parts.
        said = content if hasattr(processor, "tokenizer") else content[0]["text"]
        return processor.apply_chat_template(
            [{"role": "user", "content": said}], add_generation_prompt=True, tokenize=False
        )
    return "".join(part.get("text") or str(getattr(processor, f"{part['type']}_token", "")) for part in content)


def _metadata(question: Question) -> VideoMetadata:
    count, height, width, _ = question.frames.shape
    # Some processors take the spacing of the frames from the total, so it is the frames' own.
    covered = count * question.times[1] if count > 1 else question.duration
    indices = [round(time * _TICKS) for time in question.times]
    return VideoMetadata(round(covered * _TICKS), _TICKS, width, height, question.duration, frames_indices=indices)
