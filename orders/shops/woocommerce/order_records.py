"""Turns an order, with its refunds and fulfilments, into the shop format. Nothing here calls the shop."""

from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import get_args

from django.conf import settings
from django.utils.translation import gettext as _

from orders.money import round_money
from orders.pricing import ZERO, portion
from orders.shops.base import Unreadable
from orders.shops.woocommerce.fields import (
    CANCELLED,
    OWED_BACK,
    REPLACES,
    WooJson,
    charged,
    entries,
    meta,
    moment,
    number,
    options_of,
    text,
)
from orders.store.records import OrderStatus
from orders.store.shop_format import (
    LineJson,
    MethodJson,
    OrderJson,
    PaymentJson,
    ReturnedItemJson,
    ReturnJson,
    ShipmentJson,
    present,
)
from orders.validation import web_address_in

STATUSES = {
    "pending": "unpaid",
    "failed": "unpaid",
    "on-hold": "unpaid",
    "processing": "paid",  # "Being prepared", which cash on delivery is too. The ledger says whether money came.
    "shipped": "shipped",
    "completed": "shipped",
    "cancelled": "cancelled",
    "refunded": "cancelled",
}
KINDS = {"paypal": "paypal", "ppcp": "paypal", "alipay": "alipay", "wechat": "wechat", "card": "card"}


def method_of(order: WooJson) -> MethodJson | None:
    gateway = text(order.get("payment_method"))
    if not gateway:
        return None
    label = text(order.get("payment_method_title"))
    kind = next((kind for word, kind in KINDS.items() if word in f"{label} {gateway}".lower()), "other")
    return present(MethodJson(id=gateway, kind=kind, label=label))


def has_fulfilments(order: WooJson) -> bool:
    return meta(order).get("_fulfillment_status") in ("fulfilled", "partially_fulfilled")


def tracked_by_plugin(order: WooJson) -> list[WooJson]:
    items = entries(meta(order).get("_wc_shipment_tracking_items"))
    return [item for item in items if isinstance(item, dict) and item.get("tracking_number")]


def parcel(code: object, carrier: object, url: object) -> ShipmentJson:
    return present(ShipmentJson(tracking_number=text(code), carrier=text(carrier), url=web_address_in(url)))


def parcels(order: WooJson, fulfilments: list[WooJson]) -> list[ShipmentJson]:
    found = [
        parcel(
            item["tracking_number"],
            item.get("custom_tracking_provider") or item.get("tracking_provider"),
            item.get("custom_tracking_link"),
        )
        for item in tracked_by_plugin(order)
    ]
    found += [
        parcel(each.get("_tracking_number"), each.get("_shipment_provider"), each.get("_tracking_url"))
        for each in map(meta, fulfilments)
    ]
    return list({each["tracking_number"]: each for each in found if "tracking_number" in each}.values())


def units_fulfilled(order: WooJson, fulfilments: list[WooJson]) -> Counter[int]:
    """By line ID, and only for an order of which a part has left."""
    counts: Counter[int] = Counter()
    if meta(order).get("_fulfillment_status") == "partially_fulfilled":
        for item in (item for each in fulfilments for item in entries(meta(each).get("_items"))):
            if isinstance(item, dict):
                counts[int(item["item_id"])] += int(item["qty"])
    return counts


def status_of(order: WooJson, *, is_partly_sent: bool, is_tracked: bool) -> str:
    name = order["status"]
    status = (STATUSES | settings.SUPPORT_SHOP_STATUSES).get(name)
    if status not in get_args(OrderStatus):
        message = _(
            'The status "%(status)s" is not known. Say what it means in Settings, under “Your own order statuses”.'
        )
        raise Unreadable(message % {"status": text(name)})
    has_left = is_tracked or has_fulfilments(order)
    if name == "refunded" and (has_left or order.get("date_completed_gmt")):
        return "shipped"
    if status in ("unpaid", "paid") and has_left and not is_partly_sent:
        return "shipped"
    return "paid" if name == "on-hold" and status == "unpaid" and order.get("date_paid_gmt") else str(status)


def shipped_at(order: WooJson, fulfilments: list[WooJson]) -> str | None:
    """When the last parcel left, or else when the order was completed."""
    seconds = [str(item.get("date_shipped")) for item in tracked_by_plugin(order)]
    times = [datetime.fromtimestamp(int(each), UTC) for each in seconds if each.isdecimal() and int(each)]
    dates = [meta(each).get("_date_fulfilled") for each in fulfilments]
    times += [datetime.fromisoformat(each).replace(tzinfo=UTC) for each in dates if each]
    return max(times).isoformat() if times else moment(order.get("date_completed_gmt"))


def ledger(order: WooJson, refunds: list[WooJson]) -> list[PaymentJson]:
    """WooCommerce also books refunds of orders that were never paid. No money moved for those."""
    if not order.get("date_paid_gmt"):
        return []
    method = text(order.get("payment_method"))
    payment = PaymentJson(
        kind="payment",
        amount=str(number(order["total"])),
        id=text(order.get("transaction_id")),
        at=moment(order["date_paid_gmt"]),
    )
    paid_back = [
        PaymentJson(
            kind="refund",
            amount=str(number(each["amount"])),
            id=str(each["id"]),
            at=moment(each.get("date_created_gmt")),
        )
        for each in refunds
    ]
    return [present(entry | {"method": method}) for entry in [payment, *paid_back] if number(entry["amount"])]


