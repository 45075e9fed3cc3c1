"""All that the loop stores. Each checkpoint is one transaction, which stores nothing if the lease is lost."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from support_bot.assistant.audit import audit_tool_calls
from support_bot.assistant.fact_check import NO_CLAIM, Verdict, was_corrected
from support_bot.assistant.grounding import unsupported_claims
from support_bot.assistant.model_log import ModelLog, save_history
from support_bot.assistant.stream import first_words_ms
from support_bot.chat.handoff import request_person
from support_bot.chat.proposals import lock_for_proposing, offer
from support_bot.chat.runs import Lease, ensure_run
from support_bot.llm.protocol import Block, Message, text_block
from support_bot.models import Author, Conversation
from support_bot.tools.toolbox import Outcome


class Checkpoints:
    def __init__(self, lease: Lease, log: ModelLog) -> None:
        self.lease, self.run, self.log = lease, lease.run, log
        self.is_finished = False

    @transaction.atomic
    def save_round(
        self, message: Message, outcomes: list[Outcome], verdict: Verdict, *, unless_overtaken: bool
    ) -> None:
        """The model's calls together with their results, so that no stored history has one without the other."""
        if any(outcome.result.proposal for outcome in outcomes):
            lock_for_proposing(self.run.conversation)
        conversation = self.run.conversation.lock()
        # The model has answered, so the next round has all its retries again.
        self.run.failures, self.run.failing_since = 0, None
        self.lease.write(failures=0, failing_since=None, first_words_ms=self.run.first_words_ms)
        unread = self.log.unread_messages(conversation)
        remark = "" if (unread and unless_overtaken) or verdict.is_false else message.text

        self.log.history.add("assistant", message.content)
        self.log.history.add("user", [outcome.block for outcome in outcomes])
        if verdict.is_false:
            self.log.history.add("user", [verdict.notice_of_remark()])
        save_history(self.run, self.log.history)
        self.show_round(conversation, remark, outcomes)
        for outcome in outcomes:
            self.act_on(conversation, outcome)
        if remark and verdict.promises_a_person:
            self.keep_promise_of_a_person(conversation)
        self.log.known_seq = conversation.last_seq

    def show_round(self, conversation: Conversation, remark: str, outcomes: list[Outcome]) -> None:
        """Each remark and card once in an answer. They come again after a restart, or from a repeated look-up."""
        seq = self.log.serving_seq
        shown = conversation.turns_after(seq) if conversation.last_seq > seq else []
        if remark and not any(turn.text == remark for turn in shown):
            self.say(conversation, remark)
        audit_tool_calls(outcomes, conversation=conversation, seq=seq)
        for card in (card for outcome in outcomes for card in outcome.result.cards):
            if not any(turn.card == card for turn in shown):
                shown.append(conversation.add_turn(Author.ASSISTANT, card=card))
        for change, terms in (outcome.result.proposal for outcome in outcomes if outcome.result.proposal):
            offer(conversation, change, terms, author=Author.ASSISTANT)

    def act_on(self, conversation: Conversation, outcome: Outcome) -> None:
        if outcome.result.gap:
            question = conversation.turns.get(seq=self.log.serving_seq).text or outcome.result.gap
            conversation.gaps.get_or_create(question=question, defaults={"query": outcome.result.gap})
        if outcome.result.handoff is not None:
            request_person(conversation, summary=outcome.result.handoff)
            self.is_finished = True

    def keep_promise_of_a_person(self, conversation: Conversation) -> None:
        """It changes nothing if the model has also called for one."""
        request_person(conversation, summary=_("The assistant told the customer that a person would take over."))
        self.is_finished = True

    def say(self, conversation: Conversation, text: str, *, flag: str = "") -> None:
        flag = flag or ", ".join(unsupported_claims(text, self.log.history.messages))
        conversation.flagged |= bool(flag)
        conversation.add_turn(Author.ASSISTANT, text, flag=flag)

    @transaction.atomic
    def reject(self, message: Message, verdict: Verdict) -> None:
        """A false answer is not posted. The model gets one more try, and after that the records speak for it."""
        if was_corrected(self.log.history):
            self.finish(Message("assistant", [text_block(verdict.true_state())]), verdict)
            return
        self.log.unread_messages(self.run.conversation.lock())
        self.lease.write(attempt=self.run.attempt)
        self.log.history.add("assistant", without_calls(message))
        self.log.history.add("user", [verdict.notice_of_answer()])
        save_history(self.run, self.log.history)

    @transaction.atomic
    def finish(self, message: Message, verdict: Verdict = NO_CLAIM, *, unless_overtaken: bool = False) -> None:
        """Store the answer and end the run. A message that it has not read gets a run of its own."""
        conversation = self.run.conversation.lock()
        unread = self.log.unread_messages(conversation)
        if unread and unless_overtaken:
            return
        self.lease.write(finished_at=timezone.now(), first_words_ms=first_words_ms(self.run))

        self.log.history.add("assistant", without_calls(message))
        save_history(self.run, self.log.history)
        self.say(conversation, message.text, flag=verdict.flag())
        if verdict.promises_a_person:
            self.keep_promise_of_a_person(conversation)
        elif unread:
            ensure_run(conversation, first_seq=unread[0].seq)
        self.is_finished = True

    def finish_with(self, text: str) -> None:
        self.finish(Message("assistant", [text_block(text)]))

    def withhold_question(self) -> None:
        """Left in the history, a message that the model refuses would have it refuse all later ones too."""
        with transaction.atomic():
            conversation = self.run.conversation.lock()
            self.lease.write(attempt=self.run.attempt)
            read = (self.run.first_seq, self.log.history.read_seq)
            conversation.turns.filter(author=Author.CUSTOMER, seq__range=read).update(withheld=True)
        self.log.restart_from_recap()

    def give_up(self) -> None:
        give_up(self.lease)
        self.is_finished = True


def without_calls(message: Message) -> list[Block]:
    """A call that came with an answer never runs, so it cannot stay in the history without a result."""
    return [block for block in message.content if block["type"] != "tool_use"]


@transaction.atomic
def give_up(lease: Lease) -> None:
    """Apologise and fetch a person. It needs no model or history, as either may be what is broken."""
    conversation = lease.run.conversation.lock()
    lease.write(finished_at=timezone.now())
    conversation.add_turn(Author.ASSISTANT, _("Sorry, I could not finish that."))
    if conversation.identity.kind != "staff":
        request_person(conversation, summary=_("The assistant could not finish its answer."))
