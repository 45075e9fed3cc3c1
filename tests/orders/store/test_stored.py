"""What is stored opens as typed records, whoever wrote it."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from orders.models import Customer, ImportConflict, Line, Order
from orders.store import records, shop_format, stored
from orders.store.importer import import_shop
from tests.helpers import exported

pytestmark = pytest.mark.django_db

ORDER = {
    "number": "1", "customer": "ann", "status": "shipped", "currency": "KWD", "total": "12.345",
    "placed_at": "2026-03-01T10:00:00Z", "address": {"line1": "1 Elm Street", "country": "KW"},
    "lines": [{"name": "Pan", "options": {"Size": "10"}, "quantity": 1, "unit_price": "12.345"}],
    "payments": [{"kind": "payment", "amount": "12.345"}],
    "shipments": [{"tracking_number": "T1", "events": [{"at": "2026-03-02T08:00:00.250000Z", "description": "Left"}]}],
    "returns": [{"kind": "exchange", "status": "requested", "items": [{"sku": "A"}], "price_difference": "-1.00"}],
}  # fmt: skip


def load(**changes):
    return import_shop({"customers": [{"id": "ann"}], "orders": [ORDER | changes]})


def test_a_snapshot_opens_with_amounts_and_times_and_is_written_back_the_same():
    record = stored.last_imported_order(json.dumps(ORDER))
    assert record == records.OrderRecord.model_validate(ORDER)
    assert record.payments[0].amount == Decimal("12.345")
    assert record.shipments[0].events[0].at == datetime(2026, 3, 2, 8, 0, 0, 250_000, UTC)
    assert json.loads(stored.snapshot(record)) == ORDER


def test_rows_open_as_the_record_that_was_written():
    load()
    assert stored.order_record(Order.objects.get()) == records.OrderRecord.model_validate(ORDER)
    assert exported("1") == ORDER


def test_a_snapshot_that_says_nothing_of_lines_is_merged():
    load()
    Order.objects.update(imported=json.dumps({name: value for name, value in ORDER.items() if name != "lines"}))
    load(status="delivered")
    assert exported("1") == ORDER | {"status": "delivered"}


def test_what_a_sign_in_noted_is_replaced_without_a_conflict():
    Customer.objects.create(pk="ann", name="A.", imported='{"name": "A."}')
    import_shop({"customers": [{"id": "ann", "name": "Ann"}]})
    assert Customer.objects.get().name == "Ann"
    assert not ImportConflict.objects.exists()


def test_a_row_that_validation_would_refuse_still_opens():
    load()
    Line.objects.update(shipped_quantity=5)
    assert exported("1")["lines"][0]["shipped_quantity"] == 5


def test_one_amount_in_two_spellings_is_no_change():
    load(total="12.50")
    Order.objects.update(imported=json.dumps(ORDER | {"total": "12.5"}))
    load(total="20")
    assert exported("1")["total"] == "20.00"
    assert not ImportConflict.objects.exists()


@pytest.mark.parametrize(
    "name", ["Method", "Customer", "Variant", "Product", "Line", "Payment", "Event", "Shipment", "Return", "Order"]
)
def test_a_connector_is_offered_no_field_that_validation_would_refuse(name):
    offered = getattr(shop_format, f"{name}Json").__annotations__
    assert offered.keys() <= getattr(records, f"{name}Record").model_fields.keys()


def test_the_shops_further_facts_are_stored_and_exported():
    facts = {
        "shipped_at": "2026-03-02T07:00:00Z",
        "note": "Ring twice",
        "tax_included": True,
        "lines": [{"name": "Pattern", "quantity": 1, "digital": True}],
        "shipments": [{"tracking_number": "T1", "url": "https://post.example/T1", "events": []}],
    }
    load(**facts)
    assert {name: exported("1")[name] for name in facts} == facts


def test_a_price_that_comes_alone_ends_the_sale():
    def load_price(**prices):
        variant = {"sku": "M", "available": True} | prices
        import_shop({"products": [{"id": "tee", "name": "Tee", "variants": [variant]}]})
        return exported()["products"][0]["variants"][0].get("regular_price")

    assert load_price(price="30.00", regular_price="50.00") == "50.00"
    assert load_price(price="55.00") is None
