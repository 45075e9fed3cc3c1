from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from orders.changes.base import Actor
from orders.changes.before_shipping import CancelOrder
from orders.changes.return_window import why_too_late_for_a_fault
from orders.changes.staff import ReturnAtAnyTime
from orders.models import Customer, Order, Payment, Product, Return
from orders.store.importer import import_shop
from support_bot.chat.overdue_returns import follow_up_returns
from support_bot.desk import inbox
from support_bot.models import Conversation
from support_bot.personal_data.erasure import erase_customer
from tests.helpers import Chat, Staff, deliver_all, exported
from tests.standin import Step

ADDRESS = "Send it to 5 Depot Road."


def days_ago(days):
    return timezone.now() - timedelta(days)


@pytest.fixture
def ann(shop, settings):
    """She has had three jugs at 20 each for two days, and is waiting for a fourth."""
    settings.SUPPORT_CURRENCY, settings.SUPPORT_RETURN_INSTRUCTIONS = "USD", ADDRESS

    def order(number, count, **more):
        total = f"{20 * count}.00"
        lines = [{"sku": "JUG", "name": "Jug", "quantity": count, "unit_price": "20.00"}]
        payments = [{"kind": "payment", "amount": total, "method": "visa"}]
        sale = {"number": number, "customer": "ann", "currency": "USD", "total": total, "lines": lines}
        return sale | {"payments": payments, "placed_at": days_ago(5).isoformat()} | more

    customer = {"id": "ann", "email": "ann@example.com", "payment_methods": [{"id": "visa", "kind": "card"}]}
    jug = {"id": "jug", "name": "Jug", "variants": [{"sku": "JUG", "price": "20.00", "available": True}]}
    delivered = order("R1001", 3, status="delivered", delivered_at=days_ago(2).isoformat())
    import_shop({"customers": [customer], "products": [jug], "orders": [delivered, order("R1002", 1, status="paid")]})
    return Chat("ann")


def send_back(chat, count=1):
    chat.change("request_return", order_number="R1001", skus=["JUG"] * count)
    return Return.objects.filter(order__number="R1001").latest("pk")


def decide(staff, request, decision, **form):
    answer = staff.client.post(f"/admin/orders/return/{request.pk}/change/", {"decision": decision} | form)
    request.refresh_from_db()
    return answer


def refunded():
    return sum(entry.amount for entry in Payment.objects.filter(order__number="R1001", kind="refund"))


def let_days_pass(request, days):
    request.refresh_from_db()
    for name in ("approved_at", "reminded_at", "send_by"):
        if getattr(request, name):
            setattr(request, name, getattr(request, name) - timedelta(days))
    request.save()
    follow_up_returns()
    request.refresh_from_db()


def test_approval_gives_the_address_and_deadline_and_only_receipt_refunds(ann, boss):
    request = send_back(ann, 2)
    decide(boss, request, "approve")
    assert (request.status, request.send_by, refunded()) == ("approved", timezone.localdate() + timedelta(14), 0)
    assert ADDRESS in ann.turns[-1]["text"] and "Please send the items by" in ann.turns[-1]["text"]
    assert ADDRESS in ann.cards[-1]["hint"]

    decide(boss, request, "received", declined=[1], reason="Only one was in the box.")
    assert (request.status, refunded()) == ("accepted", 20)
    labels = [fact["label"] for fact in ann.cards[-1]["facts"]]
    assert labels[-4:] == ["Requested on", "Approved on", "Received on", "Settled on"]
    assert "already been decided" in decide(boss, request, "received").text
    assert refunded() == 20


def test_settling_without_the_goods_records_no_receipt(ann, boss):
    request = send_back(ann)
    decide(boss, request, "accept")
    assert (request.status, request.received_at, refunded()) == ("accepted", None, 20)
    assert "restock" not in request.decision and "hint" not in ann.cards[-1]


