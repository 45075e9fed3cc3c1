"""What an order's coupons and free shipping asked the buyer to spend, by the shop's settings of today."""

from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from orders.money import round_money
from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, is_picked_up, number, text
from orders.store.shop_format import MinimumSpendJson, present


class MinimumSpends:
    """It serves one reading, and asks only once for each setting."""

    def __init__(self) -> None:
        self.coupons: dict[str, WooJson | None] = {}

    @cached_property
    def counts_tax(self) -> bool | None:
        """WooCommerce holds a minimum against the prices as its cart shows them."""
        with suppress(client.Missing):
            return bool(client.get("settings/tax/woocommerce_tax_display_cart")["value"] == "incl")
        return None

    @cached_property
    def free_methods(self) -> dict[str, dict[str, str | None]]:
        """The settings of each, by its instance ID."""
        found = {}
        with suppress(client.Missing):
            for zone in client.get_all("shipping/zones"):
                for method in client.get_all(f"shipping/zones/{zone['id']}/methods"):
                    if method["method_id"] == "free_shipping":
                        found[str(method["id"])] = {name: each["value"] for name, each in method["settings"].items()}
        return found

    def coupon(self, code: str) -> WooJson | None:
        if code not in self.coupons:
            self.coupons[code] = None
            with suppress(client.Missing):
                self.coupons[code] = next(iter(client.get_page("coupons", code=code).records), None)
        return self.coupons[code]

    def of(self, order: WooJson) -> list[MinimumSpendJson]:
        spends = []
        for line in order.get("coupon_lines") or []:
            coupon = self.coupon(line["code"])
            minimum = number(coupon["minimum_amount"]) if coupon else None
            if minimum != 0 or line.get("free_shipping"):  # Nothing else would show that such a code was used.
                named = MinimumSpendJson(kind="discount", code=text(line["code"]))
                spends.append(present(named) | self.held_against(order, minimum, "subtotal"))
        for line in order.get("shipping_lines") or []:
            # A flat rate of nothing asks for nothing. Any other method may be a plug-in's, with rules of its own.
            if not (number(line["total"]) or is_picked_up(order) or line["method_id"] == "flat_rate"):
                spends += self.for_free_shipping(order, self.free_methods.get(str(line.get("instance_id"))))
        return spends

    def for_free_shipping(self, order: WooJson, method: dict[str, str | None] | None) -> list[MinimumSpendJson]:
        if method is None:
            return [{"kind": "free_shipping"}]
        has_coupon = any(line.get("free_shipping") for line in order.get("coupon_lines") or [])
        if method["requires"] not in (("min_amount", "both") if has_coupon else ("min_amount", "both", "either")):
            return []
        # The checkbox is null, and so at its default of "no", until the method's form has been saved with it.
        column = "subtotal" if method.get("ignore_discounts") == "yes" else "total"
        return [MinimumSpendJson(kind="free_shipping") | self.held_against(order, number(method["min_amount"]), column)]

    def held_against(self, order: WooJson, minimum: Decimal | None, column: str) -> MinimumSpendJson:
        if minimum is None:
            return {}
        lines, currency = order["line_items"], order["currency"]
        taxes = [number(line.get(f"{column}_tax")) for line in lines]
        if any(taxes) and self.counts_tax is None:
            return {}
        counted = [
            number(line[column]) + (tax if tax and self.counts_tax else 0)
            for line, tax in zip(lines, taxes, strict=True)
        ]
        return {
            "amount": str(round_money(minimum, currency)),
            "counted": [str(round_money(amount, currency)) for amount in counted],
        }
