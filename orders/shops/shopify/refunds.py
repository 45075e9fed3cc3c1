"""The one write that moves money."""

from collections import Counter
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.pricing import ZERO
from orders.shops.base import ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.records import amount, settled
from orders.shops.shopify.returns import complete_before_refund

FAILED = ("FAILURE", "ERROR")


def refunds_of(order: ShopOrder) -> list[ShopifyJson]:
    """Those that are still under way too."""
    return [each for each in order.native["transactions"] if each["kind"] == "REFUND" and each["status"] not in FAILED]


def transactions_for(order: ShopOrder, write: Write) -> list[ShopifyJson]:
    """The amount, spread over what is left of each payment. Those by a method that the terms name come first."""
    named = {movement.method.code for movement in write.terms.movements}
    payments = [each for each in settled(order.native) if each["kind"] != "REFUND" and not each["manualPaymentGateway"]]
    owed, transactions = write.amount or ZERO, []
    for payment in sorted(payments, key=lambda payment: payment["gateway"] not in named):
        earlier = [each for each in refunds_of(order) if (each["parentTransaction"] or {}).get("id") == payment["id"]]
        left: Decimal = amount(payment["amountSet"]) - sum(amount(each["amountSet"]) for each in earlier)
        share = min(owed, left)
        if share > 0:
            owed -= share
            transactions.append(
                {
                    "orderId": order.native["id"],
                    "parentId": payment["id"],
                    "gateway": payment["gateway"],
                    "kind": "REFUND",
                    "amount": str(share),
                }
            )
    if owed or not transactions:
        raise ShopRefused(_("Shopify holds less of this order's payment than is to be refunded."))
    return transactions


def lines_for(order: ShopOrder, write: Write) -> list[ShopifyJson]:
    """The change that a refund follows has taken its units off the order, and naming them would take off more."""
    wanted, lines = Counter(unit.old.sku for unit in write.terms.units if not write.follows), []
    for line in order.native["lineItems"]:
        count = min(wanted[line["reference"]], line["currentQuantity"])
        if count:
            wanted[line["reference"]] -= count
            lines.append({"lineItemId": line["id"], "quantity": count, "restockType": "NO_RESTOCK"})
    return lines


def is_pending(transactions: list[ShopifyJson]) -> bool:
    return any(each["status"] not in ("SUCCESS", *FAILED) for each in transactions)


def is_paid(transactions: list[ShopifyJson]) -> bool:
    return {each["status"] for each in transactions} == {"SUCCESS"}


def ours(order: ShopOrder, write: Write) -> ShopifyJson | None:
    return next((made for made in order.native["refunds"] if write.key in (made["note"] or "")), None)


def refund(client: Client, order: ShopOrder, write: Write) -> None:
    # Shopify forgets a key after a day, so the note carries it too.
    made = ours(order, write)
    if not made:
        # The ledger has only what is settled, so nothing has yet judged whether that is the same money.
        if is_pending(refunds_of(order)):
            raise ShopRefused(_("Another refund of this order is still pending. Check whether this one is owed too."))
        if write.follows == "accept_return":
            complete_before_refund(client, order, write)
        details = {
            "orderId": order.native["id"],
            "currency": order.record["currency"],
            "note": f"[{write.key}]",
            "refundLineItems": lines_for(order, write),
            "transactions": transactions_for(order, write),
        }
        made = client.mutate("Refund", input=details, key=write.key)["refund"]
    transactions = made["transactions"]["nodes"]
    if not (is_paid(transactions) or is_pending(transactions)):
        raise ShopRefused(_("The payment gateway turned down the refund, or a part of it. Check the order in Shopify."))


def is_refunded(order: ShopOrder, write: Write) -> bool:
    made = ours(order, write)
    transactions = made["transactions"]["nodes"] if made else []
    if is_pending(transactions):
        raise ShopUnavailable(_("The refund is still pending at the payment gateway."))
    return is_paid(transactions)
