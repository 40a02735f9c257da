"""The LLaVA family, whose templates put the pictures first."""

import transformers

from fakes.tiny_models.parts import SIDE, SMALL_VIT, SQUARE, byte_tokenizer, language, library

CROPPED = {"size": {"shortest_edge": SIDE}, "crop_size": SQUARE}
CLIP_PATCHES = {"patch_size": 14, "vision_feature_select_strategy": "default", "num_additional_image_tokens": 1}
ONE_TILE = {"image_grid_pinpoints": [[SIDE, SIDE]]}

PICTURES_FIRST = (
    "USER: {% for part in messages[0].content if part.type != 'text' %}<{{ part.type }}>\n{% endfor %}"
    "{% for part in messages[0].content if part.type == 'text' %}{{ part.text }} {% endfor %}ASSISTANT:"
)


def llava_config(name, tokenizer, tower="clip_vision_model", **options):
    return library(name)(
        text_config=language(tokenizer, model_type="llama"),
        vision_config=SMALL_VIT | {"model_type": tower},
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        video_token_index=tokenizer.convert_tokens_to_ids("<video>"),
        **options,
    )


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
