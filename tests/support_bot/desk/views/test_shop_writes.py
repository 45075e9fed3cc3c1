import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management.sql import emit_post_migrate_signal
from django.utils import timezone

from orders import shops as connectors
from orders.models import Return, ShopWrite
from orders.shops.base import ShopUnavailable
from orders.writes import sending
from support_bot.chat.proposals import expire_proposals
from support_bot.models import Conversation, Proposal
from support_bot.personal_data.conversations import erase
from tests.helpers import Staff, deliver_all
from tests.samples import AUSTIN, order
from tests.shops.writable import WritableShop
from tests.standin import Step

PAGE = "/admin/requests/"


@pytest.fixture
def live(shop, monkeypatch):
    live = WritableShop([order("L100"), order("L200", "delivered")])
    live.changes = frozenset({"cancel_order", "refund", "request_return", "accept_return"})
    live.link_to = lambda shop_id: f"https://shop.example/orders/{shop_id}"
    monkeypatch.setattr(connectors, "CONNECTORS", {live.name: live})
    live.sync()
    return live


def cancel(chat):
    action = chat.decide(chat.propose("cancel_order", order_number="L100"))
    deliver_all()
    return action


def act(staff, act, **fields):
    answer = staff.client.post(f"{PAGE}{ShopWrite.objects.last().pk}/", {"act": act} | fields, follow=True)
    deliver_all()
    return answer


def last_said(chat):
    return chat.said("system")[-1]


def test_a_confirmed_change_is_under_way_until_the_shop_has_it(live, chat, settings):
    settings.SUPPORT_AUTO_REFUND_UP_TO = 500
    action = chat.decide(chat.propose("cancel_order", order_number="L100"))
    assert (action["status"], chat.cards[-1]["status"]["label"]) == ("applying", "Under way")

    Proposal.objects.update(expires_at=timezone.now() - timedelta(1))
    expire_proposals()
    assert [chat.decide(action, again)["status"] for again in ("confirm", "decline")] == ["applying"] * 2
    assert (ShopWrite.objects.count(), chat.said("system")) == (1, [])

    deliver_all()
    assert chat.actions[0]["status"] == "done"
    assert [card["status"]["code"] for card in chat.cards if card["kind"] == "order"] == ["cancelled"]
    assert chat.said("system") == [
        "Order L100 is cancelled.\nYour refund of CN¥211.00 for order L100 is under way.",
        "CN¥211.00 for order L100 is refunded to Alipay.",
    ]


def test_an_order_that_shipped_meanwhile_is_refused_with_the_reason(live, chat):
    live.orders["L100"]["status"] = "shipped"
    cancel(chat)
    assert chat.actions[0]["status"] == "refused"
    assert last_said(chat).startswith("Nothing was changed. Order L100 has already shipped.")
    assert chat.cards[-2]["status"]["code"] == "shipped"


def test_a_supervisor_approves_a_large_refund_once(live, chat, boss, mailoutbox):
    agent = Staff("al")
    cancel(chat)
    assert "is being reviewed" in last_said(chat)
    assert {"label": "Refund", "value": "CN¥211.00 · Being reviewed"} in chat.cards[-2]["facts"]
    assert [mail.to for mail in mailoutbox if PAGE in mail.body] == [["sue@shop.example"]]
    page = boss.client.get(PAGE).text
    for part in ("https://shop.example/orders/L100", chat.id, "Approve and refund CN¥211.00", '"count">1<'):
        assert part in page

    assert 'name="act"' not in agent.client.get(PAGE).text
    assert {act(agent, each, reason="No").status_code for each in ("approve", "done", "decline", "again")} == {403}
    assert boss.client.get(f"{PAGE}{ShopWrite.objects.last().pk}/?act=approve").status_code == 405
    assert live.refunds("L100") == []

    act(boss, "approve")
    assert "dealt with already" in act(boss, "approve").text
    assert live.refunds("L100") == ["211.00"]
    assert last_said(chat) == "CN¥211.00 for order L100 is refunded to Alipay."
    assert (mailoutbox[-1].to, last_said(chat) in mailoutbox[-1].body) == (["lin@example.com"], True)


def test_declining_needs_a_reason_which_the_customer_reads(live, chat, boss):
    cancel(chat)
    assert "Say why" in act(boss, "decline", reason=" ").text
    act(boss, "decline", reason="It was charged back.")
    assert last_said(chat).endswith("will not be made.\nNote from the shop: It was charged back.")
    assert (chat.actions[0]["status"], live.refunds("L100")) == ("done", [])