def test_the_label_is_mailed_to_its_customer_and_nobody_else_can_fetch_it(ann, boss, mailoutbox):
    decide(boss, send_back(ann), "approve", label=SimpleUploadedFile("label.pdf", b"%PDF-1.4 label"))
    path = f"/api/v1/attachments/{ann.turns[-1]['attachments'][0]['id']}"
    assert [chat.client.get(path).status_code for chat in (ann, Chat("lin"))] == [200, 404]
    deliver_all()
    [mail] = [each for each in mailoutbox if each.to == ["ann@example.com"]]
    assert ADDRESS in mail.body and [file[0] for file in mail.attachments] == ["label.pdf"]


def test_a_label_that_is_no_picture_or_pdf_approves_nothing(ann, boss):
    request = send_back(ann)
    assert "We take only" in decide(boss, request, "approve", label=SimpleUploadedFile("a.pdf", b"<html>")).text
    assert request.status == "requested"


def test_the_limit_is_on_the_card_and_counts_all_of_an_orders_returns(ann, settings):
    settings.SUPPORT_APPROVE_RETURNS_UP_TO = 40
    hints = []
    for _unit in range(3):
        proposal = ann.propose("request_return", order_number="R1001", skus=["JUG"])
        hints.append("approved as soon as" in ann.cards[-1]["hint"])
        ann.decide(proposal)
    assert hints == [True, True, False]
    assert [entry["status"] for entry in exported("R1001")["returns"]] == ["approved", "approved", "requested"]
    assert (sum(ADDRESS in text for text in ann.said("system")), refunded()) == (2, 0)


@pytest.mark.parametrize("doubt", [{"currency": "EUR"}, {"delivered_at": None, "placed_at": None}])
def test_another_currency_or_an_unknown_window_is_for_staff(ann, settings, doubt):
    settings.SUPPORT_APPROVE_RETURNS_UP_TO = 100
    Order.objects.filter(number="R1001").update(**doubt)
    assert send_back(ann).status == "requested"


def test_one_that_never_comes_back_is_reminded_once_and_then_frees_its_units(ann, boss):
    request = send_back(ann, 3)
    decide(boss, request, "approve")
    reminders = []
    for days in (10, 1, 10):
        let_days_pass(request, days)
        reminders.append(sum("A reminder" in text for text in ann.said("system")))
    assert (reminders, request.status) == ([0, 1, 1], "approved")
    let_days_pass(request, 1)
    assert (request.status, refunded()) == ("lapsed", 0)
    assert "has lapsed" in ann.turns[-1]["text"]
    assert {"label": "Did not come back", "value": "Jug\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}3"} in ann.cards[-1][
        "facts"
    ]
    assert send_back(ann, 3).status == "requested"


def test_it_counts_beside_the_inbox_until_it_is_decided(ann, boss):
    def alerted():
        return [alert["conversation"] for alert in boss.client.get("/admin/inbox/poll/").json()["alerts"]]

    request = send_back(ann)
    assert alerted() == [ann.id]
    decide(boss, request, "approve")
    assert alerted() == []


def test_an_exchange_counts_towards_an_agents_limit_unless_the_items_are_back(ann, settings):
    settings.SUPPORT_AGENT_REFUND_LIMIT = 30
    agent, swap = Staff("al"), {"sku": "JUG", "new_sku": "JUG"}
    ann.change("request_exchange", order_number="R1001", swaps=[swap, swap])
    request = Return.objects.get()
    assert "would come to $40.00, and your limit is $30.00" in decide(agent, request, "accept").text
    assert not Order.objects.filter(replaces="R1001")
    decide(agent, request, "received")
    assert Order.objects.get(replaces="R1001").lines.get().quantity == 2


def test_a_late_reminder_still_leaves_time_before_the_lapse(ann, boss):
    request = send_back(ann)
    decide(boss, request, "approve")
    let_days_pass(request, 60)
    assert request.status == "approved"


