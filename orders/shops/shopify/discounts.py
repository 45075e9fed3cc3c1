"""Shopify's code discounts as discount codes."""

from collections.abc import Iterator

from orders.shops.shopify.client import Client, ShopifyJson
from orders.shops.shopify.reading import granted_scopes
from orders.store.shop_format import CodeJson, present

SCOPE = "read_discounts"


def read_discounts(client: Client, only: str) -> Iterator[CodeJson]:
    if SCOPE not in granted_scopes(client):
        return
    if only:
        found = client.query("DiscountByCode", code=only)["codeDiscountNodeByCode"]
        if found:
            yield code_record(only.upper(), found["codeDiscount"])
        return
    for page in client.pages("Discounts"):
        for discount in (node["discount"] for node in page["page"]["nodes"]):
            for each in discount.get("codes", {}).get("nodes", []):
                yield code_record(each["code"], discount)


def code_record(code: str, discount: ShopifyJson) -> CodeJson:
    record = CodeJson(code=code, starts_at=discount["startsAt"], ends_at=discount["endsAt"])
    if discount["__typename"] == "DiscountCodeBasic":
        return present(record | amount_off(discount))
    is_free_shipping = discount["__typename"] == "DiscountCodeFreeShipping"
    return present(record | {"conditions": ["free_shipping", "other"] if is_free_shipping else ["other"]})


def amount_off(discount: ShopifyJson) -> CodeJson:
    gets, requirement = discount["customerGets"], discount["minimumRequirement"] or {}
    value, minimum = gets["value"], requirement.get("greaterThanOrEqualToSubtotal", {})
    percent, amount = value.get("percentage"), {} if value.get("appliesOnEachItem") else value.get("amount", {})
    # The limit is for each of a discount's codes, and the count is of them all.
    limit, is_one_code = discount["usageLimit"], (discount["codesCount"] or {}).get("count") == 1
    conditions = {
        "products": gets["items"]["__typename"] != "AllDiscountItems" or not gets["appliesOnOneTimePurchase"],
        "customers": discount["context"]["__typename"] != "DiscountBuyerSelectionAll",
        "per_customer": discount["appliesOncePerCustomer"],
        "other": not (percent or amount) or (requirement and not minimum) or (limit and not is_one_code),
    }
    return CodeJson(
        percent=f"{percent * 100:.3f}" if percent else None,
        amount=amount.get("amount"),
        currency=(amount or minimum).get("currencyCode"),
        minimum_spend=minimum.get("amount"),
        uses_left=max(0, limit - discount["asyncUsageCount"]) if limit and is_one_code else None,
        conditions=[name for name, holds in conditions.items() if holds],
    )
