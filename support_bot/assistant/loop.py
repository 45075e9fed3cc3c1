"""The tool-use loop. The model only asks: the toolbox decides what runs, and the transcript what is stored.

A worker that takes over from a dead one comes in at the top with the history as last saved, and carries on from there.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from django.conf import settings
from django.utils.translation import gettext as _

from support_bot.assistant.audit import audited_reply
from support_bot.assistant.fact_check import NO_CLAIM, Verdict, check_reply
from support_bot.assistant.history import History
from support_bot.assistant.recap import with_images
from support_bot.llm import model_named
from support_bot.llm.protocol import (
    FINISHED,
    HistoryRejected,
    Message,
    Model,
    ModelError,
    Prompt,
    Reply,
)
from support_bot.models import Conversation, ModelCall
from support_bot.teaching.content import Teaching
from support_bot.tools.toolbox import CallOutcome, Toolbox

MAX_ROUNDS = 8


def converse(assistant: "Assistant", transcript: "Transcript") -> None:
    """Work until the message has its answer. Raises `ModelError` if this model cannot give one."""
    toolbox = assistant.toolbox
    asked_again_after: set[str] = set()
    while transcript.awaits_a_reply():
        history = transcript.history
        may_call_tools = history.rounds() < MAX_ROUNDS
        reply = ask(assistant, transcript, may_call_tools, more_room="max_tokens" in asked_again_after)
        message = reply.message
        verdict = check(assistant, transcript, reply)

        match reply.stop_reason:
            case "tool_use" | "pause_turn" if not may_call_tools:
                transcript.give_up()
            case "tool_use" if message.calls:
                transcript.show_activity(toolbox.activity(message.calls), verdict)
                outcomes = toolbox.run(message.calls, earlier=history.known_results())
                transcript.save_round(message, outcomes, verdict.after(outcomes))
            case "pause_turn" if not message.calls:
                transcript.save_round(message, [], verdict)
            case "end_turn" | "stop_sequence" | "tool_use" if verdict.is_false:
                transcript.reject(message, verdict)
            case "end_turn" | "stop_sequence" | "tool_use" if message.text:
                transcript.finish(message, verdict)
            case "end_turn" | "stop_sequence":
                transcript.apologise(
                    _("Sorry, I have no answer to that. Please put it another way, or ask for a person.")
                )
            case "refusal":
                transcript.withhold_question()
                transcript.apologise(_("Sorry, I can't help with that here. You can ask for a person at any time."))
            case "max_tokens" | "schema_enforcement_failed" if reply.stop_reason not in asked_again_after:
                # The reply is dropped whole: a call that was cut off must never run.
                asked_again_after.add(reply.stop_reason)
            case "model_context_window_exceeded":
                raise HistoryRejected("The history is too long for the model.")
            case _:
                raise UnusableReply(f"The reply stopped with {reply.stop_reason}.")


def ask(assistant: "Assistant", transcript: "Transcript", may_call_tools: bool, *, more_room: bool) -> Reply:
    """One request. A model remembers nothing, so each holds the instructions, the tools and the whole history."""
    prompt = Prompt(
        system=assistant.system,
        tools=assistant.toolbox.definitions,
        messages=with_images(transcript.history.to_send()),
        max_tokens=settings.SUPPORT_MAX_TOKENS * (2 if more_room else 1),
        may_call_tools=may_call_tools,
    )
    with transcript.streaming() as on_text:
        return audited_reply(
            assistant.model,
            prompt,
            on_text,
            conversation=transcript.conversation,
            seq=transcript.serving_seq,
            history=transcript.history,
            audit=transcript.audit,
        )


def check(assistant: "Assistant", transcript: "Transcript", reply: Reply) -> Verdict:
    """Compare what it says with the records. In most languages, that takes one more small request."""
    if not assistant.is_checked or reply.stop_reason not in FINISHED:
        return NO_CLAIM
    conversation = transcript.conversation
    reader = model_named(settings.SUPPORT_SMALL_MODEL) if settings.SUPPORT_SMALL_MODEL else assistant.model
    return check_reply(
        reply.message,
        conversation,
        transcript.history,
        system=assistant.system,
        can_hand_off="hand_off" in assistant.toolbox.tools,
        ask_reader=partial(
            audited_reply, reader, conversation=conversation, seq=transcript.serving_seq, audit=transcript.audit
        ),
    )


@dataclass(frozen=True)
class Assistant:
    """Who answers, and with what."""

    model: Model
    toolbox: Toolbox
    system: str
    is_checked: bool = False  # Whether what it says was done is compared with the records.
    is_briefed: bool = False  # Whether it is given the customer's orders before it asks for them.
    sees_photos: bool = False
    summariser: Model | None = None  # Shortens a long history. With none, the latest turns must do.

    @property
    def teaching(self) -> Teaching:
        return self.toolbox.context.teaching


class Transcript(Protocol):
    """All that the loop stores and shows. `StoredTranscript` is a customer's, and `ScratchTranscript` keeps nothing."""

    conversation: Conversation
    history: History
    serving_seq: int  # The latest turn that is being answered.

    def awaits_a_reply(self) -> bool:
        """Add what people have written to the history, and say whether the model must be asked."""

    def streaming(self) -> AbstractContextManager[Callable[[str], None]]:
        """Surrounds one request, and takes each piece of its text."""

    def audit(self, call: ModelCall) -> None:
        """What a request sent, got and cost."""

    def show_activity(self, activity: str, verdict: Verdict) -> None:
        """Say what the tools are doing."""

    def save_round(self, message: Message, outcomes: list[CallOutcome], verdict: Verdict) -> None:
        """The model's calls together with their results, so that no history has one without the other."""

    def finish(self, message: Message, verdict: Verdict) -> None:
        """The answer."""

    def reject(self, message: Message, verdict: Verdict) -> None:
        """An answer that claims what did not happen. The model is told, and gets one more try."""

    def apologise(self, text: str) -> None:
        """End with these words in place of an answer."""

    def withhold_question(self) -> None:
        """Left in the history, a message that the model refuses would have it refuse all later ones too."""

    def give_up(self) -> None:
        """The model will not stop calling tools."""


class UnusableReply(ModelError):
    """The service is up, but this reply is of no use."""
