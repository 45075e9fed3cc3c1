"""Pays money back through the order's gateway. WooCommerce pays again each time that it is asked."""

from contextlib import suppress

from django.utils.translation import gettext as _

from orders.shops.base import RefundTry, ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import CANCELLED, REFUND_TRY, WRITE_KEY, WooJson, meta, number
from orders.shops.woocommerce.refund_lines import refunded_lines


def refund_has_landed(order: ShopOrder, write: Write) -> bool:
    """Our mark is saved only after the gateway answers, so a new refund of the same amount with none may be ours."""
    earlier = [entry for entry in write.before.get("payments", []) if entry["kind"] == "refund"]
    known = sum(number(entry["amount"]) == write.amount for entry in earlier)
    alike = [each for each in order.native["refunds"] if number(each["amount"]) == write.amount]
    marked = [each for each in order.native["refunds"] if meta(each).get(WRITE_KEY) == write.key]
    candidates = marked or [each for each in alike[known:] if WRITE_KEY not in meta(each)]
    is_paid = any(each.get("refunded_payment") for each in candidates)
    if candidates and not is_paid:
        raise ShopUnavailable(_("WooCommerce lists the refund, but not as paid by the payment gateway."))
    return is_paid


def last_try(order: WooJson) -> RefundTry | None:
    key, _slash, count = str(meta(order).get(REFUND_TRY, "")).partition("/")
    return RefundTry(key, int(count)) if count.isdecimal() else None


def mark_try(order: ShopOrder, write: Write) -> None:
    """A refund that the gateway paid can leave no trace in the shop, and a restore can lose the record of it here."""
    path, this_try = f"orders/{order.id}", RefundTry(write.key, write.tries)
    try:
        client.send("PUT", path, {"meta_data": [{"key": REFUND_TRY, "value": str(this_try)}]})
    except ShopUnavailable as error:
        with suppress(ShopUnavailable):
            if last_try(client.get(path)) == this_try:
                return
        raise ShopRefused(str(error)) from error  # No money has been asked for yet.


def refund(order: ShopOrder, write: Write) -> None:
    assert write.amount
    if not order.can_refund:
        raise ShopRefused(_("The order's payment method cannot pay money back by itself."))
    marks = [WRITE_KEY, CANCELLED] if write.follows == "cancel_order" else [WRITE_KEY]
    body = {
        "amount": str(write.amount),
        "reason": _("Refunded by customer service"),
        "api_refund": True,
        # Cancelling has put the stock back. Whether goods that come back can be sold again is for staff to say.
        "api_restock": write.terms.restock,
        "line_items": refunded_lines(order, write, write.amount),
        "meta_data": [{"key": mark, "value": write.key} for mark in marks],
    }
    mark_try(order, write)
    client.send("POST", f"orders/{order.id}/refunds", body)
