"""Computing a video once for all of its questions must not change their answers."""

import pytest
import torch
from fakes.questions import about_a_video, answers, local, on_device, one_by_one
from fakes.tiny_models import FAMILIES

from svlta.generation.common.errors import SVLTAError

# One of each kind of state: positions in 3D, recurrent layers, a sliding window, a thinker, and none of these.
KINDS = ("Qwen2.5-VL", "Qwen3.5", "Gemma3", "Qwen2.5-Omni", "LLaVA-OneVision")
EVERY_FAMILY = [pytest.param(name, marks=() if name in KINDS else pytest.mark.slow) for name in FAMILIES]


def two_videos():
    return about_a_video(7.0) + about_a_video(40.0)


def when_given_a_cache(model, monkeypatch, act):
    original = model.generate

    def generate(**given):
        for name in {"cache", "past_key_values"} & set(given):
            act(given[name])
        return original(**given)

    monkeypatch.setattr(model, "generate", generate)


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize("family", EVERY_FAMILY)
def test_shared_answers_are_the_plain_ones(family, batch):
    model = local(on_device(family), batch=batch)
    plain = one_by_one(model, two_videos())
    assert answers(model, two_videos()) == plain
    assert model._generator.shares
    assert len(set(plain)) > 2


@pytest.mark.parametrize("family", ["Qwen2.5-VL", "Gemma3", "LLaVA-OneVision"])
def test_the_vision_tower_runs_once_a_video_and_once_for_the_check(family):
    model, processor = on_device(family)
    runs = []
    model.get_encoder(modality="image").register_forward_hook(lambda *_: runs.append(1))
    local((model, processor), batch=2).answer(two_videos() + about_a_video(20.0))
    assert len(runs) == 3 + 1


def test_a_window_shorter_than_the_question_is_shared_without_padding():
    model, processor = on_device("Gemma3")
    assert model.config.text_config.sliding_window < len(two_videos()[0].prompt)
    sizes = []
    model.lm_head.register_forward_hook(lambda _, __, logits: sizes.append(len(logits)))
    asked = local((model, processor), batch=3)
    assert answers(asked, two_videos()) == one_by_one(asked, two_videos())
    assert asked._generator.shares and set(sizes) == {1}


def test_a_model_that_names_its_kind_of_cache_shares_too():
    model, processor = on_device("Gemma3")
    model.generation_config.cache_implementation = "static"
    asked = local((model, processor))
    asked.answer(about_a_video(7.0))
    assert asked._generator.shares


def forget(cache):
    cache.layers[0].values.zero_()


def refuse(cache):
    raise NotImplementedError


@pytest.mark.parametrize("sabotage", [forget, refuse])
def test_a_model_that_cannot_share_is_asked_the_plain_way(sabotage, monkeypatch, capsys):
    model, processor = on_device("Qwen2.5-VL")
    when_given_a_cache(model, monkeypatch, sabotage)
    asked = local((model, processor), batch=2)
    assert answers(asked, two_videos()) == one_by_one(asked, two_videos())
    assert capsys.readouterr().err.count("cannot share") == 1


def test_a_model_that_attends_to_padding_is_seen_on_questions_of_one_length(monkeypatch):
    model, processor = on_device("LLaVA-OneVision")
    original = model.generate

    def unmasked(attention_mask, **given):
        return original(attention_mask=torch.ones_like(attention_mask), **given)

    monkeypatch.setattr(model, "generate", unmasked)
    asked = local((model, processor), batch=2)
    asked.answer(about_a_video(7.0, queries=("sits", "eats")))
    assert asked._generator.shares is False


def test_an_overflow_is_an_error_and_not_an_empty_answer():
    model, processor = on_device("Gemma3")
    with torch.no_grad():
        model.get_input_embeddings().weight *= 1e6
    with pytest.raises(SVLTAError, match=r"not finite in float16.*--dtype"):
        local((model.half(), processor)).answer(about_a_video(7.0))


def test_a_forbidden_token_is_no_overflow():
    model, processor = on_device("InternVL")
    model.generation_config.suppress_tokens = [0]
    assert all(answers(local((model, processor)), about_a_video(7.0)))
