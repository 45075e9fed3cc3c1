from decimal import Decimal

import pytest
from django.db import transaction

from orders.address_rules import is_same_region
from orders.changes.after_delivery import Review
from orders.changes.base import Actor
from orders.models import Return, ShopWrite
from orders.writes import writing
from tests.helpers import Chat, deliver_all, exported
from tests.orders.shops.shopify_shop import give_up_waiting, let_time_pass
from tests.orders.shops.woocommerce.helpers import sync
from tests.shops.woocommerce import KETTLE, LARGE, MEDIUM, SMALL, ago

NEARBY = {"line1": "1 Oak Way", "city": "Akron", "region": "Ohio", "postal_code": "44308", "country": "USA"}


@pytest.fixture
def order(woo):
    placed = woo.place(1, off="0.4")
    sync()
    return placed


def confirm(tool, meanwhile=lambda: None, **arguments):
    """The status of the change, and then that of its refund."""
    chat, earlier = Chat("8"), ShopWrite.objects.count()
    proposal = chat.propose(tool, order_number="1", **arguments)
    assert proposal.status_code < 300, proposal.json()
    meanwhile()
    chat.decide(proposal)
    for _try in range(3):
        deliver_all()
    return list(ShopWrite.objects.order_by("created_at").values_list("status", flat=True))[earlier:]


def swap(new_sku, **options):
    return confirm("change_order_items", swaps=[{"sku": "SOCKS-M", "new_sku": new_sku}], **options)


def is_refund(request):
    return request.method == "POST" and request.path.endswith("refunds")


def test_cancelling_refunds_and_restocks_once_though_every_answer_is_lost(woo, order):
    woo.after = lambda request: request.method != "GET"
    assert confirm("cancel_order", reason="<b>Late</b>") == ["done", "done"]
    deliver_all()
    assert (woo.paid_back, woo.stock(KETTLE), exported("1")["status"]) == (["62.89"], 10, "cancelled")
    assert [note["customer_note"] for note in woo.notes[1]] == [False, False]
    assert "&lt;b&gt;Late" in woo.notes[1][0]["note"]


def test_an_unmarked_refund_after_a_lost_answer_is_taken_for_ours(woo, order):
    def die_before_marking(request):
        if is_refund(request):
            woo.refunds[1][0]["meta_data"] = []
        return is_refund(request)

    woo.after = die_before_marking
    assert confirm("remove_order_items", skus=["SOCKS-M"]) == ["done", "done"]
    assert woo.paid_back == ["6.43"]


@pytest.fixture
def slow_refund(woo, order):
    """The request times out while its refund is listed and the gateway has yet to answer."""

    def time_out(request):
        if is_refund(request):
            woo.refund(1, {"amount": request.json["amount"], "api_refund": False})
            return 504, "", {}
        return None

    woo.before = time_out
    assert confirm("remove_order_items", skus=["SOCKS-M"]) == ["done", "sent"]
    woo.before = lambda request: None
    return ShopWrite.objects.filter(change="refund")


@pytest.mark.parametrize(("is_paid", "result"), [(True, "done"), (False, "in_doubt")])
def test_a_listed_refund_is_made_only_once_the_gateway_has_paid(woo, slow_refund, is_paid, result):
    woo.refunds[1][0]["refunded_payment"] = is_paid
    let_time_pass()
    give_up_waiting()
    sync("--full")
    assert (slow_refund.get().status, len(woo.sent("POST", "refunds"))) == (result, 1)


def test_a_listed_refund_that_is_then_declined_goes_to_staff(woo, slow_refund):
    woo.refunds[1].clear()
    woo.declines = True
    let_time_pass()
    assert (slow_refund.get().status, woo.paid_back) == ("in_doubt", [])


