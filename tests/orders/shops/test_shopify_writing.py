from datetime import timedelta
from decimal import Decimal

import pytest

from orders.changes.base import Actor
from orders.models import Return, ShopWrite, Variant
from orders.writes.allowing import allow
from support_bot.chat.overdue_returns import follow_up_returns
from tests.helpers import Chat, Staff, deliver_all, exported
from tests.orders.shops.shopify_shop import connected_shopify, give_up_waiting, let_time_pass, sync
from tests.shops.shopify_records import HOME, TAX, OrderTransaction, now

NEXT_DOOR = {"name": "Ada Byron", "line1": "2 New Road", "city": "Fresno", "region": "CA", "postal_code": "93650"}
NEXT_DOOR |= {"country": "US", "phone": HOME["phone"]}
TO_BLUE = [{"sku": "FLASK-WHITE", "new_sku": "FLASK-BLUE"}]
# Each change, with the mutation that makes it and what Ada gets back.
CHANGES = [
    ("cancel_order", {}, "orderCancel", 60),
    ("remove_order_items", {"skus": ["FLASK-WHITE"]}, "orderEditCommit", 22),
    ("change_order_items", {"swaps": TO_BLUE}, "orderEditCommit", Decimal("5.5")),
    ("change_order_address", {"address": NEXT_DOOR}, "orderUpdate", 0),
]


@pytest.fixture
def shopify(settings, transactional_db, monkeypatch):
    monkeypatch.setattr("orders.shops.shopify.changes.CANCELLATION_WAITS", (0, 0, 0))
    with connected_shopify(settings) as shop:
        yield shop


@pytest.fixture
def order(shopify):
    """Two flasks at 20 and a mug at 10, with 5 tax and 5 shipping."""
    return shopify.add_order(shopify.ada, {shopify.white: 2, shopify.mug: 1})


def confirm(shopify, tool, **arguments):
    sync()
    chat = Chat(str(shopify.ada.id))
    proposal = chat.propose(tool, order_number="#1001", **arguments)
    assert proposal.status_code < 300, proposal.text
    chat.decide(proposal)
    return chat


def status(chat):
    return chat.actions[-1]["status"]


def writes():
    return [(write.change, write.status) for write in ShopWrite.objects.all()]


def goods(order):
    return {line.variant.sku: line.current for line in order.lines if line.current}


def test_a_cancellation_is_done_only_once_shopify_has_it_and_is_paid_back_in_full(shopify, order):
    order.note = "Gift wrap, please."
    chat = confirm(shopify, "cancel_order")
    assert (status(chat), order.cancelled) == ("applying", None)
    deliver_all()
    assert (status(chat), exported("#1001")["status"]) == ("done", "cancelled")
    assert (order.refunded, shopify.white.stock) == (60, 12)
    assert [Decimal(entry["amount"]) for entry in exported("#1001")["payments"] if entry["kind"] == "refund"] == [60]
    assert order.note.startswith("Gift wrap, please.")
    assert f"https://help.shop.example/admin/support_bot/conversation/{chat.id}/" in order.note


@pytest.mark.parametrize(("tool", "arguments", "mutation", "refund"), CHANGES)
def test_a_change_whose_answer_is_lost_is_made_once(shopify, order, tool, arguments, mutation, refund):
    chat = confirm(shopify, tool, **arguments)
    shopify.faults |= {mutation: "lost", "refundCreate": "lost"}
    let_time_pass()
    assert status(chat) == "done"
    assert (order.refunded, order.outstanding) == (refund, 0)
    notes = order.note.count("Done through customer service")
    assert notes == len(writes()) == 1 + bool(refund)
    assert shopify.calls.count(mutation) == 1 + notes * (mutation == "orderUpdate")
    assert shopify.calls.count("refundCreate") == bool(refund)


@pytest.mark.parametrize(("tool", "arguments", "mutation", "refund"), CHANGES)
def test_an_order_that_has_shipped_meanwhile_is_left_alone(shopify, order, tool, arguments, mutation, refund):
    chat = confirm(shopify, tool, **arguments)
    shopify.ship(order)
    let_time_pass()
    assert (status(chat), exported("#1001")["status"]) == ("refused", "shipped")
    assert mutation not in shopify.calls
    assert (order.refunded, order.address) == (0, HOME)


@pytest.mark.parametrize("moment", ["orderCancel", "node"])
def test_an_order_that_ships_while_it_is_being_cancelled_is_not_refunded(shopify, order, moment):
    chat = confirm(shopify, "cancel_order")
    shopify.faults[moment] = lambda: shopify.ship(order)
    let_time_pass()
    assert (status(chat), order.cancelled, order.refunded) == ("refused", None, 0)


