"""One-time codes by e-mail, for imported customers, who have no password."""

import secrets
import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.accounts import choose_customer, customers_at, may_sign_in
from orders.changes.base import lock_customer
from orders.common.text import fold
from orders.models import Customer
from orders.outbox import Kind, register
from support_bot.channels.base import CHANNELS
from support_bot.channels.owners import PROOF_LASTS
from support_bot.mail import mail
from support_bot.models import Conversation, SignInCode

MINUTES_VALID = 10
# The last try leaves the code a few minutes to be typed.
BACKOFF_SECONDS = [2, 5, 15, 30, 60, 120]


def live_codes() -> QuerySet[SignInCode]:
    return SignInCode.objects.filter(created_at__gt=timezone.now() - timedelta(minutes=MINUTES_VALID))


@transaction.atomic
def request_code(email: str, conversation: Conversation | None = None) -> SignInCode:
    """Does the same for every address, so neither the answer nor its timing shows which ones exist."""
    request = SignInCode.objects.create(email=email, conversation=conversation, language=translation.get_language())
    CODE_MAIL.add(subject=str(request.pk))
    return request


def send_code(pk: str) -> None:
    unhandled = live_codes().filter(pk=pk, handled=False)
    request = unhandled.first()
    if not request:
        return
    customers = customers_at(request.email)
    if not customers:
        unhandled.update(handled=True)
        return
    code = f"{secrets.randbelow(10**SignInCode.DIGITS):0{SignInCode.DIGITS}}"
    # Only its digest is stored, so a retry sends a new code.
    digest = SignInCode.digest_of(request.pk, code)
    unhandled.update(customer=customers[0] if len(customers) == 1 else None, digest=digest)
    with translation.override(request.language):
        advice = _("It works once, for %(minutes)d minutes. If you did not ask for it, ignore this e-mail.")
        paragraphs = [code, *what_it_grants(request.conversation), advice % {"minutes": MINUTES_VALID}]
        mail(_("Your sign-in code"), paragraphs, [customers[0].email])
    unhandled.update(handled=True)


def what_it_grants(conversation: Conversation | None) -> list[str]:
    """On a channel the code signs in whoever was sent the link, who may have talked the customer into this."""
    if not conversation or conversation.began_on_web or conversation.channel not in CHANNELS:
        return []
    warning = _(
        "This code lets a %(channel)s user see and change your orders for %(days)d days. "
        "Use it only if that user is you, and never pass it on."
    )
    return [warning % {"channel": CHANNELS[conversation.channel].label, "days": PROOF_LASTS.days}]


CODE_MAIL = register(
    Kind("code", gettext_lazy("Sign-in code"), lambda delivery: send_code(delivery.subject), BACKOFF_SECONDS)
)


def use_code(pk: uuid.UUID | str | None, typed: str, account: str = "") -> Customer | None:
    """Spend the code, and return its customer, locked. The caller has begun a transaction.

    `MustChoose` leaves the code unspent, to come again with an `account`. So a choice is never without its proof.
    """
    code = "".join(filter(str.isdigit, fold(typed)))
    matching = live_codes().filter(digest=SignInCode.digest_of(pk, code))
    request = matching.first()
    if not request:
        return None
    chosen = request.customer or choose_customer(request.email, account)
    if not chosen:
        return None
    customer = lock_customer(chosen.pk)
    return customer if matching.delete()[0] and may_sign_in(customer) else None


@transaction.atomic
def redeem(pks: list[str], typed: str, account: str = "") -> User | None:
    """Of the codes that a browser has asked for, only the last one works."""
    customer = use_code(pks[-1], typed, account) if pks else None
    if not customer:
        return None
    if not customer.user:
        customer.user = User.objects.create_user(f"customer-{uuid.uuid4().hex}")
        customer.save(update_fields=["user"])
    return customer.user


def forget_old_codes() -> None:
    SignInCode.objects.exclude(pk__in=live_codes()).delete()
