"""What WeChat posts. It waits only five seconds, so the request just stores the post, and the worker reads it."""

import json
from contextlib import suppress

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders import outbox
from orders.errors import Refused
from orders.models import Delivery
from support_bot.channels.base import CHANNELS, Incoming
from support_bot.channels.receiving import id_for, receive, set_aside
from support_bot.channels.sending import release_held
from support_bot.channels.wechat import client
from support_bot.channels.wechat.outgoing import latest_from, note, sends_left
from support_bot.channels.wechat.safe_mode import Fields

BACKOFF_SECONDS = [1, 4, 15, 60, 300, 900]
# The customer's later messages wait behind a photo, so it is soon given up.
PHOTO_RETRIES = 3
SENDS_AFTER_AN_EVENT = {"subscribe": 3, "SCAN": 3, "CLICK": 3, "user_enter_tempsession": 2}


def take_in(post: Fields) -> None:
    kind, openid = post.get("MsgType"), post.get("FromUserName", "")
    if kind == "event" and post.get("Event") not in SENDS_AFTER_AN_EVENT:
        return
    if not (kind and 0 < len(openid) <= 200 and id_of(post)):
        raise Refused(_("The message lacks its sender, kind or ID."))
    sender = id_for("wechat", openid)
    with suppress(IntegrityError), transaction.atomic():  # WeChat repeats a post that it thinks was lost.
        if connection.vendor == "postgresql":
            # A row that committed after a later one would be read beside it, and could start a second conversation.
            connection.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [sender.int % 2**63])
        Delivery.objects.create(
            message_id=id_for("wechat", openid, id_of(post)),
            kind=FROM_WECHAT.name,
            subject=str(sender),
            body=json.dumps(post, ensure_ascii=False),
        )


def id_of(post: Fields) -> str:
    if post["MsgType"] == "event":
        return f"{post['Event']} {post.get('CreateTime')}"
    return post.get("MsgId", "")


def handle(delivery: Delivery) -> None:
    if not delivery.body:
        return
    post: Fields = json.loads(delivery.body)
    opener = latest_from(post["FromUserName"])
    conversation = opener.conversation if opener else None
    if post["MsgType"] != "event":
        # A note in another language would turn the conversation to that language.
        with translation.override(conversation.language if conversation else "zh-hans"):
            incoming = incoming_of(post, may_retry=delivery.attempts < PHOTO_RETRIES)
        receive(CHANNELS["wechat"], incoming)
    elif opener and conversation:
        # These sends lapse within a minute. WeChat itself says when they have.
        note(opener, sends_left=max(sends_left(opener), SENDS_AFTER_AN_EVENT[post["Event"]]))
        with transaction.atomic():
            release_held(conversation.lock())
    forget_words(delivery)


def give_up(delivery: Delivery, reason: str) -> None:
    post: Fields = json.loads(delivery.body)
    incoming = Incoming(id=id_of(post), sender=post["FromUserName"], text="", original=delivery.body.encode())
    set_aside(CHANNELS["wechat"], incoming, reason)
    forget_words(delivery)


def forget_words(delivery: Delivery) -> None:
    """The row stays, so that a repeat is known. Erasing the conversation would not find the words in it."""
    Delivery.objects.filter(pk=delivery.pk).update(body="")


def incoming_of(post: Fields, *, may_retry: bool) -> Incoming:
    text, files = "", []
    if post["MsgType"] != "image":
        text = words_of(post)
    else:
        try:
            files = [SimpleUploadedFile("photo.jpg", client.download(post.get("MediaId", "")))]
        except outbox.NotDelivered as error:
            if may_retry and not error.final:
                raise
            text = _("[A photo that could not be fetched from WeChat]")
    return Incoming(id=id_of(post), sender=post["FromUserName"], text=text, files=files)


def words_of(post: Fields) -> str:
    def joined(*names: str) -> str:
        return " ".join(filter(None, map(post.get, names)))

    match post["MsgType"]:
        case "text":
            return post.get("Content", "")
        case "voice":
            return post.get("Recognition") or _("[A voice message, which cannot be played here]")
        case "video" | "shortvideo":
            return _("[A video, which cannot be played here]")
        case "location":
            return _("[A location: %(place)s]") % {"place": joined("Label", "Location_X", "Location_Y")}
        case "link" | "miniprogrampage":
            return _("[A shared page: %(page)s]") % {"page": joined("Title", "Url", "PagePath")}
        case _:
            return _("[A message of a kind that cannot be shown here]")


FROM_WECHAT = outbox.register(
    outbox.Kind(
        "from wechat", gettext_lazy("Message from WeChat"), handle, BACKOFF_SECONDS, in_order=True, on_given_up=give_up
    )
)
