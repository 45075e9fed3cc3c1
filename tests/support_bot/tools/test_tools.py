import json

import pytest

from orders.store.importer import import_shop
from support_bot.llm.protocol import Call
from support_bot.models import Conversation
from support_bot.tools.registry import MAX_RESULT_LENGTH, as_text
from support_bot.tools.toolbox import Toolbox
from tests.samples import order


@pytest.fixture
def call(shop):
    def run(tool, **arguments):
        (outcome,) = Toolbox(Conversation(customer_id="lin")).run([Call("1", tool, arguments)], earlier={})
        return outcome.block["content"] if outcome.is_error else json.loads(outcome.block["content"])

    return run


@pytest.mark.parametrize("typed", ["#w1001", "W1001", " w 1001 ", "＃Ｗ１００１", "w1001\u200b"])
def test_order_numbers_match_as_people_type_them(call, typed):
    import_shop({"orders": [order("#W1001")]})
    assert call("get_order", order_number=typed)["number"] == "#W1001"


def test_a_number_is_taken_for_an_order_number(call):
    import_shop({"orders": [order("#1001")]})
    assert call("get_order", order_number=1001)["number"] == "#1001"


def test_orders_are_filtered_and_paged(call):
    import_shop({"orders": [order(f"N{n}") for n in range(12)]})
    first, second = call("list_orders", status="paid"), call("list_orders", status=["paid"], page=2)
    assert "page=2" in first["more"]
    assert (len(first["orders"]), len(second["orders"]), "more" in second) == (10, 3, False)
    assert call("list_orders", query="yt7700123456")["orders"][0]["number"] == "A2024"
    assert call("list_orders", query="YT7700999999")["orders"] == []


def test_every_line_of_a_huge_order_can_be_reached(call):
    import_shop({"orders": [order("BIG", lines=[{"name": "x" * 200, "quantity": 1}] * 100)]})
    pages = [call("get_order", order_number="BIG", page=page) for page in range(1, 8)]
    assert [line["sku"] for page in pages for line in page["lines"]] == [f"line-{n}" for n in range(1, 101)]


def test_an_oversized_result_is_cut_with_a_note():
    text = as_text("x" * 50_000)
    assert len(text) == MAX_RESULT_LENGTH
    assert text.endswith("to get the rest.]")


@pytest.mark.parametrize(
    ("arguments", "fee"),
    [
        ({"order_number": "A2025"}, "12.00"),
        ({"country": "中国", "items": [{"sku": "white", "quantity": 3}]}, "25.00"),
        ({"country": "CHN", "items": [{"sku": "white", "quantity": 5}]}, "0.00"),
        ({"region": "新疆维吾尔自治区", "items": '[{"sku": "white"}]'}, "35.00"),
    ],
)
def test_shipping_goes_by_zone_weight_and_threshold(call, arguments, fee):
    assert call("quote_shipping", **arguments)["fee"] == fee


def test_shipping_that_no_rate_covers_is_refused(call):
    assert "no shipping rate for France" in call("quote_shipping", country="France")
    assert "heavier" in call("quote_shipping", items=[{"sku": "white", "quantity": 50}])


@pytest.mark.parametrize(("query", "count"), [("flasks", 4), ("green flask", 1), ("white", 4), ("台灯", 1), ("%", 0)])
def test_products_are_found_by_words_or_sku(call, query, count):
    assert len(call("search_products", query=query)["variants"]) == count


def test_products_are_found_by_a_chinese_option(call):
    variant = {"sku": "w", "options": {"颜色": "白色"}, "price": "1", "available": True}
    import_shop({"products": [{"id": "cup", "name": "杯子", "variants": [variant]}]})
    assert call("search_products", query="白色")["variants"][0]["sku"] == "w"
