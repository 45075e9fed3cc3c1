import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from orders.models import Customer, ImportConflict, Order, Payment, PaymentMethod, ShippingRate
from orders.store.importer import import_shop
from orders.store.records import LineRecord
from support_bot.demo.seed import seed_demo
from tests.helpers import exported
from tests.samples import AUSTIN, HANGZHOU, order, small_shop

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(tmp_path):
    def import_file(content, *options):
        path, output = tmp_path / "shop.json", StringIO()
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        call_command("import_orders", path, *options, stdout=output)
        return output.getvalue()

    return import_file


def test_importing_twice_changes_nothing(run):
    assert "Orders: 4 new, 0 changed, 0 unchanged" in run(small_shop())
    before = exported()
    assert "Orders: 0 new, 0 changed, 4 unchanged" in run(small_shop())
    assert exported() == before


def test_a_dry_run_stores_nothing(run):
    assert "4 new" in run(small_shop(), "--dry-run")
    assert not Customer.objects.exists()


def test_export_then_import_loses_nothing(run):
    seed_demo()
    shop = exported()
    assert "0 changed" in run(shop)
    Order.objects.all().delete()
    Customer.objects.all().delete()
    run(shop)
    assert exported() == shop


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"total": "lots"}, r"orders\[4\] 'X1': total: must be a number"),
        ({"total": "-1"}, "total: must be at least 0"),
        ({"total": "NaN"}, "total"),
        ({"status": "sent"}, "status: must be one of"),
        ({"placed_at": "2026-03-01T10:00:00"}, "placed_at: must be a time with an offset"),
        ({"placed_at": 20260301}, "placed_at: must be a time"),
        ({"number": "#"}, "number: must not be empty"),
        ({"totl": "1"}, "totl: is not a known field"),
        ({"lines": [{"name": "a\x00", "quantity": 1}]}, "lines.0.name"),
        ({"customer": "nobody"}, "'X1': customer: there is no customer nobody"),
        ({"payments": [{"kind": "payment", "amount": "1", "method": "x"}]}, "payments.0.method"),
        ({"number": "A2024"}, "appears more than once"),
    ],
)
def test_a_bad_record_is_named_and_nothing_is_stored(run, fields, message):
    shop = small_shop()
    shop["orders"].append(order("X1") | fields)
    with pytest.raises(CommandError, match=message):
        run(shop)
    assert not Customer.objects.exists()


@pytest.mark.parametrize("content", ["{", "[]", '{"order": []}', '{"orders": 1}', '{"orders": [1]}', "[" * 100_000])
def test_a_file_that_is_no_shop_is_refused(run, content):
    with pytest.raises(CommandError, match="Nothing was stored"):
        run(content)


@given(st.decimals(min_value=0, max_value=10**11, places=3))
def test_an_amount_keeps_its_value(amount):
    assert LineRecord(name="x", quantity=1, unit_price=str(amount)).unit_price == amount


class TestWhoseDataWins:
    @pytest.fixture(autouse=True)
    def loaded(self):
        import_shop(small_shop())

    def test_an_old_file_does_not_unship_an_order(self, run):
        run({"orders": [order("A2025", "shipped")]})
        assert "older than an earlier import: 1" in run(small_shop())
        assert exported("A2025")["status"] == "shipped"

    def test_an_old_file_does_not_remove_a_refund_or_reset_a_rate(self, run):
        refunded = order("A2025")
        refunded["payments"].append({"kind": "refund", "amount": "5.00", "method": "wallet"})
        run({"orders": [refunded]})
        ShippingRate.objects.update(fee=1)
        run(small_shop())
        assert exported("A2025")["payments"] == refunded["payments"]
        assert not ShippingRate.objects.exclude(fee=1).exists()

    def test_only_what_differs_from_the_last_import_is_applied(self, run):
        Order.objects.filter(number="A2025").update(address=AUSTIN)
        PaymentMethod.objects.filter(code="gift").update(balance=5)
        shop = small_shop()
        shop["customers"][0]["name"], shop["orders"][2]["shipping_fee"] = "Lin Xiao", "13.00"
        run(shop)
        assert (exported("A2025")["address"], exported("A2025")["shipping_fee"]) == (AUSTIN, "13.00")
        assert PaymentMethod.objects.get(customer="lin", code="gift").balance == 5
        assert not ImportConflict.objects.exists()

    def test_where_both_changed_one_thing_ours_stays_and_staff_see_it(self, run):
        Order.objects.filter(number="A2025").update(address=AUSTIN)
        run({"orders": [order("A2025", address=HANGZHOU | {"line1": "别的路2号"})]})
        assert exported("A2025")["address"] == AUSTIN
        assert ImportConflict.objects.get().field == "address"

    def test_the_shops_shipping_status_beats_a_cancellation(self, run):
        Order.objects.filter(number="A2025").update(status="cancelled")
        run({"orders": [order("A2025", "shipped")]})
        assert exported("A2025")["status"] == "shipped"
        assert ImportConflict.objects.get().import_won

    @pytest.mark.parametrize("reported", [["10.00", "20.00"], ["30.00"], []])
    def test_our_refunds_count_once_however_the_shop_reports_them(self, run, reported):
        for amount in (10, 20):
            Payment.objects.create(
                order=Order.objects.get(number="A2025"), kind="refund", amount=amount, method="wallet", made_here=True
            )
        record = order("A2025", shipping_fee="1.00")
        record["payments"] += [{"kind": "refund", "amount": amount, "method": "wallet"} for amount in reported]
        run({"orders": [record]})
        assert [entry["amount"] for entry in exported("A2025")["payments"]] == ["211.00", "10.00", "20.00"]

    def test_an_order_never_moves_to_another_customer(self, run):
        with pytest.raises(CommandError, match="never moves an order"):
            run({"orders": [order("A2025", customer="omar")]})
