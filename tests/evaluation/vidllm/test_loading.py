"""The precision that a model is loaded in, the part of it that is loaded, and the length of its context."""

import pytest
import torch
import transformers
from fakes.questions import about_a_video, answers, local, on_device
from fakes.tiny_models import saved, tiny

from svlta.evaluation.pretrained import hardware, safe_dtype
from svlta.evaluation.vidllm.loading import context_of
from svlta.generation.common.errors import SVLTAError


@pytest.mark.parametrize(
    ("has_bfloat16", "checkpoint", "chosen"),
    [
        (True, torch.float16, torch.bfloat16),
        (True, torch.float32, torch.bfloat16),
        (False, torch.bfloat16, torch.float32),
        (False, None, torch.float32),
        (False, torch.float16, torch.float16),
    ],
)
def test_float16_is_the_default_only_for_its_own_checkpoints(has_bfloat16, checkpoint, chosen, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat16)
    assert safe_dtype("cuda:0", checkpoint) == chosen
    assert safe_dtype("cpu", checkpoint) == torch.float32


def test_the_dtype_can_be_chosen_and_is_recorded(tmp_path):
    folder = saved(tiny("Gemma3"), tmp_path)
    assert local(folder).identity["dtype"] == str(safe_dtype(hardware()[0], torch.float32))
    half = local(folder, dtype="float16")
    assert half.identity["dtype"] == "torch.float16"
    assert any(answers(half, about_a_video(7.0)))


@pytest.mark.parametrize("family", ["Qwen2.5-Omni", "Qwen3-Omni"])
def test_of_a_model_that_speaks_only_the_thinker_is_loaded(family, tmp_path):
    model, processor = tiny(family)
    model.config.enable_audio_output = True
    loaded = local(saved((model, processor), tmp_path), dtype="float32")
    assert type(loaded._model) is type(model.thinker)
    assert answers(loaded, about_a_video(7.0)) == answers(local(on_device(family)), about_a_video(7.0))


def test_the_tokenizer_ends_an_answer_if_the_model_names_no_token_for_it():
    model, processor = on_device("Qwen2.5-Omni")
    end = torch.tensor([processor.tokenizer.eos_token_id], device=model.device)
    model.thinker.lm_head.register_forward_hook(lambda _, __, logits: logits.index_fill(-1, end, 100))
    assert not any(prediction.cut_off for prediction in local((model, processor)).answer(about_a_video(7.0)))


@pytest.mark.parametrize(
    ("rope", "context"),
    [
        ({"rope_type": "default"}, 4096),
        ({"rope_type": "linear", "factor": 2.5}, 10240),
        ({"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 4096}, 16384),
        ({"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 1024}, 4096),
    ],
)
def test_stretched_positions_count_once(rope, context):
    config = transformers.LlamaConfig(max_position_embeddings=4096, rope_parameters=rope | {"rope_theta": 1e4})
    assert context_of(config) == context


def test_a_question_beyond_the_context_is_refused():
    model, processor = on_device("LLaVA-NeXT-Video")
    model.config.text_config.max_position_embeddings = 64
    with pytest.raises(SVLTAError, match=r"reads 64\. Lower --frames"):
        local((model, processor)).answer(about_a_video(7.0))
    model.config.text_config.rope_parameters |= {"rope_type": "linear", "factor": 4.0}
    assert all(answers(local((model, processor)), about_a_video(7.0)))
