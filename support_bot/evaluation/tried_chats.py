"""The owner's chat with the draft. The worker answers it, and it lives in the cache, as it is soon worth nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.utils import translation
from django.utils.translation import gettext as _
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.errors import NotFound, Refused
from orders.models import Customer
from support_bot.evaluation.rehearsal import SECONDS_ALLOWED, Rehearsal
from support_bot.lib.broker import enqueue
from support_bot.limits import shop_budget_is_spent
from support_bot.llm import has_model
from support_bot.teaching.versions import draft

SECONDS_KEPT = 3600
SECONDS_TO_WAIT = SECONDS_ALLOWED + 30
MAX_MESSAGES = 30


@dataclass
class TriedChat:
    key: UUID
    owner_id: int
    owners_language: str
    rehearsal: Rehearsal
    sent: int = 0  # How many messages, whether or not they were answered.
    unanswered: str = ""
    deadline: float = 0

    @property
    def is_waiting(self) -> bool:
        return bool(self.unanswered) and time.time() < self.deadline


def start_chat(*, customer: Customer | None, owner_id: int) -> TriedChat:
    language = translation.get_language()
    chat = TriedChat(uuid4(), owner_id, language, Rehearsal(customer.pk if customer else None, language))
    save(chat)
    return chat


def get_chat(key: UUID, *, owner_id: int) -> TriedChat:
    chat = load(key)
    if not chat or chat.owner_id != owner_id:
        raise NotFound(_("That chat is no longer kept. Please start another."))
    return chat


def send(chat: TriedChat, text: str) -> None:
    if chat.rehearsal.was_handed_off:
        raise Refused(_("A person would answer from here on. Please start another chat."))
    if len(chat.rehearsal.exchanges) >= MAX_MESSAGES:
        raise Refused(_("A tried chat takes at most %(count)d messages.") % {"count": MAX_MESSAGES})
    require_budget()
    with reaching_the_cache():
        # Of two tabs that send at once, only one may have its message answered.
        is_first = not chat.is_waiting and shared_cache().add(f"tried:{chat.key}:{chat.sent}", True, SECONDS_TO_WAIT)
    if not is_first:
        raise Refused(_("Please wait for the answer to your last message."))
    chat.sent, chat.unanswered, chat.deadline = chat.sent + 1, text, time.time() + SECONDS_TO_WAIT
    save(chat)
    enqueue("answer_tried_chat", str(chat.key), chat.sent)


def require_budget() -> None:
    if has_model() and shop_budget_is_spent():
        raise Refused(_("Today's spending limit is reached, so nothing can be tried until tomorrow."))


def answer(key: UUID, number: int) -> None:
    chat = load(key)
    if not chat or not chat.is_waiting or chat.sent != number:
        return
    try:
        with translation.override(chat.owners_language):
            chat.rehearsal.say(chat.unanswered, draft())
        chat.unanswered = ""
    finally:
        chat.deadline = 0
        latest = load(key)
        if latest and latest.sent == number:  # Or the owner gave up waiting, and has written again.
            save(chat)


def save(chat: TriedChat) -> None:
    with reaching_the_cache():
        shared_cache().set(f"tried:{chat.key}", chat, SECONDS_KEPT)


def load(key: UUID) -> TriedChat | None:
    with reaching_the_cache():
        chat: TriedChat | None = shared_cache().get(f"tried:{key}")
        customer_id = chat.rehearsal.customer_id if chat else None
        if customer_id and not Customer.objects.filter(pk=customer_id).exists():  # They were erased.
            shared_cache().delete(f"tried:{key}")
            return None
    return chat


@contextmanager
def reaching_the_cache() -> Iterator[None]:
    try:
        yield
    except RedisError:
        raise Refused(_("The worker cannot be reached. Please try again in a moment.")) from None