def test_an_earlier_refund_of_the_same_amount_is_not_taken_for_ours(woo):
    woo.place(1, {KETTLE: 2})
    woo.refund(1, {"amount": "66.85"})
    woo.before = lambda request: (502, "", {}) if is_refund(request) else None
    sync()
    assert confirm("cancel_order") == ["done", "to_approve"]
    refund = ShopWrite.objects.last()
    assert "$66.85 refunded for this order, of which there is no record here" in refund.reason
    writing.approve(refund, Actor.staff("sue"))
    let_time_pass()
    assert ShopWrite.objects.last().status == "in_doubt"


def test_a_declined_refund_goes_to_staff_and_is_not_sent_again(woo, order):
    woo.declines = True
    assert confirm("cancel_order") == ["done", "in_doubt"]
    assert len(woo.sent("POST", "refunds")) == 1


def test_an_order_fulfilled_meanwhile_is_not_cancelled(woo, order):
    assert confirm("cancel_order", lambda: woo.fulfil(1, "1Z1", {0: 1, 1: 3})) == ["refused"]
    assert not woo.sent("PUT")


def test_an_address_in_the_same_state_replaces_the_old_one_whole(woo, order):
    assert confirm("change_order_address", address=NEARBY) == ["done"]
    shipping = order["shipping"]
    assert (shipping["city"], shipping["address_2"], shipping["state"], order["total"]) == ("Akron", "", "OH", "62.89")


@pytest.mark.parametrize("cause", ["state", "raised", "local", "added"])
def test_an_address_that_would_change_the_tax_goes_to_staff(woo, order, cause):
    extra = woo.rates[0] | {"id": 2, "priority": 2}
    woo.rates += {"local": [extra | {"postcodes": ["44308"]}], "added": [extra]}.get(cause, [])
    if cause == "raised":
        woo.rates[0]["rate"] = "9.0000"
    address = NEARBY | ({"region": "Oregon"} if cause == "state" else {})
    assert confirm("change_order_address", address=address) == ["by_hand"]
    assert not woo.sent("PUT")


@pytest.mark.parametrize(("typed", "is_same"), [("北京市", True), ("北京", True), ("beijing", True), ("上海市", False)])
def test_a_province_is_known_however_it_is_written(typed, is_same):
    assert (
        is_same_region({"country": "CN", "region": "Beijing / 北京"}, {"country": "中国", "region": typed}) == is_same
    )


@pytest.mark.parametrize(
    ("country", "code", "same", "other"),
    [
        ("IE", "CO", "Cork|Co. Cork|county cork|CO", "Kerry|KY|Co. Clare|"),
        ("US", "VA", "Virginia|va", "West Virginia|WV"),
        ("US", "WA", "Washington", "Washington DC"),
        ("ZA", "WC", "Western Cape", "Eastern Cape"),
        ("ES", "MA", "Málaga", "Madrid"),
    ],
)
def test_a_state_that_the_shop_gives_as_a_code_is_known_by_its_name(country, code, same, other):
    def fits(typed):
        return is_same_region({"country": country, "region": code}, {"country": country, "region": typed})

    assert list(filter(fits, f"{same}|{other}".split("|"))) == same.split("|")


@pytest.mark.parametrize(
    ("given", "company"),
    [
        ({}, ""),
        ({"company": "Oak Ltd"}, "Oak Ltd"),
        ({"line1": "7 Elm Road"}, "Acme"),
        ({"line1": "7 Elm Road", "company": ""}, ""),
    ],
)
def test_a_company_stays_only_with_its_building(woo, given, company):
    order = woo.place(1)
    order["shipping"] = order["shipping"] | {"company": "Acme"}
    sync()
    assert exported("1")["address"]["company"] == "Acme"
    assert confirm("change_order_address", address=NEARBY | given) == ["done"]
    assert order["shipping"]["company"] == company


def test_a_swap_keeps_the_discount_and_moves_stock_once(woo, order):
    woo.after = lambda request: request.method == "PUT" and "line_items" in request.json
    assert swap("wc-6") == ["done"]
    assert (woo.stock(MEDIUM), woo.stock(LARGE), order["total"]) == (8, 9, "62.89")


