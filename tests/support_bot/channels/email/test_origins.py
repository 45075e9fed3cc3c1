"""Whose a mail is taken to be, and whether the assistant may answer it."""

import pytest
from django.contrib.auth.models import User
from django.core import mail

from orders.models import Customer
from support_bot.channels.email.channel import would_reach_a_program
from support_bot.channels.email.corrections import say_what_it_is
from support_bot.desk.set_aside import from_robots, to_look_at
from support_bot.models import ChannelMessage, Conversation, KnownSender, Turn
from tests.support_bot.channels.email.letters import LIN, letter, write

pytestmark = pytest.mark.usefixtures("by_mail")
HELP, SITE, ADA = "help@shop.example", "wordpress@shop.example", "ada@example.org"
GROUP = {"Precedence": "list", "List_ID": "<help.shop.example>", "List_Unsubscribe": "<mailto:stop@shop.example>"}
POST = f"<https://groups.example/post>, <mailto:{HELP}>"
FORWARD = f"Yours?\n\n---- Weitergeleitete Nachricht ----\nVon: Lin <{LIN}>\nAn: <kai@shop.example>\n\nWhere is it?"


def answered():
    return [address for each in mail.outbox if "auto-replied" in each.extra_headers.values() for address in each.to]


def waiting():
    return sorted(Conversation.objects.exclude(waiting_since=None).values_list("address", flat=True))


@pytest.mark.parametrize(
    "headers",
    [
        GROUP,
        {"List_Post": POST, "Reply_To": HELP},
        GROUP | {"sender": f"'Lin' via Help <{HELP}>", "X_Original_From": f"Lin <{LIN}>", "Reply_To": HELP},
        GROUP | {"sender": f"Lin via Help <{HELP}>", "X_MailFrom": LIN},
        GROUP | {"List_ID": "<team.shop.example>", "List_Post": "<mailto:team@lists.shop.example>"},
    ],
)
def test_a_customer_who_writes_through_the_shops_list_is_answered(headers):
    write(letter(**headers))
    assert (answered(), Conversation.objects.get().customer_id) == ([LIN], "lin")


@pytest.mark.parametrize(
    "headers",
    [
        GROUP | {"Auto_Submitted": "auto-replied"},
        GROUP | {"sender": "no-reply@news.example"},
        {
            "sender": "bot@forge.example",
            "Auto_Submitted": "auto-generated",
            "List_ID": "<repo.forge.example>",
            "List_Post": "<mailto:reply+1@forge.example>",
            "To": HELP,
        },
        {"sender": "kai@shop.example", "Auto_Submitted": "auto-replied", "text": f"I am away. Ask {ADA}."},
        {"sender": HELP, "Reply_To": LIN, "X_Support_Id": "0" * 32},
    ],
)
def test_a_robot_stays_one_on_a_list_or_at_the_shop(headers):
    write(letter(**headers))
    assert from_robots().count() == 1 and not Conversation.objects.exists()


@pytest.mark.parametrize(
    ("headers", "filed_under"),
    [
        ({"X_Auto_Response_Suppress": "DR, OOF, AutoReply"}, LIN),
        ({"List_ID": "<tea.club.example>", "List_Post": "<mailto:tea@club.example>", "Cc": "tea@club.example"}, LIN),
        (GROUP | {"Precedence": "bulk"}, LIN),
        ({"Reply_To": SITE}, LIN),
        ({"sender": HELP, "Reply_To": LIN}, LIN),
        ({"sender": "Orders <orders@platform.example>", "Reply_To": LIN, "Subject": "New order A2025"}, LIN),
        ({"sender": "noreply@platform.example", "Reply_To": LIN, "List_Unsubscribe": "<mailto:x@y.example>"}, LIN),
        ({"sender": "owner@gmail.com", "Reply_To": "ada@gmail.com"}, "ada@gmail.com"),
        (GROUP | {"sender": "mailer@platform.example", "Reply_To": LIN}, LIN),
        (GROUP | {"sender": HELP, "Reply_To": LIN, "X_Original_Sender": SITE}, LIN),
        ({"sender": "noreply@mail.shop.example", "Reply_To": LIN, "Auto_Submitted": "auto-generated"}, LIN),
        ({"sender": SITE, "text": "邮箱Ada@Example.org。[cid:image1.png@01D.AB] https://x.example/a@2x.png"}, ADA),
        ({"sender": SITE, "text": f"From {ADA}, a gift for {LIN}"}, SITE),
        ({"sender": HELP, "text": "Ring me on 555 0100"}, HELP),
        ({"sender": "kai@shop.example", "Subject": "WG: Parcel", "text": FORWARD}, LIN),
        ({"sender": "kai@shop.example", "To": LIN, "Cc": HELP}, LIN),
    ],
)
def test_in_doubt_it_waits_for_staff_under_the_one_person_whom_it_names(headers, filed_under):
    write(letter(**headers))
    assert (answered(), waiting()) == ([], [filed_under])
    assert not Turn.objects.filter(author="assistant").exists()


