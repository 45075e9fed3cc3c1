from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.models import Order, ShippingRate
from orders.pricing import paid_totals
from orders.store.importer import import_shop
from tests.orders.admin.forms import edit, url_of
from tests.samples import order

MUG = {"sku": "mug", "name": "Mug", "quantity": 1, "unit_price": "54.00"}
PAN = {"sku": "pan", "name": "Pan", "quantity": 1, "unit_price": "46.00"}
NEW_PAN = {"lines-TOTAL_FORMS": 2, "lines-1-name": "Pan", "lines-1-quantity": 1, "lines-1-unit_price": "46"}


def stored(lines, total, status="paid", **fields):
    import_shop({"orders": [order("M1", status, lines=lines, total=total, **fields)]})
    return Order.objects.get(number="M1")


def sums():
    fresh = Order.objects.get(number="M1")
    return paid_totals(fresh), fresh.total


@pytest.mark.parametrize(
    ("lines", "total", "fields", "after"),
    [
        ([MUG], "66", {}, ([108], 120)),
        ([MUG | {"total": "54.00"}], "66", {}, ([108], 120)),
        ([MUG | {"total": "50.00"}, PAN], "108", {}, ([100, 46], 158)),
        ([MUG, PAN], "62", {"discount": "50"}, ([54, 23], 89)),
        ([MUG, PAN], "122", {"tax": "10"}, ([Decimal("118.80"), Decimal("50.60")], Decimal("181.40"))),
    ],
)
def test_a_unit_stays_worth_what_was_paid_for_it_when_the_quantity_changes(boss, lines, total, fields, after):
    row = stored(lines, total, **fields)
    before = sums()
    edit(boss.client, row, {"lines-0-quantity": 2})
    assert sums() == after
    assert "The total is now" in boss.client.get(url_of(row)).text
    edit(boss.client, row, {"lines-0-quantity": 1})
    assert sums() == before


@settings(max_examples=8)
@given(st.integers(1, 9), st.integers(1, 9), st.decimals(0, 40, places=2), st.decimals(0, 20, places=2))
def test_an_edit_never_moves_money_between_lines(boss, old, new, discount, tax):
    Order.objects.filter(number="M1").delete()
    total = 54 * old + 46 + 12 - discount + tax
    row = stored([MUG | {"quantity": old}, PAN], str(total), discount=str(discount), tax=str(tax))
    (mugs, pan), _total = sums()
    edit(boss.client, row, {"lines-0-quantity": new})
    (mugs_now, pan_now), total_now = sums()
    assert abs(mugs_now - mugs * new / old) <= Decimal("0.005")
    assert (pan_now, total_now) == (pan, mugs_now + pan + 12)


def test_sums_that_staff_type_themselves_stand(boss):
    row = stored([MUG | {"total": "54.00"}], "66")
    edit(boss.client, row, {"lines-0-quantity": 2, "lines-0-total": "100", "total": "105"})
    assert sums() == ([100], 105)


def test_renaming_a_line_changes_no_sum(boss):
    row = stored([MUG, PAN], "62", discount="50")
    edit(boss.client, row, {"lines-0-name": "Cup"})
    assert sums() == ([27, 23], 62) and not row.lines.exclude(total=None)


def test_a_line_added_by_mistake_is_removed_with_its_price(boss):
    row = stored([MUG], "66")
    edit(boss.client, row, NEW_PAN)
    assert sums() == ([54, 46], 112)
    edit(boss.client, row, {"lines-1-DELETE": "on"})
    assert sums() == ([54], 66)


def test_removing_a_line_that_the_total_never_had_leaves_the_total(boss):
    row = stored([MUG, PAN], "66")
    edit(boss.client, row, {"lines-1-DELETE": "on"})
    assert sums() == ([54], 66)
    assert "did not add up" in boss.client.get(url_of(row)).text


@pytest.mark.parametrize(("sku", "removed"), [("mug", 0), ("line-2", 0), ("line-2", 1)])
def test_a_return_keeps_its_units(boss, sku, removed):
    returns = [{"kind": "return", "items": [{"sku": sku}]}]
    row = stored([MUG, PAN | {"sku": None}], "112", "delivered", returns=returns)
    assert "would take its units away" in edit(boss.client, row, {f"lines-{removed}-DELETE": "on"}).text
    assert row.lines.count() == 2


def test_a_supervisor_removes_a_shipping_rate_and_an_agent_cannot(boss):
    address = url_of(ShippingRate.objects.get(pk="far"), "delete")
    assert type(boss)("ann").client.post(address, {"post": "yes"}).status_code == 403
    boss.client.post(address, {"post": "yes"})
    assert not ShippingRate.objects.filter(pk="far").exists()
