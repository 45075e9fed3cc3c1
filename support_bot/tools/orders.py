"""Looking up orders and parcels."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator, Field

from orders.changes.after_delivery import RequestReturn
from orders.changes.before_shipping import CancelOrder
from orders.changes.return_rules import final_sale_skus
from orders.changes.return_window import is_under_way, return_deadline
from orders.models import Line, Order, Shipment
from orders.pricing import paid_totals
from orders.store.exporting import pick
from orders.store.records import OrderStatus
from orders.validation import Key, Label, Record
from support_bot.cards.bill import amount_moved, price_of
from support_bot.cards.parts import Card, brief, latest_notes, order_card, parcel_card
from support_bot.cards.refunds import refund_in_words
from support_bot.cards.replacements import link_to_pay, replacement_in_words
from support_bot.cards.returns import standing
from support_bot.chat.fresh_orders import get_fresh_order, refresh_parcels
from support_bot.chat.order_list import order_page
from support_bot.tools.registry import Context, Page, Result, more, page_of, tool

OrderNumber = Annotated[Key, Field(description="As the customer or list_orders gives it.")]
Statuses = Annotated[list[OrderStatus], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


def local(moment: datetime) -> str:
    return as_written(timezone.localtime(moment))


def as_written(moment: datetime) -> str:
    return moment.isoformat(timespec="minutes")


def times(order: Order) -> dict[str, str]:
    moments = {"placed_at": order.placed_at, "shipped_at": order.shipped_at}
    delivered = order.local_delivered_at
    told = {name: local(moment) for name, moment in moments.items() if moment}
    return told | {"delivered_at": as_written(delivered)} if delivered else told


def delivery(order: Order) -> dict[str, str]:
    """A model would take `shipped` to mean that it is on its way."""
    is_unknown = order.status == Order.Status.SHIPPED and not is_under_way(order)
    return {"delivery": "Not on record. It may or may not have arrived."} if is_unknown else {}


def subtotal(order: Order) -> str:
    """The items before any discount, shipping or added tax. Empty if one has no price."""
    prices = [price_of(line, order) for line in order.lines.all() if line.quantity]
    return str(sum(filter(None, prices))) if prices and None not in prices else ""


def return_terms(order: Order) -> dict[str, object]:
    """The deadline is in the delivery's zone. In the shop's, its day can be one too late for the customer."""
    deadline, delivered = return_deadline(order), order.local_delivered_at
    zone = delivered.tzinfo if delivered else None
    return filled(
        return_deadline=deadline and as_written(timezone.localtime(deadline, zone)),
        final_sale_returnable_only_if_faulty=sorted(final_sale_skus(order)),
    )


def payments(order: Order) -> list[dict[str, object]]:
    return [
        pick(entry, "kind", "amount", "method") | filled(at=entry.at and local(entry.at))
        for entry in order.payments.all()
    ]


def about_refunds(order: Order) -> dict[str, object]:
    """What the payments alone would hide."""
    waiting, moved = order.unpaid_refunds(), amount_moved(order)
    return filled(
        refunds_not_paid_yet=[refund_in_words(refund) for refund in waiting],
        refunds_waiting_since=waiting and local(waiting[0].created_at),
        moved_between_methods_not_refunded=moved and str(moved),
    )


def notes(order: Order) -> list[dict[str, str]]:
    return [{"at": local(note.at), "text": brief(note.text)} for note in latest_notes(order)]


def with_warning(result: Result, warning: str) -> Result:
    """Tells both the model and the customer that the shop could not confirm these facts."""
    if not warning:
        return result
    cards: list[Card] = [card | {"hint": card.get("hint") or warning} for card in result.cards]
    return replace(result, data=result.data | {"shop_warning": warning}, cards=cards)


class ListOrdersInput(Record):
    status: Statuses | None = None
    query: Label | None = Field(None, description="Part of an item's name, or a whole tracking number.")
    show: bool = Field(False, description="Also show the list to the customer, who can then pick an order from it.")
    page: Page = 1


@tool(activity=_("Looking through your orders…"))
def list_orders(context: Context, args: ListOrdersInput) -> Result:
    """List the customer's orders, newest first, with status, total and item names. Use it when they mean an order that
    you have not been given, or to show them the list. Not for details or tracking."""
    found = order_page(customer=context.customer, status=args.status, query=args.query, page=args.page)
    summaries = [
        pick(order, "number", "status", "total", "currency")
        | times(order)
        | {"items": [line.name[:50] for line in order.lines.all() if line.quantity][:8]}
        for order in found.orders
    ]
    data = {"orders": summaries} | (more(args.page) if found.next_query else {})
    return with_warning(Result(data, [found.card()] if args.show and found.orders else []), found.warning)


class OrderInput(Record):
    order_number: OrderNumber
    page: Page = 1


@tool(activity=_("Checking the order…"))
def get_order(context: Context, args: OrderInput) -> Result:
    """Get one order: status, items with their SKUs, amounts, address, payments and refunds, returns and notes. The
    customer is shown it as a card. A line's total is what all its units cost after discounts, with tax. Not for
    where a parcel is: use track_shipment."""
    order, warning = get_fresh_order(customer=context.customer, number=args.order_number)
    return with_warning(describe_order(order, args.page), warning)


def describe_line(order: Order, reference: str, line: Line, paid: Decimal | None) -> dict[str, object]:
    data = {"sku": reference} | pick(line, "name", "options", "quantity", "unit_price")
    if line.digital:
        data["digital"] = True
    if paid is not None:
        data["total"] = str(paid)
    if line.shipped_quantity is not None:
        data["shipped_quantity"] = order.units_shipped(line)
    return data


def describe_order(order: Order, page: int = 1) -> Result:
    card = order_card(order)  # It fetches the order's parts, too.
    lines = (
        describe_line(order, reference, line, paid)
        for (reference, line), paid in zip(order.lines_by_reference(), paid_totals(order), strict=True)
        if line.quantity
    )
    data = {
        **pick(order, "number", "status", "currency", "total", "shipping_fee", "discount", "tax", "address"),
        **filled(subtotal=subtotal(order)),
        **times(order),
        **delivery(order),
        **filled(tax_included=order.tax_included, buyers_note=brief(order.note), notes_from_the_shop=notes(order)),
        "payments": payments(order),
        "tracking_numbers": [parcel.tracking_number for parcel in order.shipments.all()],
        "returns": [
            pick(entry, "kind", "status", "items", "reason", "price_difference")
            | ({"declined": [entry.items[position]["sku"] for position in entry.declined]} if entry.declined else {})
            | filled(problem=entry.problem, remedy=entry.remedy)
            | {"standing": standing(entry)}
            for entry in order.returns.all()
        ],
        "changes_allowed": [button["tool"] for button in card["changes"]],
        **page_of("lines", lines, page),
    }
    replacements = [replacement_in_words(write) for write in order.shop_writes.all() if write.is_replacement]
    data |= filled(replaces_order=order.replaces, link_to_pay=link_to_pay(order), replacements=replacements)
    data |= about_refunds(order)
    if order.status in RequestReturn.statuses:
        data |= return_terms(order) | filled(why_no_return_or_exchange=RequestReturn.obstacle(order))
    elif order.status in CancelOrder.statuses:
        data |= filled(why_no_changes=CancelOrder.why_too_late(order))
    return Result(data, [card])


@tool(activity=_("Checking the parcel…"), seconds=15)
def track_shipment(context: Context, args: OrderInput) -> Result:
    """Show where an order's parcels are, with their tracking events, newest first. The customer is shown a timeline.
    No parcels means that none is on record. It gives no delivery date, so promise none. Not for items or amounts."""
    order, warning = get_fresh_order(customer=context.customer, number=args.order_number)
    unreachable = refresh_parcels(order)
    parcels = list(order.shipments.prefetch_related("events"))
    order.refresh_from_db(fields=["status", "delivered_at"])
    warnings = {parcel.pk: out_of_date(parcel) if parcel.pk in unreachable else "" for parcel in parcels}
    events = ({"parcel": number} | event for number, parcel in enumerate(parcels, 1) for event in parcel_events(parcel))
    data = {
        "number": order.number,
        "status": order.status,
        **times(order),
        **delivery(order),
        "parcels": [parcel_in_brief(parcel) | filled(warning=warnings[parcel.pk]) for parcel in parcels],
        **page_of("events", events, args.page),
    }
    cards: list[Card] = [parcel_card(order, parcel) | {"hint": warnings[parcel.pk]} for parcel in parcels]
    return with_warning(Result(data, cards), warning)


def out_of_date(parcel: Shipment) -> str:
    events = list(parcel.events.all())
    if not events:
        return gettext("The carrier cannot be reached at the moment.")
    message = gettext("The carrier cannot be reached at the moment. The last known update is %(age)s old.")
    return message % {"age": timesince(events[-1].at, depth=1)}


def parcel_in_brief(parcel: Shipment) -> dict[str, object]:
    return filled(
        tracking_number=parcel.tracking_number, status=parcel.status, carrier=parcel.carrier_name, url=parcel.url
    )


def parcel_events(parcel: Shipment) -> list[dict[str, object]]:
    """Newest first, each at the time of day where it happened."""
    return [
        filled(at=as_written(event.local_time), place=event.place, description=event.description)
        for event in list(parcel.events.all())[::-1]
    ]


def filled(**fields: object) -> dict[str, object]:
    """An empty field would only cost the model tokens."""
    return {name: value for name, value in fields.items() if value}
