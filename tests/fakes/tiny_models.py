"""Tiny models with random weights, on each family's real processor and model classes.

The tokenizer has a token for each byte. The chat templates are stand-ins that place pictures as the real ones do.
"""

from functools import partial

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH = 32
SIDE = 56
PRINTABLE = 94  # the first tokens, which each decode to a character of their own
SQUARE = {"height": SIDE, "width": SIDE}
CROPPED = {"size": {"shortest_edge": SIDE}, "crop_size": SQUARE}
VIT = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 1}
SMALL_VIT = VIT | {"image_size": SIDE, "patch_size": 14}
QWEN_VIT = {"depth": 1, "num_heads": 1, "hidden_size": 16, "intermediate_size": 16, "out_hidden_size": WIDTH}

PICTURES_FIRST = (
    "USER: {% for part in messages[0].content if part.type != 'text' %}<{{ part.type }}>\n{% endfor %}"
    "{% for part in messages[0].content if part.type == 'text' %}{{ part.text }} {% endfor %}ASSISTANT:"
)


def in_order(image, video=""):
    """A chat template that leaves each part where it is."""
    return (
        "<|im_start|>user\n{% for part in messages[0].content %}"
        "{{ {'image': '" + image + "', 'video': '" + video + "'}.get(part.type, part.text) }}"
        "{% endfor %}<|im_end|>\n<|im_start|>assistant\n"
    )


def library(name):
    if not hasattr(transformers, name):
        pytest.skip(f"transformers {transformers.__version__} has no {name}")
    return getattr(transformers, name)


def byte_tokenizer(*special, bos_token=None, **named):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE(vocab={letter: index for index, letter in enumerate(alphabet)}, merges=[]))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        bos_token=bos_token,
        eos_token="<|im_end|>",
        pad_token="<|pad|>",
        extra_special_tokens=named or [],
    )
    tokenizer.add_tokens(["<|im_start|>", *special], special_tokens=True)
    return tokenizer


def ids(tokenizer, **tokens):
    return {f"{name}_token_id": tokenizer.convert_tokens_to_ids(token) for name, token in tokens.items()}


def language(tokenizer, **changes):
    """The config of the language model."""
    return {
        "vocab_size": len(tokenizer),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "max_position_embeddings": 32768,
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": tokenizer.pad_token_id,
    } | changes


def rope_in_3d(**more):
    return {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [2, 3, 3]} | more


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


def internvl():
    tokenizer = byte_tokenizer(
        start_image_token="<img>", end_image_token="</img>", context_image_token="<IMG_CONTEXT>", video_token="<video>"
    )
    processor = transformers.InternVLProcessor(
        image_processor=transformers.GotOcr2ImageProcessor(size=SQUARE),
        video_processor=transformers.InternVLVideoProcessor(size=SQUARE),
        tokenizer=tokenizer,
        image_seq_length=4,
        chat_template=in_order("<IMG_CONTEXT>\\n", "<video>\\n"),
    )
    return processor, transformers.InternVLConfig(
        text_config=language(tokenizer, model_type="qwen2"),
        vision_config=VIT | {"image_size": [SIDE, SIDE]},
        image_seq_length=4,
        **ids(tokenizer, image="<IMG_CONTEXT>"),
    )


def llava_config(name, tokenizer, tower="clip_vision_model", **options):
    return library(name)(
        text_config=language(tokenizer, model_type="llama"),
        vision_config=SMALL_VIT | {"model_type": tower},
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        video_token_index=tokenizer.convert_tokens_to_ids("<video>"),
        **options,
    )


CLIP_PATCHES = {"patch_size": 14, "vision_feature_select_strategy": "default", "num_additional_image_tokens": 1}
ONE_TILE = {"image_grid_pinpoints": [[SIDE, SIDE]]}


def llava():
    tokenizer = byte_tokenizer("<image>", "<video>")
    processor = transformers.LlavaProcessor(
        image_processor=transformers.CLIPImageProcessor(**CROPPED),
        tokenizer=tokenizer,
        chat_template=PICTURES_FIRST,
        **CLIP_PATCHES,
    )
    return processor, llava_config("LlavaConfig", tokenizer)


def llava_next_video():
    tokenizer = byte_tokenizer("<image>", "<video>")
    processor = transformers.LlavaNextVideoProcessor(
        image_processor=transformers.LlavaNextImageProcessor(**CROPPED, **ONE_TILE),
        video_processor=transformers.LlavaNextVideoVideoProcessor(**CROPPED),
        tokenizer=tokenizer,
        chat_template=PICTURES_FIRST,
        **CLIP_PATCHES,
    )
    return processor, llava_config("LlavaNextVideoConfig", tokenizer, **ONE_TILE)


