from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from support_bot.assistant.answering import answer_with_model
from support_bot.assistant.audit import audited_reply
from support_bot.assistant.checkpoints import Checkpoints
from support_bot.assistant.draft import DraftWriter
from support_bot.assistant.loop import run_loop
from support_bot.assistant.model_log import ModelLog, fingerprint_of, save_history
from support_bot.assistant.prompts import PromptBuilder
from support_bot.chat.cards import Card
from support_bot.chat.proposals import lock_for_proposing
from support_bot.chat.runs import Lease
from support_bot.llm.protocol import Message, Model, Reply
from support_bot.models import Author, Conversation
from support_bot.tools.basic_mode import BasicToolbox
from support_bot.tools.toolbox import Outcome, Toolbox


class Job:
    """The loop's parts behind one object. What it does not define itself is the log's or the checkpoints'."""

    def __init__(self, lease: Lease, model: Model) -> None:
        self.toolbox = (BasicToolbox if model.provider == "basic" else Toolbox)(lease.run.conversation)
        self.prompts = PromptBuilder(self.toolbox)
        self.system = self.prompts.system
        self.log = ModelLog(lease, model, fingerprint_of(model, self.system, self.prompts.tools))
        self.checkpoints = Checkpoints(lease, self.log)

    def __getattr__(self, name: str) -> object:
        return getattr(self.log if hasattr(self.log, name) else self.checkpoints, name)

    def restart_history(self) -> None:
        self.log.restart()
        self.log.is_behind = True

    def ask_model(self, *, may_call_tools: bool, more_room: bool) -> Reply:
        log, prompt = self.log, self.prompts.build(self.log.history, may_call_tools=may_call_tools, more_room=more_room)
        on_text = DraftWriter(log.lease).add
        return audited_reply(log.model, prompt, on_text, conversation=log.conversation, seq=log.serving_seq)

    @contextmanager
    def checkpoint(self, *, proposing: bool = False, **run_fields: object) -> Iterator[Conversation]:
        with transaction.atomic():
            if proposing:
                lock_for_proposing(self.log.conversation)
            conversation = self.log.conversation.lock()
            self.log.lease.write(attempt=self.log.run.attempt, **run_fields)
            yield conversation
            save_history(self.log.run, self.log.history)

    def save_step(self, message: Message) -> None:
        """Calls are stored together with their results, so until then they are only in memory."""
        if message.calls:
            self.log.history.add("assistant", message.content)
        else:
            self.checkpoints.save_round(message, [])

    def save_results(self, outcomes: list[Outcome]) -> None:
        self.checkpoints.save_round(self.log.history.messages.pop(), outcomes)

    def show_cards(self, conversation: Conversation, cards: list[Card]) -> None:
        shown = [turn.card for turn in conversation.turns_after(self.log.serving_seq)]
        for card in cards:
            if card not in shown:
                shown.append(conversation.add_turn(Author.ASSISTANT, card=card).card)


def answer(job: Job) -> None:
    run_loop(job.log.lease, job.log.model, new_history=not job.log.history.saved)
    job.checkpoints.is_finished = True


def answer_with(job: Job) -> None:
    answer_with_model(job.log.lease, job.log.model)
    job.checkpoints.is_finished = True


def let_threads_finish_their_turn() -> None:
    """Threads run under the system's own scheduling policy, so there is nothing to set."""
