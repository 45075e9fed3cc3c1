import pytest

from orders.carriers import advance
from orders.models import Order
from orders.store.importer import import_shop
from tests.samples import order


@pytest.mark.parametrize(("count", "shipped"), [(1, [1, 0]), (0, [2, 2]), (None, [2, 2])])
def test_a_delivered_parcel_marks_every_unit_as_sent_only_if_none_was_counted(shop, count, shipped):
    line = {"name": "Flask", "quantity": 2}
    import_shop({"orders": [order("X", lines=[line | {"shipped_quantity": count}, line])]})
    advance(sold := Order.objects.get(number="X"), "delivered")
    assert [sold.units_shipped(line) for line in sold.lines.all()] == shipped