def test_a_member_of_staff_is_a_colleague_at_any_domain():
    User.objects.create(username="kai", email="Kai@gmail.com", is_staff=True)
    forward = letter("See this.", sender="kai@gmail.com")
    forward.add_attachment(letter("Where is it?"))
    write(forward)
    assert (answered(), waiting()) == ([], [LIN])


def test_a_forms_mails_never_share_a_conversation():
    for text in ("Ring me", "Ring me too"):
        write(letter(text, sender=SITE, Subject="Contact form"))
    assert waiting() == [SITE, SITE]


def test_the_customers_reply_to_a_colleagues_copy_joins_it():
    copy = letter(sender="kai@shop.example", To=LIN, Cc=HELP)
    write(copy)
    write(letter("Thanks", In_Reply_To=copy["Message-ID"]))
    assert (answered(), Conversation.objects.get().turns.count()) == ([], 2)


@pytest.mark.parametrize("domain", ["gmail.com", "qq.com", "163.com", "gmx.de"])
def test_a_shop_shares_a_providers_domain_with_its_customers(settings, domain):
    settings.DEFAULT_FROM_EMAIL, settings.SUPPORT_PUBLIC_URL = f"shop@{domain}", "https://support.shop.example"
    write(letter(sender=f"ada@{domain}"))
    write(letter(sender=SITE, Reply_To=LIN))
    assert (answered(), waiting()) == ([f"ada@{domain}"], [LIN])


def test_many_customers_show_that_a_domain_is_open_to_all():
    Customer.objects.bulk_create(Customer(pk=f"c{n}", email=f"c{n}@shop.example") for n in range(10))
    write(letter(sender="new@shop.example"))
    assert answered() == ["new@shop.example"]


@pytest.mark.parametrize(
    ("kind", "headers", "expected"),
    [
        ("form", {"Reply_To": ADA, "Auto_Submitted": "auto-generated"}, ([ADA], [], 0)),
        ("form", {"text": f"Email: {ADA}"}, ([ADA], [], 0)),
        ("form", {"text": f"Email: {ADA}\nTell {LIN}"}, ([], [SITE], 0)),
        ("form", {"Reply_To": ADA, "Auto_Submitted": "auto-replied"}, ([], [], 0)),
        ("notices", {"Reply_To": LIN}, ([], [], 1)),
        ("mixed", {"Reply_To": LIN}, ([], [LIN], 0)),
        ("colleague", {"text": FORWARD}, ([], [LIN], 0)),
        ("customer", {"text": f"Tell {LIN}"}, ([SITE], [], 0)),
    ],
)
def test_what_staff_have_said_of_a_sender_holds(kind, headers, expected):
    KnownSender.objects.create(address=SITE, kind=kind)
    write(letter(sender=SITE, **headers))
    assert (answered(), waiting(), from_robots().count()) == expected


def test_those_who_were_copied_are_remembered():
    write(letter(To=f"{HELP}, {ADA}", Cc=f"{LIN}, Bo <BO@example.org>, {ADA}"))
    assert ChannelMessage.objects.get(status="received").details["cc"] == [ADA, "bo@example.org"]


@pytest.mark.parametrize(
    ("subject", "turn"),
    [
        ("Cancel order D8006", "Cancel order D8006\n\nPlease."),
        ("Re: Cancel order D8006", "Re: Cancel order D8006\n\nPlease."),
        ("D8006: My lamp", "D8006: My lamp\n\nPlease."),
        ("Cancel: My lamp", "Cancel: My lamp\n\nPlease."),
        ("STOP: My lamp", "STOP: My lamp\n\nPlease."),
        ("取消：My lamp", "取消：My lamp\n\nPlease."),
        ("Antw: Re: My lamp", "Antw: Re: My lamp\n\nPlease."),
        ("RE: [External] my lamp", "Please."),
    ],
)
def test_a_replys_subject_is_read_if_it_is_new(subject, turn):
    ours = write(letter(Subject="My lamp"))
    write(letter("Please.", Subject=subject, In_Reply_To=ours["Message-ID"]))
    assert Conversation.objects.get().turns.filter(author="customer").last().text == turn
    assert answered() == [LIN, LIN]


