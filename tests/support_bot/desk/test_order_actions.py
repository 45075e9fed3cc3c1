import uuid
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from orders import shops as connectors
from orders.models import Customer, HistoryEntry, Order, Payment, Return
from support_bot.models import Proposal
from support_bot.tools.registry import TOOLS
from tests.helpers import Staff, deliver_all
from tests.samples import AUSTIN, order
from tests.shops.writable import WritableShop

LONG_AGO = timezone.now() - timedelta(400)


class Desk:
    """One member of staff with one conversation open."""

    def __init__(self, staff, chat):
        self.staff, self.client, self.base = staff, staff.client, f"/admin/inbox/{chat.id}/customer"

    def post(self, route, body):
        return self.client.post(f"{self.base}/{route}/", body, content_type="application/json")

    def terms(self, tool, **arguments):
        return self.post("terms", {"tool": tool, "input": arguments})

    def agree(self, tool, *, apply_now=True, **arguments):
        seen = self.terms(tool, **arguments).json()["seen"]
        return {"tool": tool, "input": arguments, "seen": seen, "client_id": uuid.uuid4(), "apply_now": apply_now}

    def make(self, tool, **arguments):
        answer = self.post("make", self.agree(tool, **arguments))
        assert answer.status_code == 200, answer.text
        return answer.json()


@pytest.fixture
def desk(chat, settings):
    settings.SUPPORT_AGENT_REFUND_LIMIT = 200
    return Desk(Staff("al"), chat)


@pytest.fixture
def live(shop, monkeypatch):
    live = WritableShop([order("L100"), order("L200", "delivered", delivered_at=LONG_AGO.isoformat())])
    live.changes |= {"request_return", "accept_return"}
    live.link_to = lambda shop_id: f"https://shop.example/orders/{shop_id}"
    monkeypatch.setattr(connectors, "CONNECTORS", {live.name: live})
    live.sync()
    return live


@pytest.fixture(params=["local", "connected"])
def late(request, shop):
    """The number of an order that was delivered long ago, in each kind of shop."""
    if request.param == "connected":
        request.getfixturevalue("live")
        return "L200"
    Order.objects.filter(number="A2023").update(delivered_at=LONG_AGO)
    return "A2023"


def refund(number, amount):
    return {"tool": "refund", "order_number": number, "amount": amount, "reason": "Dented"}


def refunded():
    deliver_all()
    return [entry.amount for entry in Payment.objects.filter(kind="refund").order_by("pk")]


def accept(staff):
    path = f"/admin/orders/return/{Return.objects.get().pk}/change/"
    return staff.client.post(path, {"decision": "accept", "refund": "199"})


def test_a_refund_is_made_once_under_the_agents_name_and_the_customer_is_told(desk, chat, late):
    agreed = desk.agree(**refund(late, 15.5))
    assert desk.post("make", agreed).json() == desk.post("make", agreed).json()
    assert refunded() == [Decimal("15.50")]
    assert [entry.actor for entry in HistoryEntry.objects.filter(change="refund")] == ["staff:al"]
    assert (chat.actions[0]["status"], late in chat.said("system")[-1]) == ("done", True)


def test_a_customer_who_has_left_is_mailed_the_outcome(desk, chat, mailoutbox):
    desk.make(**refund("A2023", 5))
    deliver_all()
    assert "A refund for order A2023 is recorded." in mailoutbox[-1].body


def test_the_limit_counts_all_of_an_orders_refunds_and_a_supervisor_has_none(desk, chat, boss, late):
    desk.make(**refund(late, 150))
    assert refunded() == [150]
    assert "your limit is CN¥200.00" in desk.terms(**refund(late, "50.01")).json()["detail"]
    desk.make(**refund(late, 50))
    assert refunded() == [150, 50]
    Desk(boss, chat).make(**refund(late, 11))
    assert refunded() == [150, 50, 11]
    assert "Nothing is left" in Desk(boss, chat).terms(**refund(late, 1)).json()["detail"]


def test_the_limit_covers_a_cancellation_but_not_a_payment_that_only_moves(desk):
    assert "your limit" in desk.terms("cancel_order", order_number="A2025").json()["detail"]
    assert desk.make("change_order_payment", order_number="A2025", payment_method="card")["status"] == "done"


def test_a_late_return_is_staffs_alone_and_accepting_it_counts_towards_the_limit(desk, chat, boss, late):
    assert "have passed" in chat.propose("request_return", order_number=late, skus=["white"]).text
    card = desk.make("request_return", order_number=late, skus=["white"], apply_now=False)
    assert not Return.objects.exists()
    chat.decide(card)
    deliver_all()
    desk.make(**refund(late, 2))
    assert refunded() == [2]
    assert "your limit" in accept(desk.staff).text
    assert Return.objects.get().status == "requested"


def test_an_agent_accepts_a_return_within_the_limit(desk, late):
    desk.make("request_return", order_number=late, skus=["white"])
    deliver_all()
    accept(desk.staff)
    assert refunded() == [199]
    assert "your limit" in desk.terms(**refund(late, 2)).json()["detail"]


