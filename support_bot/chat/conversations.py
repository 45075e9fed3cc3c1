"""Starting a conversation and writing to it."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from orders.database import select
from orders.errors import NotFound
from support_bot.chat.limits import count_for_the_minute
from support_bot.chat.runs import ensure_run
from support_bot.lib.language import language_of
from support_bot.models import Author, Conversation, Mode, Turn

MAX_MESSAGE_LENGTH = 4000


@dataclass(frozen=True)
class Caller:
    """Who is chatting: a customer, or a member of staff asking about the shop."""

    customer_id: str | None = None
    staff: User | None = None
    is_authenticated = True

    def owns(self, customer_id: str | None, owner_id: int | None) -> bool:
        return (customer_id, owner_id) == (self.customer_id, self.staff.pk if self.staff else None)

    @property
    def conversations(self) -> QuerySet[Conversation]:
        if self.staff:
            return Conversation.objects.filter(owner=self.staff)
        return Conversation.objects.filter(customer_id=self.customer_id, owner=None)


def no_such_conversation() -> NotFound:
    return NotFound(_("There is no such conversation."))


def get_conversation(*, caller: Caller, pk: UUID) -> Conversation:
    for conversation in select(Conversation, "id = %s", pk):
        if caller.owns(conversation.customer_id, conversation.owner_id):
            return conversation
    raise no_such_conversation()


def start_conversation(*, caller: Caller, language: str) -> Conversation:
    conversation = Conversation(customer_id=caller.customer_id, owner=caller.staff, language=language)
    count_for_the_minute("conversations", conversation)
    conversation.save()
    return conversation


@transaction.atomic
def post_message(*, conversation: Conversation, text: str, client_id: UUID) -> Turn:
    locked = conversation.lock()
    for stored in select(Turn, "conversation_id = %s AND client_id = %s", locked.pk, client_id):
        return stored
    count_for_the_minute("messages", locked)
    locked.language = language_of(text, otherwise=locked.language)
    locked.title = locked.title or Truncator(" ".join(text.split())).chars(60)[:80]
    if locked.mode == Mode.CLOSED:
        locked.mode = Mode.ASSISTANT
    locked.unread += locked.mode == Mode.STAFF
    turn = locked.add_turn(Author.CUSTOMER, text, client_id=client_id)
    if locked.mode == Mode.ASSISTANT:
        ensure_run(locked, first_seq=turn.seq)
    return turn
