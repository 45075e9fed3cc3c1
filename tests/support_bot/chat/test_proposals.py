from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Customer, HistoryEntry, Order, PaymentMethod, Return, Variant
from orders.store.importer import import_shop
from support_bot.models import Proposal
from support_bot.ops.sweeper import sweep
from tests.helpers import Chat, exported, in_parallel
from tests.samples import AUSTIN, HANGZHOU, order, small_shop

TO_GREEN = [{"sku": "white", "new_sku": "green"}]


def ledger(number):
    return [(entry["kind"], entry["amount"], entry["method"]) for entry in exported(number)["payments"]][1:]


def gift_balance():
    return PaymentMethod.objects.get(customer="lin", code="gift").balance


def test_an_order_stays_paid_until_the_customer_confirms(chat, model):
    model.will_call("cancel_order", order_number="A2025", reason="Wrong size")
    chat.say("Please cancel my order.")
    assert "NOTHING HAS CHANGED YET" in model.results[0]["content"]
    assert {"label": "Refund", "value": "CN¥211.00 · Alipay"} in chat.cards[0]["facts"]
    chat.say("Yes, I confirm.")
    assert exported("A2025")["status"] == "paid"

    calls = len(model.requests)
    assert chat.decide(chat.actions[0])["status"] == "done"

    assert (exported("A2025")["status"], ledger("A2025")) == ("cancelled", [("refund", "211.00", "wallet")])
    assert (chat.turns[-1]["action"]["status"], chat.poll()["busy"], len(model.requests)) == ("done", False, calls)
    chat.say("Thank you")
    assert "Order A2025 is cancelled" in model.last_read


def test_only_its_owner_can_decide_a_proposal(chat):
    assert Chat("omar").decide(chat.propose("cancel_order", order_number="A2025")) == {
        "detail": "There is no such proposal."
    }
    assert chat.propose("cancel_order", order_number="B2025").status_code == 404


def test_a_declined_proposal_stays_declined(chat):
    action = chat.propose("cancel_order", order_number="A2025")
    assert chat.decide(action, "decline")["status"] == chat.decide(action)["status"] == "declined"


def test_racing_confirmations_of_two_cards_refund_once(shop):
    chats = [Chat(), Chat()]
    actions = [chat.propose("cancel_order", order_number="A2025") for chat in chats]
    outcomes = in_parallel(*[lambda action=action: Chat().decide(action)["status"] for action in actions * 4])
    assert outcomes == ["superseded", "done"] * 4
    assert len(ledger("A2025")) == 1
    assert chats[0].turns[-1]["action"]["status"] == "superseded"


def test_two_orders_cannot_both_spend_one_gift_card(shop):
    import_shop({"orders": [order("A2026")]})
    actions = [
        Chat().propose("change_order_payment", order_number=n, payment_method="gift") for n in ("A2025", "A2026")
    ]
    outcomes = in_parallel(*[lambda action=action: Chat().decide(action)["status"] for action in actions])
    assert (sorted(outcomes), gift_balance()) == (["done", "refused"], 39)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: Variant.objects.filter(sku="green").update(price=240),
        lambda: Variant.objects.filter(sku="green").update(available=False),
        lambda: PaymentMethod.objects.filter(code="gift").update(balance=100),
        lambda: Order.objects.update(status="shipped"),
        lambda: Order.objects.update(total=300),
    ],
)
def test_a_proposal_whose_terms_have_changed_is_refused(chat, meanwhile):
    action = chat.propose("change_order_items", order_number="A2025", swaps=TO_GREEN, payment_method="gift")
    meanwhile()
    assert chat.decide(action)["status"] == "refused"
    assert not ledger("A2025")


@pytest.mark.parametrize("swept", [True, False])
def test_a_proposal_expires(chat, swept):
    action = chat.propose("cancel_order", order_number="A2025")
    Proposal.objects.update(expires_at=timezone.now())
    sweep() if swept else chat.decide(action)
    assert chat.turns[-1]["action"]["status"] == chat.decide(action)["status"] == "expired"


