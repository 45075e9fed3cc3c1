"""Saying who wrote a mail, and what its sender is."""

import json
from uuid import uuid4

import pytest
from django.contrib.auth.models import Permission

from orders.models import Customer
from support_bot.channels.email.corrections import say_what_it_is
from support_bot.desk.set_aside import from_robots
from support_bot.models import ChannelMessage, Conversation, KnownSender
from support_bot.personal_data.conversations import export_conversations, export_set_aside
from support_bot.personal_data.erasure import erase_customer
from support_bot.personal_data.export import export_customer
from tests.helpers import Staff
from tests.support_bot.channels.email.letters import (  # noqa: F401
    LIN,
    by_mail,
    let_time_pass,
    letter,
    sent_to,
    text_of,
    write,
)

pytestmark = pytest.mark.usefixtures("by_mail")
SITE, ADA = "wordpress@shop.example", "ada@example.org"


def page_of(message):
    write(message)
    return f"/admin/senders/mail/{ChannelMessage.objects.get(external_id=message['Message-ID']).pk}/"


def reply(staff, conversation, text):
    posted = staff.client.post(f"/admin/inbox/{conversation.pk}/reply/", {"text": text, "client_id": uuid4()})
    assert posted.status_code == 200
    let_time_pass()


def test_staff_answer_the_customer_whom_a_colleague_forwards(boss):
    page = page_of(letter(f"A pest.\n\nFrom: {LIN}\n\nWhere is it?", sender="kai@shop.example", Subject="Fwd: Parcel"))
    conversation = Conversation.objects.get(customer="lin")
    entries = boss.client.get(f"/admin/inbox/{conversation.pk}/live/").json()["entries"]
    assert page in entries and f"Answers go to {LIN}" in entries

    reply(boss, conversation, "On its way.")

    (answer,) = sent_to(LIN)
    assert answer["Subject"] == "Re: Parcel" and "pest" not in text_of(answer) and not sent_to("kai@shop.example")


def test_remarks_in_a_colleagues_reply_reach_neither_the_model_nor_the_customer(boss, model):
    text = f"A pest.\n\nOn 2 March 2026 at 10:00, Lin <{LIN}> wrote:\n> Where is it?"
    write(letter(text, sender="kai@shop.example", Subject="Re: Parcel"))
    conversation = Conversation.objects.get(customer="lin")
    reply(boss, conversation, "On its way.")
    boss.act(conversation, "hand_back", seen_seq=99)

    write(letter("Which day?", Subject="Re: Parcel", In_Reply_To=sent_to(LIN)[0]["Message-ID"]))

    read = str(model.requests[-1]["messages"])
    assert "Where is it?" in read and "pest" not in read
    assert not any("pest" in text_of(answer) for answer in sent_to(LIN))


GMAIL = "---------- Forwarded message ---------"


@pytest.mark.parametrize(
    ("subject", "heading"),
    [
        ("Fwd: Parcel", f"{GMAIL}\nFrom: Lin <{LIN}>\nSubject: Parcel"),
        ("FW: Parcel", f"________________\nFrom: Lin [mailto:{LIN.upper()}]\nSubject: Parcel"),
        ("Parcel", f"Begin forwarded message:\n\n> From: {LIN}"),
        ("转发：包裹", f"发件人：林 <{LIN}>"),
        ("TR : Colis", f"De : Lin <{LIN}>\nObjet : Colis"),
        ("RV: Paquete", f"De: Lin <{LIN}>\nAsunto: Paquete"),
        ("転送: 荷物", f"差出人: 林 <{LIN}>"),
        ("Fwd: Parcel", f"{GMAIL}\nFrom: <mo@shop.example>\n\nA pest indeed.\n\n{GMAIL}\nFrom: Lin <{LIN}>"),
        ("Fwd: Parcel", f"Note: {LIN} is a pest.\n\n{GMAIL}\nFrom: Lin"),
        ("FW: Parcel", f"Can you help Lin ({LIN})? What a pest.\n\nFrom: Lin <{LIN}>\nSubject: Parcel"),
        ("FW: Parcel", f"Note: {LIN} is a pest.\n\n-----Original Message-----\nFrom: Lin\nSubject: Parcel"),
        ("Fwd: Parcel", f"On 2 March 2026 at 10:00, Lin <{LIN}> wrote:"),
        ("Fwd: Parcel", f"| 发件人 | 林<{LIN}> |"),
    ],
)
def test_a_colleagues_remarks_above_a_forward_reach_only_staff(boss, subject, heading):
    write(letter(f"A <b>pest.\n\n{heading}\n\nWhere is it?", sender="kai@shop.example", Subject=subject))

    conversation = Conversation.objects.get(customer="lin")
    assert "A &lt;b&gt;pest." in boss.client.get(f"/admin/inbox/{conversation.pk}/live/").json()["entries"]
    (exported,) = export_conversations(conversation.customer)
    assert "Where is it?" in exported["turns"][0]["text"] and "pest" not in str(exported)
    assert exported["channel_messages"][0]["base64"] is None


