"""Conversations that came by e-mail, at the desk."""

import re
from datetime import timedelta
from email.message import EmailMessage
from email.utils import make_msgid

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone
from django.utils.html import strip_tags

from orders.models import Customer
from support_bot.channels.email.inbound import take_in
from support_bot.channels.sending import collect_answers, report_failure
from support_bot.desk.outcomes import review
from support_bot.models import ChannelMessage, Conversation, Mode
from tests.helpers import Staff, deliver_all, work
from tests.standin import Step
from tests.support_bot.desk.views.test_inbox import INBOX, listed, waiting

SET_ASIDE = "/admin/set-aside/"
UNREADABLE = b"To: shop@example.com\r\n\r\n<b>From nobody</b>"


def mail(sender="", *, html="", **headers):
    message = EmailMessage()
    message["From"], message["Message-ID"] = sender or Customer.objects.get(pk="lin").email, make_msgid(domain="x.test")
    for name, value in ({"Subject": "My <i>parcel</i>"} | headers).items():
        message[name] = value
    message.set_content(html or "Where is order A2024?", subtype="html" if html else "plain")
    take_in(message.as_bytes())
    return ChannelMessage.objects.latest("pk")


def drafted(sender=""):
    received = mail(sender)
    work()
    collect_answers()
    return received.conversation.channel_messages.get(status="draft")


def decide(staff, draft, act, **fields):
    response = staff.act(draft.conversation, act, message=draft.pk, **fields)
    deliver_all()
    return response


def test_the_inbox_says_where_a_conversation_came_from_and_where_answers_go(boss):
    by_mail, chat = mail("mei@post.example").conversation, waiting("omar", "Hello")
    screen = boss.screen(by_mail).json()
    for words in ("E-mail", "mei@post.example", "Unproven sender", "My &lt;i&gt;parcel"):
        assert words in screen["controls"]
    assert screen["destination"] == "E-mail to mei@post.example"
    screen = boss.screen(chat).json()
    assert "Web chat" in screen["controls"]
    assert "Unproven" not in screen["controls"]
    assert not screen["destination"]

    assert "<b>mei@post.example</b>" in boss.client.get(INBOX, {"view": "all"}).text
    assert listed(boss, q="MEI@post") == boss.queue(channel="email") == [str(by_mail.pk)]
    assert boss.queue(channel="web") == [chat.id]


@pytest.mark.parametrize("subject", ["Lamp", "Lamp" + " and shade" * 20])
@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_a_subject_is_shown_once_and_a_visitor_by_their_address(boss, subject, language):
    boss.client.cookies["django_language"] = language
    screen = boss.screen(mail("mei@post.example", Subject=subject).conversation).json()
    thread, rows = screen["controls"] + screen["entries"], boss.client.get(INBOX, {"view": "all"}).text

    for shown in (thread, strip_tags(re.search('(?s)<ul id="rows".*?</ul>', rows)[0])):
        assert shown.count("Lamp") == shown.count("Where is order A2024?") == shown.count("mei@post.example") == 1
    assert "<h2>mei@post.example</h2>" in thread


@pytest.mark.parametrize("status", ["sent", "draft", "discarded", "held", "failed"])
def test_an_answer_that_has_not_gone_out_resolves_nothing(shop, model, status):
    model.will_call("list_orders")
    ChannelMessage.objects.filter(pk=drafted().pk).update(status=status)
    outcomes = review(timezone.now() - timedelta(1), timezone.now())["outcomes"]
    assert outcomes == {{"sent": "too_recent", "draft": "staff"}.get(status, "unanswered"): 1}


def test_a_drafts_proposal_does_not_wait_for_the_customer_yet(boss, model):
    model.will_call("cancel_order", order_number="A2025")
    draft = drafted()
    assert "Waiting for the customer" not in boss.screen(draft.conversation).json()["entries"]
    decide(boss, draft, "send_draft")
    assert "Waiting for the customer" in boss.screen(draft.conversation).json()["entries"]


def test_the_list_tells_a_held_message_from_one_that_was_not_delivered(boss):
    ChannelMessage.objects.filter(pk=drafted().pk).update(status="held")
    Conversation.objects.update(flagged=True)

    rows = boss.client.get(INBOX, {"view": "flagged"}).text
    assert "Held until the customer writes" in rows and "Not delivered" not in rows


