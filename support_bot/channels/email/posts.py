"""The mail inside a provider's inbound webhook. Anymail knows each provider's fields."""

from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import Message
from hashlib import sha256
from urllib.parse import parse_qsl

from anymail.exceptions import AnymailConfigurationError
from anymail.webhooks.mailgun import MailgunInboundWebhookView
from anymail.webhooks.postmark import PostmarkInboundWebhookView
from anymail.webhooks.sendgrid import SendGridInboundWebhookView
from django.core.files.uploadedfile import SimpleUploadedFile

from orders.common.errors import Refused
from support_bot.channels.email import mime

# Only their parsers are used. The route has checked our own key, so theirs are never looked at.
PROVIDERS = {
    # Mailgun posts the raw mail only to an address that ends in "mime".
    "mailgun-mime": MailgunInboundWebhookView(webhook_signing_key="unused"),
    "postmark": PostmarkInboundWebhookView(webhook_secret="unused"),
    "sendgrid": SendGridInboundWebhookView(webhook_secret="unused"),
}
AS_IT_CAME = policy.SMTP.clone(refold_source="none")


class Field(str):
    """Encodes back to the bytes that were posted, since a raw mail need not be UTF-8."""

    def encode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> bytes:
        return super().encode(encoding, errors)


@dataclass
class Post:
    """What Anymail reads of a request. Django's own refuses a body or a field over 2.5 MB, which one photo is."""

    content_type: str
    body: bytes
    POST: dict[str, Field] = field(default_factory=dict)
    FILES: dict[str, SimpleUploadedFile] = field(default_factory=dict)


def mails_in(provider: str, content_type: str, body: bytes) -> list[bytes]:
    try:
        return [raw_of(event.message, body) for event in PROVIDERS[provider].parse_events(post_of(content_type, body))]
    except AnymailConfigurationError as error:
        raise Refused(str(error)) from error


def post_of(content_type: str, body: bytes) -> Post:
    post = Post(content_type.partition(";")[0], body)
    if post.content_type == "application/x-www-form-urlencoded":
        post.POST = {name: Field(value) for name, value in parse_qsl(body.decode(), True, errors="surrogateescape")}
    elif post.content_type == "multipart/form-data":
        for part in mime.children(message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)):
            name, content = str(part.get_param("name", header="Content-Disposition")), mime.content_of(part)
            file_name = part.get_filename()
            if file_name:
                post.FILES[name] = SimpleUploadedFile(file_name, content, part.get_content_type())
            else:
                post.POST[name] = Field(content.decode(errors="surrogateescape"))
    return post


def raw_of(message: Message, body: bytes) -> bytes:
    # A mail that was put together from fields would get random boundaries, and look new each time it is posted.
    digest = sha256(body).hexdigest()[:40]
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart" and not part.get_boundary():
            part.set_boundary(f"{number}-{digest}")
    # A provider tells of the empty return path, which marks a robot, beside the mail.
    is_robot = getattr(message, "envelope_sender", None) in ("", "<>")
    return (b"Return-Path: <>\r\n" if is_robot else b"") + message.as_bytes(policy=AS_IT_CAME)
