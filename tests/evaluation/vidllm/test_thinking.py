"""Models that reason before they answer, and the options of a chat template."""

import pytest
import torch
from fakes.questions import BRIEF, about_a_video, local, on_device
from fakes.tiny_models import tiny_processor

from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.parsing.answers import parse_answer
from svlta.evaluation.vidllm.chat import Chat
from svlta.evaluation.vidllm.local import MAX_THINKING_TOKENS
from svlta.generation.common.errors import SVLTAError

OPENS = "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% else %}<think>\n{% endif %}"
MAY_OPEN = "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}"
OFF = '{"enable_thinking": false}'
NO_LIMIT = Asking(frames=4, size=BRIEF.size)


def thinker(ending=OPENS):
    model, processor = on_device("Qwen3-VL")
    processor.chat_template += ending
    return model, processor


def reply(pair, text, asking=NO_LIMIT, **options):
    """What is stored when the model means to write `text`."""
    model, processor = pair
    script = iter([*processor.tokenizer.encode(text), processor.tokenizer.eos_token_id])

    def follow_the_script(module, inputs, logits):
        scripted = torch.zeros_like(logits)
        scripted[..., next(script)] = 1
        return scripted

    model.lm_head.register_forward_hook(follow_the_script)
    return local(pair, asking, **options).answer(about_a_video(40.0)[:1])[0]


def span(prediction):
    return parse_answer(prediction.answer, 40.0, cut_off=prediction.cut_off).span


@pytest.mark.parametrize("limit", [30, 100])
def test_a_draft_is_not_scored(limit):
    stored = reply(thinker(), "It is from 3 to 9 seconds. But let me look", Asking(frames=4, max_new_tokens=limit))
    assert stored.answer.startswith("<think>\nIt is from 3 to 9 seconds.")
    assert stored.cut_off == (limit == 30)
    assert span(stored) is None


def test_the_answer_after_the_reasoning_is_scored():
    assert span(reply(thinker(), "From 3 to 9 seconds?</think>From 5 to 12 seconds.")) == (5, 12)


def test_with_thinking_off_the_answer_is_stored_as_it_is():
    assert reply(thinker(), "From 3 to 9 seconds.", template_options=OFF).answer == "From 3 to 9 seconds."


@pytest.mark.parametrize(
    ("ending", "options", "thinks"),
    [
        ("", {}, False),
        ("<think>", {}, True),
        (OPENS, {"enable_thinking": False}, False),
        (MAY_OPEN, {}, True),
        ("{% if enable_thinking %}<|think|>{% endif %}", {}, False),
        ("{% if enable_thinking %}<|think|>{% endif %}", {"enable_thinking": True}, True),
        ("{% set earlier = ''.split('</think>') %}", {}, True),
    ],
)
def test_the_template_tells_whether_a_model_thinks(ending, options, thinks):
    processor = tiny_processor("Qwen3-VL")
    processor.chat_template += ending
    assert Chat(processor, options).thinks() == thinks


def test_a_thinking_model_gets_room_unless_it_is_given_a_limit():
    assert local(thinker(), NO_LIMIT).identity["max_new_tokens"] == MAX_THINKING_TOKENS
    assert "max_new_tokens" not in local(thinker(), Asking(frames=4, max_new_tokens=1024)).identity
    assert "max_new_tokens" not in local(thinker(), NO_LIMIT, template_options=OFF).identity


def test_the_recorded_limit_is_the_one_used_and_fits_the_context():
    model, processor = thinker()
    model.config.text_config.max_position_embeddings = 500
    limit = local((model, processor), NO_LIMIT).identity["max_new_tokens"]
    stored = reply((model, processor), "x" * 500)
    assert stored.cut_off and stored.answer.count("x") == limit
    assert 1 < limit < 400


def test_the_options_reach_the_self_test_and_are_recorded():
    pair = thinker("{{ raise_exception('Say which') if enable_thinking is undefined }}")
    assert local(pair, template_options=OFF).identity["template_options"] == {"enable_thinking": False}
    with pytest.raises(SVLTAError, match="Say which"):
        local(pair)


@pytest.mark.parametrize("options", ["{enable_thinking: False}", "[]", '{"tokenize": true}'])
def test_bad_options_are_refused_before_anything_is_loaded(options, tmp_path):
    with pytest.raises(SVLTAError, match="--template-options"):
        local(str(tmp_path), template_options=options)


def test_options_need_a_template():
    with pytest.raises(SVLTAError, match="has none"):
        local(on_device("Video-LLaVA"), template_options=OFF)
