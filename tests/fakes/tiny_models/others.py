"""The families that have one design each."""

import transformers

from fakes.tiny_models.parts import (
    QWEN_VIT,
    SIDE,
    SMALL_VIT,
    SQUARE,
    VIT,
    WIDTH,
    byte_tokenizer,
    ids,
    in_order,
    language,
    library,
    rope_in_3d,
)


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
