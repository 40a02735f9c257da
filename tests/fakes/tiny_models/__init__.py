"""Tiny models with random weights, on each family's real processor and model classes.

The chat templates are stand-ins that place pictures as the real ones do.
"""

from functools import partial

import torch
import transformers

from fakes.tiny_models.gemma import gemma3, gemma4
from fakes.tiny_models.llava import llava, llava_next_video, llava_onevision, video_llava
from fakes.tiny_models.others import glm, internvl, molmo2, smolvlm2, videollama3
from fakes.tiny_models.qwen import qwen2, qwen2_5, qwen2_5_omni, qwen3, qwen3_5, qwen3_omni

PRINTABLE = 94  # the first tokens, which each decode to a character of their own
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
