import pytest

from orders.models import Variant
from orders.store.importer import import_shop
from tests.helpers import Chat, exported
from tests.samples import order


def sell(status="paid", price="199.00", **fields):
    lines = [{"sku": "white", "name": "Flask", "quantity": 1, "unit_price": price}]
    import_shop({"orders": [order("X", status, lines=lines, **fields)]})


def swap(tool, new_sku):
    chat = Chat("lin")
    proposal = chat.propose(tool, order_number="X", swaps=[{"sku": "white", "new_sku": new_sku}])
    if proposal.status_code < 300:
        chat.decide(proposal)
    return proposal


@pytest.mark.parametrize(
    ("white", "green", "total"),
    [
        ((120, None), (120, None), "211.00"),
        ((99, 199), (199, None), "211.00"),
        ((199, None), (99, 199), "211.00"),
        ((100, None), (10, 50), "111.50"),
    ],
)
def test_a_swap_costs_what_was_paid_times_the_ratio_of_regular_prices(shop, white, green, total):
    sell()
    for sku, (price, regular) in {"white": white, "green": green}.items():
        Variant.objects.filter(sku=sku).update(price=price, regular_price=regular)
    swap("change_order_items", "green")
    after = exported("X")
    assert (after["lines"][0]["sku"], after["total"], after.get("discount")) == ("green", total, None)


def test_the_same_variant_costs_nothing_after_a_sale_has_ended(shop):
    sell("delivered", price="99.00", total="111.00")
    swap("request_exchange", "white")
    assert exported("X")["returns"][0]["price_difference"] == "0.00"


def test_a_variant_that_is_free_today_gives_no_price_for_another(shop):
    sell()
    Variant.objects.filter(sku="white").update(price=0)
    assert "has no price" in swap("change_order_items", "green").content.decode()
