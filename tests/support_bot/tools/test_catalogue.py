import pytest
from django.db import transaction
from django.utils import timezone

from orders.models import Product, Variant
from orders.store.from_shop.products import store_products, withdraw_products
from orders.store.importer import import_shop
from orders.store.records import ProductRecord
from support_bot.tools.catalogue import SearchProductsInput, search_products
from tests.orders.admin.test_forms import opened, url_of

pytestmark = pytest.mark.usefixtures("transactional_db")


def variant(sku, price=10, **fields):
    return {"sku": sku, "price": price, "available": True} | fields


def product(name, *variants, **fields):
    return {"id": f"id of {name}", "name": name, "variants": list(variants) or [variant(f"SKU of {name}")]} | fields


def stock(*products):
    import_shop({"products": products})


def search(**arguments):
    return search_products(None, SearchProductsInput(**arguments)).data


def names(query=None, **filters):
    return list(dict.fromkeys(each["name"] for each in search(query=query, **filters)["variants"]))


def skus(query=None, **filters):
    return [each["sku"] for each in search(query=query, **filters)["variants"]]


def test_a_name_comes_before_a_tag_or_a_part_of_a_word_and_those_before_a_description():
    stock(
        product("Apron", description="Keeps the pot off your shirt."),
        product("Brush for a pot or a pan"),
        product("Casserole", tags=["pots"]),
        product("Stock pot"),
        product("Teapot"),
        product("Whisk"),
    )
    assert names("pots") == ["Stock pot", "Brush for a pot or a pan", "Casserole", "Teapot", "Apron"]


def test_a_chinese_noun_is_found_without_its_suffix():
    stock(product("陶瓷马克杯"), product("杯刷", description="清洗杯子"), product("玻璃杯子"), product("袜子"))
    assert names("杯子") == ["玻璃杯子", "陶瓷马克杯", "杯刷"]
    assert set(names("红色杯子")) == {"玻璃杯子", "陶瓷马克杯"}


def test_a_noun_that_is_found_only_without_its_suffix_is_a_full_match():
    stock(product("陶瓷马克杯"))
    assert search(query="杯子") == search(query="马克杯")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("cafe", "Taza de café"),
        ("CAFÉ", "Cafe cup"),
        ("weiss", "Becher, weiß"),
        ("flasche", "Trinkflasche"),
        ("batteries", "Battery"),
        ("kett", "Kettle"),
        ("ＵＳＢ-c", "USB-C cable"),
        ("保温杯", "不锈钢保温杯500ml"),
        ("白色保温杯", "不锈钢保温杯"),
        ("灯", "台灯"),
        ("茶", "陶瓷茶具"),
        ("バッグ", "キャンバストートバッグ"),
        ("ﾊﾞｯｸﾞ", "トートバッグ"),
        ("가방을", "방수가방"),
        ("чаи", "Зелёный чай"),
        ("चाय", "मसाला चाय"),
    ],
)
def test_a_product_is_found_however_its_word_is_written(query, name):
    stock(product(name), product("Whisk"), product("パック"))
    assert names(query) == [name]


@pytest.mark.parametrize("query", ["%", "*", '"', "' & !", "NOT OR", "name:x", "\\", "near(a b)", "x" * 200])
def test_no_query_is_read_as_the_indexes_own_syntax(query):
    stock(product("Whisk"))
    assert names(query) == []


def test_with_no_full_match_the_nearest_names_come_with_a_note():
    stock(product("Red hat"), product("Red wool scarf"), product("Whisk", description="Red"))
    assert names("red silk scarf") == ["Red wool scarf", "Red hat"]
    assert "No product has all" in search(query="red silk scarf")["note"]
    assert "note" not in search(query="red scarf")


def test_an_option_picks_its_variants_even_when_only_another_is_within_the_budget():
    green, white = variant("G", 30, options={"Colour": "Green"}), variant("W", 20, options={"Colour": "White"})
    stock(product("Flask", green, white), product("Green hat"))
    assert skus("green flask") == ["G"]
    assert skus("flask", max_price=25) == skus("G", max_price=25) == ["W"]
    assert skus("green flask", max_price=25) == []


def test_browsing_is_cheapest_first_and_can_be_filtered():
    stock(
        product("Mixer", variant("MIXER", 300, currency="USD")),
        product("Skillet", variant("SKILLET", 60, currency="USD")),
        product("Apron", variant("APRON", 20, currency="USD", backordered=True)),
        product("Whisk", variant("WHISK", 5, available=False)),
        product("Chopsticks", variant("STICKS", 50, currency="JPY")),
    )
    assert skus() == ["APRON", "STICKS", "SKILLET", "MIXER", "WHISK"]
    assert skus(max_price="60", currency="usd") == ["APRON", "SKILLET", "WHISK"]
    assert skus(max_price=60, in_stock=True) == ["STICKS", "SKILLET"]
    assert "filters" in search(max_price=0)["note"]


@pytest.mark.parametrize("query", [None, "mug", "blue mug"])
def test_pages_give_each_product_once(query):
    stock(*(product(f"Mug {n}", variant(f"{n}a", n), variant(f"{n}b", 100 + n)) for n in range(95)))
    found = [sku for page in range(1, 8) for sku in skus(query, page=page)]
    assert len(found) == len(set(found)) == 190


@pytest.mark.parametrize("query", [None, "mug", "blue mug", "SKU of Mug", "id of Mug"])
def test_a_hidden_product_is_never_offered(query):
    stock(product("Mug"))
    assert names(query) == ["Mug"]
    stock(product("Mug", hidden=True))
    assert names(query) == []


def test_an_import_replaces_the_words_and_a_moved_variant_takes_its_own_along():
    teal = variant("T", options={"Colour": "Teal"})
    stock(product("Mug", teal, variant("other"), id="1"), product("Jug", id="2"))
    stock(product("Pitcher", teal, id="2"))
    assert (names("jug"), names("pitcher"), names("teal")) == ([], ["Pitcher"], ["Pitcher"])


def test_the_sync_adds_and_withdraws_a_product():
    with transaction.atomic():
        store_products([ProductRecord.model_validate(product("Mug", id="1"))], timezone.now())
    assert names("mug") == ["Mug"]
    withdraw_products(["1"], timezone.now())
    assert names("mug") == []


def test_edits_in_admin_and_deletions_are_followed(admin_client):
    stock(product("Mug", variant("A"), variant("B")))
    mug = Product.objects.get()
    admin_client.post(url_of(mug), opened(admin_client, mug) | {"name": "Beaker"})
    assert (names("mug"), names("beaker")) == ([], ["Beaker"])
    admin_client.post(url_of(mug), opened(admin_client, mug) | {"variants-0-options": "Colour: Teal"})
    assert skus("teal") == ["A"]
    Variant.objects.get(sku="A").delete()
    assert skus("teal") == []
    Product.objects.all().delete()
    stock(product("Whisk"))
    assert names("beaker") == []


def test_the_longest_description_can_be_indexed():
    stock(product("Scroll", description="".join(chr(0x4E00 + n) for n in range(20_000))))
    assert names("丁丂") == ["Scroll"]
