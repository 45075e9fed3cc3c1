"""Shopify lets a SKU be missing or shared. Here each variant needs one of its own, the same on every reading."""

from collections.abc import Iterable

from orders.shops.shopify.client import Client, ShopifyJson, digits, quoted

SKUS_PER_SEARCH = 50
LONGEST_SKU = 170  # It leaves room for a variant's ID within the shop format's 200 characters.


class Skus:
    """The oldest variant with a SKU keeps it, and any other gets its ID added. One instance serves one reading."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.oldest: dict[str, int] = {}

    def look_up(self, variants: Iterable[ShopifyJson]) -> None:
        unknown = [variant for variant in variants if variant["sku"] and variant["sku"] not in self.oldest]
        skus = sorted({variant["sku"] for variant in unknown})
        for start in range(0, len(skus), SKUS_PER_SEARCH):
            wanted = skus[start : start + SKUS_PER_SEARCH]
            search = " OR ".join(f"sku:{quoted(sku)}" for sku in wanted)
            for answer in self.client.pages("VariantsBySku", search=search):
                unknown += [variant for variant in answer["page"]["nodes"] if variant["sku"] in wanted]
        for variant in unknown:
            number = int(digits(variant["id"]))
            self.oldest[variant["sku"]] = min(number, self.oldest.get(variant["sku"], number))

    def of(self, variant: ShopifyJson) -> str:
        self.look_up([variant])
        sku, number = variant["sku"] or "", digits(variant["id"])
        if sku.strip() and len(sku) <= LONGEST_SKU and self.oldest[sku] == int(number):
            return sku
        return f"{sku[:LONGEST_SKU].strip() or 'variant'}-{number}"
