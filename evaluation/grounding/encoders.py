"""The frozen encoders of frames and of sentences."""

from typing import Any

import numpy as np
import torch
import transformers

from svlta.evaluation.grounding.isolation import transformers_silenced
from svlta.evaluation.pretrained import check_unchanged, hardware, library_errors

_FRAMES_AT_ONCE = 32
_SENTENCES_AT_ONCE = 128
_MAX_TOKENS = 128


class ImageEncoder:
    @transformers_silenced()
    def __init__(self, name: str, revision: str, as_drawn: bool) -> None:
        """`as_drawn` passes frames on at their own size, which a convolutional network allows."""
        self.name = name
        self.device, dtype = hardware()
        check_unchanged(name, revision)
        source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        with library_errors(f"Cannot load {name}"):
            self.processor = transformers.AutoImageProcessor.from_pretrained(name, **source)
            self.model = transformers.AutoModel.from_pretrained(name, dtype=dtype, **source).to(self.device).eval()
        if as_drawn:
            # Convolutions and pooling are a quarter faster this way round.
            self.model.to(memory_format=torch.channels_last)
        self.options = {"do_resize": False, "do_center_crop": False} if as_drawn else {}

    @torch.inference_mode()
    @transformers_silenced()
    def __call__(self, frames: np.ndarray) -> np.ndarray:
        parts = [
            self._encode(frames[first : first + _FRAMES_AT_ONCE]) for first in range(0, len(frames), _FRAMES_AT_ONCE)
        ]
        return torch.cat(parts).float().cpu().numpy()

    def _encode(self, frames: np.ndarray) -> torch.Tensor:
        with library_errors(f"Cannot encode frames of {frames.shape[2]}x{frames.shape[1]} with {self.name}"):
            images = torch.from_numpy(frames).permute(0, 3, 1, 2)
            inputs = self.processor(images=images, return_tensors="pt", **self.options)
            inputs = inputs.to(self.device, self.model.dtype)
            if hasattr(self.model, "get_image_features"):
                return self.model.get_image_features(**inputs).pooler_output
            # Not the pooler: in a classifier's checkpoint it may be untrained, and so differ on every load.
            states = self.model(**inputs).last_hidden_state
            return states.mean(dim=(2, 3)) if states.dim() == 4 else states.mean(dim=1)


@torch.no_grad()
@transformers_silenced()
def encode_sentences(name: str, revision: str, sentences: list[str]) -> list[torch.Tensor]:
    """A vector for each token of each sentence."""
    device, _ = hardware()
    check_unchanged(name, revision)
    with library_errors(f"Cannot encode text with {name}"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(name, revision=revision, trust_remote_code=False)
        model.to(device).eval()
        encoded = []
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            batch = sentences[first : first + _SENTENCES_AT_ONCE]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
            inputs = inputs.to(device)
            states = model(**inputs).last_hidden_state
            for state, mask in zip(states, inputs["attention_mask"], strict=True):
                encoded.append(state[mask.bool()].half().cpu())
    return encoded
