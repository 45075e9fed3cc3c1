"""WooCommerce's coupons as discount codes."""

from collections.abc import Iterator
from functools import cache

from orders.shops.woocommerce import client
from orders.shops.woocommerce.fields import WooJson, moment, number, text
from orders.store.shop_format import CodeJson, present

PRODUCT_RULES = (
    "product_ids",
    "excluded_product_ids",
    "product_categories",
    "excluded_product_categories",
    "exclude_sale_items",
    "limit_usage_to_x_items",
)
WHOLE_CART = ("percent", "fixed_cart")


def read_coupons(only: str) -> Iterator[CodeJson]:
    @cache
    def setting(name: str) -> str:
        return str(client.get(f"settings/{name}")["value"])

    def minimum_is_on_list_prices() -> bool:
        """WooCommerce holds it against the prices as its cart shows them, with or without tax."""
        if setting("general/woocommerce_calc_taxes") != "yes":
            return True
        is_shown_with_tax = setting("tax/woocommerce_tax_display_cart") == "incl"
        return is_shown_with_tax == (setting("tax/woocommerce_prices_include_tax") == "yes")

    for coupon in client.get_all("coupons", **({"code": only} if only else {})):
        if coupon.get("status", "publish") == "publish" and text(coupon["code"]):
            is_minimum_unclear = bool(number(coupon.get("minimum_amount"))) and not minimum_is_on_list_prices()
            yield code_record(coupon, setting("general/woocommerce_currency"), is_minimum_unclear=is_minimum_unclear)


def code_record(coupon: WooJson, currency: str, *, is_minimum_unclear: bool) -> CodeJson:
    kind, amount, minimum = coupon["discount_type"], number(coupon["amount"]), number(coupon.get("minimum_amount"))
    has_brands = any(entry["value"] for entry in coupon.get("meta_data") or [] if entry["key"].endswith("_brands"))
    conditions = {
        "products": kind == "fixed_product" or has_brands or any(map(coupon.get, PRODUCT_RULES)),
        "customers": coupon.get("email_restrictions"),
        "per_customer": coupon.get("usage_limit_per_user"),
        "free_shipping": coupon.get("free_shipping"),
        "other": kind not in WHOLE_CART or not amount or is_minimum_unclear or number(coupon.get("maximum_amount")),
    }
    limit = coupon.get("usage_limit")
    return present(
        CodeJson(
            code=text(coupon["code"]),
            percent=f"{min(amount, 100):.3f}" if kind == "percent" and amount else None,
            amount=f"{amount:.3f}" if kind == "fixed_cart" and amount else None,
            currency=currency,
            minimum_spend=f"{minimum:.3f}" if minimum else None,
            starts_at=moment(coupon.get("date_created_gmt")),
            ends_at=moment(coupon.get("date_expires_gmt")),
            uses_left=max(0, limit - coupon["usage_count"]) if limit else None,
            conditions=[name for name, holds in conditions.items() if holds],
        )
    )
