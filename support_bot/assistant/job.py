"""One model's go at one run: everything that the loop reads and writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.database import release_connection
from support_bot.assistant import recap
from support_bot.assistant.audit import audit_tool_calls, audited_reply
from support_bot.assistant.draft import Draft, first_words_ms
from support_bot.assistant.grounding import unsupported_claims
from support_bot.assistant.history import History
from support_bot.assistant.model_log import fingerprint_of, open_history, save_history
from support_bot.assistant.summaries import summarise
from support_bot.chat.proposals import lock_for_proposing, offer
from support_bot.chat.runs import Lease, ensure_run
from support_bot.desk.handoff import request_person
from support_bot.lib.language import language_of
from support_bot.llm.protocol import Block, Message, Model, Prompt, Reply, text_block
from support_bot.models import Author, Conversation, Turn
from support_bot.tools.toolbox import Outcome, Toolbox


class Job:
    def __init__(self, lease: Lease, model: Model) -> None:
        self.lease, self.run, self.model = lease, lease.run, model
        self.conversation = lease.run.conversation
        self.toolbox = Toolbox(self.conversation)
        self.system = render_to_string(
            f"prompts/{self.toolbox.audience}.txt", {"shop_name": settings.SUPPORT_SHOP_NAME}
        )
        self.history = open_history(self.run, fingerprint_of(model, self.system, self.toolbox.definitions))
        self.serving_seq = self.run.first_seq
        self.is_finished = False

    # Reading

    def restart_history(self) -> None:
        self.history = History(self.history.number + 1, self.history.fingerprint)

    def take_in_new_turns(self) -> None:
        """Add unread turns to the history. They are stored with the next checkpoint, and read again if none comes."""
        is_too_long = self.history.is_at_rest() and self.history.is_longer_than(settings.SUPPORT_HISTORY_TOKENS)
        turns = self.turns_after(self.history.read_seq)
        if is_too_long or (self.history.messages and any(map(self.was_left_to_staff, turns))):
            self.restart_history()
            turns = self.turns_after(0)
        history, blocks = self.history, []
        if not history.messages:
            blocks = self.recap_of([turn for turn in turns if turn.seq < self.run.first_seq], shortening=is_too_long)
            turns = [turn for turn in turns if turn.seq >= self.run.first_seq]
        if not (news := recap.as_blocks(turns)):
            return
        today = recap.today()
        if not any(today in message.content for message in history.messages):
            blocks.append(today)
        history.add("user", blocks + news)
        history.read_seq = turns[-1].seq
        for turn in turns:
            if turn.author == Author.CUSTOMER and turn.seq > self.serving_seq:
                self.serving_seq = turn.seq
                translation.activate(language_of(turn.text, otherwise=translation.get_language()))

    def recap_of(self, turns: list[Turn], *, shortening: bool = False) -> list[Block]:
        if shortening or len(recap.describe_latest(turns, recap.RECAP_LENGTH)) < self.run.first_seq - 1:
            # The other restarts follow a failure, when a customer should not also wait for a summary.
            use_model = shortening and self.run.attempt == 1 and self.model.provider != "basic"
            summary = summarise(self.conversation, up_to=self.run.first_seq - 1, use_model=use_model)
            with self.checkpoint():
                summary.save()
        return recap.as_recap(self.conversation, turns)

    def turns_after(self, seq: int) -> list[Turn]:
        return self.conversation.turns_after(max(seq, self.run.first_seq - 1 - recap.RECAP_TURNS))

    def has_unread_message(self) -> bool:
        return any(turn.author == Author.CUSTOMER for turn in self.turns_after(self.history.read_seq))

    def was_left_to_staff(self, turn: Turn) -> bool:
        return turn.seq < self.run.first_seq and turn.author in (Author.CUSTOMER, Author.STAFF)

    def ask_model(self, *, may_call_tools: bool, more_room: bool) -> Reply:
        max_tokens = settings.SUPPORT_MAX_TOKENS * (2 if more_room else 1)
        prompt = Prompt(self.system, self.toolbox.definitions, self.history.to_send(), max_tokens, may_call_tools)
        release_connection()
        on_text = Draft(self.lease).add
        return audited_reply(self.model, prompt, on_text, conversation=self.conversation, seq=self.serving_seq)

    # Writing

    @contextmanager
    def checkpoint(self, *, proposing: bool = False, **run_fields: Any) -> Iterator[Conversation]:
        """One transaction that stores the history with whatever the block adds, or nothing if the lease is lost."""
        with transaction.atomic():
            if proposing:
                lock_for_proposing(self.conversation)
            conversation = self.conversation.lock()
            self.lease.write(draft="", **run_fields)
            yield conversation
            save_history(self.run, self.history)

    def save_step(self, message: Message) -> None:
        # The model has answered, so the next round has all its retries again.
        self.run.failures, self.run.failing_since = 0, None
        with self.checkpoint(
            activity=self.toolbox.activity(message.calls), failures=0, failing_since=None
        ) as conversation:
            self.history.add("assistant", message.content)
            # After a new history or another model has taken over, the same remark may come again.
            if message.text and not conversation.turns.filter(seq__gt=self.serving_seq, text=message.text).exists():
                self.say(conversation, message.text)

    def say(self, conversation: Conversation, text: str) -> None:
        claims = unsupported_claims(text, self.history.messages)
        conversation.flagged |= bool(claims)
        conversation.add_turn(Author.ASSISTANT, text, flag=", ".join(claims))

    def save_results(self, outcomes: list[Outcome]) -> None:
        proposals = [outcome.result.proposal for outcome in outcomes if outcome.result.proposal]
        with self.checkpoint(proposing=bool(proposals)) as conversation:
            self.history.add("user", [outcome.block for outcome in outcomes])
            audit_tool_calls(outcomes, conversation=conversation, seq=self.serving_seq)
            self.show_cards(conversation, [card for outcome in outcomes for card in outcome.result.cards])
            for change, terms in proposals:
                offer(conversation, change, terms, author=Author.ASSISTANT)
            for outcome in outcomes:
                if outcome.result.gap:
                    question = conversation.turns.get(seq=self.serving_seq).text
                    conversation.gaps.get_or_create(question=question, defaults={"query": outcome.result.gap})
                if outcome.result.handoff is not None:
                    request_person(conversation, summary=outcome.result.handoff)
                    self.is_finished = True

    def show_cards(self, conversation: Conversation, cards: list[dict[str, Any]]) -> None:
        """Each card once in an answer, however often it was looked up."""
        since = conversation.turns_after(self.serving_seq) if conversation.last_seq > self.serving_seq else []
        shown = [turn.card for turn in since]
        for card in cards:
            if card not in shown:
                shown.append(conversation.add_turn(Author.ASSISTANT, card=card).card)

    def finish(self, message: Message) -> None:
        with self.checkpoint(finished_at=timezone.now(), first_words_ms=first_words_ms(self.run)) as conversation:
            # A call that came with the answer never runs, so it cannot stay in the history without a result.
            self.history.add("assistant", [block for block in message.content if block["type"] != "tool_use"])
            unread = [
                turn for turn in conversation.turns_after(self.history.read_seq) if turn.author == Author.CUSTOMER
            ]
            self.say(conversation, message.text)
            if unread:
                ensure_run(conversation, first_seq=unread[0].seq)
        self.is_finished = True

    def finish_with(self, text: str) -> None:
        self.finish(Message("assistant", [text_block(text)]))

    def withhold_question(self) -> None:
        """Left in the history, a message that the model refuses would have it refuse all later ones too."""
        read_seq = self.history.read_seq
        self.restart_history()
        with self.checkpoint():
            self.conversation.turns.filter(author=Author.CUSTOMER, seq__range=(self.run.first_seq, read_seq)).update(
                withheld=True
            )
        self.history.add("user", self.recap_of([turn for turn in self.turns_after(0) if turn.seq <= read_seq]))
        self.history.read_seq = read_seq

    def give_up(self) -> None:
        give_up(self.lease)
        self.is_finished = True


@transaction.atomic
def give_up(lease: Lease) -> None:
    """Apologise and fetch a person. It needs no model or history, as either may be what is broken."""
    conversation = lease.run.conversation.lock()
    lease.write(finished_at=timezone.now(), draft="")
    conversation.add_turn(Author.ASSISTANT, _("Sorry, I could not finish that."))
    if conversation.customer_id:
        request_person(conversation, summary=_("The assistant could not finish its answer."))
