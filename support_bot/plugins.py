"""All that a plug-in imports. docs/extend/plugins.md is the tutorial.

Each thing that a plug-in can add has a `Registry` beside its subject, and a function here that adds to it.
"""

from typing import TypeVar

from django.utils.functional import Promise, lazy
from django.utils.translation import get_language
from pydantic import Field

from orders import outbox, selectors
from orders.carriers import register_carrier
from orders.carriers.base import BadSignature, Carrier, CarrierError, News, event
from orders.changes import registry as changes
from orders.changes.base import CUSTOMER, Actor, Change, OrderChange
from orders.changes.forms import Choice, Form, FormField
from orders.changes.ledger import Ledger
from orders.common.database import release_connection
from orders.common.errors import NotFound, Refused
from orders.common.findings import Finding
from orders.common.registry import name_taken
from orders.models import Customer, Delivery, Order, Shipment
from orders.outbox import Kind, NotDelivered
from orders.shops import register_connector
from orders.shops.base import (
    Batch,
    Connector,
    Cursor,
    Reference,
    ShopOrder,
    ShopRefused,
    ShopUnavailable,
    Unreadable,
    Write,
)
from orders.terms import Plan, Terms
from orders.validation import Money, OrderNumber, Record
from support_bot.cards.parts import Card, facts
from support_bot.channels.base import CHANNELS, Answer, Channel, Held, Incoming
from support_bot.channels.receiving import receive, set_aside
from support_bot.channels.sending import register_channel, report_failure
from support_bot.llm import register_provider
from support_bot.llm.protocol import Message, Model, ModelError, Prompt, Reply, TransientModelError, Usage, text_block
from support_bot.tools.proposals import offer_as_tool
from support_bot.tools.registry import Context, Page, Result, page_of, tool

__all__ = [  # noqa: RUF022
    # For any plug-in
    "Customer", "Field", "Money", "NotFound", "Order", "OrderNumber", "Record", "Refused", "release_connection",
    "selectors", "translated",
    # A tool
    "tool", "Card", "Context", "Page", "Result", "facts", "page_of",
    # A confirmed change
    "register_change", "CUSTOMER", "Actor", "Change", "Choice", "Form", "FormField", "Ledger", "OrderChange", "Plan",
    "Terms",
    # A carrier
    "register_carrier", "BadSignature", "Carrier", "CarrierError", "News", "Shipment", "event",
    # A shop's connector
    "register_connector", "Batch", "Connector", "Cursor", "Finding", "Reference", "ShopOrder", "ShopRefused",
    "ShopUnavailable", "Unreadable", "Write",
    # A model provider
    "register_provider", "Message", "Model", "ModelError", "Prompt", "Reply", "TransientModelError", "Usage",
    "text_block",
    # A channel
    "register_channel", "CHANNELS", "Answer", "Channel", "Held", "Incoming", "receive", "report_failure", "set_aside",
    # A kind of delivery in the outbox
    "register_kind", "Delivery", "Kind", "NotDelivered",
]  # fmt: skip

ChangeClass = TypeVar("ChangeClass", bound=type[Change])


def register_change(change: ChangeClass) -> ChangeClass:
    """A class decorator. The model's tool, the button, the form, the card, the history and the webhook all follow."""
    offer_as_tool(changes.register(change))
    return change


def register_kind(kind: Kind) -> Kind:
    if kind.name in outbox.KINDS:
        raise name_taken(kind.name)
    return outbox.register(kind)


def translated(english: str, chinese: str) -> Promise | str:
    """A text in the reader's language, for a plug-in that is too small for a gettext catalogue."""
    return lazy(lambda: chinese if (get_language() or "").startswith("zh") else english, str)()
