"""The quick suite's properties of money, over more examples than it has time for."""

import pytest

from tests.orders.changes.test_changes import check_sequences
from tests.orders.test_pricing import check_sales


@pytest.mark.django_db
@pytest.mark.parametrize("check", [check_sales, check_sequences])
def test_a_property_holds_over_many_examples(check):
    check(examples=60)
