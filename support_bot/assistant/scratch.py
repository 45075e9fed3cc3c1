"""The loop's log, checkpoints and draft for a suggested reply. They store nothing but audit rows."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from support_bot.assistant import recap
from support_bot.assistant.audit import audit_tool_calls
from support_bot.assistant.checkpoints import without_calls
from support_bot.assistant.fact_check import Verdict, was_corrected
from support_bot.assistant.history import History
from support_bot.llm.protocol import Message, ModelError, notice_block
from support_bot.models import Conversation
from support_bot.tools.toolbox import Outcome


class ScratchLog:
    """The conversation as it stood when the suggestion was begun. Private notes are not turns, so it has none."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation, self.serving_seq = conversation, conversation.last_seq
        self.history = History(number=0, fingerprint="")

    def take_in_new_turns(self) -> None:
        if self.history.messages:
            return
        turns = self.conversation.turns_after(self.serving_seq - recap.RECAP_TURNS)
        # The latest turns are whole, where a recap would cut them short.
        earlier, latest = turns[:-5], turns[-5:]
        lines = ["The latest turns:", *map(recap.describe, latest)]
        request = f"Write staff's next reply. If the customer's language is unclear, use {self.conversation.language}."
        blocks = [recap.today(), notice_block("\n".join(lines)), notice_block(request)]
        self.history.add("user", recap.as_recap(self.conversation, earlier) + blocks)


class ScratchCheckpoints:
    """It ends with `text` empty if the model has nothing fit to send. Cards and gaps are dropped."""

    def __init__(self, log: ScratchLog) -> None:
        self.log, self.history = log, log.history
        self.is_finished, self.text = False, ""

    def save_round(
        self, message: Message, outcomes: list[Outcome], verdict: Verdict, *, unless_overtaken: bool
    ) -> None:
        audit_tool_calls(outcomes, conversation=self.log.conversation, seq=self.log.serving_seq)
        self.history.add("assistant", message.content)
        self.history.add("user", [outcome.block for outcome in outcomes])

    def reject(self, message: Message, verdict: Verdict) -> None:
        self.is_finished = was_corrected(self.history)
        self.history.add("assistant", without_calls(message))
        self.history.add("user", [verdict.notice_of_answer()])

    def finish(self, message: Message, verdict: Verdict, *, unless_overtaken: bool) -> None:
        self.is_finished, self.text = True, message.text

    def finish_with(self, text: str) -> None:
        """The assistant's apologies are no use to staff."""
        self.give_up()

    def withhold_question(self) -> None:
        """No later history is built on this one."""

    def give_up(self) -> None:
        self.is_finished = True


class ScratchDraft:
    """Shows nothing, and hangs up on the model once nobody is waiting."""

    is_on_screen = False

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline

    @contextmanager
    def streaming(self, *, unless_written_after: int | None) -> Iterator[Callable[[str], None]]:
        self.add("")
        yield self.add

    def add(self, piece: str) -> None:
        if time.time() > self.deadline:
            raise ModelError("The suggestion took too long.")

    def show_activity(self, activity: str) -> None:
        pass

    def clear_text(self) -> None:
        pass