def test_a_cancellation_that_fails_in_the_background_goes_to_staff(shopify, order):
    shopify.cancel_fails = True
    chat = confirm(shopify, "cancel_order")
    let_time_pass()
    assert (writes(), order.refunded) == ([("cancel_order", "by_hand")], 0)
    assert status(chat) != "done"
    assert "could not be canceled" in Staff("sue", "Supervisor").client.get("/admin/requests/").text


@pytest.mark.parametrize("fault", [502, "THROTTLED", "INTERNAL_SERVER_ERROR"])
def test_a_cancellation_that_was_not_run_is_sent_again(shopify, order, fault):
    chat = confirm(shopify, "cancel_order")
    shopify.faults["orderCancel"] = fault
    let_time_pass()
    assert (status(chat), shopify.calls.count("orderCancel"), order.refunded) == ("done", 1, 60)


def test_an_app_that_may_not_write_hands_the_change_to_staff(shopify, order):
    shopify.scopes ^= {"write_orders", "read_orders"}
    confirm(shopify, "cancel_order")
    let_time_pass()
    assert writes() == [("cancel_order", "by_hand")]
    assert "write_orders" in ShopWrite.objects.get().reason


def test_a_refund_above_the_limit_waits_for_staff(shopify, order, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 59
    chat = confirm(shopify, "cancel_order")
    deliver_all()
    assert (status(chat), order.refunded) == ("done", 0)
    staff, refund = Staff("sue", "Supervisor").client, ShopWrite.objects.get(status="to_approve")
    assert f"https://admin.shopify.com/store/flasks/orders/{order.id}" in staff.get("/admin/requests/").text
    for _click in range(2):
        staff.post(f"/admin/requests/{refund.pk}/", {"act": "approve"})
        deliver_all()
    assert (order.refunded, shopify.calls.count("refundCreate")) == (60, 1)


def test_a_refund_is_in_the_buyers_currency(shopify, order):
    order.currency = "EUR"
    confirm(shopify, "cancel_order")
    deliver_all()
    assert order.refunded == 60


@pytest.mark.parametrize("faults", [{}, {"refundCreate": "lost"}])
@pytest.mark.parametrize(("outcome", "result"), [("FAILURE", "by_hand"), ("PENDING", "pending")])
def test_a_refund_that_the_gateway_has_not_paid_is_not_sent_again(shopify, order, outcome, result, faults):
    shopify.refund_status = outcome
    shopify.faults |= faults
    confirm(shopify, "cancel_order")
    let_time_pass()
    give_up_waiting()
    assert (writes()[-1], shopify.calls.count("refundCreate")) == (("refund", result), 1)


@pytest.mark.parametrize(("outcome", "result"), [("SUCCESS", "done"), ("FAILURE", "by_hand")])
def test_a_pending_refund_waits_for_the_gateway(shopify, order, outcome, result):
    shopify.refund_status = "PENDING"
    chat = confirm(shopify, "cancel_order")
    let_time_pass()
    assert writes()[-1] == ("refund", "pending")
    assert "is with the payment provider, which has not paid it yet" in chat.said("system")[-1]
    assert "Do not pay them again" in Staff("al").client.get("/admin/requests/").text
    order.transactions[-1].status = outcome
    let_time_pass()
    assert (writes()[-1], shopify.calls.count("refundCreate")) == (("refund", result), 1)


def refund_in_shopify(order, amount, status):
    payment = order.transactions[0]
    order.transactions.append(OrderTransaction(order, "REFUND", Decimal(amount), status, payment.gateway, payment))


def test_a_refund_that_stays_pending_for_days_is_in_doubt_until_it_is_paid(shopify, order):
    shopify.refund_status = "PENDING"
    confirm(shopify, "cancel_order")
    let_time_pass()
    ShopWrite.objects.update(first_tried_at=now() - timedelta(days=11))
    let_time_pass()
    assert "for days" in ShopWrite.objects.get(status="in_doubt").reason
    order.transactions[-1].status = "SUCCESS"
    order.updated = now()
    sync()
    deliver_all()
    assert (writes()[-1], shopify.calls.count("refundCreate")) == (("refund", "done"), 1)


def test_a_pending_refund_of_ours_neither_holds_up_the_next_nor_is_offered_again(shopify, order):
    shopify.refund_status = "PENDING"
    confirm(shopify, "remove_order_items", skus=["FLASK-WHITE"])
    let_time_pass()
    confirm(shopify, "cancel_order")
    let_time_pass()
    assert [each.amount for each in ShopWrite.objects.filter(status="pending")] == [22, 38]


def test_nothing_is_paid_while_a_refund_that_staff_made_is_pending(shopify, order, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 0
    confirm(shopify, "remove_order_items", skus=["FLASK-WHITE"])
    deliver_all()
    refund_in_shopify(order, 22, "PENDING")
    refund = ShopWrite.objects.get(status="to_approve")
    Staff("sue", "Supervisor").client.post(f"/admin/requests/{refund.pk}/", {"act": "approve"})
    let_time_pass()
    assert (writes()[-1], shopify.calls.count("refundCreate")) == (("refund", "by_hand"), 0)


@pytest.mark.parametrize(("theirs", "paid"), [("SUCCESS", 5), ("PENDING", 0)])
def test_a_small_refund_by_staff_is_not_taken_for_ours(shopify, order, theirs, paid):
    confirm(shopify, "cancel_order")
    shopify.faults["refundCreate"] = 502
    deliver_all()
    refund_in_shopify(order, 5, theirs)
    let_time_pass()
    assert (writes()[-1], order.refunded) == (("refund", "in_doubt"), paid)


def test_money_that_came_by_bank_is_paid_back_by_hand(shopify, order):
    order.transactions[0].gateway = "Bank Deposit"
    confirm(shopify, "cancel_order")
    deliver_all()
    assert (writes(), order.refunded) == ([("cancel_order", "done"), ("refund", "by_hand")], 0)


@pytest.mark.parametrize("payment", ["COD", "AUTHORIZATION"])
def test_an_order_whose_money_was_never_taken_is_cancelled_with_no_refund(shopify, payment):
    order = shopify.add_order(shopify.ada, {shopify.white: 1}, payment=payment)
    confirm(shopify, "cancel_order")
    deliver_all()
    assert order.cancelled
    assert writes() == [("cancel_order", "done")]


def test_a_removed_unit_is_refunded_with_its_share_of_discount_and_tax(shopify):
    order = shopify.add_order(shopify.ada, {shopify.white: 2, shopify.mug: 1}, discount=4)
    confirm(shopify, "remove_order_items", skus=["FLASK-WHITE"])
    assert writes() == [("remove_order_items", "by_hand")]  # The discount's minimum is not known.
    allow(ShopWrite.objects.get(), Actor.staff("sue", refund_limit=None))
    deliver_all()
    assert (goods(order), order.refunded, order.outstanding) == ({"FLASK-WHITE": 1, "MUG-RED": 1}, Decimal("19.8"), 0)
    assert Decimal(exported("#1001")["total"]) == order.total


def test_a_swap_changes_the_lines_and_the_stock(shopify, order):
    confirm(shopify, "change_order_items", swaps=TO_BLUE)
    deliver_all()
    assert goods(order) == {"FLASK-WHITE": 1, "MUG-RED": 1, "FLASK-BLUE": 1}
    assert {line["sku"]: line["quantity"] for line in exported("#1001")["lines"]} == goods(order)
    assert (shopify.white.stock, shopify.blue.stock) == (11, 9)


def test_a_swap_for_a_variant_that_has_gone_on_sale_is_known_to_be_for_staff(shopify, order):
    sync()
    Variant.objects.filter(sku="FLASK-BLUE").update(price=9, regular_price=15)
    chat = Chat(exported("#1001")["customer"])
    chat.propose("change_order_items", order_number="#1001", swaps=TO_BLUE)
    assert "a request for staff" in chat.cards[-1]["hint"]


def test_a_swap_whose_price_has_risen_in_shopify_is_not_committed(shopify, order):
    chat = confirm(shopify, "change_order_items", swaps=TO_BLUE)
    shopify.blue.price += 1
    let_time_pass()
    assert status(chat) != "done"
    assert (goods(order), order.refunded) == ({"FLASK-WHITE": 2, "MUG-RED": 1}, 0)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("change_order_items", {"swaps": [{"sku": "FLASK-WHITE", "new_sku": "FLASK-GOLD"}]}),
        ("change_order_address", {"address": NEXT_DOOR | {"city": "Austin", "region": "TX", "postal_code": "78701"}}),
    ],
)
def test_a_change_that_costs_more_or_changes_the_tax_is_a_request_for_staff(shopify, order, tool, arguments):
    confirm(shopify, tool, **arguments)
    let_time_pass()
    assert writes() == [(tool, "by_hand")]
    assert (goods(order), order.address) == ({"FLASK-WHITE": 2, "MUG-RED": 1}, HOME)


