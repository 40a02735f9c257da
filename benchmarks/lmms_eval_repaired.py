"""lmms-eval 0.7.3's command, with what its `huggingface` back end needs to run SmolVLM2 as svlta does.

Its loop is untouched, and each change makes it faster or lets it run at all.
"""

import transformers
from lmms_eval.cli.dispatch import main
from lmms_eval.models.chat import huggingface


class InSinglePrecision:
    """It would load the model without its language head, and in bfloat16, which many processors only emulate."""

    @staticmethod
    def from_pretrained(name, torch_dtype, **options):
        return transformers.AutoModelForImageTextToText.from_pretrained(name, dtype="float32", **options)


def without_tiles(processor, *, audios, videos, **inputs):
    """The processor refuses the empty `audios`, and would cut each frame into thirteen tiles."""
    return process(processor, do_image_splitting=False, **inputs)


if __name__ == "__main__":
    huggingface.AutoModel = InSinglePrecision
    process = transformers.SmolVLMProcessor.__call__
    transformers.SmolVLMProcessor.__call__ = without_tiles
    main()