def llava_onevision():
    tokenizer = byte_tokenizer("<image>", "<video>")
    processor = transformers.LlavaOnevisionProcessor(
        image_processor=transformers.LlavaOnevisionImageProcessor(size=SQUARE, **ONE_TILE),
        video_processor=transformers.LlavaOnevisionVideoProcessor(size=SQUARE),
        tokenizer=tokenizer,
        num_image_tokens=16,
        vision_feature_select_strategy="full",
        chat_template=PICTURES_FIRST,
    )
    return processor, llava_config("LlavaOnevisionConfig", tokenizer, "siglip_vision_model", **ONE_TILE)


def video_llava():
    """It has no chat template."""
    tokenizer = byte_tokenizer("<image>", "<video>")
    processor = transformers.VideoLlavaProcessor(
        image_processor=transformers.VideoLlavaImageProcessor(**CROPPED),
        video_processor=transformers.VideoLlavaVideoProcessor(**CROPPED),
        tokenizer=tokenizer,
    )
    return processor, llava_config("VideoLlavaConfig", tokenizer)


# Shorter than any prompt.
SLIDING = {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"], "head_dim": 16}


def gemma3():
    tokenizer = byte_tokenizer(
        bos_token="<bos>", boi_token="<start_of_image>", eoi_token="<end_of_image>", image_token="<image_soft_token>"
    )
    processor = transformers.Gemma3Processor(
        image_processor=transformers.Gemma3ImageProcessor(size=SQUARE),
        tokenizer=tokenizer,
        image_seq_length=4,
        chat_template="<bos>" + in_order("<start_of_image>"),
    )
    return processor, transformers.Gemma3Config(
        text_config=language(tokenizer, **SLIDING),
        vision_config=SMALL_VIT,
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )


def gemma4():
    tokens = {"boi": "<|image>", "eoi": "<image|>", "image": "<|image|>", "audio": "<|audio|>"}
    named = {f"{name}_token": token for name, token in tokens.items()}
    tokenizer = byte_tokenizer("<|video|>", bos_token="<bos>", boa_token="<|audio>", eoa_token="<audio|>", **named)
    processor = library("Gemma4Processor")(
        feature_extractor=transformers.Gemma4AudioFeatureExtractor(),
        image_processor=transformers.Gemma4ImageProcessor(max_soft_tokens=70),
        video_processor=transformers.Gemma4VideoProcessor(),
        tokenizer=tokenizer,
        chat_template="<bos>" + in_order("<|image|>", "<|video|>"),
    )
    per_layer = {"vocab_size_per_layer_input": len(tokenizer), "hidden_size_per_layer_input": 4}
    return processor, transformers.Gemma4Config(
        text_config=language(tokenizer, **SLIDING, **per_layer),
        vision_config=VIT | {"num_hidden_layers": 1, "num_key_value_heads": 1, "head_dim": 16},
        **ids(tokenizer, video="<|video|>", **tokens),
    )


def glm(name):
    tokens = {
        "image": "<|image|>",
        "image_start": "<|begin_of_image|>",
        "image_end": "<|end_of_image|>",
        "video": "<|video|>",
        "video_start": "<|begin_of_video|>",
        "video_end": "<|end_of_video|>",
    }
    tokenizer = byte_tokenizer(*tokens.values())
    wrapped = "<|begin_of_{0}|><|{0}|><|end_of_{0}|>".format
    processor = library(f"{name}Processor")(
        image_processor=library(f"{name}ImageProcessor")(),
        video_processor=library(f"{name}VideoProcessor")(),
        tokenizer=tokenizer,
        chat_template=in_order(wrapped("image"), wrapped("video")),
    )
    text = language(tokenizer, rope_parameters=rope_in_3d())
    return processor, library(f"{name}Config")(
        text_config=text, vision_config=dict(QWEN_VIT), **ids(tokenizer, **tokens)
    )


def videollama3():
    tokens = {"image": "<|image_pad|>", "video": "<|video_pad|>"}
    tokenizer = byte_tokenizer(*tokens.values())
    processor = library("VideoLlama3Processor")(
        image_processor=transformers.VideoLlama3ImageProcessor(),
        video_processor=transformers.VideoLlama3VideoProcessor(size={"shortest_edge": SIDE**2, "longest_edge": 2**20}),
        tokenizer=tokenizer,
        chat_template=in_order(**tokens),
    )
    return processor, transformers.VideoLlama3Config(
        text_config=language(tokenizer, model_type="qwen2"),
        vision_config=VIT | {"patch_size": 14},
        **ids(tokenizer, **tokens),
    )


def molmo2():
    tokens = {
        "image_start": "<im_start>",
        "low_res_image_start": "<low_res_im_start>",
        "image_end": "<im_end>",
        "frame_start": "<frame_start>",
        "frame_end": "<frame_end>",
    }
    tokenizer = byte_tokenizer(*tokens.values(), "<im_patch>", "<im_col>", "<im_low>", "<|image|>", "<|video|>")
    processor = library("Molmo2Processor")(
        image_processor=transformers.Molmo2ImageProcessor(size=SQUARE, overlap_margins=[0, 0]),
        video_processor=transformers.Molmo2VideoProcessor(size=SQUARE, do_rescale=True, do_normalize=True),
        tokenizer=tokenizer,
        chat_template=in_order("<|image|>", "<|video|>"),
    )
    layer = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "head_dim": 16,
    }
    return processor, transformers.Molmo2Config(
        text_config=language(tokenizer, head_dim=16),
        vision_config=layer | {"num_hidden_layers": 2, "image_size": [SIDE, SIDE], "num_position_embeddings": 16},
        adapter_config=layer | {"text_hidden_size": WIDTH, "vision_feature_layer": [-1, -2]},
        image_patch_id=tokenizer.convert_tokens_to_ids("<im_patch>"),
        **ids(tokenizer, **tokens),
    )


