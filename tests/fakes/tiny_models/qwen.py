"""The Qwen-VL and Qwen Omni families."""

import transformers

from fakes.tiny_models.parts import QWEN_VIT, WIDTH, byte_tokenizer, ids, in_order, language, library, rope_in_3d


def qwen(processor_name, config_name, video_name, patch, vision, **text):
    tokens = {
        "vision_start": "<|vision_start|>",
        "vision_end": "<|vision_end|>",
        "image": "<|image_pad|>",
        "video": "<|video_pad|>",
    }
    tokenizer = byte_tokenizer(*tokens.values())
    wrapped = "<|vision_start|>{}<|vision_end|>".format
    pixels = {"shortest_edge": (4 * patch) ** 2, "longest_edge": 2**24}
    processor = library(processor_name)(
        image_processor=transformers.Qwen2VLImageProcessor(patch_size=patch),
        video_processor=library(video_name)(size=pixels),
        tokenizer=tokenizer,
        chat_template=in_order(wrapped(tokens["image"]), wrapped(tokens["video"])),
    )
    text_config = language(tokenizer, rope_parameters=rope_in_3d()) | text
    return processor, library(config_name)(text_config=text_config, vision_config=vision, **ids(tokenizer, **tokens))


def qwen2():
    vision = {"depth": 1, "num_heads": 1, "embed_dim": 16, "hidden_size": WIDTH}
    return qwen("Qwen2VLProcessor", "Qwen2VLConfig", "Qwen2VLVideoProcessor", 14, vision)


def qwen2_5():
    vision = QWEN_VIT | {"fullatt_block_indexes": [0], "tokens_per_second": 2}
    return qwen("Qwen2_5_VLProcessor", "Qwen2_5_VLConfig", "Qwen2VLVideoProcessor", 14, vision)


def qwen3():
    vision = QWEN_VIT | {"deepstack_visual_indexes": [0]}
    return qwen("Qwen3VLProcessor", "Qwen3VLConfig", "Qwen3VLVideoProcessor", 16, vision, head_dim=16)


def qwen3_5():
    text = {
        "head_dim": 16,
        "num_hidden_layers": 4,
        "layer_types": ["full_attention", "linear_attention"] * 2,
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 2,
        "rope_parameters": rope_in_3d(partial_rotary_factor=1.0),
    }
    return qwen("Qwen3VLProcessor", "Qwen3_5Config", "Qwen3VLVideoProcessor", 16, QWEN_VIT, **text)


def omni(name, vision, audio, **text):
    """Without a talker, which is large however it is set up."""
    tokenizer = byte_tokenizer(
        image_token="<|IMAGE|>",
        video_token="<|VIDEO|>",
        audio_token="<|AUDIO|>",
        vision_bos_token="<|vision_bos|>",
        vision_eos_token="<|vision_eos|>",
        audio_bos_token="<|audio_bos|>",
        audio_eos_token="<|audio_eos|>",
    )
    wrapped = "<|vision_bos|>{}<|vision_eos|>".format
    processor = library(f"{name}Processor")(
        image_processor=transformers.Qwen2VLImageProcessor(),
        video_processor=transformers.Qwen2VLVideoProcessor(),
        feature_extractor=transformers.WhisperFeatureExtractor(),
        tokenizer=tokenizer,
        chat_template=in_order(wrapped("<|IMAGE|>"), wrapped("<|VIDEO|>")),
    )
    ears = {"encoder_layers": 1, "encoder_attention_heads": 1, "encoder_ffn_dim": 8, "d_model": 8, "output_dim": WIDTH}
    thinker = {
        # As in the real checkpoints, only the tokenizer knows which token ends an answer.
        "text_config": language(tokenizer, rope_parameters=rope_in_3d(), eos_token_id=None, **text),
        "vision_config": QWEN_VIT | {"patch_size": 14} | vision,
        "audio_config": ears | audio,
        **ids(tokenizer, image="<|IMAGE|>", video="<|VIDEO|>", audio="<|AUDIO|>"),
        **ids(tokenizer, vision_start="<|vision_bos|>", audio_start="<|audio_bos|>"),
    }
    return processor, library(f"{name}Config")(thinker_config=thinker, enable_audio_output=False)


def qwen2_5_omni():
    return omni("Qwen2_5Omni", {"fullatt_block_indexes": [0]}, {})


def qwen3_omni():
    experts = {"num_experts": 2, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    return omni("Qwen3OmniMoe", {"deepstack_visual_indexes": [0]}, {"downsample_hidden_size": 4}, **experts)
