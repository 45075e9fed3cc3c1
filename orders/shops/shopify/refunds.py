"""The one write that moves money."""

import re
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.pricing import ZERO
from orders.shops.base import RefundInDoubt, RefundPending, RefundTry, ShopOrder, ShopRefused, Write
from orders.shops.shopify import returns
from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.records import amount, settled

FAILED = ("FAILURE", "ERROR")
MARK = re.compile(r"\[([0-9a-f-]{36})\]")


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


def cancelled_goods(order: ShopOrder) -> ShopifyJson:
    """Whatever Shopify still counts as sold, so that its tax goes too. Cancelling has put the stock back."""
    lines = [
        {"lineItemId": line["id"], "quantity": line["currentQuantity"], "restockType": "NO_RESTOCK"}
        for line in order.native["lineItems"]
        if line["currentQuantity"]
    ]
    shipping = {"shipping": {"fullRefund": True}} if amount(order.native["currentShippingPriceSet"]) else {}
    return {"refundLineItems": lines} | shipping


def is_pending(transactions: list[ShopifyJson]) -> bool:
    return any(each["status"] not in ("SUCCESS", *FAILED) for each in transactions)


def key_of(made: ShopifyJson) -> str:
    mark = MARK.search(made["note"] or "")
    return mark[1] if mark else ""


def last_try(order: ShopOrder) -> RefundTry | None:
    keys = [key_of(made) for made in order.native["refunds"] if key_of(made)]
    return RefundTry(keys[-1]) if keys else None


def is_ours(made: ShopifyJson, order: ShopOrder, write: Write) -> bool:
    """Shopify does not promise that a return's note reaches its refund, so that one is known by its return too."""
    if key_of(made):
        return key_of(made) == write.key
    is_for_the_return = made["return"] and made["return"]["id"] == returns.refunded_by(order, write).get("id")
    paid = sum(amount(each["amountSet"]) for each in made["transactions"]["nodes"])
    return bool(is_for_the_return and paid == write.amount)


def require_none_pending_by_others(order: ShopOrder) -> None:
    """The ledger has only what is settled, so nothing has yet judged whether that is the same money."""
    marked = [each for made in order.native["refunds"] if key_of(made) for each in made["transactions"]["nodes"]]
    if sum(is_pending([each]) for each in refunds_of(order)) > sum(is_pending([each]) for each in marked):
        raise ShopRefused(_("Another refund of this order is still pending. Check whether this one is owed too."))


def refund(client: Client, order: ShopOrder, write: Write) -> None:
    require_none_pending_by_others(order)
    # Shopify forgets a key after a day, so the note carries it too.
    note, currency, transactions = f"[{write.key}]", order.record["currency"], transactions_for(order, write)
    request = returns.refunded_by(order, write)
    items = returns.items_to_process(client, order, request, write) if request.get("status") == "OPEN" else []
    if items:
        payments = [
            {"parentId": each["parentId"], "transactionAmount": {"amount": each["amount"], "currencyCode": currency}}
            for each in transactions
        ]
        transfer = {"issueRefund": {"orderTransactions": payments}}
        returns.process(client, request, items, note=note, financialTransfer=transfer)
        return
    details = {"orderId": order.native["id"], "currency": currency, "note": note, "transactions": transactions}
    # An edit has taken its units off already. Goodwill can name none, as they would no longer count as the buyer's.
    if write.follows == "cancel_order":
        details |= cancelled_goods(order)
    client.mutate("Refund", input=details, key=write.key)


def is_refunded(order: ShopOrder, write: Write) -> bool:
    ours = [made for made in order.native["refunds"] if is_ours(made, order, write)]
    transactions = [each for made in ours for each in made["transactions"]["nodes"]]
    failed = [each for each in transactions if each["status"] in FAILED]
    if is_pending(transactions):
        raise RefundPending
    if failed and failed == transactions:
        raise ShopRefused(_("The payment gateway turned down the refund. Check the order in Shopify."))
    if failed:
        raise RefundInDoubt(_("The payment gateway paid only a part of the refund. Check the order in Shopify."))
    return bool(transactions)