def test_a_conversation_opens_after_its_channel_is_uninstalled(boss, chat):
    chat.say("Hello")
    Conversation.objects.update(channel="pigeon", address="loft 7")
    assert boss.screen(chat).json()["destination"] == "pigeon to loft 7"


def test_a_draft_waits_in_the_queue_in_its_turn(boss):
    chat, draft = waiting("omar", "Hello"), drafted()
    assert listed(boss) == [chat.id, str(draft.conversation_id)]
    yesterday = timezone.now() - timedelta(days=1)
    ChannelMessage.objects.update(created_at=yesterday)

    assert listed(boss) == [str(draft.conversation_id), chat.id]
    assert boss.client.get(INBOX).context["views"][0][1] == {"count": 2, "clock": yesterday}
    assert set(boss.queue(queue="waiting")) == set(listed(boss))


def test_the_idle_poll_sees_a_draft_come_and_go(boss):
    def poll(version=""):
        return boss.client.get(f"{INBOX}poll/", {"view": "waiting", "version": version})

    mail()
    work()
    version = poll().json()["version"]
    collect_answers()
    news = poll(version).json()
    assert [alert["title"] for alert in news["alerts"]] == ["A draft is ready to send"]
    assert "Draft to send" in news["list"]
    assert "Where is order A2024?" in news["list"]
    assert poll(news["version"]).status_code == 204
    decide(boss, ChannelMessage.objects.get(status="draft"), "send_draft")
    assert not poll(news["version"]).json()["alerts"]


def test_one_click_sends_a_draft_once_and_the_assistant_carries_on(boss, mailoutbox):
    draft = drafted()
    assert "Draft, not sent yet" in boss.screen(draft.conversation).json()["entries"]
    assert [decide(boss, draft, "send_draft").status_code for _ in range(2)] == [200, 200]
    assert decide(Staff("ann"), draft, "discard_draft").status_code == 409

    assert [each.to for each in mailoutbox] == [[draft.address]]
    assert Conversation.objects.get().mode == Mode.ASSISTANT
    assert "unsent" not in boss.screen(draft.conversation).json()["entries"]


def test_an_edit_starts_from_the_draft_and_is_what_goes(boss, model, mailoutbox):
    model.will(Step("It left **today** </textarea>"))
    draft = drafted()
    entries = boss.screen(draft.conversation).json()["entries"]
    assert re.search("<textarea.*?>(.*?)</textarea>", entries)[1] == "It left today &lt;/textarea&gt;"
    assert decide(boss, draft, "send_edited", text=" ").status_code == 400
    decide(boss, draft, "send_edited", text="It leaves tomorrow.")

    for shown in (mailoutbox[-1].body, boss.screen(draft.conversation).json()["entries"]):
        assert "It leaves tomorrow." in shown
        assert "today" not in shown


def test_a_draft_that_leaves_the_editor_unchanged_is_still_the_assistants(boss, model):
    model.will(Step("> It left **today**.\n\n[Shipping](/help/shipping)"))
    draft = drafted()
    words = re.search("(?s)<textarea.*?>(.*?)</textarea>", boss.screen(draft.conversation).json()["entries"])[1]
    assert words == "It left today.\n\nShipping ( http://127.0.0.1:8000/help/shipping )"

    assert decide(boss, draft, "send_edited", text=words).status_code == 200
    assert draft.turns().exclude(text="").get().author == "assistant"


def test_an_edit_can_withdraw_the_proposal(boss, model, mailoutbox):
    model.will(Step(calls=[("cancel_order", {"order_number": "A2025", "reason": "x"})]), Step("Please confirm."))
    draft = drafted()
    assert "Send without the proposal" in boss.screen(draft.conversation).json()["entries"]
    decide(boss, draft, "send_without_proposal", text="We cannot cancel.")

    [sent] = mailoutbox
    assert "We cannot cancel." in sent.body
    assert not re.search("A2025|/confirm/", sent.body)
    assert draft.proposals().get().status == "withdrawn"


def test_the_idle_poll_sees_an_answer_come_back(boss):
    decide(boss, draft := drafted(), "send_draft")
    version = boss.client.get(f"{INBOX}poll/").json()["version"]
    report_failure(draft, "No such user")
    news = boss.client.get(f"{INBOX}poll/", {"version": version}).json()
    assert [alert["title"] for alert in news["alerts"]] == ["An answer has not reached the customer"]
    assert listed(boss) == [str(draft.conversation_id)]