def test_a_new_address_keeps_the_parts_that_an_update_would_erase(shopify, order):
    confirm(shopify, "change_order_address", address=NEXT_DOOR)
    deliver_all()
    assert {part: value for part, value in order.address.items() if value} == HOME | {"address1": "2 New Road"}
    assert exported("#1001")["address"]["line1"] == "2 New Road"


def test_an_address_that_turns_out_to_change_the_tax_is_put_back(shopify, order, monkeypatch):
    monkeypatch.setitem(TAX, "2 New Road", Decimal("0.12"))
    confirm(shopify, "change_order_address", address=NEXT_DOOR)
    let_time_pass()
    assert writes() == [("change_order_address", "by_hand")]
    assert (order.address["address1"], order.outstanding) == ("1 Old Street", 0)


def ask_to_return_a_flask(shopify, order):
    shopify.ship(order, delivered=now())
    chat = confirm(shopify, "request_return", skus=["FLASK-WHITE"], reason="It leaks.")
    let_time_pass()
    return chat


def decide(**form):
    page = f"/admin/orders/return/{Return.objects.get().pk}/change/"
    assert Staff(form["decision"], "Supervisor").client.post(page, form).status_code == 302
    let_time_pass()


@pytest.mark.parametrize("lost", ["returnRequest", "returnApproveRequest", "returnProcess", "returnClose"])
def test_a_return_is_requested_accepted_and_refunded_once_whichever_answer_is_lost(shopify, order, lost):
    shopify.faults[lost] = "lost"
    ask_to_return_a_flask(shopify, order)
    (request,) = order.returns
    assert (request.status, request.items[0].note, order.refunded) == ("REQUESTED", "It leaks.", 0)
    decide(decision="accept")
    assert (request.status, order.refunded, order.outstanding) == (
        "OPEN" if lost == "returnProcess" else "CLOSED",
        22,
        0,
    )
    assert (writes()[-1], "refundCreate" in shopify.calls) == (("refund", "done"), False)
    assert (shopify.calls.count(lost), Return.objects.get().status) == (1, "accepted")
    assert Decimal(exported("#1001")["total"]) == 60


