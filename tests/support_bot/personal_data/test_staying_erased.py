"""The shop's own system still has the person, and goes on sending them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders import shops as connectors
from orders.models import Customer, ImportConflict, Order, ShopWrite
from orders.shops.base import Batch
from orders.shops.batches import store
from orders.store.importer import import_shop
from tests.dump import tables_holding
from tests.helpers import deliver_all, exported
from tests.samples import order
from tests.shops.memory import shop_order
from tests.shops.writable import WritableShop
from tests.support_bot.desk.views.test_shop_writes import act
from tests.support_bot.personal_data.test_erasure import (
    EMAIL,
    HOME,
    METHOD,
    ORDERS,
    PARCEL,
    PERSON,
    THEIRS,
    WORDS,
    run,
    zelda,  # noqa: F401
)

BUYER = {"id": "77", "name": "Zelda Quorn", "email": EMAIL}
LONG_AGO = (timezone.now() - timedelta(30)).isoformat()


@pytest.fixture
def erased(zelda):
    run("erase_customer", EMAIL, "--yes")


def read(*orders, customers=()):
    store(Batch(orders=list(orders), customers=list(customers)), read_at=timezone.now())


def test_the_same_file_changes_nothing(erased):
    before = exported()
    import_shop({"customers": [PERSON], "orders": ORDERS})
    assert exported() == before and not tables_holding(*WORDS)


def test_their_orders_follow_a_newer_file_without_them(erased, client, settings):
    refunded = [*THEIRS["payments"], {"kind": "refund", "amount": "11.00", "method": METHOD}]
    returns = [{"kind": "return", "items": [{"sku": "white"}], "reason": "Zelda is allergic"}]
    news = {"status": "delivered", "payments": refunded, "returns": returns, "shipments": [PARCEL]}
    shop = {"customers": [PERSON | {"phone": "1"}, PERSON | {"id": "renumbered"}], "orders": [ORDERS[1] | news]}
    settings.SUPPORT_SHOP_API_KEY = "key"
    sent = client.post("/api/v1/shop/sync", shop, "application/json", headers={"Authorization": "Bearer key"})
    assert sent.status_code == 200 and not tables_holding(*WORDS) and not ImportConflict.objects.exists()
    now = exported("Z2")
    assert (now["status"], [entry["amount"] for entry in now["payments"]]) == ("delivered", ["211.00", "11.00"])


def test_an_export_with_a_keeper_can_be_imported_again(erased):
    before = exported()
    import_shop(before)
    assert exported() == before


def test_an_old_order_that_comes_only_now_is_erased_too(erased):
    import_shop({"customers": [PERSON], "orders": [order("Z0", "delivered", **THEIRS | {"placed_at": LONG_AGO})]})
    assert exported("Z0")["total"] == "211.00" and not tables_holding(*WORDS)


@pytest.mark.parametrize("together", [True, False])
def test_a_new_order_is_a_new_start(erased, together):
    import_shop({"customers": [PERSON] if together else [], "orders": [*ORDERS, order("Z3", **THEIRS)]})
    if not together:
        import_shop({"customers": [PERSON], "orders": ORDERS})
    again = Customer.objects.get(pk=EMAIL)
    assert (again.name, again.orders.get().address) == ("Zelda Quorn", HOME)
    assert "address" not in exported("Z1")

    run("erase_customer", EMAIL, "--yes")
    import_shop({"customers": [PERSON], "orders": [*ORDERS, order("Z3", **THEIRS)]})
    assert not tables_holding(*WORDS)


@pytest.mark.parametrize("buyer", [EMAIL, ""])
def test_a_sheet_does_not_bring_them_back(shop, tmp_path, buyer):
    def load(*rows):
        heading = "order_number,email,name,status,total,currency,address,city,country,tracking_number"
        lines = [
            f"{number},{buyer},Zelda Quorn,{status},54,USD,7 Quorn Lane,Austin,US,QUORN1" for number, status in rows
        ]
        (tmp_path / "orders.csv").write_text("\n".join([heading, *lines]))
        run("import_orders", str(tmp_path / "orders.csv"))

    load(("S1", "paid"))
    assert exported("S1")["address"]
    run("erase_customer", exported("S1")["customer"], "--yes")
    load(("S1", "shipped"))
    assert exported("S1")["status"] == "shipped" and not tables_holding(*WORDS)
    load(("S1", "shipped"), ("S2", "paid"))
    assert Order.objects.get(number="S2").customer.name == "Zelda Quorn" and "address" not in exported("S1")


def test_a_connected_shop_does_not_bring_them_back_until_they_order(shop):
    read(shop_order("1", BUYER, address=HOME), customers=[BUYER])
    run("erase_customer", "77", "--yes")
    later = shop_order("1", BUYER, address=HOME, status="shipped", shipments=[PARCEL])
    older = shop_order("0", BUYER, address=HOME, status="delivered", placed_at=LONG_AGO)
    read(later, older, customers=[BUYER])
    assert exported("#1")["status"] == "shipped" and exported("#0") and not tables_holding(*WORDS)

    read(later, shop_order("2", BUYER, address=HOME))
    assert Customer.objects.get(pk="77").orders.get().address == HOME and "address" not in exported("#1")


def test_a_shop_that_is_connected_later_knows_them_by_another_id(erased):
    read(shop_order("9", BUYER, number="Z2", address=HOME, placed_at=THEIRS["placed_at"]), customers=[BUYER])
    assert Order.objects.get(number="Z2").shop_id == "9" and not tables_holding(*WORDS)


def test_a_refund_that_was_owed_is_still_paid_once(chat, boss, monkeypatch):
    live = WritableShop([order("L1", address=HOME)])
    monkeypatch.setattr(connectors, "CONNECTORS", {live.name: live})
    live.sync()
    chat.decide(chat.propose("cancel_order", order_number="L1", reason="Zelda has moved"))
    deliver_all()
    run("erase_customer", "lin", "--yes")
    act(boss, "approve")
    deliver_all()
    assert ShopWrite.objects.get(change="refund").status == "done" and not tables_holding(*WORDS)
    assert [entry["kind"] for entry in exported("L1")["payments"]] == ["payment", "refund"]
