"""A processor's chat template: the text that it writes, and what that tells of the model."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from svlta.evaluation.asking.questions import Part, text_part
from svlta.evaluation.parsing.passages import OPENS_REASONING
from svlta.generation.common.errors import SVLTAError

_OWN_OPTIONS = ("conversation", "messages", "add_generation_prompt", "tokenize")
_ENDS_IN_REASONING = re.compile(rf"(?:{OPENS_REASONING.pattern})\s*\Z", re.IGNORECASE)
_TAG_OR_CHARACTER = re.compile(r"<[^<>]*>|.", re.DOTALL)


def template_options(text: str) -> dict[str, Any]:
    try:
        options = json.loads(text)
    except (ValueError, TypeError):
        options = None
    if not isinstance(options, dict):
        raise SVLTAError(f'--template-options must be a JSON object, such as {{"enable_thinking": false}}, not {text}.')
    for name in _OWN_OPTIONS:
        if name in options:
            raise SVLTAError(f"--template-options cannot set `{name}`.")
    return options


@dataclass(frozen=True)
class Chat:
    processor: Any
    """Or a language model's tokenizer."""
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.options and not self.processor.chat_template:
            raise SVLTAError("--template-options are for a chat template, and this model has none.")

    @property
    def tokenizer(self) -> Any:
        return getattr(self.processor, "tokenizer", self.processor)

    @property
    def takes_pictures(self) -> bool:
        return self.tokenizer is not self.processor

    @property
    def borrows_roles(self) -> bool:
        """The video models that predate chat templates were trained on LLaVA's `USER:` and `ASSISTANT:`."""
        return self.takes_pictures and not self.processor.chat_template

    def text(self, parts: list[Part]) -> str:
        """The user's turn, and the start of the model's."""
        if self.borrows_roles:
            return f"USER: {''.join(map(self._spelled, parts))} ASSISTANT:"
        # A language model's own template takes plain text, and not a list of parts.
        content = parts if self.takes_pictures else parts[0]["text"]
        if not self.processor.chat_template:
            return str(content)
        messages = [{"role": "user", "content": content}]
        return self.processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False, **self.options)

    def _spelled(self, part: Part) -> str:
        if part["type"] == "text":
            return part["text"]
        token = getattr(self.processor, f"{part['type']}_token", None)
        return f"{token}\n" if token else ""

    def bare_text(self) -> str:
        """What the template writes around any question."""
        return self.text([text_part("?")])

    def placeholder(self, kind: str) -> str:
        """What the template writes for an "image" or a "video"; nothing if it has no place for one."""
        bare = _TAG_OR_CHARACTER.findall(self.bare_text())
        full = _TAG_OR_CHARACTER.findall(self.text([{"type": kind}, text_part("?")]))
        start = next((index for index, (a, b) in enumerate(zip(bare, full, strict=False)) if a != b), len(bare))
        return "".join(full[start : start + len(full) - len(bare)])

    def open_reasoning(self) -> str:
        """The tag, if the prompt ends by opening a block of reasoning. The model then writes only the closing one."""
        found = _ENDS_IN_REASONING.search(self.bare_text())
        return found[0] if found else ""

    def thinks(self) -> bool:
        """Whether the model will reason before it answers."""
        template = str(self.processor.chat_template)
        if self.open_reasoning():
            return True
        if "enable_thinking" in template:
            switched_off = Chat(self.processor, self.options | {"enable_thinking": False})
            return self.bare_text() != switched_off.bare_text()
        # A template strips the reasoning from earlier turns only if its model writes some.
        return "</think>" in template and "</think>" not in self.bare_text()
