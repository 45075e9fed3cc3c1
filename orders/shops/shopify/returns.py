"""Asking for a return, and staff's answer. The money for an accepted one is a refund of its own."""

from collections import Counter
from contextlib import suppress

from django.utils.translation import gettext as _

from orders.shops.base import ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.records import returned_skus, returns_of
from orders.store.shop_format import OrderJson, present


def skus_in(write: Write) -> list[str]:
    return sorted([unit.old.sku for unit in write.terms.units] + [goods.sku for goods in write.terms.declined])


def request(client: Client, order: ShopOrder, write: Write) -> None:
    answer = client.query("Returnable", id=order.native["id"])
    reason = next((each["id"] for each in answer["returnReasonDefinitions"]["nodes"]), None)
    references = {line["id"]: line["reference"] for line in order.native["lineItems"]}
    wanted, items = Counter(skus_in(write)), []
    for parcel in answer["returnableFulfillments"]["nodes"]:
        for item in parcel["returnableFulfillmentLineItems"]["nodes"]:
            sku = references.get(item["fulfillmentLineItem"]["lineItem"]["id"], "")
            count = min(wanted[sku], item["quantity"])
            if count:
                wanted[sku] -= count
                items.append(
                    present(
                        {
                            "fulfillmentLineItemId": item["fulfillmentLineItem"]["id"],
                            "quantity": count,
                            "returnReasonDefinitionId": reason,
                            "customerNote": write.terms.reason[:300],
                        }
                    )
                )
    if wanted.total():
        raise ShopRefused(_("Shopify does not allow these items to be returned."))
    client.mutate("RequestReturn", input={"orderId": order.native["id"], "returnLineItems": items})


def is_requested(order: ShopOrder, write: Write) -> bool:
    newer = returns_of(order.native)[len(write.before.get("returns", [])) :]
    return any(sorted(returned_skus(order.native, each)) == skus_in(write) for each in newer)


def under_review(order: ShopOrder, write: Write) -> ShopifyJson:
    return first_waiting(order, write.before, skus_in(write))


def first_waiting(order: ShopOrder, before: OrderJson, skus: list[str]) -> ShopifyJson:
    """Of several returns of the same items, the first that was waiting `before`. Empty if there is none."""
    alike = [
        (earlier["status"], now)
        for earlier, now in zip(before.get("returns", []), returns_of(order.native), strict=False)
        if sorted(returned_skus(order.native, now)) == skus
    ]
    waiting = [now for status, now in alike if status == "requested"]
    return waiting[0] if waiting else alike[-1][1] if alike else {}


def refunded_by(order: ShopOrder, refund: Write) -> ShopifyJson:
    """The return that a refund is for. Empty if it is for none that was accepted in Shopify from here."""
    if refund.follows != "accept_return" or not refund.before_the_change:
        return {}
    return first_waiting(order, refund.before_the_change, skus_in(refund))


def accept(client: Client, order: ShopOrder, write: Write) -> None:
    """The approval is the decision. If money is owed, it is the refund that processes the return."""
    found = under_review(order, write)
    if write.terms.declined or found.get("status") != "REQUESTED":
        raise ShopRefused(_("Shopify has no open return of just these items."))
    client.mutate("ApproveReturn", id=found["id"])
    if write.terms.sum_of("refund"):
        return
    try:
        # No unit can have been processed before the approval.
        process(client, found, items_of(found, counted="quantity"))
    except ShopRefused as refusal:
        # It is approved by now, and a refusal would say that nothing was written.
        raise ShopUnavailable(str(refusal)) from refusal


def items_of(request: ShopifyJson, *, counted: str) -> list[ShopifyJson]:
    return [{"id": item["id"], "quantity": item[counted]} for item in request["returnLineItems"] if item[counted]]


def process(client: Client, approved: ShopifyJson, items: list[ShopifyJson], **money: object) -> None:
    """Take its units off the order, with their tax, and pay what `money` says in the same step."""
    processed = client.mutate("ProcessReturn", input={"returnId": approved["id"], "returnLineItems": items, **money})
    if processed["return"]["status"] != "CLOSED":
        with suppress(ShopRefused, ShopUnavailable):  # All that matters is done, and staff can close it.
            client.mutate("CloseReturn", id=approved["id"])


def is_accepted(order: ShopOrder, write: Write) -> bool:
    return under_review(order, write).get("status") in ("OPEN", "CLOSED")


def reject(client: Client, order: ShopOrder, write: Write) -> None:
    found = under_review(order, write)
    if found.get("status") != "REQUESTED":
        raise ShopRefused(_("Shopify has no open return of just these items."))
    client.mutate("DeclineReturn", id=found["id"], note=write.terms.reason[:500] or None)


def is_rejected(order: ShopOrder, write: Write) -> bool:
    return under_review(order, write).get("status") in ("DECLINED", "CANCELED")
