"""The loop's transcript for a customer's message.

Each write is one transaction, a checkpoint, which stores nothing if the run's lease is lost.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from support_bot.assistant import recap
from support_bot.assistant.audit import audit_tool_calls, save_call
from support_bot.assistant.briefing import NO_BRIEFING, brief
from support_bot.assistant.citations import cards_cited_in
from support_bot.assistant.claim_form import language_asked_in
from support_bot.assistant.early_words import safe_to_show
from support_bot.assistant.fact_check import NO_CLAIM, Verdict
from support_bot.assistant.history import History, fingerprint_of, open_history, save_history
from support_bot.assistant.loop import Assistant
from support_bot.assistant.posting import Poster
from support_bot.assistant.summaries import summarise
from support_bot.cards.parts import Card
from support_bot.chat.handoff import request_person
from support_bot.chat.proposals import lock_for_proposing
from support_bot.chat.runs import Lease, ensure_run
from support_bot.chat.streaming import StreamWriter, first_words_ms
from support_bot.lib.language import language_of
from support_bot.llm.protocol import Block, Mark, Message, notice_block, text_block
from support_bot.models import Author, Conversation, Handoff, ModelCall, Turn
from support_bot.tools.toolbox import CallOutcome

MAX_REWRITES = 3
RECAP_PHOTOS = 3


class StoredTranscript:
    def __init__(self, lease: Lease, assistant: Assistant) -> None:
        self.lease, self.run, self.assistant = lease, lease.run, assistant
        self.conversation = lease.run.conversation
        tools = assistant.toolbox.definitions
        fingerprint = fingerprint_of(assistant.model, assistant.system, tools, assistant.teaching.version)
        self.history = open_history(self.run, fingerprint)
        self.stream = StreamWriter(lease)
        self.serving_seq = self.run.first_seq
        self.known_seq = 0  # The latest turn that this run has read or written.
        self.is_behind = True
        self.is_finished = False
        self.recaps_photos = assistant.sees_photos
        self.rewrites = 0

    # Reading: what people have written, into the model's history

    def awaits_a_reply(self) -> bool:
        if self.is_finished:
            return False
        # Every call has its result, so this is a safe place for whatever was written meanwhile.
        if self.is_behind:
            self.take_in_new_turns()
        if self.history.has_only_unreadable_news():
            self.apologise(_("Sorry, I can't read that. Please type what you need, or send a photo as a JPEG or PNG."))
        return not self.is_finished

    def take_in_new_turns(self) -> None:
        """They are stored with the next checkpoint, and read again if none comes."""
        is_too_long = self.history.is_at_rest() and self.history.is_longer_than(settings.SUPPORT_HISTORY_TOKENS)
        turns = self.turns_after(self.history.read_seq)
        if is_too_long or (self.history.messages and any(map(self.was_left_to_staff, turns))):
            self.start_a_new_history()
            turns = self.turns_after(0)
        history = self.history
        self.is_behind = False
        self.known_seq = turns[-1].seq if turns else history.read_seq

        background: list[Block] = []
        if not history.messages:
            # Turns that have had their answer are only something to know.
            settled = range(self.run.settled_from, self.run.settled_to + 1)
            earlier = [turn for turn in turns if turn.seq < self.run.first_seq or turn.seq in settled]
            background = self.recap_of(earlier, shortening=is_too_long)
            turns = [turn for turn in turns if turn.seq >= self.run.first_seq and turn.seq not in settled]
        news = recap.as_message(self.conversation, turns, history.messages, with_photos=self.assistant.sees_photos)
        if not news:
            return
        for turn in turns:
            if turn.author == Author.CUSTOMER and turn.seq > self.serving_seq:
                self.serving_seq = turn.seq
                translation.activate(language_of(turn.text, otherwise=translation.get_language()))
        if self.conversation.customer and any(turn.action_id for turn in turns):
            self.conversation.customer.refresh_from_db()  # They may have confirmed a change since the run began.

        briefing = brief(self.conversation, turns, history.messages) if self.assistant.is_briefed else NO_BRIEFING
        history.add("user", background + briefing.content + news.content, *news.marks)
        history.read_seq, history.looked_up = turns[-1].seq, briefing.looked_up
        if briefing.cards:
            self.show_at_once(briefing.cards)

    def start_a_new_history(self) -> None:
        self.recaps_photos = False  # They may be why the last history was refused, or too long.
        self.history = History(self.history.number + 1, self.history.fingerprint)

    def recap_of(self, turns: list[Turn], *, shortening: bool = False) -> list[Block]:
        if shortening or len(recap.describe_latest(turns, recap.RECAP_LENGTH)) < self.run.first_seq - 1:
            # The other restarts follow a failure, when a customer should not also wait for a summary.
            summariser = self.assistant.summariser if shortening and self.run.attempt == 1 else None
            summary = summarise(self.conversation, up_to=self.run.first_seq - 1, model=summariser)
            with transaction.atomic():
                self.lock_behind_the_fence()
                summary.save()
        blocks = recap.as_recap(self.conversation, turns)
        newest_first = list(recap.photos_in(turns).values()) if self.recaps_photos else []
        if newest_first:
            blocks.append(notice_block(f"The latest photos that the customer sent earlier. {recap.ABOUT_FILES}"))
            blocks += reversed(newest_first[:RECAP_PHOTOS])
        return blocks

    def turns_after(self, seq: int) -> list[Turn]:
        return self.conversation.turns_after(max(seq, self.run.first_seq - 1 - recap.RECAP_TURNS))

    def was_left_to_staff(self, turn: Turn) -> bool:
        return turn.seq < self.run.first_seq and turn.author in (Author.CUSTOMER, Author.STAFF)

    def unread_messages(self, locked: Conversation) -> list[Turn]:
        """Every checkpoint asks. Its lock shows whether anyone has written, which spares a query when nobody has."""
        self.is_behind |= locked.last_seq > self.known_seq
        turns = locked.turns_after(self.history.read_seq) if self.is_behind else []
        return [turn for turn in turns if turn.author == Author.CUSTOMER]

    # Showing: the reply while it is written

    def streaming(self) -> AbstractContextManager[Callable[[str], None]]:
        read_seq = self.history.read_seq if self.rewrites < MAX_REWRITES else None
        if not self.assistant.is_checked:
            return self.stream.streaming(unless_written_after=read_seq)
        showable = partial(safe_to_show, asked_in=language_asked_in(self.history))
        return self.stream.streaming(unless_written_after=read_seq, showable=showable)

    def show_activity(self, activity: str, verdict: Verdict) -> None:
        if verdict.is_false or verdict.caveat:
            self.stream.clear_text()
        self.stream.show_activity(activity)

    def may_drop_the_reply(self) -> bool:
        """It may ask for what the customer has written since. But words that are on their screen stay."""
        return self.rewrites < MAX_REWRITES and not self.stream.is_on_screen

    # Storing: the checkpoints

    def audit(self, call: ModelCall) -> None:
        self.stream.give_way()  # The reply has come, and storing it can wait as its later words did.
        save_call(call)

    @transaction.atomic
    def show_at_once(self, cards: list[Card]) -> None:
        locked = self.lock_behind_the_fence()
        self.unread_messages(locked)
        self.poster(locked).show(cards)
        self.known_seq = locked.last_seq

    def save_round(self, message: Message, outcomes: list[CallOutcome], verdict: Verdict) -> None:
        results, may_drop = [outcome.result for outcome in outcomes], self.may_drop_the_reply()
        self.stream.clear_text()  # Or it would show beside the turn that it becomes.
        with transaction.atomic():
            if any(result.proposal for result in results):
                lock_for_proposing(self.conversation)
            locked = self.conversation.lock()
            # The model has answered, so the next round has all its retries again.
            self.run.failures, self.run.failing_since = 0, None
            self.lease.write(failures=0, failing_since=None, first_words_ms=self.run.first_words_ms)
            is_overtaken = bool(self.unread_messages(locked)) and may_drop
            remark = "" if is_overtaken or verdict.is_false else message.text

            self.history.add("assistant", message.content)
            self.history.add("user", [outcome.block for outcome in outcomes])
            if verdict.is_false:
                self.history.add("user", [verdict.notice_of_remark()], Mark.REMARK_WITHHELD)
            save_history(self.run, self.history)
            audit_tool_calls(outcomes, conversation=locked, seq=self.serving_seq)

            self.poster(locked).post_round(remark, results, verdict)
            self.known_seq = locked.last_seq
        self.is_finished = any(result.handoff is not None for result in results)

    def finish(self, message: Message, verdict: Verdict) -> None:
        self.end_with(message, verdict, unless_overtaken=self.may_drop_the_reply())
        self.rewrites += 1

    def reject(self, message: Message, verdict: Verdict) -> None:
        self.stream.clear_text()
        if self.history.was_corrected():
            # The records speak for it.
            self.end_with(Message("assistant", [text_block(verdict.true_state())]), verdict)
            return
        with transaction.atomic():
            self.unread_messages(self.lock_behind_the_fence())
            self.history.add("assistant", message.without_calls())
            self.history.add("user", [verdict.notice_of_answer()], Mark.ANSWER_WITHHELD)
            save_history(self.run, self.history)

    def apologise(self, text: str) -> None:
        self.end_with(Message("assistant", [text_block(text)]), NO_CLAIM)

    def end_with(self, message: Message, verdict: Verdict, *, unless_overtaken: bool = False) -> None:
        """Store the answer and end the run. A message that it has not read gets a run of its own."""
        cited = cards_cited_in(message.text, self.conversation)
        with transaction.atomic():
            locked = self.conversation.lock()
            unread = self.unread_messages(locked)
            if unread and unless_overtaken:
                return
            self.lease.write(finished_at=timezone.now(), first_words_ms=first_words_ms(self.run))

            self.history.add("assistant", message.without_calls())
            save_history(self.run, self.history)
            self.poster(locked).post_answer(message.text, cited, verdict)
            if unread:
                ensure_run(locked, first_seq=unread[0].seq)
        self.is_finished = True

    def withhold_question(self) -> None:
        read_seq = self.history.read_seq
        with transaction.atomic():
            asked = self.lock_behind_the_fence().turns.filter(seq__range=(self.run.first_seq, read_seq))
            asked.filter(author=Author.CUSTOMER).update(withheld=True)
        # Go on from the same point, with all that has been read so far as background.
        self.start_a_new_history()
        background = self.recap_of([turn for turn in self.turns_after(0) if turn.seq <= read_seq])
        setting = recap.the_setting(self.conversation, [])
        self.history.add("user", background + setting.content, *setting.marks)
        self.history.read_seq = read_seq

    def give_up(self) -> None:
        give_up(self.lease)
        self.is_finished = True

    def poster(self, locked: Conversation) -> Poster:
        return Poster(locked, self.serving_seq, self.assistant, self.history)

    def lock_behind_the_fence(self) -> Conversation:
        locked = self.conversation.lock()
        self.lease.write(attempt=self.run.attempt)
        return locked


@transaction.atomic
def give_up(lease: Lease) -> None:
    """Apologise and fetch a person. It needs no model or history, as either may be what is broken."""
    conversation = lease.run.conversation.lock()
    lease.write(finished_at=timezone.now())
    conversation.add_turn(Author.ASSISTANT, _("Sorry, I could not finish that."))
    if conversation.identity.kind != "staff":
        request_person(
            conversation, summary=_("The assistant could not finish its answer."), reason=Handoff.Reason.FAILED
        )
