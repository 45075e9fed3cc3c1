"""Facts from the database, laid out for the page, in the active language. No word of a card is the model's."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, tzinfo
from typing import Literal, NotRequired, TypedDict

from babel.dates import format_date
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from orders.addresses import format_address
from orders.changes import account_changes, changes_allowed, describe_terms, label_of, needs_review
from orders.changes.base import Change
from orders.changes.before_shipping import CancelOrder
from orders.changes.stock_alerts import NotifyWhenInStock, is_in_stock, name_of
from orders.common.text import describe_options
from orders.models import Customer, Order, Product, Return, Shipment, ShopWrite, Variant
from orders.money import format_money
from orders.selectors import fetch_parts
from orders.shops import current_shop
from orders.store.records import NoteRecord
from orders.store.stored import restored
from orders.terms import Terms
from orders.validation import web_address_in
from support_bot.cards import bill
from support_bot.cards.refunds import amount_of, refund_state
from support_bot.cards.replacements import link_to_pay, replacement_state
from support_bot.lib.content_policy import allowed_picture
from support_bot.models import Proposal
from support_bot.models.attachments import AttachmentData

MAX_EVENTS = 30
LATEST_EVENTS = 3
MAX_DESCRIPTION = 240
MAX_ROWS = 100
LATEST_NOTES = 3
MAX_NOTE = 500


class Status(TypedDict):
    code: str  # Such as "shipped". It is the same in every language.
    label: str


class Link(TypedDict):
    label: str
    url: str


class Fact(TypedDict):
    label: str
    value: str
    is_total: NotRequired[bool]
    is_long: NotRequired[bool]  # The value goes below its label, at full width.
    at: NotRequired[str]  # The instant of a date, which the page shows in the reader's zone.
    can_copy: NotRequired[bool]
    link: NotRequired[Link]
    return_id: NotRequired[int]  # The value is the status of this return.


class ChangeButton(TypedDict):
    tool: str
    label: str
    skus: NotRequired[list[dict[str, str]]]  # The id and label of each variant to choose from, in place of a form.


class TrackingEvent(TypedDict):
    time: str  # Where it happened, or else in the shop's zone.
    utc_offset: NotRequired[int | None]  # In minutes, if the time is that of where it happened.
    at: NotRequired[str]  # The instant. Older cards lack it.
    parcel: NotRequired[str]  # Its tracking number, on an order that has several.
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


class TrackButton(TypedDict):
    label: str
    message: str  # What pressing it says for the customer.


class Choice(TypedDict):
    label: str
    message: str  # What pressing it says for the customer.


class MoreButton(TypedDict):
    label: str
    query: str


class Card(TypedDict):
    """The page draws whichever parts a card has. Amounts and dates are already text in the reader's language."""

    kind: Literal[
        "order", "orders", "parcel", "account", "product", "proposal", "receipt", "sources", "table",
        "sign_in", "contact", "choices", "task", "printable",
    ]  # fmt: skip
    title: str
    status: NotRequired[Status]
    facts: NotRequired[list[Fact]]
    hint: NotRequired[str]
    order_number: NotRequired[str]  # On an order or a parcel.
    return_id: NotRequired[int]  # On a receipt. A return's latest card has its present status.
    items: NotRequired[list[bill.Item]]  # On an order or its cancellation.
    changes: NotRequired[list[ChangeButton]]  # On an order or an account.
    timeline: NotRequired[list[TrackingEvent]]  # On a parcel or its order, newest first.
    track: NotRequired[TrackButton]  # On an order that has parcels.
    receipt: NotRequired[str]  # On an order that has one, or a printable: the label of the button that opens it.
    orders: NotRequired[list[OrderSummary]]  # On a list of orders.
    choices: NotRequired[list[Choice]]  # On choices: what the customer may have meant.
    more: NotRequired[MoreButton]  # On a list of orders that goes on.
    buttons: NotRequired[ProposalButtons]  # On a proposal that is still pending.
    links: NotRequired[list[Link]]  # On sources: the help articles that were read. On a product: its page.
    shipping_label: NotRequired[AttachmentData]  # On an approved return.
    description: NotRequired[str]  # On a product.
    picture: NotRequired[str]  # On a product: an address on a listed host.
    by_code: NotRequired[bool]  # On a sign-in card: whether the shop can send a code by e-mail.
    columns: NotRequired[list[str]]  # On a table.
    rows: NotRequired[list[list[str]]]  # On a table.


