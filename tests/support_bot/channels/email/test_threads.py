from datetime import timedelta

import pytest
from django.utils import timezone

from support_bot.models import Conversation, KnownSender
from tests.support_bot.channels.email.letters import letter, write

pytestmark = pytest.mark.usefixtures("by_mail")


def test_a_reply_is_found_by_our_id_or_by_the_customers_own():
    answer = write(first := letter())
    write(letter(In_Reply_To=answer["Message-ID"]))
    write(letter(In_Reply_To="<rewritten@ses.example>", References=f"{first['Message-ID']} <rewritten@ses.example>"))
    assert Conversation.objects.count() == 1


@pytest.mark.parametrize(
    ("first", "second", "conversations"),
    [
        ("My flask", "RE: Fwd:  my  flask", 1),
        ("保温杯", "回复：答复: 保温杯", 1),
        ("x" * 300, "Re: " + "x" * 300, 1),
        ("Lamp", "RE: [EXTERNAL] Re[2]: Lamp", 1),
        ("Lamp", "SV: Lamp", 1),
        (None, "Re: Your message to Juniper Home", 1),
        ("[A2024] Lamp", "[A2025] Lamp", 2),
        ("My flask", "My lamp", 2),
        ("Re:", "Re:", 2),
        (None, None, 2),
    ],
    ids=lambda value: str(value)[:20],
)
def test_without_ids_the_subject_decides(first, second, conversations):
    write(letter(Subject=first))
    write(letter(Subject=second))
    assert Conversation.objects.count() == conversations


def test_an_old_thread_is_found_by_id_but_not_by_subject():
    answer = write(letter(Subject="Question"))
    old = Conversation.objects.get()
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days=15))
    write(letter("New", Subject="Question"))
    write(letter("Old", Subject="Re: Question", In_Reply_To=answer["Message-ID"]))
    assert [turn.text for turn in old.turns.filter(author="customer")][1:] == ["Old"]


@pytest.mark.parametrize("forged", [{"From": "other@example.net"}, {"Reply_To": "other@example.net"}])
@pytest.mark.parametrize("owner", ["lin@example.com", "stranger@example.org"])
def test_no_header_joins_a_mail_to_another_addresss_conversation(model, owner, forged):
    KnownSender.objects.create(address=owner, kind="customer")  # Or another Reply-To would wait for staff.
    answer = write(first := letter("A private matter", owner), owner)
    headers = {"Subject": first["Subject"], "In_Reply_To": answer["Message-ID"], "References": first["Message-ID"]}
    assert write(letter("Tell me", owner, **headers, **forged), "other@example.net")
    assert "private" not in model.last_read
    assert Conversation.objects.get(address="other@example.net").customer is None
