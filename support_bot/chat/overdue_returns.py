"""An approved return that does not come back: one reminder, and then it lapses."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes.base import Actor, lock_customer
from orders.changes.return_steps import RULES, is_overdue, terms_of_lapsing
from orders.common.errors import ShopError
from orders.models import Return, ShopWrite
from orders.writes import writing
from support_bot.cards.returns import how_to_send, present_card
from support_bot.chat.reporting import conversation_about, report
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.models import Author

# The reminder comes this long before the deadline, and never less than this long before the lapse.
NOTICE = timedelta(days=3)


def not_heard_of() -> QuerySet[Return]:
    waiting = Return.objects.filter(status=Return.Status.APPROVED, tracking_number="").select_related("order")
    return waiting.exclude(shop_writes__status__in=ShopWrite.OPEN)


def to_remind() -> QuerySet[Return]:
    is_near = not_heard_of().filter(reminded_at=None, send_by__lte=timezone.localdate() + NOTICE)
    return is_near.filter(approved_at__lt=timezone.now() - timedelta(days=1))


def to_lapse() -> QuerySet[Return]:
    return not_heard_of().filter(is_overdue(), reminded_at__lt=timezone.now() - NOTICE)


def follow_up_returns() -> None:
    for due, act in ((to_remind, remind), (to_lapse, lapse)):
        for found in due():
            # While another change to its order is under way, it is left for the next round.
            with suppress(ShopError), transaction.atomic():
                lock_customer(found.order.customer_id)
                request = due().filter(pk=found.pk, order__customer=found.order.customer_id).first()
                if request:
                    act(request)


def remind(request: Return) -> None:
    conversation = conversation_about(request.order.customer_id, request.conversation_id)
    if not conversation:
        return
    request.reminded_at = timezone.now()
    request.save(update_fields=["reminded_at"])
    with translation.override(conversation.language):
        message = _("A reminder: we have not received the items from order %(number)s that you asked to send back.")
        text = "\n".join([message % {"number": request.order.number}, *how_to_send(request)])
        conversation.add_turn(Author.SYSTEM, text, card=present_card(request), is_outcome=True)
    tell_customer_later(conversation)


def lapse(request: Return) -> None:
    report(writing.begin_step(request, terms_of_lapsing(request), Actor(RULES, request.conversation_id)))