def test_a_discarded_draft_is_shown_as_unsent_and_leaves_the_queue(boss, mailoutbox):
    draft = drafted()
    decide(boss, draft, "discard_draft")
    entries = boss.screen(draft.conversation).json()["entries"]
    assert "Discarded" in entries
    assert "unsent" in entries
    assert not mailoutbox
    assert not listed(boss)


def test_a_draft_is_sent_only_from_its_conversation_by_someone_who_may_answer(boss, mailoutbox):
    draft, other, reader = drafted(), waiting("omar", "Hello"), Staff("rita", group="")
    reader.user.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert "send_draft" not in reader.screen(draft.conversation).json()["entries"]
    assert decide(reader, draft, "send_draft").status_code == 403
    for message in (draft.pk, "", 10**30):
        assert boss.act(other, "send_draft", message=message).status_code == 409
    assert ChannelMessage.objects.get(pk=draft.pk).status == "draft"


def test_each_step_of_a_delivery_changes_the_screen(boss):
    draft = drafted()
    steps = {
        "To be sent": lambda: boss.act(draft.conversation, "send_draft", message=draft.pk),
        "Sent": deliver_all,
        "No such &lt;user&gt;": lambda: report_failure(draft, "No such <user>"),
    }
    for words, step in steps.items():
        before = boss.screen(draft.conversation).json()
        step()
        after = boss.screen(draft.conversation).json()
        assert after["version"] != before["version"]
        assert words in after["entries"]
    assert "Not delivered" in boss.client.get(INBOX, {"view": "flagged"}).text


def test_the_original_is_sandboxed_and_downloads_as_it_came(boss):
    received = mail(html='<p>Hello</p><img src="http://127.0.0.1/pixel"><script>alert(1)</script>')
    address = f"/admin/originals/{received.pk}/"
    assert address in boss.screen(received.conversation).json()["entries"]
    assert "My &lt;i&gt;parcel" in boss.client.get(address).text

    body = boss.client.get(f"{address}body/")
    assert "<p>Hello</p>" in body.text
    assert not re.search("pixel|alert", body.text)
    assert re.match(r"sandbox (?!.*allow-scripts).*default-src 'none'", body["Content-Security-Policy"])
    file = boss.client.get(f"{address}download/")
    assert b"<script>" in file.content
    assert file["Content-Disposition"].startswith("attachment")

    received.original.storage.delete(received.original.name)
    assert boss.client.get(address).status_code == 404


@pytest.mark.parametrize("route", ["", "body/", "download/"])
def test_an_original_needs_the_permission_of_the_place_where_it_is_listed(shop, route):
    messages, reader = {"view_conversation": mail(), "view_channelmessage": mail(Precedence="bulk")}, Staff("rita", "")
    for permission, allowed in messages.items():
        reader.user.user_permissions.set(Permission.objects.filter(codename=permission))
        for message in messages.values():
            response = reader.client.get(f"/admin/originals/{message.pk}/{route}")
            assert response.status_code == (200 if message == allowed else 403)


def test_unreadable_mail_is_counted_and_robots_are_kept_apart(shop):
    agent = Staff("ann")
    assert SET_ASIDE not in agent.client.get(INBOX).text
    robot = mail("no-reply@brand.example", Precedence="bulk")
    take_in(UNREADABLE)
    unreadable = ChannelMessage.objects.latest("pk")

    assert re.search(r"Set aside</span> <b >1<", agent.client.get(INBOX).text)
    assert list(agent.client.get(SET_ASIDE).context["page"]) == [unreadable]
    assert list(agent.client.get(SET_ASIDE, {"robots": "", "page": "x"}).context["page"]) == [robot]
    assert "&lt;b&gt;From nobody" in agent.client.get(f"/admin/originals/{unreadable.pk}/body/").text


def test_dismissing_deletes_only_what_was_set_aside_and_named(boss):
    received, named, other = mail(), mail(Precedence="bulk"), mail(Precedence="bulk")
    reader = Staff("rita", group="")
    assert reader.client.get(SET_ASIDE).status_code == 403
    reader.user.user_permissions.add(Permission.objects.get(codename="view_channelmessage"))
    assert reader.client.post(f"{SET_ASIDE}dismiss/", {"message": other.pk}).status_code == 403

    boss.client.post(f"{SET_ASIDE}dismiss/", {"message": [received.pk, named.pk, "x", "9" * 30]})
    assert set(ChannelMessage.objects.all()) == {received, other}
    assert not named.original.storage.exists(named.original.name)