@pytest.mark.parametrize(
    "forwarded",
    [
        f"{GMAIL}\nFrom: <{SITE}>\n\nMessage: Where is it?\nEmail: {LIN}",
        f"From: Lin\nSubject: Parcel\n\nWhere is it?\n\nE-mail: {LIN}",
        f"From: Lin <{LIN}>\n\nWhere is it?\n\n{GMAIL}\nFrom: <{SITE}>\nTo: <{LIN}>\n\nIt has shipped.",
        f"From: <mo@shop.example>\nTo: <{LIN}>\n\nWhere is it? Here.\n\nFrom: Lin <{LIN}>\n\nHello",
    ],
)
def test_nothing_that_the_customer_wrote_or_was_sent_is_taken_for_a_remark(forwarded):
    write(letter(f"A pest.\n\n{forwarded}", sender="kai@shop.example", Subject="FW: Parcel"))
    text = Conversation.objects.get(customer="lin").turns.first().text
    assert "Where is it?" in text and "pest" not in text


@pytest.mark.parametrize("above", ["________________", "-----Original Message-----", "> Begin forwarded message:\n>"])
def test_a_forward_with_no_remarks_keeps_its_original_in_the_export(above):
    write(letter(f"{above}\nFrom: <{LIN}>\n\nHello", sender="kai@shop.example", Subject="FW: Parcel"))
    (exported,) = export_conversations(Customer.objects.get(pk="lin"))
    assert exported["channel_messages"][0]["base64"]


def test_remarks_stay_apart_from_an_address_that_sends_several_kinds_of_mail():
    KnownSender.objects.create(address="info@shop.example", kind=KnownSender.Kind.MIXED)
    write(letter(f"A pest.\n\n{GMAIL}\nFrom: <{LIN}>\n\nHello", sender="info@shop.example", Subject="Fwd: Parcel"))
    assert "pest" not in Conversation.objects.get(customer="lin").turns.first().text


@pytest.mark.parametrize("at_once", [True, False])
def test_a_forward_that_is_set_aside_is_exported_without_its_remarks(at_once):
    KnownSender.objects.create(address="kai@shop.example", kind=KnownSender.Kind.COLLEAGUE)
    text, marks = f"A pest.\n\n{GMAIL}\nFrom: <{LIN}>\n\nHello", "bulk" if at_once else None
    write(letter(text, sender="kai@shop.example", Subject="Fwd: Parcel", Precedence=marks))
    if not at_once:
        say_what_it_is("kai@shop.example", KnownSender.Kind.NOTICES)

    (exported,) = export_set_aside(Customer.objects.get(pk="lin"))
    assert exported["base64"] is None and "pest" not in str(exported)


def test_the_remarks_stay_apart_when_staff_say_whose_the_forward_is(boss):
    text = f"A pest, like {ADA}.\n\n{GMAIL}\nFrom: <{LIN}>\n\nWhere is it?"
    boss.client.post(page_of(letter(text, sender="kai@shop.example", Subject="Fwd: Parcel")), {"writer": LIN})
    assert "pest" not in Conversation.objects.get(customer="lin").turns.first().text


@pytest.mark.parametrize(("sender", "subject"), [(SITE, "Contact"), ("lin@work.example", "Fwd: Order")])
def test_a_forms_mail_and_a_customers_own_forward_stay_whole(sender, subject):
    write(letter(f"Please cancel.\nEmail: {LIN}", sender=sender, Subject=subject, Reply_To=LIN))
    assert "Please cancel." in Conversation.objects.get().turns.first().text