@pytest.mark.parametrize(
    ("rates", "status"), [({}, "to_approve"), ({"USD": 0.01}, "to_approve"), ({"USD": 1.1}, "done")]
)
def test_an_order_in_another_currency_is_refunded_by_itself_only_at_the_owners_rate(order, settings, rates, status):
    settings.SUPPORT_CURRENCY, settings.SUPPORT_LIMIT_RATES = "EUR", rates
    assert swap("SOCKS-S") == ["done", status]


def test_a_cheaper_swap_refunds_the_difference(woo, order):
    assert swap("SOCKS-S") == ["done", "done"]
    assert (woo.paid_back, order["total"], exported("1")["total"]) == (["1.29"], "62.89", "61.60")


@pytest.mark.parametrize("now", [{"stock_quantity": 0}, {"price": "8.99"}])
def test_a_swap_is_not_made_once_stock_or_price_has_changed(woo, order, now):
    assert swap("SOCKS-S", meanwhile=lambda: woo.items[SMALL].update(now)) == ["by_hand"]
    assert not woo.sent("PUT")


def test_a_dearer_swap_goes_to_staff(woo, order):
    assert swap("SOCKS-XL") == ["by_hand"]


def test_most_of_an_order_can_be_removed_and_the_rest_cancelled(woo, order):
    assert confirm("remove_order_items", skus=["KETTLE", "SOCKS-M"]) == ["done", "done"]
    assert (order["status"], woo.stock(KETTLE), woo.stock(MEDIUM)) == ("processing", 10, 8)
    assert confirm("cancel_order") == ["done", "done"]
    assert (sum(map(Decimal, woo.paid_back)), woo.stock(MEDIUM)) == (Decimal("62.89"), 10)


def test_removing_from_cash_on_delivery_lowers_what_is_collected(woo):
    order = woo.place(1, payment_method="cod", date_paid_gmt=None)
    sync()
    assert confirm("remove_order_items", skus=["KETTLE"]) == ["done"]
    assert (order["total"], woo.refunds[1]) == ("37.14", [])


def test_an_accepted_return_is_refunded_by_line_and_counted_once(woo):
    socks = woo.place(1, off="0.4", status="completed", date_completed_gmt=ago(days=6))["line_items"][1]
    sync()
    assert confirm("request_return", skus=["SOCKS-M"]) == ["done"]
    request = Return.objects.get()
    with transaction.atomic():
        writing.begin_review(request, Review(accept=True), Actor.staff("sue", refund_limit=None))
    deliver_all()
    sync()
    [sent] = woo.sent("POST", "refunds")
    taxes = [{"id": 1, "refund_total": 0.43}]
    assert sent.json["line_items"] == [{"id": socks["id"], "quantity": 1, "refund_total": 6.0, "refund_tax": taxes}]
    assert (woo.paid_back, woo.stock(MEDIUM), Return.objects.count()) == (["6.43"], 7, 1)


@pytest.mark.parametrize(("restock", "stock"), [(True, 8), (False, 7)])
def test_a_return_that_is_received_is_restocked_once_though_the_answer_is_lost(woo, settings, restock, stock):
    settings.SUPPORT_APPROVE_RETURNS_UP_TO = 10
    woo.place(1, off="0.4", status="completed", date_completed_gmt=ago(days=6))
    sync()
    assert confirm("request_return", skus=["SOCKS-M"]) == ["done", "done"]
    assert confirm("add_return_tracking", tracking_number="1Z999") == ["done"]
    assert (Return.objects.get().status, woo.paid_back) == ("approved", [])
    woo.after, review = is_refund, Review(accept=True, received=True, restock=restock)
    with transaction.atomic():
        writing.begin_review(Return.objects.get(), review, Actor.staff("sue", refund_limit=None))
    let_time_pass()
    sync()
    assert (woo.paid_back, woo.stock(MEDIUM), Return.objects.get().status) == (["6.43"], stock, "accepted")
