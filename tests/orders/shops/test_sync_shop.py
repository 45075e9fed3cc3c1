from datetime import timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from orders.carriers import update_parcel
from orders.carriers.base import News, event
from orders.models import Customer, Delivery, Order, Product, Return, ShopConnection, UnreadableRecord, Variant
from orders.shops import CONNECTORS
from orders.shops.base import Batch, Reference, ShopRefused, ShopUnavailable
from orders.shops.batches import store
from orders.shops.lease import AlreadySyncing, leased
from orders.shops.sync import sync, sync_if_due
from orders.store.importer import import_shop
from support_bot.models import Conversation
from support_bot.ops.diagnosis import try_shop
from tests.helpers import Chat, Staff, deliver_all, exported
from tests.shops.memory import ADDRESS, MAYA, MUGS, PAYMENT, MemoryShop, live, shop_order  # noqa: F401

GUEST = MAYA | {"id": "maya@example.com"}
STRANGER = {"id": "7", "name": "Sam Reed", "email": "sam@example.com"}
PAGE = "/admin/orders/shopconnection/"
PARCEL = {"tracking_number": "1Z9", "carrier": "UPS"}


@pytest.fixture
def site(shop, request):
    return request.getfixturevalue("live")


def sync_shop(*arguments):
    call_command("sync_shop", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def failing(site, call, error, times=1):
    errors = [error] * times

    def fail(made):
        if made == call and errors:
            raise errors.pop()

    site.before_call = fail


def test_the_shop_wins_even_when_it_goes_back(site):
    refund, moved = PAYMENT | {"kind": "refund", "amount": "5.00"}, ADDRESS | {"line1": "9 Oak Road"}
    site.put("501")
    sync_shop()
    first = exported("#501")
    lines = [MUGS | {"shipped_quantity": 2}, MUGS | {"sku": "PAN"}]
    site.edit("501", status="cancelled", address=moved, lines=lines, payments=[PAYMENT, refund, refund])
    sync_shop()
    assert (exported("#501")["address"], len(exported("#501")["payments"])) == (moved, 3)
    site.put("501")
    sync_shop()
    assert exported("#501") == first
    entries = Order.objects.get(shop_id="501").history.count()
    sync_shop("--full")
    assert Order.objects.get(shop_id="501").history.count() == entries


def test_what_the_shop_withholds_stays(site):
    site.put("501")
    sync_shop()
    first = exported("#501")
    for address in (None, {part: ADDRESS[part] for part in ("line1", "city", "country")}):
        site.put("501", {"id": "2", "name": ""}, address=address, payments=None, lines=None)
        sync_shop()
        assert exported("#501") == first and Customer.objects.get(pk="2").name == "Maya Okafor"


def test_an_older_reading_changes_nothing(site):
    now = timezone.now()
    store(Batch(orders=[shop_order("501", status="cancelled")]), read_at=now)
    store(Batch(orders=[shop_order("501")], gone=[Reference("order", "501")]), read_at=now - timedelta(seconds=1))
    assert exported("#501")["status"] == "cancelled"


def test_a_carriers_news_holds_until_the_shop_reopens_the_order(site):
    site.put("501", status="shipped", shipments=[PARCEL | {"status": "in_transit"}])
    sync_shop()
    events = [event("2026-03-04T10:00:00Z", "Boston", "Left at the door")]
    news = News(tracking_number="1Z9", status="delivered", events=events, as_of=timezone.now())
    update_parcel(Order.objects.get(shop_id="501").shipments.get(), news)
    delivered = exported("#501")
    sync_shop("--full")
    assert exported("#501") == delivered and delivered["status"] == "delivered"
    site.edit("501", status="paid")
    sync_shop()
    sync_shop("--full")
    assert exported("#501")["status"] == "paid" and "delivered_at" not in exported("#501")


def test_a_return_requested_here_keeps_its_row(site):
    entry = {"kind": "return", "items": [{"sku": "MUG"}]}
    site.put("501", status="delivered", returns=[])
    sync_shop()
    ours = Return.objects.create(order=Order.objects.get(shop_id="501"), made_here=True, **entry)
    for returns, status in (([], "requested"), ([entry | {"status": "accepted"}], "accepted")):
        site.edit("501", returns=returns)
        sync_shop()
        assert list(ours.order.returns.values_list("pk", "status")) == [(ours.pk, status)]


def test_an_old_order_does_not_rename_its_buyer(site):
    site.customers = [MAYA]
    site.put("501", MAYA | {"name": "Maya Smith"})
    site.put("502", GUEST)
    site.put("503", GUEST | {"name": "Maya Smith"}, placed_at="2025-01-01T10:00:00Z")
    sync_shop()
    assert [each.name for each in Customer.objects.filter(email=MAYA["email"])] == ["Maya Okafor"] * 2


def test_odd_records_are_listed_until_they_read(site, boss):
    site.page_size = 10
    for shop_id, fields in {"501": {"status": "packing"}, "502": {"total": "-1"}, "503": {}}.items():
        site.put(shop_id, **fields)
    site.put("504", number="#503")
    assert "listed in admin: 3" in sync_shop()
    assert [order.shop_id for order in Order.objects.exclude(shop_id=None)] == ["503"]
    page = boss.client.get(PAGE).text
    assert "&lt;packing&gt;" in page and "https://shop.example/orders/502" in page
    site.orders["501"].record["status"], site.orders["502"].record["total"] = "paid", "1"
    del site.orders["504"]
    sync_shop()
    assert not UnreadableRecord.objects.exists() and Order.objects.exclude(shop_id=None).count() == 3


def test_deleted_orders_go_and_deleted_products_cannot_be_chosen(site):
    site.products = [{"id": "9", "name": "Jug", "variants": [{"sku": "JUG", "price": "5", "available": True}]}]
    site.put("501")
    sync_shop()
    site.delete("501")
    sync_shop()
    store(Batch(gone=[Reference("product", "9")]), read_at=timezone.now())
    assert not Order.objects.filter(shop_id="501").exists() and not Variant.objects.get(sku="JUG").available


def from_a_spreadsheet(tmp_path, *numbers):
    rows = [f"{n},maya@example.com,paid,unfulfilled,USD,20.00,2026-03-02 10:00:00 +0000,Mug,MUG,2,10" for n in numbers]
    header = "Name,Email,Financial Status,Fulfillment Status,Currency,Total,Created at,"
    header += "Lineitem name,Lineitem sku,Lineitem quantity,Lineitem price"
    (tmp_path / "orders.csv").write_text("\n".join([header, *rows]))
    call_command("import_orders", tmp_path / "orders.csv", stdout=StringIO())


def owner_of(chat):
    return Conversation.objects.get(pk=chat.id).customer_id


def test_a_shop_that_began_with_files_gets_no_duplicates_and_keeps_its_chats(site, tmp_path):
    from_a_spreadsheet(tmp_path, "501")
    jug = {"name": "Jug", "variants": [{"sku": "JUG", "price": "5", "available": True}]}
    import_shop({"products": [jug | {"id": "jug"}]})
    chat, orders = Chat(GUEST["id"]), Order.objects.count()
    site.products = [jug | {"id": "9"}]
    site.put("501")
    sync_shop()
    assert Order.objects.count() == orders and Product.objects.get(name="Jug").pk == "9"
    assert [Decimal(entry["amount"]) for entry in exported("#501")["payments"]] == [20]
    assert owner_of(chat) == exported("#501")["customer"] == Customer.objects.get(email=MAYA["email"]).pk == "2"


@pytest.mark.parametrize("buyers", [(GUEST, GUEST), (MAYA, GUEST), (MAYA, STRANGER), (STRANGER, STRANGER)])
def test_registering_an_address_brings_none_of_its_chats(site, tmp_path, buyers):
    from_a_spreadsheet(tmp_path, "501", "502")
    chat, site.customers = Chat(GUEST["id"]), [MAYA]
    site.put("501", buyers[0])
    site.put("502", buyers[1])
    sync_shop()
    assert owner_of(chat) == GUEST["id"] and exported("#502")["customer"] == buyers[1]["id"]


def test_an_order_given_to_another_buyer_goes_without_the_chats(site):
    site.put("501", GUEST)
    sync_shop()
    chat = Chat(GUEST["id"])
    site.put("501", MAYA)
    sync_shop()
    assert (exported("#501")["customer"], owner_of(chat)) == ("2", GUEST["id"])


def test_a_buyer_does_not_inherit_a_stranger_with_the_same_id(site):
    import_shop({"customers": [STRANGER | {"id": "2"}]})
    site.put("501")
    assert "may be another person" in sync_shop()
    assert Customer.objects.get(pk="2").email == STRANGER["email"]


def test_a_file_does_not_overwrite_the_shop(site):
    site.put("501")
    sync_shop()
    import_shop({"orders": [shop_order("501", status="cancelled").record]})
    assert exported("#501")["status"] == "paid"


def test_an_interrupted_full_sync_goes_on_where_it_stopped(site, boss):
    for number in range(501, 507):
        site.put(str(number))
    sync_shop()
    failing(site, ("page", 4), ShopUnavailable("HTTP 502"))
    with pytest.raises(CommandError, match="HTTP 502"):
        sync_shop("--full")
    assert "HTTP 502" in boss.client.get(PAGE).text
    site.calls.clear()
    assert "Orders read: 2." in sync_shop("--full")
    assert [call for call in site.calls if call[0] == "page"] == [("page", 4)]
    assert "Orders read: 6." in sync_shop("--full") and "HTTP 502" not in boss.client.get(PAGE).text


def test_a_short_pause_is_sat_out_and_a_long_one_holds_for_everyone(site):
    site.put("501")
    failing(site, ("page", 0), ShopUnavailable("HTTP 429", retry_after=0.05), times=2)
    assert "Orders read: 1." in sync_shop()
    failing(site, ("catalogue",), ShopUnavailable("HTTP 429", retry_after=600))
    for reason in ("HTTP 429", "paused"):
        with pytest.raises(CommandError, match=reason):
            sync_shop()


def test_one_sync_runs_at_a_time_and_a_dead_one_is_taken_over(site):
    with leased(site) as dead:
        with pytest.raises(AlreadySyncing):
            sync(site)
        dead.update(leased_until=timezone.now() - timedelta(seconds=1))
        sync(site)
        assert not dead.update(cursor={"at": 9})


def test_the_worker_syncs_when_due_or_asked_and_registers_webhooks(site, boss):
    failing(site, ("webhooks",), ShopRefused("The key may only read."))
    sync_if_due()
    site.put("501")
    sync_if_due()
    assert not Order.objects.filter(shop_id="501").exists() and "may only read" in boss.client.get(PAGE).text
    agent = Staff("al").client
    assert (agent.get(PAGE).status_code, agent.post(PAGE).status_code) == (403, 403)
    boss.client.post(PAGE)
    sync_if_due()
    assert site.webhook_urls[0].endswith("/api/v1/shops/memory") and not ShopConnection.objects.get().webhooks_error
    order = Order.objects.get(shop_id="501")
    assert "https://shop.example/orders/501" in boss.client.get(f"/admin/orders/order/{order.pk}/change/").text


def test_webhooks_are_checked_and_coalesced_into_one_read(site):
    def post(body, signature="right", name="memory"):
        headers = {"Signature": signature}
        return Client().post(f"/api/v1/shops/{name}", body, "application/json", headers=headers).status_code

    site.put("501")
    assert [post(b"ping=1", ""), post({"id": 501}, "wrong"), post(b"{"), post({}, name="x")] == [200, 401, 400, 404]
    assert post({"id": "\0"}) == 400 and not Delivery.objects.exists()
    assert [post({"id": 501, "status": "cancelled"}) for _ in range(3)] == [200] * 3 and not site.calls
    deliver_all()
    assert site.calls == [("order", "501")] and exported("#501")["status"] == "paid"


def test_doctor_asks_the_connector_and_refuses_two_shops(site, monkeypatch):
    assert [finding.level for finding in try_shop()] == ["ok"]
    failing(site, ("diagnose",), ShopUnavailable("HTTP 401"))
    assert [finding.text for finding in try_shop()] == ["Memory Shop: HTTP 401"]
    monkeypatch.setitem(CONNECTORS, "second", MemoryShop())
    assert "Only one shop" in next(try_shop()).text
    with pytest.raises(CommandError, match="Only one shop"):
        sync_shop()


def test_with_no_shop_the_command_says_so(shop):
    with pytest.raises(CommandError, match="No shop is connected"):
        sync_shop()


def test_a_sheet_of_tracking_numbers_leaves_a_connected_order_alone(db, tmp_path):
    store(Batch(orders=[shop_order("501")]), read_at=timezone.now())
    path, output = tmp_path / "parcels.csv", StringIO()
    path.write_text(f"order_number,tracking_number\n{Order.objects.get().number},T1\n")
    call_command("import_orders", path, stdout=output)
    assert "older than an earlier import: 1" in output.getvalue()
    assert not Order.objects.get().shipments.exists()


def test_a_page_of_new_buyers_orders_takes_no_query_for_each(db, django_assert_max_num_queries):
    orders = [shop_order(str(n), {"id": str(n), "name": f"Buyer {n}"}) for n in range(60)]
    with django_assert_max_num_queries(30):
        store(Batch(orders=orders), read_at=timezone.now())
    assert Order.objects.filter(customer__name__startswith="Buyer").count() == 60
