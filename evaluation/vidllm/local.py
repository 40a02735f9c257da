"""Any image-text or video-text model that `transformers` loads."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from evaluation.predictions import Prediction
from evaluation.questions import Asking, Question
from evaluation.vidllm.feeding import feed
from evaluation.vidllm.routes import Choice
from evaluation.vidllm.selftest import checked_way
from generation.errors import SVLTAError

# A model's own generation settings often sample or penalise; scores must not depend on them.
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0}


class LocalModel:
    sees_frames, concurrency = True, 1

    def __init__(self, choice: Choice, asking: Asking, durations: tuple[float, float]) -> None:
        self._name, self._most_tokens = choice.model, asking.max_new_tokens
        placement, dtype = _hardware()
        self.batch = choice.batch or (1 if placement == "cpu" else 4)
        with self._library("Cannot load"):
            name, revision = _pinned(choice)
            source = {"trust_remote_code": choice.trust_remote_code} | (
                {} if Path(choice.model).is_dir() else {"revision": revision}
            )
            config = transformers.AutoConfig.from_pretrained(choice.model, **source)
            self._processor = transformers.AutoProcessor.from_pretrained(choice.model, **source)
            if not isinstance(self._processor, transformers.ProcessorMixin):
                raise SVLTAError(f"{choice.model} does not take pictures.")
            tokenizer = self._processor.tokenizer
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
            self._way = checked_way(self._processor, asking, durations)
            self._model = (
                _auto_class(config).from_pretrained(choice.model, dtype=dtype, device_map=placement, **source).eval()
            )
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.identity = {
            "route": "transformers",
            "name": name,
            "revision": revision,
            "dtype": str(dtype),
            "fed_as": self._way,
            "decoding": "greedy",
        }

    def answer(self, questions: list[Question]) -> list[Prediction]:
        with self._library("Cannot run"):
            inputs = feed(self._processor, self._way, questions).to(self._model.device, self._model.dtype)
            length = inputs["input_ids"].shape[1]
            if self._context and length > self._context:
                raise SVLTAError(
                    f"A question takes {length:,} tokens, and {self._name} reads {self._context:,}. Lower --frames "
                    "or --size."
                )
            output = self._model.generate(**inputs, max_new_tokens=self._most_tokens, **_GREEDY)
        written = output if self._model.config.is_encoder_decoder else output[:, length:]
        ends = torch.tensor(self._model.generation_config.eos_token_id or [], device=written.device)
        cut_off = (~torch.isin(written[:, -self._most_tokens :], ends).any(dim=1)).tolist()
        # Reasoning tags are special tokens in some vocabularies, and must reach the parser.
        hidden = [
            token
            for token in self._processor.tokenizer.all_special_ids
            if not _is_markup(self._processor.tokenizer.decode(token))
        ]
        texts = [
            self._processor.tokenizer.decode([token for token in tokens if token not in hidden and token not in ends])
            for tokens in written.tolist()
        ]
        return [question.said(text.strip(), cut) for question, text, cut in zip(questions, texts, cut_off, strict=True)]

    @contextmanager
    def _library(self, doing: str) -> Iterator[None]:
        """A model's code can raise anything. The user needs its message, and not its traceback."""
        try:
            yield
        except SVLTAError:
            raise
        except torch.OutOfMemoryError:
            raise SVLTAError(
                "The GPU ran out of memory. Run again with a lower --batch; the answers so far are saved."
            ) from None
        except Exception as error:
            if "trust_remote_code" in str(error):
                raise SVLTAError(
                    f"{self._name} runs code from its own repository. If you trust it, add --trust-remote-code."
                ) from None
            raise SVLTAError(f"{doing} {self._name}: {type(error).__name__}: {str(error).strip()[:400]}") from None


def _is_markup(token: str) -> bool:
    return any(word in token.lower() for word in ("think", "thought", "answer", "channel", "of_box"))


def _hardware() -> tuple[str, torch.dtype]:
    if torch.cuda.is_available():
        # Alone, a process may spread a large model over every GPU.
        placement = f"cuda:{os.environ['LOCAL_RANK']}" if int(os.environ.get("WORLD_SIZE", "1")) > 1 else "auto"
        return placement, torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return ("mps", torch.float16) if torch.backends.mps.is_available() else ("cpu", torch.float32)


def _pinned(choice: Choice) -> tuple[str, str]:
    """The model's name and exact revision: a commit on the Hub, or a hash of a folder's files."""
    folder = Path(choice.model)
    if not folder.is_dir():
        # The cache keeps each file under its commit.
        return choice.model, Path(hf_hub_download(choice.model, "config.json", revision=choice.revision)).parent.name
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return folder.resolve().name, digest.hexdigest()[:16]


def _auto_class(config: Any) -> Any:
    """Models with their own code register under whichever class their authors chose."""
    names = ("AutoModelForImageTextToText", "AutoModelForMultimodalLM", "AutoModelForCausalLM", "AutoModel")
    own = getattr(config, "auto_map", {})
    classes = [getattr(transformers, name) for name in names]
    return next((auto for auto in classes if auto.__name__ in own or type(config) in auto._model_mapping), classes[0])
