"""Facts from the database, laid out for the page, in the active language. No word of a card is the model's."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from babel.dates import format_date
from django.utils import timezone
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from orders.addresses import format_address
from orders.changes import account_changes, changes_allowed, describe_terms, label_of
from orders.changes.base import Change
from orders.changes.terms import Terms
from orders.models import Customer, Line, Order, Shipment
from orders.money import format_money
from orders.text import describe_options
from support_bot.models import Proposal

MAX_ITEMS = MAX_EVENTS = 30
MAX_ROWS = 100


class Status(TypedDict):
    code: str  # Such as "shipped". It is the same in every language.
    label: str


class Fact(TypedDict):
    label: str
    value: str


class Item(TypedDict):
    name: str
    options: str
    quantity: int
    price: str  # For the whole quantity, or empty if the shop gave none.


class ChangeButton(TypedDict):
    tool: str
    label: str


class TrackingEvent(TypedDict):
    time: str
    place: str
    description: str


class OrderSummary(TypedDict):
    number: str
    status: Status
    summary: str
    total: str


class ProposalButtons(TypedDict):
    confirm: str
    decline: str


class Link(TypedDict):
    label: str
    url: str


class Card(TypedDict):
    """The page draws whichever parts a card has. Amounts and dates are already text in the reader's language."""

    kind: Literal["order", "orders", "parcel", "account", "proposal", "receipt", "sources", "table"]
    title: str
    status: NotRequired[Status]
    facts: NotRequired[list[Fact]]
    hint: NotRequired[str]
    order_number: NotRequired[str]  # On an order or a parcel.
    items: NotRequired[list[Item]]  # On an order.
    changes: NotRequired[list[ChangeButton]]  # On an order or an account.
    timeline: NotRequired[list[TrackingEvent]]  # On a parcel, newest first.
    orders: NotRequired[list[OrderSummary]]  # On a list of orders.
    buttons: NotRequired[ProposalButtons]  # On a proposal that is still pending.
    links: NotRequired[list[Link]]  # On sources: the help articles that were read.
    columns: NotRequired[list[str]]  # On a table.
    rows: NotRequired[list[list[str]]]  # On a table.


def day(moment: datetime) -> str:
    return format_date(timezone.localdate(moment), locale=to_locale(get_language()))


def day_and_time(moment: datetime) -> str:
    return f"{day(moment)} {timezone.localtime(moment):%H:%M}"


def facts(*pairs: tuple[str, object]) -> list[Fact]:
    """Pairs of label and value. A pair with no value is left out."""
    return [{"label": label, "value": str(value)} for label, value in pairs if value]


def status_of(row: Order | Shipment | Proposal) -> Status:
    return {"code": row.status, "label": str(row.get_status_display())}


def item(line: Line, currency: str) -> Item:
    price = "" if line.unit_price is None else format_money(line.unit_price * line.quantity, currency)
    return {"name": line.name, "options": describe_options(line.options), "quantity": line.quantity, "price": price}


def buttons(changes: Iterable[type[Change]]) -> list[ChangeButton]:
    return [{"tool": change.name, "label": str(change.label)} for change in changes if change.is_switched_on()]


def order_card(order: Order) -> Card:
    lines, fee = list(order.lines.all()), order.shipping_fee
    refunded = sum(entry.amount for entry in order.payments.all() if entry.kind == "refund")
    return {
        "kind": "order",
        "order_number": order.number,
        "title": _("Order %(number)s") % {"number": order.number},
        "status": status_of(order),
        "items": [item(line, order.currency) for line in lines[:MAX_ITEMS]],
        "facts": facts(
            (_("More items"), len(lines) > MAX_ITEMS and str(len(lines) - MAX_ITEMS)),
            (_("Shipping"), fee is not None and (format_money(fee, order.currency) if fee else _("Free"))),
            (_("Total"), format_money(order.total, order.currency)),
            (_("Refund recorded"), refunded and format_money(refunded, order.currency)),
            (_("Ordered on"), order.placed_at and day(order.placed_at)),
            (_("Delivered on"), order.delivered_at and day(order.delivered_at)),
            (_("Deliver to"), format_address(order.address)),
            *((_("Tracking number"), parcel.tracking_number) for parcel in order.shipments.all()),
            *((str(entry.get_kind_display()), str(entry.get_status_display())) for entry in order.returns.all()),
        ),
        "changes": buttons(changes_allowed(order)),
    }


def parcel_card(order: Order, parcel: Shipment) -> Card:
    return {
        "kind": "parcel",
        "order_number": order.number,
        "title": _("Parcel for order %(number)s") % {"number": order.number},
        "status": status_of(parcel if parcel.status else order),
        "facts": facts((_("Carrier"), parcel.carrier_name), (_("Tracking number"), parcel.tracking_number)),
        "timeline": [
            {"time": day_and_time(event.at), "place": event.place, "description": event.description}
            for event in list(parcel.events.all())[::-1][:MAX_EVENTS]
        ],
    }


def order_list_card(orders: Sequence[Order]) -> Card:
    return {
        "kind": "orders",
        "title": _("Your orders"),
        "orders": [
            {
                "number": order.number,
                "status": status_of(order),
                "summary": " · ".join(line.name for line in list(order.lines.all())[:3]),
                "total": format_money(order.total, order.currency),
            }
            for order in orders
        ],
    }


def account_card(customer: Customer) -> Card:
    return {
        "kind": "account",
        "title": _("Your account"),
        "facts": facts((_("Default address"), format_address(customer.address))),
        "changes": buttons(account_changes()),
    }


def card_of_proposal(proposal: Proposal) -> Card:
    terms = Terms.model_validate(proposal.terms)
    card: Card = {
        "kind": "proposal",
        "title": " · ".join(filter(None, [label_of(proposal.tool), terms.order_number])),
        "status": status_of(proposal),
        "facts": facts(*describe_terms(terms)),
    }
    if proposal.status != Proposal.Status.PENDING:
        return card
    hint = _("Staff review it once you confirm.") if terms.needs_review else _("Nothing changes until you confirm.")
    return card | {"hint": hint, "buttons": {"confirm": _("Confirm"), "decline": _("Decline")}}


def table_card(title: str, rows: Sequence[Mapping[str, object]]) -> Card:
    cells = [[str(cell) for cell in row.values()] for row in rows[:MAX_ROWS]]
    card: Card = {"kind": "table", "title": title, "columns": list(rows[0]) if rows else [], "rows": cells}
    if len(rows) > MAX_ROWS:
        card["hint"] = _("The first %(shown)d of %(count)d rows.") % {"shown": MAX_ROWS, "count": len(rows)}
    return card if rows else card | {"hint": _("Nothing to show.")}