def units_refunded(refund: WooJson) -> Counter[int]:
    counts: Counter[int] = Counter()
    for line in refund.get("line_items") or []:
        counts[int(meta(line).get("_refunded_item_id") or 0)] += abs(int(line["quantity"]))
    return counts


def returns_in(order: WooJson, refunds: list[WooJson], skus: dict[int, str]) -> list[ReturnJson]:
    """A unit that the shop has refunded is an accepted return, so that it cannot be paid back again."""
    left, returns = Counter({line["id"]: line["quantity"] for line in order["line_items"]}), []
    for refund in refunds:
        # WooCommerce accepts more units than a line has, and lines of other orders.
        units = units_refunded(refund) & left
        if units and CANCELLED not in meta(refund):
            left -= units
            items = [ReturnedItemJson(sku=skus[line_id]) for line_id in units.elements()]
            returns.append(ReturnJson(kind="return", status="accepted", items=items))
    return returns


def discount_fees(order: WooJson) -> list[WooJson]:
    """Plug-ins give a discount as a negative fee, which no line's own total reflects."""
    return [fee for fee in order.get("fee_lines") or [] if number(fee["total"]) < 0]


def paid_for_lines(order: WooJson) -> dict[int, Decimal]:
    """By line ID: what it was charged, less its share of the discounts that were given as fees."""
    lines, currency = order["line_items"], order["currency"]
    amounts = [round_money(charged(line), currency) for line in lines]
    goods = sum(amounts, ZERO)
    off = min(goods, round_money(-sum(map(charged, discount_fees(order)), ZERO), currency))
    marks = [so_far - portion(off, so_far, goods, currency) for so_far in accumulate(amounts, initial=ZERO)]
    return {line["id"]: end - start for line, (start, end) in zip(lines, pairwise(marks), strict=True)}


def line_record(
    order: WooJson, line: WooJson, *, sku: str, paid: Decimal, is_digital: bool, shipped: Counter[int] | None
) -> LineJson:
    if not isinstance(line["quantity"], int) or line["quantity"] < 0 or charged(line) < 0:
        message = _('The line "%(name)s" needs a whole quantity, and neither that nor its price may be negative.')
        raise Unreadable(message % {"name": text(line["name"])})
    # The list price is stated as the catalogue states it, so that a swap compares like with like.
    listed = number(line["subtotal"]) + (number(line["subtotal_tax"]) if order.get("prices_include_tax") else 0)
    quantity, options = line["quantity"], options_of(line)
    return present(
        LineJson(
            sku=sku,
            name=text((options and line.get("parent_name")) or line["name"], 2000),
            options=options or None,
            quantity=quantity,
            unit_price=str(round_money(listed / (quantity or 1), order["currency"])),
            total=str(paid),
            shipped_quantity=min(quantity, shipped[line["id"]]) if shipped else None,
            digital=is_digital,
        )
    )


def sums(order: WooJson) -> OrderJson:
    owed_back = sum((number(fee["total"]) for fee in order.get("fee_lines") or [] if OWED_BACK in meta(fee)), Decimal())
    total, currency = number(order["total"]) - owed_back, order["currency"]
    shipping, discount, tax = (number(order.get(name)) for name in ("shipping_total", "discount_total", "total_tax"))
    discount -= sum(number(fee["total"]) for fee in discount_fees(order))
    if order.get("prices_include_tax"):  # WooCommerce states these without tax even then.
        shipping += number(order.get("shipping_tax"))
        discount += number(order.get("discount_tax"))
        discount -= sum(number(fee.get("total_tax")) for fee in discount_fees(order))
    return OrderJson(
        total=str(round_money(total, currency)),
        shipping_fee=str(round_money(shipping, currency)),
        discount=str(round_money(max(discount, Decimal()), currency)),
        tax=str(round_money(tax, currency)),
        tax_included=bool(order.get("prices_include_tax")),
    )


def order_record(
    order: WooJson, refunds: list[WooJson], fulfilments: list[WooJson], skus: dict[int, str], digital: set[int]
) -> OrderJson:
    """All but the customer and the address. `skus` and `digital` go by line ID."""
    shipments, shipped = parcels(order, fulfilments), units_fulfilled(order, fulfilments)
    status = status_of(order, is_partly_sent=bool(shipped), is_tracked=bool(shipments))
    counts = shipped if status in ("unpaid", "paid") else None
    paid = paid_for_lines(order)
    lines = [
        line_record(
            order, line, sku=skus[line["id"]], paid=paid[line["id"]], is_digital=line["id"] in digital, shipped=counts
        )
        for line in order["line_items"]
    ]
    replaces = text(meta(order).get(REPLACES))
    note = OrderJson(note=text(order.get("customer_note"), 2000))  # Even a blank one, as staff may have cleared it.
    return (
        sums(order)
        | note
        | present(
            OrderJson(
                number=text(order.get("number") or order["id"]),
                status=status,
                currency=order["currency"],
                placed_at=moment(order.get("date_created_gmt")),
                shipped_at=shipped_at(order, fulfilments) if status in ("shipped", "delivered") else None,
                replaces=replaces,
                pay_url=web_address_in(order.get("payment_url")) if replaces and status == "unpaid" else None,
                lines=lines,
                payments=ledger(order, refunds),
                shipments=shipments,
                returns=returns_in(order, refunds, skus),
            )
        )
    )