def test_one_with_a_tracking_number_goes_to_staff_instead_of_lapsing(ann, boss):
    request = send_back(ann)
    assert ann.propose("add_return_tracking", order_number="R1001", tracking_number="1Z999").status_code >= 400
    decide(boss, request, "approve")
    assert [button["tool"] for button in ann.cards[-1]["changes"]] == ["add_return_tracking"]
    ann.change("add_return_tracking", order_number="R1001", tracking_number=" 1Z999 ")
    assert request not in inbox.returns()
    let_days_pass(request, 30)
    let_days_pass(request, 30)
    assert (request.status, request.tracking_number, request in inbox.returns()) == ("approved", "1Z999", True)


@pytest.mark.parametrize("tag", ["Final-Sale", "Final Sale"])
def test_a_final_sale_is_named_and_only_staff_can_take_it_back(ann, tag):
    Product.objects.filter(pk="jug").update(tags=[tag])
    assert "Jug is a final sale" in ann.propose("request_return", order_number="R1001", skus=["JUG"]).text
    exception = ReturnAtAnyTime(order_number="R1001", skus=["JUG"])
    assert exception.check(Customer.objects.get(pk="ann"), actor=Actor.staff("sue")).sum_of("refund") == 20


def test_a_final_sale_does_not_hold_up_the_orders_other_items(ann):
    Product.objects.filter(pk="jug").update(tags=["final-sale"])
    Order.objects.get(number="R1001").lines.create(sku="LID", name="Lid", quantity=1, unit_price=Decimal(5))
    assert "final sale" in ann.propose("request_return", order_number="R1001", skus=["LID", "JUG"]).text
    assert ann.propose("request_return", order_number="R1001", skus=["LID"]).status_code == 201
    assert "Jug is a final sale" in ann.say("I want to return order R1001")


def test_the_cut_off_is_named_and_does_not_bind_staff(ann, settings):
    assert ann.propose("cancel_order", order_number="R1002").status_code == 201
    settings.SUPPORT_CHANGE_HOURS = 2
    assert "for 2 h after it is placed" in ann.propose("cancel_order", order_number="R1002").text
    assert "for 2 h after it is placed" in ann.say("change the address of order R1002")
    assert CancelOrder(order_number="R1002").check(Customer.objects.get(pk="ann"), actor=Actor.staff("sue"))


@pytest.mark.parametrize(("days", "is_late"), [(89, False), (91, True)])
def test_a_fault_has_a_longer_window(days, is_late):
    assert bool(why_too_late_for_a_fault(Order(delivered_at=days_ago(days)))) == is_late


def test_basic_mode_gives_the_dates_of_a_return_and_its_refund(ann, boss):
    request = send_back(ann)
    decide(boss, request, "approve")
    answer = ann.say("what is the status of my return for order R1001")
    assert "Approved on" in answer and "Send by" in answer and ADDRESS in answer
    decide(boss, request, "received")
    answer = ann.say("where is my refund for order R1001")
    assert "Received on" in answer and "A refund of $20.00 was recorded on" in answer


def test_one_whose_customer_cannot_be_reminded_goes_to_staff(ann, boss):
    request = send_back(ann)
    decide(boss, request, "approve")
    Conversation.objects.all().delete()
    let_days_pass(request, 30)
    let_days_pass(request, 30)
    assert (request.status, request in inbox.returns()) == ("approved", True)


def test_the_model_is_given_the_address_and_its_true_replies_are_posted(ann, model, settings):
    settings.SUPPORT_APPROVE_RETURNS_UP_TO = 40
    send_back(ann)
    ann.change("add_return_tracking", order_number="R1001", tracking_number="1Z999")
    for reply in (
        "Your return for order R1001 has been approved. You will be refunded once it arrives.",
        "I've added your tracking number to the return for order R1001.",
        "订单 R1001 的退货已批准，快递单号已更新。",
    ):
        model.will(Step(reply))
        assert ann.say("How does R1001 stand?") == reply
    assert ADDRESS in str(model.requests[0]["messages"])
    model.will(Step("Order R1001 has been refunded."), Step("Not yet."))
    assert ann.say("And the money?") == "Not yet."