def test_a_card_is_confirmed_on_the_senders_authority(desk, chat, late):
    card = desk.make(**refund(late, 20), apply_now=False)
    assert refunded() == []
    chat.decide(card)
    assert (refunded(), HistoryEntry.objects.get(change="refund").actor) == ([20], "staff:al")


@pytest.mark.parametrize("since", ["limit", "deactivated", "deleted"])
def test_a_card_lapses_with_the_senders_authority(desk, chat, settings, since):
    card, user = desk.make(**refund("A2023", 20), apply_now=False), desk.staff.user
    if since == "limit":
        settings.SUPPORT_AGENT_REFUND_LIMIT = 19
    user.is_active = since != "deactivated"
    user.delete() if since == "deleted" else user.save()
    assert (chat.decide(card)["status"], refunded()) == ("refused", [])


def test_a_refund_is_out_of_reach_of_customers_and_models(chat):
    assert "does not offer" in chat.propose(**refund("A2023", 5)).text
    assert "does not offer" in chat.client.get("/api/v1/forms?tool=refund&order_number=A2023").text
    assert "refund" not in TOOLS


def test_a_connected_shop_gets_the_change_and_nothing_is_written_here_first(desk, live, settings):
    settings.SUPPORT_AGENT_REFUND_LIMIT = 211
    assert desk.make("cancel_order", order_number="L100")["status"] == "applying"
    assert Order.objects.get(number="L100").status == "paid"
    assert (refunded(), live.sent) == ([211], ["cancel_order", "refund"])
    assert "https://shop.example/orders/L100" in desk.client.get(f"{desk.base}/orders/").text


def test_a_refund_that_waits_to_be_paid_by_hand_counts_already(desk, chat, live):
    live.can_refund = False
    desk.make(**refund("L200", 195))
    assert (refunded(), chat.actions[0]["status"]) == ([], "with_staff")
    assert "your limit" in desk.terms(**refund("L200", 6)).json()["detail"]


def test_terms_that_changed_since_they_were_seen_are_refused(desk, chat):
    agreed = desk.agree("change_default_address", address=AUSTIN)
    Customer.objects.filter(pk="lin").update(address=AUSTIN | {"line1": "1 Other Road"})
    assert "Review it again" in desk.post("make", agreed).json()["detail"]
    assert not chat.turns


def test_nothing_is_made_while_a_colleague_has_the_conversation_or_without_the_permission(desk, chat, boss):
    agreed = desk.agree(**refund("A2023", 5))
    chat.send("It is dented")
    assert boss.act(chat, "take_over").status_code == 200
    assert "sue has this conversation" in desk.post("make", agreed).json()["detail"]
    desk.staff.user.groups.clear()
    desk.staff.user.user_permissions.set(Permission.objects.filter(codename__in=["view_conversation", "view_order"]))
    assert desk.post("make", agreed).status_code == 403
    assert "data-change" not in desk.client.get(f"{desk.base}/orders/").text
    assert not Proposal.objects.exists()


def test_bad_input_is_refused_with_its_cause(desk):
    for changed, cause in [
        ({"amount": 0}, "amount"),
        ({"amount": "NaN"}, "amount"),
        ({"amount": "1e400"}, "amount"),
        ({"amount": "1.005"}, "decimal places"),
        ({"amount": 212}, "is more than"),
        ({"reason": " "}, "reason"),
        ({"reason": "a\0"}, "NUL"),
        ({"order_number": "B2025"}, "no order B2025"),
        ({"tool": "give_away"}, "does not offer"),
    ]:
        assert cause in desk.terms(**refund("A2023", 5) | changed).json()["detail"]
    assert {desk.post("terms", body).status_code for body in ("{", "[" * 5000, "[]")} == {400}
    assert desk.client.get(f"{desk.base}/orders/?page=0").status_code == 400


def test_the_order_under_discussion_comes_first_and_older_ones_can_be_reached(desk, chat):
    for number in range(7):
        Order.objects.create(number=f"N{number}", customer_id="lin", status="unpaid", currency="CNY", total=1)
    chat.send("订单#a2023的杯子坏了, unlike B2025")
    pages = [desk.client.get(f"{desk.base}/orders/?page={page}").context["orders"] for page in (1, 2)]
    numbers = [row.order.number for page in pages for row in page.rows]
    assert (numbers[0], len(numbers), len(set(numbers)), pages[1].older) == ("A2023", 10, 10, None)


def test_a_message_that_names_two_orders_singles_out_neither(desk, chat):
    chat.send("A2023 or A2024?")
    assert not any(row.is_discussed for row in desk.client.get(f"{desk.base}/orders/").context["orders"].rows)


def test_the_pane_links_to_returns_that_wait(desk, chat):
    chat.change("request_return", order_number="A2023", skus=["white"])
    pane = desk.client.get(f"{Staff.INBOX}{chat.id}/live/").json()["orders"]
    assert f"/admin/orders/return/{Return.objects.get().pk}/change/" in pane
