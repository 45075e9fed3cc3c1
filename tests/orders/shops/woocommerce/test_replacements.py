import pytest

from orders.changes.ledger import Ledger
from orders.models import Order, Return, ShopWrite
from support_bot.models import Conversation
from tests.helpers import Chat
from tests.orders.changes.test_problems import decide
from tests.orders.shops.shopify_shop import let_time_pass
from tests.orders.shops.woocommerce.helpers import as_staff, sync
from tests.orders.shops.woocommerce.test_refunds import damaged  # noqa: F401
from tests.orders.shops.woocommerce.test_writing import order  # noqa: F401
from tests.shops.woocommerce import MEDIUM
from tests.support_bot.channels.pager import pager  # noqa: F401


def report(damaged):
    chat = Chat("8")
    chat.decide(chat.propose("report_problem", order_number="1", **damaged | {"remedy": "replacement"}))
    return chat


@pytest.mark.parametrize("fault", ["none", "turned away", "answer lost"])
def test_one_free_order_is_made_whatever_becomes_of_the_first_request(woo, damaged, fault):
    stock, once = woo.stock(MEDIUM), iter([True])

    def strikes(request):
        return request.method == "POST" and request.path.endswith("orders") and next(once, False)

    if fault == "turned away":
        woo.before = lambda request: (502, "", {}) if strikes(request) else None
    elif fault == "answer lost":
        woo.after = strikes
    chat = report(damaged)
    let_time_pass()
    sync()
    made = Order.objects.get(replaces="1")
    assert (made.total, made.status, woo.stock(MEDIUM), woo.paid_back) == (0, "paid", stock - 1, [])
    assert f"Your replacement for order 1 is order {made.number}." in chat.said("system")
    assert fault == "none" or not list(once)


def test_what_has_sold_out_meanwhile_is_left_to_staff(woo, damaged):
    chat = report(damaged)
    woo.items[MEDIUM].update(stock_quantity=0, stock_status="outofstock")
    let_time_pass()
    assert (ShopWrite.objects.get(change="replacement").status, len(woo.orders)) == ("by_hand", 1)
    assert "Staff will arrange your replacement" in chat.said("system")[-1]


def test_staff_send_one(woo, damaged):
    as_staff("send_replacement", problem="missing_item", skus=damaged["skus"])
    assert Order.objects.get(replaces="1").total == 0


def test_the_new_order_says_in_the_shop_what_it_is_for(woo, damaged):
    as_staff("send_replacement", problem="missing_item", skus=damaged["skus"])
    [note] = woo.notes[int(Order.objects.get(replaces="1").shop_id)]
    assert "Original order: 1\n" in note["note"] and not note["customer_note"]


@pytest.mark.parametrize("as_drafts", [False, True])
def test_a_customer_on_a_channel_is_told_the_order_that_staff_accepted(
    woo, damaged, pager, boss, settings, monkeypatch, as_drafts
):
    settings.SUPPORT_GOODWILL_UP_TO = 0
    report(damaged)
    Conversation.objects.update(channel="pager", address="ada@example.com", began_on_web=False)
    pager.flush()
    monkeypatch.setattr(pager, "waits_for_staff", lambda: as_drafts)
    boss.client.post(f"/admin/orders/return/{Return.objects.get().pk}/change/", {"decision": "accept"})
    told = "".join(answer.text for answer in pager.flush() + pager.flush())
    assert told.count(f"Your replacement for order 1 is order {Order.objects.get(replaces='1').number}.") == 1


def test_an_exchange_is_refunded_instead_once(woo, damaged, boss):
    chat, sku = Chat("8"), damaged["skus"][0]
    chat.change("request_exchange", order_number="1", swaps=[{"sku": sku, "new_sku": sku}])
    entry = Return.objects.get()
    for _click in range(2):
        decide(boss, entry, "received", refund_instead="1")
        let_time_pass()
        sync()
    assert (len(woo.paid_back), len(woo.orders), Return.objects.get().remedy) == (1, 1, "refund")
    assert Ledger(Order.objects.get(number="1")).unexplained_refund() == 0