def test_erasure_takes_the_tracking_number_and_the_order_still_opens(ann, boss, admin_client):
    request = send_back(ann)
    decide(boss, request, "approve")
    ann.change("add_return_tracking", order_number="R1001", tracking_number="1Z999")
    erase_customer(Customer.objects.get(pk="ann"))
    for page in (f"order/{request.order_id}", f"return/{request.pk}"):
        answer = admin_client.get(f"/admin/orders/{page}/change/")
        assert (answer.status_code, "1Z999" in answer.text) == (200, False)


def test_a_file_can_settle_an_approved_return_but_not_reopen_it(ann, boss):
    decide(boss, send_back(ann), "approve")
    record = exported("R1001")
    for said, stored in [("requested", "approved"), ("accepted", "accepted"), ("approved", "accepted")]:
        import_shop({"orders": [record | {"returns": [record["returns"][0] | {"status": said}]}]})
        assert [entry["status"] for entry in exported("R1001")["returns"]] == [stored]


@pytest.mark.parametrize(("message", "is_named"), [("return order 26", True), ("return 26 jugs", False)])
def test_a_short_number_names_an_order_only_after_the_word(ann, message, is_named):
    Order.objects.filter(number="R1001").update(number="26")
    Order.objects.filter(number="R1002").update(number="27", status="delivered")
    assert ("Which order" not in ann.say(f"I want to {message}")) == is_named


def exchange_for_a_jug_at(price, chat):
    Product.objects.get(pk="jug").variants.create(sku="JUG-2", price=Decimal(price), available=True)
    chat.change("request_exchange", order_number="R1001", swaps=[{"sku": "JUG", "new_sku": "JUG-2"}])
    return Return.objects.get(order__number="R1001")


@pytest.mark.parametrize(("price", "to_pay", "refund"), [(25, 5, 0), (20, 0, 0), (12, 0, 8)])
def test_a_settled_exchange_orders_the_new_item_and_moves_the_difference_once(ann, boss, price, to_pay, refund):
    request = exchange_for_a_jug_at(price, ann)
    decide(boss, request, "approve")
    assert not Order.objects.filter(replaces="R1001").exists()
    decide(boss, request, "received")
    decide(boss, request, "received")
    made = Order.objects.get(replaces="R1001")
    assert (made.status, made.total, made.lines.get().sku, made.lines.get().unit_price) == (
        "paid",
        to_pay,
        "JUG-2",
        price,
    )
    paid = Payment.objects.filter(kind="payment", order__number__startswith="R1001")
    assert (sum(entry.amount for entry in paid), refunded()) == (60 + to_pay, refund)
    assert made.number in ann.say("how is my exchange for order R1001 going?")


def test_a_difference_that_is_paid_already_is_not_asked_for_again(ann, boss):
    request = exchange_for_a_jug_at(25, ann)
    request.order.payments.create(kind="payment", amount=Decimal(5), method="visa")
    decide(boss, request, "settled")
    assert Order.objects.get(replaces="R1001").total == 0


def test_one_mail_about_several_steps_shows_the_return_as_it_stands_and_the_address_once(ann, boss, mailoutbox):
    request = send_back(ann)
    decide(boss, request, "approve")
    let_days_pass(request, 12)
    deliver_all()
    [mail] = [each for each in mailoutbox if each.to == ["ann@example.com"]]
    words, *cards = mail.body.split("Return · R1001")
    assert len(cards) == 1 and ADDRESS in words and ADDRESS not in cards[0]


@pytest.mark.parametrize(("limit", "is_decided_meanwhile", "mails"), [(0, False, 1), (0, True, 0), (20, False, 0)])
def test_staff_are_mailed_a_request_that_waits_for_them(
    ann, boss, settings, mailoutbox, limit, is_decided_meanwhile, mails
):
    settings.SUPPORT_STAFF_EMAILS, settings.SUPPORT_APPROVE_RETURNS_UP_TO = ["desk@example.com"], limit
    request = send_back(ann)
    if is_decided_meanwhile:
        decide(boss, request, "approve")
    deliver_all()
    bodies = [each.body for each in mailoutbox if each.to == ["desk@example.com"]]
    assert [f"/admin/orders/return/{request.pk}/change/" in body for body in bodies] == [True] * mails
