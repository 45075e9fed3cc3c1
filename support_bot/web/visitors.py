"""How a visitor's conversation becomes a customer's. Neither an address nor a code is ever put in a turn."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from orders.changes.base import lock_customer
from orders.errors import Refused
from orders.models import Customer
from support_bot.chat import limits
from support_bot.chat.runs import ensure_run, unfinished_runs
from support_bot.chat.tokens import new_verified_token
from support_bot.chat.waiting_questions import answer_waiting_questions
from support_bot.desk.handoff import announce
from support_bot.desk.notifications import can_mail, tell_customer_later
from support_bot.models import Conversation, Identity, Mode, SignInCode
from support_bot.web.codes import request_code, use_code

MAX_TRIES, TRIES_SECONDS = 10, 15 * 60


def lock_if_still_theirs(conversation: Conversation) -> Conversation:
    """Another request may have handed it over since it was read."""
    return Conversation.objects.of(conversation.identity).select_for_update(no_key=True).get_or_refuse(conversation.pk)


def ask_for_code(conversation: Conversation, *, email: str, client_address: str) -> None:
    if not can_mail():
        raise Refused(_("We can't send codes by e-mail. Please sign in on the shop's site, or ask for a person."))
    limits.count_mail_request("codes", email=email, asker=conversation.identity, client_address=client_address)
    request_code(email.lower(), conversation)


def confirm_code(conversation: Conversation, *, code: str, account: str = "") -> str:
    """Return a token for the customer who was sent the code. May raise `MustChoose`."""
    with handed_over_by_code(conversation, code=code, account=account) as customer:
        return new_verified_token(customer)


@contextmanager
def handed_over_by_code(conversation: Conversation, *, code: str, account: str) -> Iterator[Customer]:
    """The transaction in which the code is spent, for the caller to add what the proof earns."""
    # Outside the transaction, or a wrong code would take its own count back.
    limits.count("codes tried", conversation.identity, limit=MAX_TRIES, seconds=TRIES_SECONDS)
    with transaction.atomic():
        asked = SignInCode.objects.filter(conversation=conversation)
        customer = use_code(asked.order_by("-created_at").values_list("pk", flat=True).first(), code, account)
        if not customer:
            raise Refused(_("That code is wrong or has expired."))
        hand_over(lock_if_still_theirs(conversation), customer)
        yield customer


@transaction.atomic
def claim_conversations(*, visitor: Identity, customer: Customer) -> None:
    lock_customer(customer.pk)
    for locked in list(Conversation.objects.of(visitor).select_for_update(no_key=True).order_by("pk")):
        hand_over(locked, customer)


def hand_over(locked: Conversation, customer: Customer) -> None:
    """The caller has locked the customer and then the conversation.

    The next run starts a new history by itself, as a customer's prompt and tools have another fingerprint.
    """
    running = unfinished_runs().filter(conversation=locked)
    in_flight = running.first()
    read_to = in_flight.first_seq - 1 if in_flight else locked.last_seq
    running.update(finished_at=timezone.now())
    # Whoever left that address may not be this customer.
    locked.visitor, locked.customer, locked.contact_email = None, customer, ""
    locked.save()
    if locked.last_seq:
        announce(locked, gettext_noop("You are signed in."))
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