def smolvlm2():
    tokenizer = byte_tokenizer(
        image_token="<image>",
        video_token="<video>",
        fake_image_token="<fake_token_around_image>",
        global_image_token="<global-img>",
        end_of_utterance_token="<end_of_utterance>",
    )
    sizes = {"size": {"longest_edge": SIDE}, "max_image_size": {"longest_edge": SIDE}}
    processor = transformers.SmolVLMProcessor(
        image_processor=transformers.SmolVLMImageProcessor(**sizes),
        video_processor=transformers.SmolVLMVideoProcessor(**sizes),
        tokenizer=tokenizer,
        image_seq_len=4,
        chat_template=in_order("<image>", "<video>"),
    )
    return processor, transformers.SmolVLMConfig(
        text_config=language(tokenizer, model_type="llama"),
        vision_config=dict(SMALL_VIT),
        scale_factor=2,
        pad_token_id=tokenizer.pad_token_id,
        **ids(tokenizer, image="<image>"),
    )


FAMILIES = {
    "Qwen2-VL": qwen2,
    "Qwen2.5-VL": qwen2_5,
    "Qwen3-VL": qwen3,
    "Qwen3.5": qwen3_5,
    "Qwen2.5-Omni": qwen2_5_omni,
    "Qwen3-Omni": qwen3_omni,
    "InternVL": internvl,
    "LLaVA": llava,
    "LLaVA-NeXT-Video": llava_next_video,
    "LLaVA-OneVision": llava_onevision,
    "Video-LLaVA": video_llava,
    "Gemma3": gemma3,
    "Gemma4": gemma4,
    "GLM-4V": partial(glm, "Glm4v"),
    "GLM-4.6V": partial(glm, "Glm46V"),
    "VideoLLaMA3": videollama3,
    "Molmo2": molmo2,
    "SmolVLM2": smolvlm2,
}


def tiny_processor(family):
    return FAMILIES[family]()[0]


def tiny(family):
    """A new pair (model, processor), with the same weights each time."""
    processor, config = FAMILIES[family]()
    config.tie_word_embeddings = config.get_text_config().tie_word_embeddings = False
    torch.manual_seed(0)
    model = transformers.AutoModelForMultimodalLM.from_config(config).eval()
    make_attentive(model)
    return model, processor


@torch.no_grad()
def make_attentive(model):
    """As it is initialised, a model writes the same whatever it is asked, and no test could see a wrong input."""
    for name, weights in model.named_parameters():
        if weights.dim() == 2:
            weights.normal_(std=weights.shape[1] ** -0.5)
        if name.endswith(("q_proj.weight", "qkv_proj.weight", "att_proj.weight")):
            weights *= 2
        if name.endswith("q_norm.weight"):
            weights += 1
        if name.endswith("lm_head.weight"):
            weights[PRINTABLE:] = 0


def saved(pair, folder):
    for part in pair:
        part.save_pretrained(folder)
    return str(folder)