def day(moment: datetime, zone: tzinfo | None = None) -> str:
    return format_date(timezone.localdate(moment, zone), locale=to_locale(get_language()))


def day_and_time(moment: datetime, zone: tzinfo | None = None) -> str:
    """In the shop's zone unless given another. It names the zone, as the reader may be elsewhere."""
    local = timezone.localtime(moment, zone)
    return f"{day(moment, zone)} {local:%H:%M} (UTC{local.isoformat()[-6:]})"


def facts(*pairs: tuple[str, object]) -> list[Fact]:
    """Pairs of label and value. A pair with no value is left out."""
    return [{"label": label, "value": str(value)} for label, value in pairs if value]


def date_facts(*pairs: tuple[str, datetime | None]) -> list[Fact]:
    """A date imported with no time is the shop's midnight. It has no instant, or the west would see the day before."""
    return [
        Fact(label=label, value=day(at), at="" if timezone.localtime(at).time() == time.min else at.isoformat())
        for label, at in pairs
        if at
    ]


def delivery_facts(order: Order) -> list[Fact]:
    """A parcel came on the day that it was at the door, wherever the reader is."""
    event = order.local_delivery()
    if event:
        return facts((_("Delivered on"), day(event.at, event.local_time.tzinfo)))
    return date_facts((_("Delivered on"), order.delivered_at))


def tracking_fact(parcel: Shipment) -> Fact:
    fact = Fact(label=_("Tracking number"), value=parcel.tracking_number, can_copy=True)
    url = web_address_in(parcel.url) or parcel.tracking_page
    if url:
        named = _("%(carrier)s tracking page") % {"carrier": parcel.carrier_name}
        fact["link"] = {"label": named if parcel.carrier else _("Tracking page"), "url": url}
    return fact


def brief(note: str) -> str:
    return Truncator(note).chars(MAX_NOTE)


def latest_notes(order: Order) -> list[NoteRecord]:
    return [restored(NoteRecord, note) for note in (order.shop_notes or [])[-LATEST_NOTES:]]


def note_facts(order: Order) -> list[Fact]:
    notes = [(_("Shop's note, %(day)s") % {"day": day(note.at)}, brief(note.text)) for note in latest_notes(order)]
    written = [(_("Note with the order"), brief(order.note)), *notes]
    return [Fact(label=label, value=text, is_long=True) for label, text in written if text]


def return_fact(request: Return) -> Fact:
    return Fact(label=str(request.get_kind_display()), value=str(request.get_status_display()), return_id=request.pk)


def timeline(parcels: Sequence[Shipment], limit: int) -> list[TrackingEvent]:
    events = sorted((event for parcel in parcels for event in parcel.events.all()), key=lambda e: (e.at, e.pk))
    return [
        {
            "time": day_and_time(event.at, event.local_time.tzinfo),
            "utc_offset": event.utc_offset,
            "at": event.at.isoformat(),
            "place": event.place,
            "description": event.description,
            "parcel": event.shipment.tracking_number if len(parcels) > 1 else "",
        }
        for event in events[::-1][:limit]
    ]


def status_of(row: Order | Shipment | Proposal) -> Status:
    return {"code": row.status, "label": str(row.get_status_display())}


def buttons(changes: Iterable[type[Change]]) -> list[ChangeButton]:
    shop = current_shop()
    return [{"tool": change.name, "label": str(change.label)} for change in changes if shop.offers(change.name)]


def refunds_with_staff(order: Order) -> list[Fact]:
    refunds = [refund for refund in order.unpaid_refunds() if refund.status in ShopWrite.WAITING]
    return facts(*((_("Refund"), f"{amount_of(refund)} · {refund_state(refund)}") for refund in refunds))


