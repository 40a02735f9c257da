"""The timing self-test chooses a way of feeding, and sees what a processor or a template spoils."""

import re

import pytest
import transformers
from conftest import SMOL
from fakes.questions import DURATIONS, about_a_video, local, on_device
from fakes.tiny_models import tiny_processor

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.vidllm.chat import Chat
from svlta.evaluation.vidllm.feeding import feed
from svlta.evaluation.vidllm.selftest import checked_way
from svlta.generation.common.errors import SVLTAError

EIGHT = Asking(frames=8)
FAULTS = {
    "the metadata is dropped": (lambda videos: {"video_metadata": None}, "time of the frame|s apart"),
    "the order is reversed": (lambda videos: {"videos": [[video[::-1].copy()] for [video] in videos]}, "not in order"),
    "frames are repeated": (
        lambda videos: {"videos": [[video[::2].repeat(2, axis=0)] for [video] in videos]},
        "4 came out",
    ),
}


def shown(processor, way):
    """The text that the model reads about four frames, with one token for each run of them."""
    inputs = feed(Chat(processor), way, about_a_video(40.0)[:1])
    return re.sub(r"(<[^<>]+>)\1+", r"\1", processor.tokenizer.decode(inputs["input_ids"][0]))


def spoil_videos(processor, monkeypatch, change):
    original = type(processor).__call__

    def spoiled(self, **given):
        return original(self, **given | (change(given["videos"]) if "videos" in given else {}))

    monkeypatch.setattr(type(processor), "__call__", spoiled)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("family", ["SmolVLM2", "Qwen2.5-VL", "Qwen3-VL"])
def test_a_processor_that_loses_frames_or_times_is_not_given_video(family, fault, monkeypatch):
    processor = tiny_processor(family)
    change, cause = FAULTS[fault]
    spoil_videos(processor, monkeypatch, change)
    assert checked_way(Chat(processor), EIGHT, DURATIONS) == "images"
    with pytest.raises(SVLTAError, match=f"self-test failed.*({cause}).*leave out --feed video"):
        checked_way(Chat(processor), EIGHT, DURATIONS, "video")


def test_a_real_processor_is_given_video():
    chat = Chat(transformers.AutoProcessor.from_pretrained(SMOL))
    assert checked_way(chat, Asking(frames=2), (7.0, 590.0)) == "video"


@pytest.mark.parametrize("asking", [Asking(fps=1, frames=200), Asking(frames=1)])
def test_labels_that_count_the_frames_are_not_taken_for_times(asking):
    assert checked_way(Chat(tiny_processor("InternVL")), asking, DURATIONS) == "video with times in the text"


def test_images_stay_after_their_times_when_the_template_would_put_them_first():
    processor = tiny_processor("LLaVA")
    assert "<image>\n<image>\n" in shown(processor, "images")
    way = checked_way(Chat(processor), EIGHT, DURATIONS)
    assert "Frame at 10.0 seconds:<image>\nFrame at 20.0 seconds:<image>\n" in shown(processor, way)


def test_a_template_that_puts_each_image_before_its_time_is_seen():
    processor = tiny_processor("LLaVA")
    processor.chat_template = (
        "{% for part in messages[0].content %}"
        "{% if part.type == 'image' and loop.first %}<image>{% endif %}"
        "{% if loop.nextitem and loop.nextitem.type == 'image' %}<image>{% endif %}{{ part.text }}"
        "{% endfor %}"
    )
    assert "<image>Frame at 10.0 seconds:" in shown(processor, "images")
    assert checked_way(Chat(processor), EIGHT, DURATIONS) == "images placed in the text"


def test_the_run_stops_if_no_way_keeps_the_times():
    processor = tiny_processor("Qwen2-VL")
    processor.chat_template = processor.chat_template.replace("part.text", "''")
    with pytest.raises(SVLTAError, match=r"self-test failed\. As video.*images.*FILE\.py:FUNCTION"):
        checked_way(Chat(processor), EIGHT, DURATIONS)


@pytest.mark.parametrize(
    ("family", "way"),
    [("Qwen3-VL", "images"), ("Video-LLaVA", "images"), ("LLaVA-OneVision", "images placed in the text")],
)
def test_images_can_be_asked_for(family, way):
    model = local(on_device(family), feed="images")
    assert model.identity["fed_as"] == way
    assert all(prediction.answer for prediction in model.answer(about_a_video(7.0)))


def test_video_cannot_be_asked_of_a_model_that_takes_none():
    with pytest.raises(SVLTAError, match=r"takes no video.*--feed video"):
        local(on_device("Gemma3"), feed="video")


def test_a_model_with_no_template_is_given_roles():
    model, processor = on_device("Video-LLaVA")
    identity = local((model, processor)).identity
    assert identity["template"] == "USER: ASSISTANT:"
    assert shown(processor, identity["fed_as"]) == (
        "USER: <video>\nThe video lasts 40 seconds. Its frames are at 0.0, 10.0, 20.0, 30.0 seconds.\n"
        "When: opens the fridge? ASSISTANT:"
    )


def test_each_video_of_a_batch_has_its_own_spacing():
    questions = [about_a_video(40.0)[0], about_a_video(8.0)[0]]
    inputs = feed(Chat(tiny_processor("Qwen2.5-Omni")), "video", questions)
    assert inputs["video_second_per_grid"].tolist() == [20, 4]
