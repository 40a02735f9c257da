"""What the families share: sizes, a tokenizer with a token for each byte, and the language model's config."""

import pytest
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH = 32
SIDE = 56
SQUARE = {"height": SIDE, "width": SIDE}
VIT = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 1}
SMALL_VIT = VIT | {"image_size": SIDE, "patch_size": 14}
QWEN_VIT = {"depth": 1, "num_heads": 1, "hidden_size": 16, "intermediate_size": 16, "out_hidden_size": WIDTH}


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
