import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.models import Customer, ImportConflict, Line, Order, Product, Return, Shipment, ShippingRate, Variant
from orders.store.importer import import_shop
from support_bot.models import Article
from tests.helpers import Staff
from tests.orders.admin.forms import edit, opened, url_of, words_on
from tests.samples import HANGZHOU, order, small_shop

pytestmark = pytest.mark.usefixtures("shop")
STALE = "changed since you opened it"


def paid():
    return Order.objects.get(number="A2025")


def flask():
    return Product.objects.get(pk="flask")


def lin():
    return Customer.objects.get(pk="lin")


def rate():
    return ShippingRate.objects.get(pk="light")


@pytest.mark.parametrize(
    ("find", "field"),
    [
        (flask, "name"),
        (flask, "variants-0-sku"),
        (rate, "zone"),
        (paid, "lines-0-name"),
        (lin, "name"),
        (lambda: Shipment.objects.first(), "carrier"),
        (lambda: Article.objects.create(title="Care", slug="care", body="Rinse it."), "body"),
    ],
)
def test_an_older_form_does_not_undo_a_newer_edit(admin_client, find, field):
    older = opened(admin_client, row := find())
    assert admin_client.post(url_of(row), older | {field: "newer"}).status_code == 302
    assert STALE in admin_client.post(url_of(row), older).text
    assert opened(admin_client, row)[field] == "newer"


def test_an_older_form_does_not_undo_an_import(admin_client):
    older = opened(admin_client, flask())
    product = small_shop()["products"][0]
    import_shop({"products": [product | {"variants": [product["variants"][1] | {"price": "5"}]}]})
    assert STALE in admin_client.post(url_of(flask()), older).text
    assert Variant.objects.get(sku="green").price == 5


def test_an_order_of_a_thousand_lines_is_edited_a_page_at_a_time(admin_client):
    import_shop({"orders": [order("BIG", lines=[{"name": f"Part {n}", "quantity": 1} for n in range(1000)])]})
    big = Order.objects.get(number="BIG")
    form = opened(admin_client, big, **{"lines-page": 25})
    assert admin_client.post(url_of(big), form | {"lines-39-quantity": 7}).status_code == 302
    assert (big.lines.count(), big.lines.get(quantity=7).name) == (1000, "Part 999")


@pytest.mark.parametrize(
    ("find", "changes", "error"),
    [
        (paid, {"currency": "RMB"}, "RMB is not a currency"),
        (paid, {"lines-0-quantity": 0}, "must be at least 1"),
        (paid, {"address_country": "US CA"}, "US CA is not a country"),
        (paid, {"tax": "-1"}, "must be at least 0"),
        (paid, {"lines-0-unit_price": "1.005"}, "more decimal places than CNY"),
        (paid, {"currency": "JPY", "total": "10.5"}, "more decimal places than JPY"),
        (paid, {"payments-TOTAL_FORMS": 2, "payments-1-kind": "refund", "payments-1-amount": "1.005"}, "than CNY"),
        (rate, {"free_from": "1.005"}, "more decimal places than CNY"),
        (flask, {"variants-0-price": "1.5", "variants-0-currency": "jpy"}, "more decimal places than JPY"),
        (lin, {"payment_methods-0-balance": "1.005", "payment_methods-0-currency": ""}, "than the shop uses"),
        (rate, {"countries": "US CA"}, "US CA is not a country"),
        (flask, {"variants-0-options": "white"}, "Write each option as"),
    ],
)
def test_a_slip_is_refused_with_its_cause(admin_client, find, changes, error):
    assert error in edit(admin_client, find(), changes).text


@pytest.mark.parametrize(
    ("sold_in", "fits", "too_fine"), [("CNY", "1.05", "1.005"), ("JPY", "2", "1.5"), (None, "1.05", "1.005")]
)
def test_a_price_with_no_currency_fits_that_of_the_shops_orders(admin_client, sold_in, fits, too_fine):
    Variant.objects.update(currency="")
    if sold_in:
        Order.objects.update(currency=sold_in)
    else:
        Order.objects.all().delete()
    assert "than the shop uses" in edit(admin_client, flask(), {"variants-0-price": too_fine}).text
    assert edit(admin_client, flask(), {"variants-0-price": fits}).status_code == 302


def test_a_shop_that_sells_in_dinars_keeps_its_third_decimal(admin_client):
    Variant.objects.update(currency="")
    Order.objects.filter(number="A2024").update(currency="KWD")
    assert edit(admin_client, flask(), {"variants-0-price": "1.005"}).status_code == 302


