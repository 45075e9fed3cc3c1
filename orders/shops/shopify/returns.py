"""Asking for a return, and staff's answer. The money for an accepted one is a refund of its own."""

from collections import Counter
from contextlib import suppress

from django.utils.translation import gettext as _

from orders.shops.base import ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.reading import granted_scopes
from orders.shops.shopify.records import returned_skus, returns_of
from orders.store.shop_format import OrderJson, present

RESTOCK_SCOPE = "read_locations"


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
    return first_waiting(order, write.before, write)


def first_waiting(order: ShopOrder, before: OrderJson, write: Write) -> ShopifyJson:
    """Of several returns of the same items, the first that was at the write's step `before`. Empty if none is alike."""
    alike = [
        (earlier["status"], now)
        for earlier, now in zip(before.get("returns", []), returns_of(order.native), strict=False)
        if sorted(returned_skus(order.native, now)) == skus_in(write)
    ]
    step = "approved" if write.terms.was_approved else "requested"
    waiting = [now for status, now in alike if status == step]
    return waiting[0] if waiting else alike[-1][1] if alike else {}


def refunded_by(order: ShopOrder, refund: Write) -> ShopifyJson:
    """The return that a refund is for. Empty if it is for none that was accepted in Shopify from here."""
    if refund.follows != "accept_return" or not refund.before_the_change:
        return {}
    return first_waiting(order, refund.before_the_change, refund)


def still_open(order: ShopOrder, write: Write) -> ShopifyJson:
    found = under_review(order, write)
    if found.get("status") not in ("REQUESTED", "OPEN"):
        raise ShopRefused(_("Shopify has no open return of just these items."))
    return found


def approve(client: Client, order: ShopOrder, write: Write) -> None:
    client.mutate("ApproveReturn", id=still_open(order, write)["id"])


def is_approved(order: ShopOrder, write: Write) -> bool:
    return under_review(order, write).get("status") in ("OPEN", "CLOSED")


def accept(client: Client, order: ShopOrder, write: Write) -> None:
    """If money is owed, it is the refund that processes the return, so that both happen or neither does."""
    found = still_open(order, write)
    if found["status"] == "REQUESTED":
        approve(client, order, write)
    if write.terms.sum_of("refund"):
        return
    try:
        process(client, found, items_to_process(client, order, found, write))
    except ShopRefused as refusal:
        # It is approved by now, and a refusal would say that nothing was written.
        raise ShopUnavailable(str(refusal)) from refusal


def is_accepted(order: ShopOrder, write: Write) -> bool:
    if not is_approved(order, write):
        return False
    found = under_review(order, write)
    unprocessed = sum(item["unprocessedQuantity"] for item in found["returnLineItems"])
    return bool(write.terms.sum_of("refund")) or found["status"] == "CLOSED" or unprocessed <= len(write.terms.declined)


def items_to_process(client: Client, order: ShopOrder, request: ShopifyJson, write: Write) -> list[ShopifyJson]:
    """The accepted units that Shopify has yet to process, with where to put those that go back in stock."""
    references = {line["id"]: line["reference"] for line in order.native["lineItems"]}
    shelves = shelves_for(client, order, request) if write.terms.restock else {}
    wanted, items = Counter(unit.old.sku for unit in write.terms.units), []
    for item in request["returnLineItems"]:
        shipped = item.get("fulfillmentLineItem")
        sku = references[shipped["lineItem"]["id"]] if shipped else ""
        count = min(wanted[sku], item["unprocessedQuantity"])
        if count:
            wanted[sku] -= count
            shelf = shelves.get(shipped["id"])
            dispositions = [shelf | {"quantity": count, "dispositionType": "RESTOCKED"}] if shelf else None
            items.append(present({"id": item["id"], "quantity": count, "dispositions": dispositions}))
    return items


def shelves_for(client: Client, order: ShopOrder, request: ShopifyJson) -> dict[str, ShopifyJson]:
    """By the ID of each shipped line. Goods go back to where they left from, unless staff have put them away."""
    try:
        if RESTOCK_SCOPE not in granted_scopes(client):
            return {}
        answer = client.query("Shelves", id=request["id"], order=order.native["id"])
    except ShopUnavailable as error:
        raise ShopRefused(str(error)) from error  # No money has been asked for yet.
    origins = {
        line["id"]: parcel["location"]["id"]
        for parcel in answer["order"]["fulfillments"]
        if parcel["location"]
        for line in parcel["fulfillmentLineItems"]["nodes"]
    }
    shelves = {}
    for coming in answer["return"]["reverseFulfillmentOrders"]["nodes"]:
        for line in coming["lineItems"]["nodes"]:
            shipped = (line["fulfillmentLineItem"] or {}).get("id", "")
            if shipped in origins and not line["dispositions"]:
                shelves[shipped] = {"reverseFulfillmentOrderLineItemId": line["id"], "locationId": origins[shipped]}
    return shelves


def process(client: Client, approved: ShopifyJson, items: list[ShopifyJson], **money: object) -> None:
    """Take its units off the order, with their tax, and pay what `money` says in the same step."""
    processed = client.mutate("ProcessReturn", input={"returnId": approved["id"], "returnLineItems": items, **money})
    if processed["return"]["status"] != "CLOSED":
        with suppress(ShopRefused, ShopUnavailable):  # All that matters is done, and staff can close it.
            client.mutate("CloseReturn", id=approved["id"])


def reject(client: Client, order: ShopOrder, write: Write) -> None:
    found = still_open(order, write)
    if found["status"] == "OPEN":
        client.mutate("CancelReturn", id=found["id"])
    else:
        client.mutate("DeclineReturn", id=found["id"], note=write.terms.reason[:500] or None)


def is_rejected(order: ShopOrder, write: Write) -> bool:
    return under_review(order, write).get("status") in ("DECLINED", "CANCELED")