def test_staff_choose_among_the_people_named(boss):
    page = page_of(letter(f"From {ADA}, for {LIN}", sender=SITE))
    assert f'value="{ADA}"' in boss.client.get(page).text

    opened = boss.client.post(page, {"writer": "Ada@example.org"}).url

    conversation = Conversation.objects.get()
    assert opened.endswith(str(conversation.pk)) and conversation.waiting_since and not conversation.customer
    reply(boss, conversation, "Gladly.")
    assert len(sent_to(ADA)) == 1


def test_only_the_mail_moves_from_an_accounts_conversation(boss):
    page = page_of(letter("Hello", sender=SITE, Reply_To=LIN))
    reply(boss, Conversation.objects.get(), "Your thermos is at 4 Lin Road.")

    boss.client.post(page, {"writer": ADA})

    adas = Conversation.objects.get(address=ADA)
    assert not adas.customer and [turn.author for turn in adas.turns.all()] == ["customer"]
    assert Conversation.objects.get(customer="lin").turns.filter(author="staff").exists()


def test_no_answer_goes_to_a_forms_own_address(boss):
    write(letter("Ring me", sender=SITE))
    reply(boss, Conversation.objects.get(), "We will.")
    assert not sent_to(SITE) and "Say who wrote" in ChannelMessage.objects.get(status="failed").reason


@pytest.mark.parametrize("writer", ["", "not an address", "help@shop.example", "no-reply@x.example"])
def test_the_writer_must_be_someone_who_can_be_answered(boss, writer):
    page = page_of(letter(sender=SITE))
    assert 'role="alert"' in boss.client.post(page, {"writer": writer}).text
    assert Conversation.objects.get().address == SITE


def test_notices_leave_the_inbox_unless_staff_have_worked_on_them(boss):
    page = page_of(letter(sender=SITE, Reply_To=LIN))
    write(letter(sender=SITE, Reply_To="bo@example.org"))
    write(letter(sender=SITE, Reply_To=ADA))
    reply(boss, Conversation.objects.get(address=ADA), "Thank you.")

    assert boss.client.post(page, {"address": SITE, "kind": "notices"}).url == "/admin/inbox/"

    assert Conversation.objects.get().address == ADA and from_robots().count() == 2
    boss.client.post(page, {"writer": LIN})
    assert Conversation.objects.get(customer="lin").waiting_since and from_robots().count() == 1


def test_an_outside_form_that_was_taken_for_a_robot_can_be_named(boss):
    form = {"text": f"{ADA} wrote", "sender": "noreply@forms.example"}
    page = page_of(letter(**form))
    assert page in boss.client.get("/admin/set-aside/?robots").text
    boss.client.post(page, {"address": form["sender"], "kind": "form"})
    assert write(letter(**form), answered_at=ADA)


def test_what_was_said_can_be_changed_and_forgotten(boss):
    for kind in ("notices", "form"):
        boss.client.post("/admin/senders/", {"address": SITE.upper(), "kind": kind})
    assert KnownSender.objects.get(address=SITE).kind == "form" and SITE in boss.client.get("/admin/senders/").text
    boss.client.post("/admin/senders/", {"address": SITE, "forget": ""})
    refused = boss.client.post("/admin/senders/", {"address": "help@shop.example", "kind": "customer"})
    assert "neither" in refused.text and not KnownSender.objects.exists()


def test_reading_is_not_enough():
    reader = Staff("rita", group="")
    reader.user.user_permissions.add(Permission.objects.get(codename="view_channelmessage"))
    for page in (page_of(letter(sender=SITE)), "/admin/senders/"):
        assert reader.client.post(page, {"address": SITE, "kind": "form"}).status_code == 403


def test_it_is_exported_and_erased_with_the_customer():
    lin = Customer.objects.get(pk="lin")
    KnownSender.objects.create(address=LIN, kind="customer")
    write(letter(f"From {ADA}, for {LIN}", sender=SITE))
    assert json.loads(export_customer(lin))["known_senders"] == [{"address": LIN, "kind": "customer"}]
    erase_customer(lin)
    assert not KnownSender.objects.exists() and not Conversation.objects.exists()
