"""A replacement is a new order, priced at only what is still to pay, so it books no revenue or tax that never came."""

from decimal import Decimal

from django.utils.translation import gettext as _

from orders.money import round_money
from orders.pricing import ZERO
from orders.shops.base import ShopOrder, ShopRefused, Write
from orders.shops.shopify.changes import address_input, variants_on_sale
from orders.shops.shopify.client import Client, ShopifyJson, digits, gid, quoted
from orders.shops.shopify.reading import ShopifyReader
from orders.shops.shopify.records import MADE_BY, REPLACEMENT_OF, REPLACES, marks_on
from orders.terms import Replacement, ReplacementLine


def replacements_of(client: Client, original: ShopOrder) -> dict[str, ShopOrder]:
    """Search can lag by some seconds, which is well within the wait before a write is sent again."""
    source, reader = REPLACEMENT_OF + original.id, ShopifyReader(client)
    found = client.query("Replacements", search=f"source_identifier:{quoted(source)}")["orders"]["nodes"]
    orders = [reader.order(digits(each["id"])) for each in found if each["sourceIdentifier"] == source]
    return {marks_on(order.native).get(MADE_BY, ""): order for order in orders if order}


def money(amount: Decimal, currency: str) -> ShopifyJson:
    return {"shopMoney": {"amount": str(amount), "currencyCode": currency}}


def taxes_within(price: Decimal, rates: list[ShopifyJson], currency: str) -> list[ShopifyJson]:
    """Shopify works out no tax for an order that an app makes, so the original's rates are taken."""
    shares = [(each["title"], Decimal(str(each["rate"] or 0))) for each in rates]
    net = price / (1 + sum((rate for _title, rate in shares), ZERO))
    return [
        {"title": title, "rate": str(rate), "priceSet": money(round_money(net * rate, currency), currency)}
        for title, rate in shares
        if price
    ]


def priced_lines(replacement: Replacement) -> list[ReplacementLine]:
    """Shopify takes a unit's price, and a difference need not divide evenly. So each such unit is a line."""
    if not replacement.to_pay:
        return replacement.lines()
    return [line for unit in replacement.units for line in Replacement(units=[unit]).lines()]


def line_items(
    client: Client, original: ShopOrder, details: ShopifyJson, replacement: Replacement
) -> list[ShopifyJson]:
    wanted = {unit.old.sku for unit in replacement.units}
    lines = {line["reference"]: line for line in original.native["lineItems"] if line["reference"] in wanted}
    on_sale, currency = variants_on_sale(client, list(lines.values())), details["currencyCode"]
    extras = {line["id"]: line for line in details["lineItems"]["nodes"]}
    items = []
    for old, new, quantity, to_pay in priced_lines(replacement):
        if old.sku not in lines or new.sku not in on_sale or lines[old.sku]["id"] not in extras:
            raise ShopRefused(_("%(name)s is out of stock, so it cannot be sent.") % {"name": new.name})
        extra = extras[lines[old.sku]["id"]]
        items.append(
            {
                "variantId": on_sale[new.sku],
                "quantity": quantity,
                "requiresShipping": lines[old.sku]["requiresShipping"],
                "priceSet": money(to_pay, currency),
                "taxLines": taxes_within(to_pay, extra["taxLines"], currency),
                "properties": [
                    {"name": each["key"], "value": each["value"] or ""} for each in extra["customAttributes"]
                ],
            }
        )
    return items


def send(client: Client, original: ShopOrder, write: Write) -> None:
    replacement, native = write.terms.replacement, original.native
    assert replacement
    details = client.query("Replaceable", id=native["id"])["order"]
    if replacement.to_pay and details["currencyCode"] != write.terms.currency:
        reason = _(
            "The order was paid in another currency than the shop's, so the difference cannot be charged from here."
        )
        raise ShopRefused(reason)
    address, buyer = native["shippingAddress"], native["customer"]
    if (address and not address["address1"]) or (replacement.address and not address):
        raise ShopRefused(
            _("Shopify withholds buyers' personal data: names, addresses, e-mail addresses or phone numbers.")
        )
    shipping = [details["shippingLine"]] if details["shippingLine"] else []
    marks = {REPLACES: native["name"], MADE_BY: write.key}
    order = {
        "sourceIdentifier": REPLACEMENT_OF + original.id,
        "customAttributes": [{"key": name, "value": value} for name, value in marks.items()],
        "customer": buyer and {"toAssociate": {"id": gid("Customer", buyer["legacyResourceId"])}},
        "email": native["email"],
        "shippingAddress": address and address_input(address),
        "lineItems": line_items(client, original, details, replacement),
        "shippingLines": [
            {"title": each["title"], "priceSet": money(ZERO, details["currencyCode"])} for each in shipping
        ],
        "taxesIncluded": True,
        "financialStatus": "PENDING" if replacement.to_pay else "PAID",
    }
    client.mutate("CreateOrder", order={name: value for name, value in order.items() if value})