def last_refunded(order: Order) -> datetime | None:
    return max((entry.at for entry in order.payments.all() if entry.kind == "refund" and entry.at), default=None)


def payment_facts(order: Order) -> list[Fact]:
    url = link_to_pay(order)
    if not url:
        return []
    link: Link = {"label": _("Pay for this order"), "url": url}
    return [Fact(label=_("Payment"), value=order.get_status_display(), link=link)]


def replacement_facts(order: Order) -> list[Fact]:
    writes = [write for write in order.shop_writes.all() if write.is_replacement]
    return [Fact(label=_("Replacement"), value=replacement_state(write)) for write in writes]


def order_card(order: Order) -> Card:
    fetch_parts([order])
    parcels, moved = list(order.shipments.all()), bill.amount_moved(order)
    refunded = sum(entry.amount for entry in order.payments.all() if entry.kind == "refund") - moved
    total = Fact(label=_("Total"), value=format_money(order.total, order.currency), is_total=True)
    details = [
        *facts((_("Original order"), order.replaces)),
        *payment_facts(order),
        *facts((_("Moved to another payment method"), moved and format_money(moved, order.currency))),
        *facts((_("Refund recorded"), refunded and format_money(refunded, order.currency))),
        *date_facts((_("Refunded on"), last_refunded(order) if refunded else None)),
        *refunds_with_staff(order),
        *date_facts((_("Ordered on"), order.placed_at), (_("Shipped on"), order.shipped_at)),
        *delivery_facts(order),
        *facts((_("Deliver to"), format_address(order.address))),
        *map(tracking_fact, parcels),
        *map(return_fact, order.returns.all()),
        *replacement_facts(order),
        *note_facts(order),
    ]
    card: Card = {
        "kind": "order",
        "order_number": order.number,
        "title": _("Order %(number)s") % {"number": order.number},
        "status": status_of(order),
        "items": bill.items(order),
        "facts": [*facts(*bill.amounts(order)), total, *facts(bill.included_tax(order)), *details],
        "changes": buttons(changes_allowed(order)),
    }
    if bill.has_receipt(order):
        card["receipt"] = _("Receipt")
    if parcels:
        card["timeline"] = timeline(parcels, LATEST_EVENTS)
        card["track"] = {"label": _("Track"), "message": _("Where is order %(number)s?") % {"number": order.number}}
    return card


def shipping_date(order: Order) -> list[Fact]:
    """The order's date is that of its last parcel, so it says nothing of any other."""
    return date_facts((_("Shipped on"), order.shipped_at)) if len(order.shipments.all()) == 1 else []


def parcel_card(order: Order, parcel: Shipment) -> Card:
    return {
        "kind": "parcel",
        "order_number": order.number,
        "title": _("Parcel for order %(number)s") % {"number": order.number},
        "status": status_of(parcel if parcel.status else order),
        "facts": [*facts((_("Carrier"), parcel.carrier_name)), *shipping_date(order), tracking_fact(parcel)],
        "timeline": timeline([parcel], MAX_EVENTS),
    }


def order_list_card(orders: Sequence[Order]) -> Card:
    return {
        "kind": "orders",
        "title": _("Your orders"),
        "orders": [
            {
                "number": order.number,
                "status": status_of(order),
                "summary": " · ".join([line.name for line in order.lines.all() if line.quantity][:3]),
                "total": format_money(order.total, order.currency),
            }
            for order in orders
        ],
    }


def stock_status(available: Sequence[Variant]) -> Status:
    if not available:
        return {"code": "sold_out", "label": _("Sold out")}
    if all(variant.backordered for variant in available):
        return {"code": "backordered", "label": _("On backorder")}
    return {"code": "in_stock", "label": _("In stock")}


