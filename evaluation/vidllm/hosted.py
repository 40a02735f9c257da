"""Any OpenAI-compatible endpoint."""

from dataclasses import replace
from typing import Any

from svlta.evaluation.asking.choice import ModelChoice
from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Asking, Part, Question
from svlta.evaluation.asking.search import BAD_REQUESTS, GaveUp
from svlta.evaluation.scoring.predictions import FILTERED, Prediction
from svlta.evaluation.vidllm.endpoint.connection import Connection
from svlta.evaluation.vidllm.endpoint.content import Content
from svlta.evaluation.vidllm.endpoint.dropped_frames import FrameCheck
from svlta.evaluation.vidllm.endpoint.faults import Fault
from svlta.evaluation.vidllm.endpoint.fields import Adjustments, Fields, own_fields
from svlta.evaluation.vidllm.endpoint.replies import Reply
from svlta.evaluation.vidllm.endpoint.tool import Conversation
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.privacy import texts_in

_NO_SUCH_MODEL = r"model_not_found|retired|decommissioned|shut down|model\b.*\b(?:deprecated|no longer available)"


class HostedModel(Model):
    searches = True

    def __init__(self, choice: ModelChoice, asking: Asking) -> None:
        as_video = choice.feed == "video"
        if as_video and any(side % 2 for side in asking.size):
            raise SVLTAError("--feed video needs a --size whose width and height are even.")
        own = own_fields(choice.request)
        self._connection = Connection(choice, secrets=texts_in(own))
        self._fields = Fields(own, asking, self._connection.is_openai, as_video)
        self._content = Content(as_video)
        self._frame_check = FrameCheck(self._content, self._tokens_of)
        self.concurrency = choice.concurrency
        self.identity = {
            "route": "openai",
            "name": self._connection.name,
            "endpoint": self._connection.endpoint,
            "request": self._fields.planned,
        }
        if as_video:
            self.identity["fed_as"] = "video"

    def answer(self, questions: list[Question]) -> list[Prediction]:
        return [self._answer(question) for question in questions]

    def _answer(self, question: Question) -> Prediction:
        reply, adjustments = self._search(question) if question.search else self._ask(question)
        prediction = _prediction(question, reply)
        notes = adjustments.notes()
        return prediction.model_copy(update={"adjusted": notes}) if notes else prediction

    def _ask(self, question: Question) -> tuple[Reply, Adjustments]:
        content = self._content.of(question)
        return self._reply(_from_the_user(content), {}, question, content)

    def _search(self, question: Question) -> tuple[Reply, Adjustments]:
        conversation = Conversation(question)
        while True:
            reply, adjustments = self._reply(conversation.messages, conversation.fields, *conversation.shown())
            if not reply.tool_calls:
                return reply, adjustments
            try:
                conversation.carry_out(reply)
            except GaveUp:
                return replace(reply, text=""), adjustments

    def _reply(
        self, messages: list[Part], fields: dict[str, Any], question: Question, sent: list[Part]
    ) -> tuple[Reply, Adjustments]:
        """One that was given on all the frames, and with room for its reasoning."""
        while True:
            reply, adjustments = self._send(messages, fields)
            if not reply.filtered:
                self._frame_check.check(question, sent, reply)
            if reply.filtered or not (reply.needs_room and self._fields.make_room(adjustments)):
                return reply, adjustments

    def _send(self, messages: list[Part], fields: dict[str, Any]) -> tuple[Reply, Adjustments]:
        """The reply, and the adjustments that it took to get one."""
        while True:
            adjustments = self._fields.adjustments
            try:
                return self._connection.send(messages, self._fields.under(adjustments) | fields), adjustments
            except Fault as fault:
                if fault.is_filter:
                    return Reply(filtered=True), adjustments
                if not self._fields.give_way(adjustments, fault):
                    message = f"{self._connection.endpoint} refused: {fault}. {self._advice(fault)}"
                    raise SVLTAError(message.strip()) from None

    def _tokens_of(self, content: list[Part]) -> int:
        fields = self._fields.under(self._fields.adjustments)
        try:
            return self._connection.send(_from_the_user(content), fields).prompt_tokens
        except Fault:
            # A request that the user did not ask for must not stop the run.
            return 0

    def _advice(self, fault: Fault) -> str:
        if fault.is_out_of_quota:
            return "The account's quota is used up. The answers so far are saved."
        if fault.is_too_long:
            return "Lower --frames, --size or --max-new-tokens, or raise the server's limit."
        if fault.status in (404, 410) or fault.mentions(_NO_SUCH_MODEL):
            return (
                "Check the model's name and --base-url. If the model is retired, add --model openai:NAME with a "
                "current one: a --preset gives its settings to any model."
            )
        if fault.status in (401, 403):
            return "Check the model's name, --base-url, and the key (--key-env names its variable)."
        if fault.mentions("tool"):
            return "--search needs a server that takes tool calls. In vLLM, that is --enable-auto-tool-choice."
        if self._content.as_video:
            return "If the server takes no video, use --feed images. A null in --request leaves a field out."
        return ""


def _from_the_user(content: list[Part]) -> list[Part]:
    return [{"role": "user", "content": content}]


def _prediction(question: Question, reply: Reply) -> Prediction:
    if reply.filtered:
        return question.said("", why_empty=FILTERED, served_by=reply.served_by)
    if question.search and reply.tool_calls:
        return question.said("", why_empty=BAD_REQUESTS, served_by=reply.served_by)
    return question.said(reply.text, reply.cut_off, "with reasoning only" if reply.reasoned else None, reply.served_by)