@pytest.mark.parametrize("label", ["Automatische Antwort", "Réponse automatique ", "自動応答"])
def test_an_unmarked_auto_reply_is_left_to_staff(label):
    ours = write(letter(Subject="My lamp"))
    write(letter("Back on Monday.", Subject=f"{label}: {ours['Subject']}"))
    assert (answered(), waiting()) == ([LIN], [LIN])


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("From: MAILER-DAEMON <>", "failed"),
        ("From: <>", "failed"),
        ("From: post_master@sms.example", "failed"),
        ("From: relay@sms.example\nReturn-Path: <>", "failed"),
        ("From: ada@example.org", "sent"),
    ],
)
def test_a_bounce_in_plain_text_marks_the_answer(head, status):
    ours = write(letter())
    write(f"{head}\nSubject: Returned\n\n550 no such user\n\nMessage-ID: {ours['Message-ID']}\n".encode())
    assert ChannelMessage.objects.get(address=LIN, first_seq__gt=1).status == status


def test_a_list_with_no_list_post_is_known_by_its_name():
    write(letter(To="info@shop.example", List_ID="<info.shop.example>", Precedence="list"))
    assert answered() == [LIN]


@pytest.mark.parametrize(
    "headers",
    [
        {"To": HELP, "List_Post": "<mailto:tea@groups.example>"},
        {
            "To": "tea@groups.example",
            "sender": "lin=e.com@groups.example",
            "Reply_To": f"tea@groups.example, {LIN}",
        },
    ],
)
def test_a_group_at_another_domain_waits_for_staff(headers):
    write(letter(List_ID="<tea.groups.example>", Precedence="list", **headers))
    assert (answered(), waiting()) == ([], [LIN])


@pytest.mark.parametrize("sender", ["www-data@srv1.host.example", "noreply@forms.example"])
def test_a_form_at_another_domain_with_no_reply_to_waits_under_each_person(sender):
    for address in (ADA, LIN):
        write(letter(f"Name: Someone\nE-mail:\n{address}\nIt broke.", sender=sender, Subject="Contact form"))
    assert (answered(), waiting()) == ([], [ADA, LIN])


def test_a_company_that_gives_its_own_address_is_no_form():
    write(letter("Questions: care@carrier.example", sender="noreply@mail.carrier.example"))
    assert from_robots().count() == 1


def test_a_platforms_notice_in_the_shops_name_is_not_answered_to_the_buyer(settings):
    write(letter("New order", sender=f"{settings.SUPPORT_SHOP_NAME} <store+1@platform.example>", Reply_To=LIN))
    assert (answered(), waiting()) == ([], [LIN])


def test_a_form_at_another_domain_is_answered_once_staff_have_said_so():
    KnownSender.objects.create(address="mailer@platform.example", kind="form")
    write(letter(sender="mailer@platform.example", Reply_To=LIN))
    assert (answered(), waiting()) == ([LIN], [])


@pytest.mark.parametrize("mark", [{"Precedence": "list"}, {"List_Unsubscribe": "<mailto:stop@relay.example>"}])
@pytest.mark.parametrize(("sender", "counted"), [(LIN, 1), ("bo@firm.example", 1), ("no-reply@brand.example", 0)])
def test_a_persons_mail_with_a_newsletters_marks_is_counted(sender, counted, mark):
    write(letter(sender=sender, **mark))
    write(letter(sender=sender, Auto_Submitted="auto-replied"))
    assert (answered(), to_look_at().count()) == ([], counted)


@pytest.mark.parametrize(("sender", "counted"), [(LIN, 1), ("ada@gmail.com", 1), ("alerts@brand.example", 0)])
def test_a_programs_mark_is_doubted_only_on_mail_from_a_persons_address(sender, counted):
    write(letter(sender=sender, Auto_Submitted="auto-generated"))
    assert (answered(), to_look_at().count()) == ([], counted)


def test_a_newsletter_is_counted_until_staff_say_what_its_sender_is():
    news = {"sender": "news@brand.example", "List_ID": "<news.brand.example>"}
    write(letter(**news))
    write(letter(sender="bo@firm.example", Precedence="list"))
    say_what_it_is("news@brand.example", KnownSender.Kind.NOTICES)
    write(letter(**news))
    assert (to_look_at().get().address, from_robots().count()) == ("bo@firm.example", 2)


def test_staffs_answer_to_a_web_server_is_not_sent():
    write(letter("Ring me", sender="www-data@srv1.host.example"))
    assert would_reach_a_program(ChannelMessage.objects.get())
