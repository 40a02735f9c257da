"""The Gemma family, whose layers have a sliding window."""

import transformers

from fakes.tiny_models.parts import SMALL_VIT, SQUARE, VIT, byte_tokenizer, ids, in_order, language, library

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
