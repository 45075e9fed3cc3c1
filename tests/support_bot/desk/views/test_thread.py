import re
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse
from django.utils import timezone

from orders.models import Order
from support_bot.cards.parts import table_card
from support_bot.desk.views import transcript
from support_bot.desk.views.urls import thread_urls
from support_bot.models import Conversation, SavedReply, Tag, Turn
from support_bot.ops.sweeper import sweep
from tests.helpers import Staff, deliver_all
from tests.support_bot.desk.test_order_actions import Desk


@pytest.fixture
def ann(chat):
    ann = Staff("ann")
    chat.post("handoff")
    ann.act(chat, "take_over")
    return ann


def pane(staff, chat):
    return staff.screen(chat).json()


def row():
    return Conversation.objects.get()


def leave_idle():
    Conversation.objects.update(updated_at=timezone.now() - timedelta(minutes=16))
    sweep()


def test_the_old_address_leads_to_the_inbox(chat, ann):
    assert ann.client.get(f"{ann.QUEUE}{chat.id}/change/").url == f"/admin/inbox/?open={chat.id}"


@pytest.mark.parametrize("second", ["take_over", "close", "hand_back"])
def test_an_act_from_a_stale_screen_does_nothing(chat, ann, second):
    seen = pane(ann, chat)["seen"]
    assert ann.act(chat, "hand_back", **seen).status_code == 200
    assert ann.act(chat, second, **seen).status_code == 409
    assert row().mode == "assistant"


def test_a_transfer_is_noted_for_staff_and_requeued_if_the_colleague_is_away(chat, ann):
    bob, gone, outsider = Staff("bob"), Staff("gone"), Staff("outsider", group="")
    gone.user.is_active = False
    gone.user.save()
    controls, turns = pane(ann, chat)["controls"], chat.turns
    assert [f">{name}<" in controls for name in ("bob", "gone", "outsider")] == [True, False, False]
    for colleague in (gone.user.pk, outsider.user.pk, ann.user.pk, 10**30, ""):
        assert ann.act(chat, "transfer", colleague=colleague).status_code == 409

    ann.act(chat, "transfer", colleague=bob.user.pk)

    assert (row().assignee, pane(bob, chat)["unread"], chat.turns) == (bob.user, True, turns)
    assert "bob" in row().notes.get().text
    assert ann.act(chat, "transfer", colleague=bob.user.pk).status_code == 409
    leave_idle()
    assert row().waiting_since


def test_a_snooze_is_not_requeued_and_ends_at_its_time_or_when_the_customer_writes(chat, ann):
    ann.act(chat, "snooze", preset="tomorrow")
    assert timezone.localtime(row().snoozed_until).hour == 9
    Conversation.objects.update(unread=1)
    leave_idle()
    assert (row().assignee, bool(row().snoozed_until)) == (ann.user, True)
    Conversation.objects.update(snoozed_until=timezone.now(), unread=0)
    sweep()
    assert (row().assignee, row().snoozed_until, row().unread) == (ann.user, None, 1)

    day = timezone.localdate() + timedelta(2)
    ann.act(chat, "snooze", until=f"{day}T14:30")
    assert row().snoozed_until == datetime.fromisoformat(f"{day}T14:30+08:00")
    chat.send("Any news?")
    assert (row().snoozed_until, row().unread) == (None, 1)
    assert ann.act(chat, "snooze", preset="hour", seen_seq=1).status_code == 409


@pytest.mark.parametrize("until", ["", "soon", "2020-01-01T09:00", "9999-12-31T23:59", "0001-01-01T00:00"])
def test_a_snooze_needs_a_sensible_time(chat, ann, until):
    assert ann.act(chat, "snooze", until=until).json()["detail"]
    assert not row().snoozed_until


def test_tags_and_the_flag_change_the_version(chat, ann):
    Conversation.objects.update(flagged=True)
    versions = [pane(ann, chat)["version"]]
    for act, tag in [("tag", "<b>VIP"), ("tag", "Late"), ("untag", "Late"), ("clear_flag", "")]:
        ann.act(chat, act, tag=tag)
        versions.append(pane(ann, chat)["version"])
        assert versions[-1] != versions[-2]
    ann.user.groups.get().permissions.remove(Permission.objects.get(codename="add_tag"))
    assert [ann.act(chat, "tag", tag=tag).status_code for tag in ("<b>vip", "New", " ")] == [200, 409, 400]
    assert (Tag.objects.count(), row().tags.get().name, row().flagged) == (2, "<b>VIP", False)
    assert "<b>" not in pane(ann, chat)["controls"]


def test_a_saved_reply_is_filled_from_the_order_in_question(chat, ann):
    def offered():
        return ann.client.get(f"{ann.INBOX}{chat.id}/replies/").json()["replies"][0]["text"]

    ann.user.username = "ann@shop.example"
    ann.user.save()
    SavedReply.objects.create(title="Parcel", text="{agent_name}: {order_number} {tracking_number}")
    assert offered() == "ann: {order_number} {tracking_number}"
    chat.send("订单a2024到哪了")
    assert offered() == "ann: A2024 YT7700123456"
    chat.send("Is B2025 mine? I mean A2025")
    assert offered() == "ann: A2025 {tracking_number}"
    assert "{tracking_number}" in ann.act(chat, "reply", text=offered()).json()["detail"]
    assert chat.said("staff") == []