def test_an_agent_records_a_refund_that_was_paid_by_hand(live, chat):
    live.can_refund = False
    cancel(chat)
    assert last_said(chat).endswith("for order L100 by hand.")
    act(Staff("al"), "done")
    assert last_said(chat) == "The shop has refunded CN¥211.00 for order L100."


@pytest.mark.parametrize(("decision", "status"), [("done", "done"), ("decline", "refused")])
def test_a_request_is_not_done_until_staff_say_so(live, chat, model, mailoutbox, decision, status):
    agent = Staff("al")
    model.will_call("change_order_address", order_number="L100", address=AUSTIN)
    chat.say("Send L100 to Austin")
    assert "only staff can make this change" in json.dumps(model.requests[-1]["messages"])
    assert "a request for staff" in chat.cards[-1]["hint"]
    assert chat.decide(chat.actions[0])["status"] == "with_staff"
    deliver_all()
    assert [mail.to for mail in mailoutbox if PAGE in mail.body] == [["al@shop.example"]]
    assert "Try again" not in agent.client.get(PAGE).text

    model.will(*[Step("The address of order L100 has been changed.")] * 2)
    assert "with staff, who have not made the change yet" in chat.say("Is it done?")

    act(agent, decision, reason="We do not ship there.")
    assert (chat.actions[0]["status"], live.sent) == (status, [])


def test_a_person_finishes_what_the_shop_never_answered(live, chat, boss, monkeypatch):
    monkeypatch.setattr(sending, "GIVE_UP_AFTER", timedelta(0))
    live.faults["read"] = [ShopUnavailable("timed out")]
    cancel(chat)
    assert (chat.actions[0]["status"], "a person will finish it" in last_said(chat)) == ("with_staff", True)
    assert "timed out" in boss.client.get(PAGE).text
    act(boss, "again")
    assert (chat.actions[0]["status"], live.sent) == ("done", ["cancel_order"])
    assert [turn for turn in chat.turns if turn["text"]][-1]["is_answer"]


def test_a_refund_that_awaits_approval_is_not_refunded_whatever_was_refunded_before(live, chat, model):
    live.refund("L100", "11.00")
    live.sync()
    cancel(chat)
    truth = "Order L100 is cancelled, and your refund is being reviewed."
    model.will(Step("Order L100 has been refunded."), Step(truth))
    assert chat.say("Where is my money?") == truth
    assert "CN¥200.00 for order L100 is being reviewed" in json.dumps(
        model.requests[-1]["messages"][-1], ensure_ascii=False
    )


def test_a_write_outlives_its_conversation(live, chat, boss):
    chat.decide(chat.propose("cancel_order", order_number="L100"))
    erase(Conversation.objects.all())
    deliver_all()
    assert chat.id not in boss.client.get(PAGE).text
    act(boss, "approve")
    assert live.refunds("L100") == ["211.00"]


def test_a_decision_on_a_return_is_told_when_the_shop_has_it(live, chat, boss):
    chat.decide(chat.propose("request_return", order_number="L200", skus=["white"]))
    deliver_all()
    address = f"/admin/orders/return/{Return.objects.get().pk}/change/"
    page = boss.client.post(address, {"decision": "accept"}, follow=True).text
    assert "does not have the decision yet" in page and 'value="accept"' not in page
    assert "is requested" in last_said(chat)

    deliver_all()
    assert chat.said("system")[-2:] == [
        "Your return for order L200 is accepted.\nYour refund of CN¥199.00 for order L200 is under way.",
        "CN¥199.00 for order L200 is refunded to Alipay.",
    ]


def test_the_page_is_for_those_with_the_permission_and_is_offered_only_with_a_shop(boss):
    assert PAGE not in boss.client.get("/admin/").text
    assert Staff("nobody", group="").client.get(PAGE).status_code == 403


def test_an_upgrade_grants_its_new_permissions_and_restores_none_that_were_taken_away(db):
    supervisors = Group.objects.get(name="Supervisor").permissions
    supervisors.remove(Permission.objects.get(codename="view_dashboard"))
    Permission.objects.get(codename="approve_refund").delete()
    emit_post_migrate_signal(0, False, "default")
    assert [supervisors.filter(codename=name).exists() for name in ("approve_refund", "view_dashboard")] == [
        True,
        False,
    ]
