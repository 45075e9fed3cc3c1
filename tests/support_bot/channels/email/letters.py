"""Writing to the shop by e-mail, and reading what comes back."""

import uuid
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest
from django.core import mail

from support_bot.channels.email.inbound import take_in
from support_bot.channels.sending import collect_answers
from tests.helpers import deliver_all, work

KEY = "k" * 40
LIN = "lin@example.com"


@pytest.fixture
def by_mail(shop, model, settings):
    settings.DEFAULT_FROM_EMAIL = "help@shop.example"
    settings.SUPPORT_INBOUND_MAIL_KEY, settings.SUPPORT_MAIL_REPLIES = KEY, "send"


def letter(text="Hello", sender=LIN, **headers):
    """A header that is given as None is left out."""
    message = EmailMessage()
    usual = {"From": sender, "Subject": uuid.uuid4().hex, "Message_ID": f"<{uuid.uuid4().hex}@example.com>"}
    for name, value in (usual | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(text)
    return message


def sent_to(address=LIN):
    """As they went over the wire."""
    sent = [each.message().as_bytes() for each in mail.outbox if each.to == [address]]
    return [message_from_bytes(raw, policy=policy.default) for raw in sent]


def let_time_pass():
    work()
    collect_answers()
    deliver_all()


def write(message, answered_at=LIN):
    """Returns the last mail that the address has been sent."""
    take_in(bytes(message))
    let_time_pass()
    return next(reversed(sent_to(answered_at)), None)


def text_of(message, kind="plain"):
    return message.get_body([kind]).get_content()


def bounce_of(message):
    head = "From: MAILER-DAEMON@mx.example\nContent-Type: multipart/report; report-type=delivery-status; boundary=b\n\n"
    report = "Final-Recipient: rfc822; lin@example.com\nAction: failed\nDiagnostic-Code: smtp; 550 No such user\n"
    parts = f"--b\nContent-Type: message/delivery-status\n\n{report}\n--b\nContent-Type: message/rfc822\n\n"
    return (head + parts).encode() + bytes(message) + b"\n--b--\n"