def test_a_cancellation_after_a_cheaper_swap_refunds_only_the_rest(chat):
    chat.change(
        "change_order_items", order_number="A2025", swaps=[{"sku": "white", "new_sku": "small"}], payment_method="gift"
    )
    assert (exported("A2025")["total"], gift_balance()) == ("161.00", 300)
    chat.change("cancel_order", order_number="A2025")
    assert ledger("A2025") == [("refund", "50.00", "gift"), ("refund", "161.00", "wallet")]


def test_a_new_address_keeps_the_recipient_and_survives_an_old_file(chat):
    chat.change("change_order_address", order_number="a2025", address=AUSTIN)
    import_shop(exported())
    import_shop(small_shop())
    assert exported("A2025")["address"] == AUSTIN | {"name": "林晓", "phone": "13800138000"}
    entry = HistoryEntry.objects.get()
    assert (entry.actor, str(entry.conversation_id)) == ("customer", chat.id)


def test_a_new_default_address_leaves_orders_alone(chat):
    chat.change("change_default_address", address=AUSTIN)
    assert (Customer.objects.get(pk="lin").address["city"], exported("A2025")["address"]) == ("Austin", HANGZHOU)


@pytest.mark.parametrize(
    ("tool", "number", "arguments", "reason"),
    [
        ("cancel_order", "A2024", {}, "already shipped. You can return"),
        ("request_return", "A2025", {"skus": ["white"]}, "You can still cancel"),
        ("request_return", "A2023", {"skus": ["white", "white"]}, "not hold that many"),
        ("request_return", "A2023", {"skus": ["white"], "payment_method": "card"}, "method that paid"),
        ("request_return", "A2023", {"skus": []}, "must not be empty"),
        ("request_exchange", "A2023", {"swaps": [{"sku": "white", "new_sku": "lamp"}]}, "within one product"),
        ("change_order_items", "A2025", {"swaps": [{"sku": "white", "new_sku": "gone"}]}, "out of stock"),
        ("change_order_payment", "A2025", {"payment_method": "wallet"}, "nothing to move"),
        ("change_order_payment", "A2025", {"payment_method": "stolen"}, "no payment method"),
        ("change_order_address", "A2025", {"address": AUSTIN | {"phone": "12"}}, "not complete"),
        ("get_order", "A2025", {}, "does not offer"),
    ],
)
def test_a_refusal_says_why(chat, tool, number, arguments, reason):
    response = chat.propose(tool, order_number=number, **arguments)
    assert response.status_code == 400
    assert reason in response.json()["detail"]


def test_another_currency_is_refused(chat):
    PaymentMethod.objects.update(currency="USD")
    assert "is in USD" in chat.propose("change_order_payment", order_number="A2025", payment_method="gift").text


def test_the_return_window_is_a_setting(chat, settings):
    Order.objects.update(delivered_at=timezone.now() - timedelta(8))
    assert chat.propose("request_return", order_number="A2023", skus=["white"]).status_code == 201
    settings.SUPPORT_RETURN_DAYS = 7
    assert "7 days" in chat.propose("request_return", order_number="A2023", skus=["white"]).text


def test_a_change_that_is_off_is_offered_nowhere(chat, model, settings):
    pending = chat.propose("cancel_order", order_number="A2025")
    settings.SUPPORT_CHANGES_OFF = ["cancel_order"]
    model.will_call("get_order", order_number="A2025")
    chat.say("Show it please")
    assert "cancel_order" not in [tool["name"] for tool in model.requests[0]["tools"]]
    assert "cancel_order" not in [change["tool"] for change in chat.cards[-1]["changes"]]
    assert chat.propose("cancel_order", order_number="A2025").status_code == 400
    assert chat.decide(pending)["status"] == "refused"


def test_basic_mode_proposes_a_cancellation_and_shows_cards_for_the_rest(chat):
    chat.say("我要退货")
    assert chat.cards[-1]["order_number"] == "A2023"
    chat.say("取消订单")
    assert (chat.actions[0]["tool"], chat.cards[-1]["title"]) == ("cancel_order", "取消订单 · A2025")


