"""Starting a conversation and writing to it."""

from collections.abc import Sequence
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils.text import Truncator

from support_bot.chat.attachments import AttachmentData, attach, describe_uploads
from support_bot.chat.limits import count_for_the_minute
from support_bot.chat.runs import ensure_run
from support_bot.lib.language import language_of
from support_bot.models import Author, Conversation, Identity, Mode, Turn

MAX_MESSAGE_LENGTH = 4000


def get_conversation(*, caller: Identity, pk: UUID) -> Conversation:
    """Someone else's is simply missing."""
    return Conversation.objects.of(caller).get_or_refuse(pk)


def start_conversation(*, caller: Identity, language: str) -> Conversation:
    conversation = Conversation(language=language, **{caller.column: caller.id})
    count_for_the_minute("conversations", conversation)
    conversation.save()
    return conversation


def send_message(
    *, caller: Identity, conversation_id: UUID, text: str, client_id: UUID, attachments: Sequence[UUID] = ()
) -> Turn:
    """Store a message, once however often it is sent, and owe it an answer."""
    files = describe_uploads(get_conversation(caller=caller, pk=conversation_id), attachments) if attachments else []
    try:
        with transaction.atomic():
            locked = Conversation.objects.of(caller).select_for_update(no_key=True).get_or_refuse(conversation_id)
            return add_message(locked, text, client_id, files)
    except IntegrityError:
        return Turn.objects.get(conversation=conversation_id, client_id=client_id)


def add_message(locked: Conversation, text: str, client_id: UUID, files: Sequence[AttachmentData] = ()) -> Turn:
    locked.language = language_of(text, otherwise=locked.language)
    subject = " ".join(text.split() or [file["name"] for file in files])
    locked.title = locked.title or Truncator(subject).chars(60)[:80]
    if locked.mode == Mode.CLOSED:
        locked.mode = Mode.ASSISTANT
    locked.unread += locked.mode == Mode.STAFF
    locked.snoozed_until = None
    turn = locked.add_turn(Author.CUSTOMER, text, client_id=client_id, attachments=files or None)
    attach(turn)
    # After the insert, so that a message which is only sent again never meets the limit.
    count_for_the_minute("messages", locked)
    if locked.mode == Mode.ASSISTANT:
        ensure_run(locked, first_seq=turn.seq)
    return turn
