"""Staff decide a return or an exchange, and the customer is told."""

from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes.after_delivery import decide_return
from orders.changes.base import Actor, lock_customer
from orders.models import Return
from support_bot.chat.cards import facts
from support_bot.chat.proposals import with_settlement
from support_bot.desk.notifications import tell_customer_later
from support_bot.models import Author, Conversation


@transaction.atomic
def review_return(
    request: Return,
    *,
    accept: bool,
    settled: bool = False,
    user: User,
    refund: Decimal | None = None,
    reason: str = "",
) -> None:
    conversations = lock_customer(request.order.customer_id).conversations
    found = (
        conversations.filter(pk__in=[request.conversation_id]).first() or conversations.order_by("updated_at").last()
    )
    conversation: Conversation | None = found.lock() if found else None
    actor = Actor.staff(user.get_username(), found.pk if found else None)
    terms = decide_return(request.pk, accept=accept, settled=settled, actor=actor, refund=refund, reason=reason)
    if not conversation:
        return
    with translation.override(conversation.language):
        text = {
            (True, "return"): _("Your return for order %(number)s is accepted."),
            (True, "exchange"): _("Your exchange for order %(number)s is accepted."),
            (False, "return"): _("Sorry, your return for order %(number)s was not accepted."),
            (False, "exchange"): _("Sorry, your exchange for order %(number)s was not accepted."),
        }[accept, request.kind] % {"number": terms.order_number}
        text = with_settlement(text, terms)
        card = {"kind": "receipt", "title": str(request.get_kind_display()), "facts": facts(*terms.describe())}
        conversation.add_turn(
            Author.SYSTEM, text if accept else f"{text}\n{reason}".strip(), card=card if accept else None, staff=user
        )
    tell_customer_later(conversation)
