"""Changes to an order that has not shipped. None of them moves money."""

import time
from collections import Counter
from decimal import Decimal

from django.utils.translation import gettext as _

from orders.address_rules import is_same_region, letters
from orders.models import Order, Variant
from orders.shops.base import ShopOrder, ShopRefused, ShopUnavailable, Write
from orders.shops.shopify.client import Client, ShopifyJson, digits, gid, messages
from orders.shops.shopify.records import amount, full_name
from orders.shops.shopify.skus import Skus
from orders.store.shop_format import (
    OrderJson,
)
from orders.terms import Terms

# The seconds to wait before each look at a cancellation, which Shopify runs in the background.
CANCELLATION_WAITS = (0, 0.2, 0.5, 1, 2, 4)
LONGEST_NOTE = 5000


def require_not_packing(order: ShopOrder) -> None:
    if order.native["displayFulfillmentStatus"] in ("IN_PROGRESS", "PENDING_FULFILLMENT"):
        raise ShopRefused(_("The warehouse is already preparing this order."))


def cancel(client: Client, order: ShopOrder, write: Write) -> None:
    require_not_packing(order)
    job = client.mutate("CancelOrder", id=order.native["id"], note=write.terms.reason[:255] or None)["jobResult"]
    for wait in CANCELLATION_WAITS if job else ():
        time.sleep(wait)
        result = client.query("Cancellation", id=job["id"])["node"] or {}
        if (result.get("order") or {}).get("cancelledAt"):
            return
        if result.get("status") == "FAILED":
            raise ShopRefused(_("Shopify says: %(reason)s") % {"reason": messages(result["errors"])})
    raise ShopUnavailable(_("Shopify has not finished cancelling the order."))


def is_cancelled(order: ShopOrder, write: Write) -> bool:
    return bool(order.native["cancelledAt"])


def keeps_its_tax(order: Order, terms: Terms) -> bool:
    """Shopify works the tax out again for a new address. Where it is added on top, it can differ by town."""
    old, new = order.address, terms.address
    if not old or not new or not is_same_region(old, new):
        return False
    return (
        order.tax_included
        or not order.tax
        or all(letters(old.get(part, "")) == letters(new.get(part, "")) for part in ("postal_code", "city"))
    )


def address_input(address: ShopifyJson) -> ShopifyJson:
    """Shopify's own address as it is to be sent back, since an update overwrites every part."""
    parts = ("firstName", "lastName", "company", "phone", "address1", "address2", "city", "provinceCode", "zip")
    return {part: address[part] for part in parts} | {"countryCode": address["countryCodeV2"]}


def moved_to(old: ShopifyJson, new: dict[str, str]) -> ShopifyJson:
    """The country and the province stay, as `keeps_its_tax` allows no others."""
    address = address_input(old) | {
        "phone": new.get("phone"),
        "company": new.get("company"),
        "address1": new["line1"],
        "address2": ", ".join(new[part] for part in ("line2", "district") if part in new) or None,
        "city": new.get("city"),
        "zip": new.get("postal_code"),
    }
    name = new.get("name")
    if name and name != full_name(old):
        first, _space, last = name.rpartition(" ")
        address |= {"firstName": first or None, "lastName": last}
    return address


def change_address(client: Client, order: ShopOrder, write: Write) -> None:
    require_not_packing(order)
    old, new = order.record.get("address"), write.terms.address
    if not old or not new or not is_same_region(old, new):
        raise ShopRefused(_("The new address may change the order's tax."))

    def owed_at(address: ShopifyJson) -> Decimal:
        updated = client.mutate("UpdateOrder", input={"id": order.native["id"], "shippingAddress": address})
        return amount(updated["order"]["totalOutstandingSet"])

    if owed_at(moved_to(order.native["shippingAddress"], new)) != amount(order.native["totalOutstandingSet"]):
        # Shopify has no preview of the tax, so the only way to keep the agreed cost is to move the order back.
        try:
            owed_at(address_input(order.native["shippingAddress"]))
        except ShopRefused as refusal:
            raise ShopUnavailable(str(refusal)) from refusal
        raise ShopRefused(_("The new address may change the order's tax."))


def has_moved(order: ShopOrder, write: Write) -> bool:
    now = order.native["shippingAddress"]
    if not now or not write.terms.address or Decimal(order.record["total"]) != Decimal(write.before["total"]):
        return False
    wanted = moved_to(now, write.terms.address)
    parts = ("firstName", "lastName", "company", "address1", "address2", "city", "zip")
    # Shopify may add the country's code to a phone number.
    same_phone = letters(now["phone"] or "")[-7:] == letters(wanted["phone"] or "")[-7:]
    return same_phone and all(letters(now[part] or "") == letters(wanted[part] or "") for part in parts)


