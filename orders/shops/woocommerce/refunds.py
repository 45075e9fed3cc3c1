"""Pays money back through the order's gateway. WooCommerce pays again each time that it is asked."""

from decimal import Decimal

from django.utils.translation import gettext as _

from orders.pricing import ZERO, portion
from orders.shops.base import ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.woocommerce import client
from orders.shops.woocommerce.editing import units_by_line
from orders.shops.woocommerce.fields import WRITE_KEY, WooJson, charged, meta, number

# After these the units are no longer on the order, or their stock has already been put back.
REFUNDED_BY_AMOUNT = ("cancel_order", "change_order_items", "remove_order_items")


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


def refunded_lines(order: ShopOrder, write: Write, amount: Decimal) -> list[WooJson]:
    """Staff may have set another amount than the units cost, so each line takes its share of that."""
    units, currency, lines = write.terms.units, order.record["currency"], []
    if write.follows in REFUNDED_BY_AMOUNT or any(unit.new for unit in units):
        return []
    worth = sum((unit.old.charged or ZERO for unit in units), ZERO)
    for line, alike in units_by_line(order, units):
        share = portion(min(amount, worth), sum(unit.old.charged or ZERO for unit in alike), worth, currency)
        taxes = {tax["id"]: portion(number(tax["total"]), share, charged(line), currency) for tax in line["taxes"]}
        lines.append(
            {
                "id": line["id"],
                "quantity": len(alike),
                "refund_total": float(share - sum(taxes.values())),
                "refund_tax": [{"id": rate, "refund_total": float(tax)} for rate, tax in taxes.items()],
            }
        )
    return lines


def refund(order: ShopOrder, write: Write) -> None:
    assert write.amount
    if not order.can_refund:
        raise ShopRefused(_("The order's payment method cannot pay money back by itself."))
    body = {
        "amount": str(write.amount),
        "reason": _("Refunded by customer service"),
        "api_refund": True,
        "api_restock": False,  # Whether goods that come back can be sold again is for staff to say.
        "line_items": refunded_lines(order, write, write.amount),
        "meta_data": [{"key": WRITE_KEY, "value": write.key}],
    }
    client.send("POST", f"orders/{order.id}/refunds", body)