def test_a_saved_reply_is_filled_from_a_chosen_order_of_this_customer_only(chat, ann):
    def offered(order):
        return ann.client.get(f"{ann.INBOX}{chat.id}/replies/", {"order": order}).json()

    SavedReply.objects.create(title="Parcel", text="{order_number} {tracking_number}")
    chat.send("I mean A2025")
    assert offered("A2024")["replies"][0]["text"] == "A2024 YT7700123456"
    assert offered("B2025") == {"detail": "This customer has no order B2025."}
    own = Order.objects.filter(customer="lin").values_list("number", flat=True)
    assert {each["number"] for each in offered("")["orders"]} == set(own)
    ann.user.groups.get().permissions.remove(Permission.objects.get(codename="view_order"))
    assert (offered("")["orders"], list(offered("A2024"))) == ([], ["detail"])


@pytest.mark.parametrize(
    ("model", "field", "others"), [(Tag, "name", {}), (SavedReply, "title", {"text": "Hello"})], ids=["tag", "reply"]
)
def test_a_form_opened_earlier_does_not_overwrite_a_newer_edit(boss, model, field, others):
    page = f"/admin/support_bot/{model._meta.model_name}/{model.objects.create(**{field: 'Old'}, **others).pk}/change/"
    opened = others | {"seen": re.search(r'name="seen" value="(.+?)"', boss.client.get(page).text)[1]}
    boss.client.post(page, opened | {field: "First"})
    assert "changed since you opened it" in boss.client.post(page, opened | {field: "Second"}).text
    assert str(model.objects.get()) == "First"


def test_an_unknown_placeholder_is_refused_when_saving(boss):
    def save(text):
        return boss.client.post("/admin/support_bot/savedreply/add/", {"title": "Hello", "text": text})

    assert "no placeholder {customer_name.upper}" in save("Hi {customer_name.upper}").text
    save("Hi {customer_name}")
    assert SavedReply.objects.get().text == "Hi {customer_name}"


def test_a_proposal_has_one_card_which_shows_how_it_stands(chat, boss):
    proposal = chat.propose("cancel_order", order_number="A2025", reason="Wrong size")
    assert "Waiting for the customer" in pane(boss, chat)["entries"]
    chat.decide(proposal, "decline")
    entries = pane(boss, chat)["entries"]
    assert ("Waiting for" in entries, entries.count("desk-card")) == (False, 1)


def test_a_refund_reads_as_its_open_card_and_its_outcome(chat, boss):
    Desk(boss, chat).make("refund", order_number="A2024", amount="12.50", reason="Dented")
    card, outcome = pane(boss, chat)["entries"].split('class="entry ')[1:]
    assert all(part in card for part in ("sue ·", 'class="desk-card" open', "12.50"))
    assert "is making a change" not in card
    assert "A refund for order A2024 is recorded" in outcome


def test_only_staff_are_told_who_took_over_handed_back_and_closed(chat, ann, boss, mailoutbox):
    boss.user.first_name = "Sue Park"
    boss.user.save()
    ann.act(chat, "reply", text="One moment")
    ann.act(chat, "hand_back")
    boss.act(chat, "close")
    said = re.findall(r'<small>([\w ]+) ·[^<]+</small>\s*<div class="said">(.+?)<', pane(ann, chat)["entries"])
    assert [name for name, _text in said] == ["Notice", "ann", "ann", "ann", "Sue Park"]
    assert "Sue Park" not in str(chat.turns)
    deliver_all()
    assert "One moment" in mailoutbox[-1].body
    assert "closed" not in mailoutbox[-1].body


def test_earlier_messages_come_a_page_at_a_time(chat, ann, monkeypatch):
    monkeypatch.setattr(transcript, "TURNS_ON_A_PAGE", 2)
    for text in ("Second last", "Very last"):
        chat.send(text)
    older = ann.client.get(f"{ann.INBOX}{chat.id}/live/", {"before": pane(ann, chat)["earlier"]}).json()
    assert ("has joined" in older["entries"], "Second last" in older["entries"], older["earlier"]) == (
        True,
        False,
        None,
    )


@pytest.mark.parametrize(("kind", "is_numbers"), [("numbers", True), ("false_claim", False)])
def test_each_kind_of_flag_has_its_own_wording(chat, ann, kind, is_numbers):
    Turn.objects.update(flag="A9999", flag_kind=kind)
    assert ("Found in no tool result" in pane(ann, chat)["entries"]) == is_numbers


def test_staff_see_every_part_of_a_card_and_it_stays_text(ann, chat):
    item = {"name": "Mug", "options": "", "quantity": 2, "price": "$10.00", "unit_price": "$5.00"}
    card = table_card("Points", [{"Month": "May", "Points": "<i>7"}]) | {
        "items": [item],
        "facts": [{"label": "Total", "value": "$10.00", "is_total": True}],
        "hint": "Spend them soon.",
        "links": [{"label": "Run", "url": "javascript:run()"}, {"label": "Tiers", "url": "https://shop.example/t"}],
    }
    row().add_turn("assistant", card=card)

    shown = pane(ann, chat)["entries"]

    for part in ("Month: May · Points: &lt;i&gt;7", "Spend them soon.", "2 × $5.00", "<strong>$10.00</strong>"):
        assert part in shown
    assert 'href="https://shop.example/t"' in shown and "javascript:" not in shown


def test_someone_who_may_only_read_can_use_no_route_that_acts(chat):
    chat.post("handoff")
    reader = Staff("rob", group="")
    reader.user.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert reader.screen(chat).status_code == 200
    for route in {url.name for url in thread_urls} - {"live", "file"}:
        assert reader.client.post(reverse(f"thread:{route}", args=[chat.id])).status_code == 403, route
