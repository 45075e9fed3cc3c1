"""Whoever could try codes without end would find those that are not meant for them."""

from django.utils.translation import gettext as _

from orders.changes.base import Change
from orders.changes.forgotten_code import ApplyDiscountCode
from orders.common.errors import Refused
from orders.common.text import fold
from orders.models import DiscountCode
from orders.shops import connected_shop
from orders.shops.codes import read_codes
from support_bot.chat.fresh_orders import may_refresh
from support_bot.limits import count
from support_bot.models import Conversation

HOUR = 3600
# In an hour. Anyone can become a new visitor, so visitors share a limit as well.
TRIES, TRIES_OF_ALL_VISITORS = 10, 200


def try_code(conversation: Conversation, code: str) -> None:
    """Count the try, and bring that code up to date. Call it outside a transaction, which a refusal would undo."""
    if not may_refresh.get():  # The owner is trying the assistant, which must use up nobody's tries.
        return
    count("discount codes", conversation.identity, limit=TRIES, seconds=HOUR)
    if conversation.visitor_id:
        count("discount codes", "all visitors", limit=TRIES_OF_ALL_VISITORS, seconds=HOUR)
    shop = connected_shop()
    has_failed = shop and not read_codes(shop, only=code)
    if has_failed and not DiscountCode.objects.filter(key=fold(code)).exists():
        raise Refused(_("The shop's system could not check that code just now. Please try again later."))


def try_code_in(conversation: Conversation, change: Change) -> None:
    if isinstance(change, ApplyDiscountCode):
        try_code(conversation, change.code)