def swaps_at_list_price(order: Order, terms: Terms) -> bool:
    """A new line gets today's price and none of the order's discounts, and nothing here can collect a payment."""
    wanted = [unit.new for unit in terms.units if unit.new]
    today = dict(Variant.objects.filter(sku__in=[goods.sku for goods in wanted]).values_list("sku", "price"))
    is_as_agreed = all(today.get(goods.sku) == goods.price for goods in wanted)
    return is_as_agreed and not order.discount and terms.total is not None and terms.total <= order.total


def lines_giving_up(order: ShopOrder, write: Write) -> list[tuple[ShopifyJson, int]]:
    """Shopify's lines, each with the number of unshipped units that it loses."""
    wanted, found = Counter(unit.old.sku for unit in write.terms.units), []
    for line in order.native["lineItems"]:
        count = min(wanted[line["reference"]], line["unfulfilledQuantity"])
        if count:
            wanted[line["reference"]] -= count
            found.append((line, count))
    if wanted.total() or not order.native["merchantEditable"]:
        raise ShopRefused(_("Shopify does not allow these items to be changed."))
    return found


def variants_on_sale(client: Client, lines: list[ShopifyJson]) -> dict[str, str]:
    """Their IDs by SKU, for the products of these lines."""
    variants, skus = [], Skus(client)
    for product_id in {line["variant"]["product"]["id"] for line in lines if line["variant"]}:
        product = client.query("Product", id=product_id)["product"]
        if product:
            variants += client.whole(product, "variants", "MoreVariants")
    skus.look_up(variants)
    return {skus.of(variant): variant["id"] for variant in variants if variant["availableForSale"]}


def new_variants(client: Client, lines: list[ShopifyJson], write: Write) -> Counter[str]:
    """The IDs of the variants to add."""
    wanted = [unit.new.sku for unit in write.terms.units if unit.new]
    on_sale = variants_on_sale(client, lines) if wanted else {}
    if not on_sale.keys() >= set(wanted):
        raise ShopRefused(_("The new item is no longer on sale in Shopify."))
    return Counter(on_sale[sku] for sku in wanted)


def edit(client: Client, order: ShopOrder, write: Write) -> None:
    """Nothing counts until the last step, so an edit that is given up leaves no trace."""
    require_not_packing(order)
    lines = lines_giving_up(order, write)
    variants = new_variants(client, [line for line, _count in lines], write)
    draft = client.mutate("BeginEdit", id=order.native["id"])["calculatedOrder"]["id"]
    for line, count in lines:
        line_id = gid("CalculatedLineItem", digits(line["id"]))
        step = client.mutate("SetQuantity", id=draft, line=line_id, quantity=line["currentQuantity"] - count)
    for variant, count in variants.items():
        step = client.mutate("AddVariant", id=draft, variant=variant, quantity=count)
    difference = amount(step["calculatedOrder"]["totalOutstandingSet"]) - amount(order.native["totalOutstandingSet"])
    total = Decimal(order.record["total"]) + difference
    if total != write.terms.total:
        message = _("Shopify makes the new total %(theirs)s, not the %(ours)s that was agreed.")
        raise ShopRefused(message % {"theirs": total, "ours": write.terms.total})
    client.mutate("CommitEdit", id=draft)


def units_of(record: OrderJson) -> Counter[str]:
    return Counter(line["sku"] for line in record["lines"] for _unit in range(line["quantity"]))


def is_edited(order: ShopOrder, write: Write) -> bool:
    units = write.terms.units
    expected = units_of(write.before) + Counter(unit.new.sku for unit in units if unit.new)
    expected -= Counter(unit.old.sku for unit in units)
    touched = {goods.sku for unit in units for goods in (unit.old, unit.new) if goods}
    now = units_of(order.record)
    return all(now[sku] == expected[sku] for sku in touched)


def add_note(client: Client, order: ShopOrder, write: Write, text: str) -> None:
    """An order has one note, which an update overwrites, so ours goes below what is there at this moment."""
    current = client.query("OrderNote", id=order.native["id"])["order"]
    if not current:
        return
    note = current["note"] or ""
    longer = "\n\n".join(filter(None, [note, f"{text} [{write.key}]"]))
    if f"[{write.key}]" not in note and len(longer) <= LONGEST_NOTE:
        client.mutate("UpdateOrder", input={"id": order.native["id"], "note": longer})
