import re
from decimal import Decimal

import pytest

from orders.models import Order
from orders.store.importer import import_shop
from support_bot.cards.parts import order_card
from support_bot.lib.content_policy import allowed_picture
from support_bot.models import Conversation
from support_bot.ops.checks import check_settings
from support_bot.tools.catalogue import SearchProductsInput, search_products
from support_bot.tools.orders import describe_order
from tests.helpers import Staff
from tests.samples import order

PANS = {"sku": "pan", "name": "Pan", "quantity": 2, "unit_price": "48"}


def stored(**fields):
    import_shop({"orders": [order("X", **{"currency": "USD", "lines": [PANS], "payments": []} | fields)]})
    return Order.objects.get(number="X")


def rows_of(card):
    end = next(position for position, fact in enumerate(card["facts"]) if fact.get("is_total"))
    return {fact["label"]: fact["value"] for fact in card["facts"][: end + 1]}


@pytest.mark.parametrize(
    ("fields", "row"),
    [
        ({"total": "74.21", "discount": "38.40", "tax": "4.61"}, ("Discount", "-$38.40")),
        ({"total": "69.60"}, ("Other reductions", "-$38.40")),
        ({"total": "110", "tax": "1.50"}, ("Other charges", "$0.50")),
        ({"total": "3084", "lines": [PANS | {"sku": f"p{n}"} for n in range(32)]}, ("More items (2)", "$192.00")),
        ({"total": "17", "lines": [{"name": "Pan", "quantity": 1, "total": "5"}]}, ("Shipping", "$12.00")),
        ({"total": "100", "currency": "JPY", "discount": "8"}, ("Discount", "-¥8")),
        ({"total": "108.125", "currency": "KWD"}, ("Shipping", "KWD12.000")),
    ],
)
def test_a_card_adds_up_to_its_total(shop, fields, row):
    card = order_card(stored(**fields))
    texts = [*(item["price"] for item in card["items"]), *rows_of(card).values()]
    *parts, total = (Decimal(re.sub(r"[^-\d.]", "", text)) for text in texts)
    assert sum(parts) == total == Decimal(fields["total"])
    assert row in rows_of(card).items()


def test_no_remainder_is_claimed_when_a_price_is_unknown(shop):
    assert list(rows_of(order_card(stored(lines=[PANS, {"name": "Lid", "quantity": 1}])))) == ["Shipping", "Total"]


def test_a_line_says_what_it_cost_and_what_has_shipped(shop):
    lines = [PANS | {"total": "57.60", "shipped_quantity": 1}, PANS | {"sku": "removed", "quantity": 0}]
    result = describe_order(stored(total="69.60", discount="38.40", lines=lines), 1)
    (item,), (line,) = result.cards[0]["items"], result.data["lines"]
    assert (item["unit_price"], item["price"], item["shipped"]) == ("$48.00", "$96.00", "1 of 2 shipped")
    assert "$57.60" in item["paid"]
    assert (result.data["discount"], line["total"], line["shipped_quantity"]) == ("38.40", "57.60", 1)


def test_a_card_stored_without_unit_prices_shows_at_the_desk(chat):
    pans = {"name": "Pan", "options": "Black", "quantity": 2, "price": "$96.00"}
    card = {"kind": "order", "title": "Order X", "items": [pans], "facts": [{"label": "Total", "value": "$99.00"}]}
    Conversation.objects.get(pk=chat.id).add_turn("assistant", card=card)

    shown = Staff("ann").screen(chat).json()["entries"]

    for part in ("Order X", "<dt>Pan (Black) × 2</dt><dd>$96.00</dd>", "<dt>Total</dt><dd>$99.00</dd>"):
        assert part in shown


def test_a_description_is_searched_after_the_name_and_cut_short(shop):
    details = {"description": "Fits any flask. " * 500, "url": "https://shop.example/bag"}
    variants = [{"sku": f"bag{price}", "price": price, "currency": "USD", "available": True} for price in (9, 5)]
    bag = {"id": "bag", "name": "Bag", "image_url": "https://unlisted.example/bag.png", "variants": variants}
    import_shop({"products": [bag | details]})
    result = search_products(None, SearchProductsInput(query="flasks"))
    assert [variant["name"] for variant in result.data["variants"]] == ["Flask"] * 4 + ["Bag"] * 2
    assert [len(variant.get("description", "")) for variant in result.data["variants"][4:]] == [200, 0]
    assert [card["facts"][0]["value"] for card in result.cards] == ["149.00 – 239.00", "$5.00 – $9.00"]
    assert "unlisted" not in str(result)


def test_pictures_load_only_from_listed_hosts(settings, client, db):
    settings.SUPPORT_IMAGE_HOSTS = ["cdn.example", "127.0.0.1:81"]
    allowed = ["https://CDN.example/a.png", "http://127.0.0.1:81/a.png"]
    starts = ["http://cdn.example", "https://cdn.example.other.example", "https://cdn.example@other.example"]
    assert list(filter(allowed_picture, allowed + [f"{start}/a.png" for start in starts])) == allowed
    for page in ("/admin/login/", "/embed"):
        sources = "img-src 'self' blob: https://cdn.example https://127.0.0.1:81 http://127.0.0.1:81;"
        assert sources in client.get(page, follow=True)["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["https://cdn.example", "*", "cdn.example; script-src *", "cdn.example/pictures"])
def test_a_picture_host_must_be_a_plain_host(settings, host):
    settings.SUPPORT_IMAGE_HOSTS = [host]
    assert "SUPPORT_IMAGE_HOSTS" in [problem.obj for problem in check_settings()]
