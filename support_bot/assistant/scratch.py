"""The loop's transcript for a suggested reply. It stores nothing but audit rows, and shows nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from support_bot.assistant import recap
from support_bot.assistant.audit import audit_tool_calls
from support_bot.assistant.fact_check import Verdict
from support_bot.assistant.history import History
from support_bot.llm.protocol import Mark, Message, ModelError, notice_block
from support_bot.models import Conversation
from support_bot.tools.toolbox import CallOutcome


class ScratchTranscript:
    """It ends with `answer` empty if the model has nothing fit to send. Cards and gaps are dropped."""

    def __init__(self, conversation: Conversation, *, deadline: float) -> None:
        self.conversation, self.deadline = conversation, deadline
        self.serving_seq = conversation.last_seq
        self.answer = ""
        self.is_finished = False
        # Private notes are not turns, so it has none.
        turns = conversation.turns_after(self.serving_seq - recap.RECAP_TURNS)
        # The latest turns are whole, where a recap would cut them short.
        earlier, latest = turns[:-5], turns[-5:]
        lines = ["The latest turns:", *map(recap.describe, latest)]
        request = f"Write staff's next reply. If the customer's language is unclear, use {conversation.language}."
        blocks = [recap.today(), notice_block("\n".join(lines)), notice_block(request)]
        self.history = History(number=0, fingerprint="")
        self.history.add("user", recap.as_recap(conversation, earlier) + blocks)

    def awaits_a_reply(self) -> bool:
        return not self.is_finished

    @contextmanager
    def streaming(self) -> Iterator[Callable[[str], None]]:
        self.hang_up_if_late()
        yield lambda piece: self.hang_up_if_late()

    def hang_up_if_late(self) -> None:
        if time.time() > self.deadline:
            raise ModelError("The suggestion took too long.")

    def show_activity(self, activity: str, verdict: Verdict) -> None:
        pass

    def save_round(self, message: Message, outcomes: list[CallOutcome], verdict: Verdict) -> None:
        audit_tool_calls(outcomes, conversation=self.conversation, seq=self.serving_seq)
        self.history.add("assistant", message.content)
        self.history.add("user", [outcome.block for outcome in outcomes])

    def finish(self, message: Message, verdict: Verdict) -> None:
        self.is_finished, self.answer = True, message.text

    def reject(self, message: Message, verdict: Verdict) -> None:
        self.is_finished = self.history.was_corrected()
        self.history.add("assistant", message.without_calls())
        self.history.add("user", [verdict.notice_of_answer()], Mark.ANSWER_WITHHELD)

    def apologise(self, text: str) -> None:
        """The assistant's apologies are no use to staff."""
        self.give_up()

    def withhold_question(self) -> None:
        """No later history is built on this one."""

    def give_up(self) -> None:
        self.is_finished = True
