"""How a visitor's conversation becomes a customer's. Neither an address nor a code is ever put in a turn."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from orders.changes.base import lock_customer
from orders.common.errors import Refused
from orders.models import Customer
from support_bot import limits
from support_bot.chat import spam
from support_bot.chat.handoff import announce
from support_bot.chat.runs import ensure_run, unfinished_runs
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.chat.waiting_questions import answer_waiting_questions
from support_bot.identity.codes import request_code, use_code
from support_bot.identity.tokens import new_verified_token
from support_bot.mail import can_mail
from support_bot.models import Conversation, Identity, Mode, SetAside, SignInCode

MAX_TRIES, TRIES_SECONDS = 10, 15 * 60


class Verified(NamedTuple):
    token: str
    customer_id: str
    moved: bool  # Whether the conversation is now the customer's.


def lock_if_still_theirs(conversation: Conversation) -> Conversation:
    """Another request may have handed it over since it was read."""
    return Conversation.objects.of(conversation.identity).select_for_update(no_key=True).get_or_refuse(conversation.pk)


def ask_for_code(conversation: Conversation, *, email: str, client_address: str) -> None:
    if not can_mail():
        raise Refused(_("We can't send codes by e-mail. Please sign in on the shop's site, or ask for a person."))
    limits.count_mail_request("codes", email=email, asker=conversation.identity, client_address=client_address)
    request_code(email.lower(), conversation)


def confirm_code(conversation: Conversation, *, code: str, account: str = "", written_here: bool = True) -> Verified:
    """Sign in the customer who was sent the code. May raise `MustChoose`."""
    with proved_by_code(conversation, code=code, account=account) as (locked, customer):
        is_theirs = belongs_to(locked, customer, written_here=written_here)
        if is_theirs:
            hand_over(locked, customer)
        return Verified(new_verified_token(customer), customer.pk, moved=is_theirs)


@contextmanager
def proved_by_code(conversation: Conversation, *, code: str, account: str) -> Iterator[tuple[Conversation, Customer]]:
    """The transaction in which the code is spent, for the caller to add what the proof earns. Both are locked."""
    # Outside the transaction, or a wrong code would take its own count back.
    limits.count("codes tried", conversation.identity, limit=MAX_TRIES, seconds=TRIES_SECONDS)
    with transaction.atomic():
        asked = SignInCode.objects.filter(conversation=conversation)
        customer = use_code(asked.order_by("-created_at").values_list("pk", flat=True).first(), code, account)
        if not customer:
            raise Refused(_("That code is wrong or has expired."))
        yield lock_if_still_theirs(conversation), customer


@transaction.atomic
def claim_conversations(*, visitor: Identity, customer: Customer, written_here: Collection[UUID]) -> list[UUID]:
    """Return those that stay the visitor's."""
    customer = lock_customer(customer.pk)
    remaining = []
    for locked in list(Conversation.objects.of(visitor).select_for_update(no_key=True).order_by("pk")):
        if belongs_to(locked, customer, written_here=locked.pk in written_here):
            hand_over(locked, customer)
        elif locked.last_seq:
            remaining.append(locked.pk)
    return remaining


def belongs_to(conversation: Conversation, customer: Customer, *, written_here: bool) -> bool:
    """A browser may be shared, so holding the visitor's token is not enough. An address that was left says whose."""
    if conversation.contact_email:
        return conversation.contact_email.lower() == customer.email.lower()
    return written_here


def hand_over(locked: Conversation, customer: Customer) -> None:
    """The caller has locked the customer and then the conversation.

    The next run starts a new history by itself, as a customer's prompt and tools have another fingerprint.
    """
    running = unfinished_runs().filter(conversation=locked)
    in_flight = running.first()
    read_to = in_flight.first_seq - 1 if in_flight else locked.last_seq
    running.update(finished_at=timezone.now())
    locked.visitor, locked.customer = None, customer
    locked.save()
    if locked.last_seq:
        announce(locked, gettext_noop("You are signed in."))
        if locked.mode == Mode.ASSISTANT and spam.blocks_on(locked).exists():
            spam.set_aside(locked, SetAside.BLOCKED)
    if locked.mode == Mode.ASSISTANT and not answer_waiting_questions(locked, read_to=read_to) and in_flight:
        ensure_run(locked, first_seq=in_flight.first_seq)


def leave_address(conversation: Conversation, *, email: str, client_address: str) -> None:
    if email == conversation.contact_email:
        return
    limits.count_mail_request("contacts", email=email, asker=conversation.identity, client_address=client_address)
    with transaction.atomic():
        locked = lock_if_still_theirs(conversation)
        locked.contact_email = email
        announce(locked, gettext_noop("Thank you. Our team has your e-mail address."))
        tell_customer_later(locked)  # Staff may have answered already.