def test_a_rejected_return_is_declined_in_shopify_with_its_reason(shopify, order):
    chat = ask_to_return_a_flask(shopify, order)
    shopify.faults["returnDeclineRequest"] = "lost"
    decide(decision="reject", reason="It has been used.")
    assert (order.returns[0].decline["note"], order.refunded) == ("It has been used.", 0)
    assert Return.objects.get().status == "rejected"
    assert "It has been used." in chat.turns[-1]["text"]


@pytest.mark.parametrize("lost", ["returnRequest", "returnApproveRequest", "returnProcess"])
def test_a_return_is_approved_at_once_and_restocked_once_when_it_is_received(shopify, order, settings, lost):
    settings.SUPPORT_APPROVE_RETURNS_UP_TO, shopify.faults[lost] = 50, "lost"
    chat = ask_to_return_a_flask(shopify, order)
    let_time_pass()
    (request,) = order.returns
    assert (request.status, Return.objects.get().status, order.refunded) == ("OPEN", "approved", 0)
    assert sum("is approved" in text for text in chat.said("system")) == 1
    decide(decision="received")
    sync()
    assert (order.refunded, request.items[0].restocked, shopify.calls.count(lost)) == (22, 1, 1)
    assert Return.objects.get().status == "accepted"


def test_only_the_part_that_came_back_is_refunded_and_restocked(shopify, order):
    shopify.ship(order, delivered=now())
    confirm(shopify, "request_return", skus=["FLASK-WHITE", "FLASK-WHITE"])
    let_time_pass()
    decide(decision="approve")
    decide(decision="received", declined=[1], reason="One is missing.")
    sync()
    [item] = order.returns[0].items
    assert (order.refunded, item.processed, item.restocked) == (22, 1, 1)
    assert Return.objects.get().skus_taken() == ["FLASK-WHITE"]


@pytest.mark.parametrize(("decision", "lacking"), [("accept", ""), ("received", "read_locations")])
def test_nothing_is_restocked_without_the_goods_or_the_scope(shopify, order, decision, lacking):
    shopify.scopes.discard(lacking)
    ask_to_return_a_flask(shopify, order)
    decide(decision="approve")
    decide(decision=decision)
    assert (order.refunded, order.returns[0].items[0].restocked) == (22, 0)


def test_a_return_that_lapses_is_cancelled_in_shopify(shopify, order):
    chat = ask_to_return_a_flask(shopify, order)
    decide(decision="approve")
    long_ago = now() - timedelta(30)
    Return.objects.update(send_by=long_ago.date(), reminded_at=long_ago)
    follow_up_returns()
    let_time_pass()
    sync()
    assert (order.returns[0].status, Return.objects.get().status) == ("CANCELED", "lapsed")
    assert "has lapsed" in chat.said("system")[-1]
