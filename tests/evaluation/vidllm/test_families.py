"""Every family runs with no flags, on a tiny model of its own classes."""

import logging

import pytest
from fakes.questions import BRIEF, about_a_video, answers, local, on_device, one_by_one
from fakes.tiny_models import FAMILIES, saved, tiny

LISTED = "video with times in the text"
UNUSUAL_WAYS = {
    "Qwen2-VL": LISTED,
    "InternVL": LISTED,
    "LLaVA-NeXT-Video": LISTED,
    "LLaVA-OneVision": LISTED,
    "Video-LLaVA": LISTED,
    "LLaVA": "images placed in the text",
    "Gemma3": "images",
}
SAMPLINGS = {
    "1 frame": {"frames": 1},
    "7 frames": {"frames": 7},
    "32 frames": {"frames": 32},
    "a rate": {"fps": 0.125, "frames": 4096},  # one frame of the shortest video
}


def check_batches(family, model, asking):
    """Two questions share a video, and the others are about videos of different lengths."""
    questions = about_a_video(7.0, asking)[:2]
    questions += [about_a_video(duration, asking)[index] for index, duration in enumerate((20.0, 40.0))]
    assert model.identity["fed_as"] == UNUSUAL_WAYS.get(family, "video")
    alone = one_by_one(model, questions)
    assert answers(model, questions) == alone
    assert len(set(alone)) > 1


@pytest.mark.slow
@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_answers_the_same_in_batches_however_it_is_sampled(family, sampling):
    asking = BRIEF.model_copy(update=SAMPLINGS[sampling])
    check_batches(family, local(on_device(family), asking, batch=4), asking)


@pytest.mark.parametrize(
    ("family", "sampling"),
    [("LLaVA-OneVision", "a rate"), ("InternVL", "a rate"), ("Qwen3-VL", "1 frame"), ("GLM-4V", "1 frame")],
)
def test_unequal_videos_and_single_frames_are_answered(family, sampling):
    asking = BRIEF.model_copy(update=SAMPLINGS[sampling])
    check_batches(family, local(on_device(family), asking, batch=4), asking)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_answers_the_same_from_a_folder(family, tmp_path):
    folder = saved(tiny(family), tmp_path)
    questions = about_a_video(7.0)
    assert answers(local(folder, dtype="float32"), questions) == answers(local(on_device(family)), questions)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [None, "bfloat16"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_shares_a_video_in_half_precision_and_by_default(family, dtype, tmp_path):
    model = local(saved(tiny(family), tmp_path), dtype=dtype, batch=2)
    assert any(answers(model, about_a_video(7.0)))
    assert model._generator.shares


@pytest.mark.parametrize("family", ["Qwen2.5-VL", "InternVL", "Gemma3"])
def test_the_frames_change_the_answer(family):
    model = local(on_device(family))
    [question, *_] = about_a_video(7.0)
    before = answers(model, [question])
    question.frames[:] = 0
    assert answers(model, [question]) != before


def test_a_usual_run_records_only_the_usual():
    identity = local(on_device("Qwen3-VL")).identity
    assert list(identity) == ["route", "name", "revision", "dtype", "fed_as", "decoding"]


def test_a_model_that_was_set_up_to_sample_is_greedy_and_draws_no_warning(caplog, monkeypatch):
    questions = about_a_video(7.0)
    greedy = answers(local(on_device("Qwen3-VL")), questions)
    model, processor = on_device("Qwen3-VL")
    model.generation_config.update(do_sample=True, temperature=0.7, top_p=0.8, top_k=20, max_length=4096)
    model.generation_config.pad_token_id = None
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    logging.Logger.warning_once.cache_clear()
    caplog.clear()
    assert answers(local((model, processor)), questions) == greedy
    assert caplog.messages == []
