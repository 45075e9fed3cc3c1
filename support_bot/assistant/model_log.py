"""The log that the model reads: loading it, adding what people have written since, and storing it."""

import hashlib
import json

from django.conf import settings
from django.db import transaction
from django.db.models import Subquery
from django.utils import translation

from support_bot.assistant import recap
from support_bot.assistant.history import History
from support_bot.assistant.photos import photos_in
from support_bot.assistant.summaries import summarise
from support_bot.chat.runs import Lease
from support_bot.lib.language import language_of
from support_bot.llm.protocol import Block, Message, Model, ToolDefinition, notice_block
from support_bot.models import Author, Conversation, ModelMessage, Run, Turn

RECAP_PHOTOS = 3


def fingerprint_of(model: Model, system: str, tools: list[ToolDefinition]) -> str:
    """Thinking blocks are signed against all of these, so a history is valid for one combination only."""
    return hashlib.sha256(json.dumps([model.provider, model.name, system, tools]).encode()).hexdigest()[:16]


def open_history(run: Run, fingerprint: str) -> History:
    """The conversation's latest history if this run can go on with it, else an empty one."""
    stored = ModelMessage.objects.filter(conversation=run.conversation_id)
    rows = list(stored.filter(history=Subquery(stored.order_by("-history").values("history")[:1])))
    if not rows:
        return History(1, fingerprint)
    last = rows[-1]
    loaded = [Message(row.role, json.loads(row.content)) for row in rows]
    history = History(last.history, last.fingerprint, loaded, last.read_seq, saved=len(rows))
    # An earlier run that was ended mid-round has left work that must not be taken up now.
    is_resumable = last.first_seq == run.first_seq and not history.open_calls()
    if last.fingerprint == fingerprint and (is_resumable or history.is_at_rest()):
        return history
    return History(last.history + 1, fingerprint)


def retire_history(locked: Conversation) -> None:
    """A history cannot be edited. So after a turn in it has changed, the next run starts a new one from the turns."""
    latest = locked.model_messages.order_by("-history", "-pk").values("pk")[:1]
    locked.model_messages.filter(pk=Subquery(latest)).update(fingerprint="")


def save_history(run: Run, history: History) -> None:
    ModelMessage.objects.bulk_create(
        ModelMessage(
            conversation_id=run.conversation_id,
            history=history.number,
            fingerprint=history.fingerprint,
            first_seq=run.first_seq,
            read_seq=history.read_seq,
            role=message.role,
            content=json.dumps(message.content),
        )
        for message in history.messages[history.saved :]
    )
    history.saved = len(history.messages)


class ModelLog:
    """One model's history of a conversation, for as long as a run lasts."""

    def __init__(self, lease: Lease, model: Model, fingerprint: str, *, with_photos: bool = True) -> None:
        self.lease, self.run, self.model = lease, lease.run, model
        self.conversation = lease.run.conversation
        self.history = open_history(self.run, fingerprint)
        self.serving_seq = self.run.first_seq  # The latest message that is being answered.
        self.known_seq = 0  # The latest turn that this run has read or written.
        self.is_behind = True
        self.with_photos = with_photos and settings.SUPPORT_MODEL_VISION and model.provider != "basic"
        self.recaps_photos = self.with_photos

    def restart(self) -> None:
        self.recaps_photos = False  # They may be why the last history was refused, or too long.
        self.history = History(self.history.number + 1, self.history.fingerprint)

    def unread_messages(self, locked: Conversation) -> list[Turn]:
        """Every checkpoint asks. Its lock shows whether anyone has written, which spares a query when nobody has."""
        self.is_behind |= locked.last_seq > self.known_seq
        turns = locked.turns_after(self.history.read_seq) if self.is_behind else []
        return [turn for turn in turns if turn.author == Author.CUSTOMER]

    def take_in_new_turns(self) -> None:
        """Add unread turns to the history. They are stored with the next checkpoint, and read again if none comes."""
        if not self.is_behind:
            return
        is_too_long = self.history.is_at_rest() and self.history.is_longer_than(settings.SUPPORT_HISTORY_TOKENS)
        turns = self.turns_after(self.history.read_seq)
        if is_too_long or (self.history.messages and any(map(self.was_left_to_staff, turns))):
            self.restart()
            turns = self.turns_after(0)
        self.is_behind, self.known_seq = False, turns[-1].seq if turns else self.history.read_seq
        history, blocks = self.history, []
        if not history.messages:
            background = [turn for turn in turns if self.run.is_background(turn.seq)]
            blocks = self.recap_of(background, shortening=is_too_long)
            turns = [turn for turn in turns if not self.run.is_background(turn.seq)]
        if not (news := recap.as_blocks(turns, with_photos=self.with_photos)):
            return
        today = recap.today()
        if not any(today in message.content for message in history.messages):
            blocks.append(today)
        history.add("user", blocks + recap.where_it_is_read(self.conversation, history.messages) + news)
        history.read_seq = turns[-1].seq
        for turn in turns:
            if turn.author == Author.CUSTOMER and turn.seq > self.serving_seq:
                self.serving_seq = turn.seq
                translation.activate(language_of(turn.text, otherwise=translation.get_language()))
        if self.conversation.customer and any(turn.action_id for turn in turns):
            self.conversation.customer.refresh_from_db()  # They may have confirmed a change since the run began.

    def restart_from_recap(self) -> None:
        """Go on from the same point, with all that has been read so far as background."""
        read_seq = self.history.read_seq
        self.restart()
        background = self.recap_of([turn for turn in self.turns_after(0) if turn.seq <= read_seq])
        self.history.add("user", background + recap.where_it_is_read(self.conversation, []))
        self.history.read_seq = read_seq

    def recap_of(self, turns: list[Turn], *, shortening: bool = False) -> list[Block]:
        if shortening or len(recap.describe_latest(turns, recap.RECAP_LENGTH)) < self.run.first_seq - 1:
            # The other restarts follow a failure, when a customer should not also wait for a summary.
            use_model = shortening and self.run.attempt == 1 and self.model.provider != "basic"
            summary = summarise(self.conversation, up_to=self.run.first_seq - 1, use_model=use_model)
            with transaction.atomic():
                self.conversation.lock()
                self.lease.write(attempt=self.run.attempt)
                summary.save()
        return recap.as_recap(self.conversation, turns) + self.latest_photos(turns)

    def latest_photos(self, turns: list[Turn]) -> list[Block]:
        newest_first = list(photos_in(turns).values()) if self.recaps_photos else []
        if not newest_first:
            return []
        notice = notice_block(f"The latest photos that the customer sent earlier. {recap.ABOUT_FILES}")
        return [notice, *reversed(newest_first[:RECAP_PHOTOS])]

    def turns_after(self, seq: int) -> list[Turn]:
        return self.conversation.turns_after(max(seq, self.run.first_seq - 1 - recap.RECAP_TURNS))

    def was_left_to_staff(self, turn: Turn) -> bool:
        return turn.seq < self.run.first_seq and turn.author in (Author.CUSTOMER, Author.STAFF)
