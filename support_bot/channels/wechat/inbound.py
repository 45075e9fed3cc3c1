"""What WeChat posts. It waits only five seconds, so the request just stores the post, and the worker reads it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders import outbox
from orders.common.database import lock_key
from orders.common.errors import Refused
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
STAND_INS_FOR_A_STICKER = {
    "【收到不支持的消息类型，暂无法显示】",
    "[收到不支持的消息类型，暂无法显示]",
    "[Unsupported Message]",
}


def take_in(post: Fields) -> None:
    kind, openid = post.get("MsgType"), post.get("FromUserName", "")
    if kind == "event" and post.get("Event") not in SENDS_AFTER_AN_EVENT:
        return
    if not (kind and 0 < len(openid) <= 200 and id_of(post)):
        raise Refused(_("The message lacks its sender, kind or ID."))
    sender = id_for("wechat", openid)
    with suppress(IntegrityError), transaction.atomic():  # WeChat repeats a post that it thinks was lost.
        # A row that committed after a later one would be read beside it, and not in its turn.
        lock_key(id_for(FROM_WECHAT.name, openid))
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
        with translation.override(conversation.language if conversation else CHANNELS["wechat"].language):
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


def forget_waiting(openids: Iterable[str]) -> None:
    """For erasure. The worker would otherwise start a new conversation with what it has not read yet."""
    for openid in openids:
        FROM_WECHAT.pending(str(id_for("wechat", openid))).update(body="")


def incoming_of(post: Fields, *, may_retry: bool) -> Incoming:
    incoming = Incoming(id=id_of(post), sender=post["FromUserName"], text="")
    words = post.get("Content" if post["MsgType"] == "text" else "Recognition")
    if words and words not in STAND_INS_FOR_A_STICKER:
        return replace(incoming, text=words)
    if post["MsgType"] == "image":
        try:
            photo = client.download(post.get("MediaId", ""))
            return replace(incoming, files=[SimpleUploadedFile("photo.jpg", photo)])
        except outbox.NotDelivered as error:
            if may_retry and not error.final:
                raise
    return replace(incoming, text=description_of(post), is_unreadable=True)


def description_of(post: Fields) -> str:
    def values_of(*names: str) -> str:
        return " ".join(filter(None, map(post.get, names)))

    match post["MsgType"]:
        case "image":
            return _("[A photo that could not be fetched from WeChat]")
        case "voice":
            return _("[A voice message, which cannot be played here]")
        case "video" | "shortvideo":
            return _("[A video, which cannot be played here]")
        case "location":
            return _("[A location: %(place)s]") % {"place": values_of("Label", "Location_X", "Location_Y")}
        case "link" | "miniprogrampage":
            return _("[A shared page: %(page)s]") % {"page": values_of("Title", "Url", "PagePath")}
        case _:
            return _("[A message of a kind that cannot be shown here]")


FROM_WECHAT = outbox.register(
    outbox.Kind(
        "from wechat", gettext_lazy("Message from WeChat"), handle, BACKOFF_SECONDS, in_order=True, on_given_up=give_up
    )
)