def product_card(product: Product, variants: Sequence[Variant]) -> Card:
    available = [variant for variant in variants if variant.available]
    by_price = sorted(available or variants, key=lambda variant: variant.price)
    prices = dict.fromkeys(format_money(variant.price, variant.currency) for variant in (by_price[0], by_price[-1]))
    sold_out = [describe_options(variant.options) for variant in variants if available and not variant.available]
    card: Card = {
        "kind": "product",
        "title": product.name,
        "status": stock_status(available),
        "description": Truncator(product.description).chars(MAX_DESCRIPTION),
        "picture": allowed_picture(product.image_url),
        "facts": facts(
            (_("Price"), " – ".join(prices)),
            (_("Out of stock"), Truncator("; ".join(filter(None, sold_out))).chars(MAX_DESCRIPTION)),
        ),
        "links": [{"label": _("View in the shop"), "url": product.url}] if product.url else [],
    }
    awaitable = [{"id": each.sku, "label": name_of(each)} for each in variants if not is_in_stock(each)]
    if awaitable:
        card["changes"] = [button | {"skus": awaitable} for button in buttons([NotifyWhenInStock])]
    return card


def account_card(customer: Customer) -> Card:
    alerts = customer.stock_alerts.current()
    until = _("%(item)s, until %(day)s")
    return {
        "kind": "account",
        "title": _("Your account"),
        "facts": facts(
            (_("Full name"), customer.name),
            (_("Phone"), customer.phone),
            (_("Default address"), format_address(customer.address)),
            *((_("Stock alert"), until % {"item": each.item, "day": day(each.expires_at)}) for each in alerts),
        ),
        "changes": buttons(account_changes(customer)),
    }


def card_of_proposal(proposal: Proposal) -> Card:
    terms = Terms.model_validate(proposal.terms)
    card: Card = {
        "kind": "proposal",
        "title": " · ".join(filter(None, [label_of(terms.change), terms.order_number])),
        "status": status_of(proposal),
        "facts": facts(*describe_terms(terms)),
    }
    if terms.change == CancelOrder.name:
        # From the order, as its terms name no items.
        orders = Order.objects.filter(customer=proposal.conversation.customer_id, number=terms.order_number)
        for order in orders.prefetch_related("lines"):
            card["items"] = bill.items(order)
            card["facts"][:0] = facts(*bill.amounts(order))
    if proposal.write:
        card["facts"] += facts(*((_("Refund status"), refund_state(each)) for each in proposal.write.refunds.all()))
    hint = hint_on(proposal, terms)
    if hint:
        card["hint"] = hint
    if proposal.status == Proposal.Status.PENDING:
        card["buttons"] = {"confirm": _("Confirm"), "decline": _("Decline")}
    return card


def hint_on(proposal: Proposal, terms: Terms) -> str:
    match proposal.status:
        case Proposal.Status.PENDING if terms.change == ShopWrite.INVOICE:
            return _("Once you confirm, staff get these details and answer here.")
        case Proposal.Status.PENDING if terms.by_staff:
            return _("This is a request for staff. Once you confirm, they review it, and any amount may differ.")
        case Proposal.Status.PENDING if terms.approved_at_once:
            return _("It is approved as soon as you confirm. The rest follows once the items are back with us.")
        case Proposal.Status.PENDING if needs_review(terms):
            return _("Staff review it once you confirm.")
        case Proposal.Status.PENDING:
            return _("Nothing changes until you confirm.")
        case Proposal.Status.APPLYING:
            return _("The shop is making this change. It is not done yet.")
        case Proposal.Status.WITH_STAFF:
            return _("It is not done until staff have finished it.")
    return ""


def choices_card(choices: list[Choice]) -> Card:
    return {"kind": "choices", "title": _("What would you like to do?"), "choices": choices}


def table_card(title: str, rows: Sequence[Mapping[str, object]]) -> Card:
    cells = [[str(cell) for cell in row.values()] for row in rows[:MAX_ROWS]]
    card: Card = {"kind": "table", "title": title, "columns": list(rows[0]) if rows else [], "rows": cells}
    if len(rows) > MAX_ROWS:
        card["hint"] = _("The first %(shown)d of %(count)d rows.") % {"shown": MAX_ROWS, "count": len(rows)}
    return card if rows else card | {"hint": _("Nothing to show.")}