class TestStaffDecide:
    def decide(self, client, decision, **fields):
        url = f"/admin/orders/return/{Return.objects.get().pk}/change/"
        return client.post(url, {"decision": decision} | fields, follow=True).text

    def test_accepting_writes_the_ledger_once_and_tells_the_customer(self, chat, admin_client):
        chat.change("request_return", order_number="A2023", skus=["white"], payment_method="gift")
        assert not ledger("A2023")
        self.decide(admin_client, "accept")
        assert "already been decided" in self.decide(admin_client, "accept")
        assert (ledger("A2023"), gift_balance()) == ([("refund", "199.00", "gift")], 449)
        assert "is accepted" in chat.turns[-1]["text"]
        page = admin_client.get(f"/admin/orders/order/{Order.objects.get(number='A2023').pk}/change/").text
        assert "Return accepted" in page
        assert chat.id in page

    def test_rejecting_frees_the_units(self, chat, admin_client):
        chat.change("request_exchange", order_number="A2023", swaps=TO_GREEN)
        assert exported("A2023")["returns"][0]["price_difference"] == "40.00"
        self.decide(admin_client, "reject", reason="It has been used.")
        assert "It has been used." in chat.turns[-1]["text"]
        chat.change("request_return", order_number="A2023", skus=["white"])

    def test_an_item_with_no_sku_or_price_needs_an_amount(self, chat, admin_client):
        import_shop({"orders": [order("T1", "delivered", lines=[{"name": "Pan", "quantity": 1}])]})
        chat.change("request_return", order_number="T1", skus=["line-1"])
        assert "enter the amount" in self.decide(admin_client, "accept")
        assert "that is left" in self.decide(admin_client, "accept", refund="999")
        self.decide(admin_client, "accept", refund="211")
        assert ledger("T1") == [("refund", "211.00", "wallet")]

    def test_a_unit_stays_returned_when_an_import_renames_it(self, chat):
        import_shop({"orders": [order("T1", "delivered", lines=[{"name": "Flask", "quantity": 1}])]})
        chat.change("request_return", order_number="T1", skus=["line-1"])
        import_shop({"orders": [order("T1", "delivered")]})
        assert chat.propose("request_return", order_number="T1", skus=["white"]).status_code == 400

    def test_the_shops_acceptance_decides_the_open_request_not_a_rejected_one(self, chat, admin_client):
        chat.change("request_return", order_number="A2023", skus=["white"])
        self.decide(admin_client, "reject")
        chat.change("request_return", order_number="A2023", skus=["white"])
        accepted = {"kind": "return", "status": "accepted", "items": [{"sku": "white"}]}
        assert import_shop({"orders": [order("A2023", "delivered", returns=[accepted])]}).conflicts == 1
        assert [entry["status"] for entry in exported("A2023")["returns"]] == ["rejected", "accepted"]

    def test_a_return_that_is_already_settled_adds_nothing(self, chat, admin_client):
        chat.change("request_return", order_number="A2023", skus=["white"])
        Order.objects.get(number="A2023").payments.create(kind="refund", amount=199, method="wallet")
        self.decide(admin_client, "settled")
        assert (len(ledger("A2023")), chat.turns[-1]["text"]) == (1, "Your return for order A2023 is accepted.")


def test_payment_cannot_be_moved_twice_to_one_method(chat):
    chat.change(
        "change_order_items", order_number="A2025", swaps=[{"sku": "white", "new_sku": "small"}], payment_method="gift"
    )
    chat.change("change_order_payment", order_number="A2025", payment_method="card")
    assert chat.propose("change_order_payment", order_number="A2025", payment_method="card").status_code == 400


def test_an_import_cannot_push_refunds_past_payments_or_strand_a_late_payment(chat):
    import_shop({"orders": [order("U1", "unpaid")]})
    for number in ("A2025", "U1"):
        chat.change("cancel_order", order_number=number)
    refunded = order("A2025", "cancelled")
    refunded["payments"].append({"kind": "refund", "amount": "211.00"})
    assert import_shop({"orders": [refunded, order("U1", "cancelled")]}).conflicts == 1
    assert len(ledger("A2025")) == 1