@pytest.mark.parametrize(("rows", "field"), [("lines", "unit_price"), ("lines", "total"), ("payments", "amount")])
def test_an_orders_new_currency_must_fit_the_amounts_under_it(admin_client, rows, field):
    getattr(paid(), rows).update(**{field: "10.50"})
    assert "10.50 has more decimal places than JPY" in edit(admin_client, paid(), {"currency": "JPY"}).text
    assert edit(admin_client, paid(), {"currency": "USD"}).status_code == 302


def test_a_customer_cannot_be_linked_to_a_staff_account(boss, admin_client):
    superuser = User.objects.create_user("root", is_superuser=True)
    former = User.objects.create_user("former", is_staff=True, is_active=False)
    for user in (boss.user, superuser, former):
        assert "belongs to staff" in edit(admin_client, lin(), {"user": user.pk}).text
        assert lin().user != user
    shopper = User.objects.create_user("shopper")
    edit(admin_client, lin(), {"user": shopper.pk})
    assert lin().user == shopper


def test_an_earlier_link_to_staff_blocks_no_other_edit(boss):
    Customer.objects.filter(pk="lin").update(user=boss.user)
    assert edit(boss.client, lin(), {"name": "Lin X"}).status_code == 302


def test_odd_imported_values_do_not_block_an_edit_and_stay_whole(admin_client):
    options = {"ratio: w/h": "16:9; wide: yes"}
    Order.objects.update(currency="RMB", address=HANGZHOU | {"country": "Atlantis"})
    Line.objects.update(options=options, quantity=0)
    assert edit(admin_client, paid(), {"lines-0-name": "Screen"}).status_code == 302
    assert paid().lines.get().options == options


def test_options_are_typed_as_words(admin_client):
    assert opened(admin_client, flask())["variants-0-options"] == "style: white"
    edit(admin_client, flask(), {"variants-0-options": "颜色：白色；ratio: 16:9"})
    assert Variant.objects.get(sku="white").options == {"颜色": "白色", "ratio": "16:9"}


def test_those_who_only_read_see_words_and_money(admin_client):
    agent = Staff("ann").client
    for row, words in [
        (paid(), "CN¥199.00"),
        (paid().customer, "浙江省 杭州市"),
        (flask(), "style: white"),
        (rate(), "China"),
    ]:
        page = words_on(agent, url_of(row))
        assert words in page
        assert not any(raw in page for raw in ("{", "[", ".000"))


def test_roles_permissions_and_parcels_are_named_in_chinese(admin_client):
    pages = [url_of(Group.objects.get(name="Agent")), "/admin/auth/user/", "/admin/"]
    page = " ".join(words_on(admin_client, url, accept_language="zh-hans") for url in pages)
    page += words_on(Staff("ann").client, url_of(Order.objects.get(number="A2024")), accept_language="zh-hans")
    assert not [word for word in ("Can ", "Supervisor", "Model name", "in_transit", "yuantong") if word in page]


def test_a_conflict_is_put_in_words(admin_client):
    values = {"address": HANGZHOU, "total": "458.00", "lines": order("")["lines"], "gift.balance": "5.00"}
    values["returns"] = {"kind": "return", "status": "accepted", "items": [{"sku": "white"}]}
    for field, value in values.items():
        row = ImportConflict.objects.create(customer_id="lin", order=paid(), field=field, ours=value)
    page = words_on(admin_client, "/admin/orders/importconflict/") + words_on(admin_client, url_of(row))
    assert all(words in page for words in ("浙江省 杭州市", "CN¥458.00", "Flask", "gift · Balance", "white"))
    assert "{" not in page


def test_a_connected_shops_order_and_parcels_are_only_read(admin_client):
    parcel = Shipment.objects.get(order__number="A2024")
    forms = {row: opened(admin_client, row) for row in (parcel, parcel.order)}
    Order.objects.filter(number="A2024").update(shop_id="501")
    for row, form in forms.items():
        assert admin_client.post(url_of(row), form).status_code == 403
        assert admin_client.post(url_of(row, "delete"), {"post": "yes"}).status_code == 403
        assert "Edit this order in the shop" in words_on(admin_client, url_of(row))


def test_the_returns_list_says_who_what_and_how_much_in_a_fixed_number_of_queries(admin_client):
    counts = []
    for numbers in ("1", "2345"):
        returns = [{"kind": "return", "items": [{"sku": "white"}]}]
        import_shop({"orders": [order(f"R{n}", "delivered", returns=returns) for n in numbers]})
        with CaptureQueriesContext(connection) as queries:
            page = words_on(admin_client, "/admin/orders/return/")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert page.count("Lin") == page.count("Flask") == page.count("CN¥199.00") == Return.objects.count()
