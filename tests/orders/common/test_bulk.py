import pytest

from orders.common.bulk import insert, insert_missing, pages
from orders.models import Customer

pytestmark = pytest.mark.django_db
ODD_IDS = ["", "NULL", "a,b", '{"c"}', "d\\e", "f\ng", " 白 ", "%s"]


@pytest.mark.parametrize("pk", ODD_IDS)
def test_any_text_is_found_among_others(pk):
    insert(Customer, [{"id": each} for each in ODD_IDS])
    assert [customer.pk for customer in Customer.objects.filter(id__among=[pk, "nobody"])] == [pk]


def test_only_missing_rows_are_made_and_reported():
    Customer.objects.create(id="lin", name="Lin")
    assert insert_missing(Customer, ["lin", "maya"]) == {"maya"}
    assert dict(Customer.objects.values_list("id", "name")) == {"lin": "Lin", "maya": ""}


def test_pages_hold_each_row_once():
    insert(Customer, [{"id": pk} for pk in "edcba"])
    assert ["".join(row.pk for row in page) for page in pages(Customer.objects.all(), 2)] == ["ab", "cd", "e"]
