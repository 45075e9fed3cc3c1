"""Sending an answer in parts, within the sends that WeChat allows."""

from typing import TypedDict

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import translation
from django.utils.translation import gettext as _

from orders.outbox import NotDelivered
from support_bot.channels.base import Answer, Held
from support_bot.channels.wechat import client
from support_bot.channels.wechat.parts import split, without_anchors
from support_bot.models import Attachment, Author, ChannelMessage, Turn

SENDS_AFTER_A_MESSAGE = 5
UNTIL_THEY_WRITE = {45015, 45047}
MAX_IMAGE_BYTES = 10**7


class Part(TypedDict, total=False):
    text: str
    photo: str  # Its name in the storage.
    is_urgent: bool  # A link to confirm or to sign in is what the customer needs next.


def send_answer(answer: Answer) -> None:
    """WeChat cannot tell a repeat, so what is left is noted after each part. A retry goes on from there."""
    message = answer.message
    parts: list[Part] = message.details["unsent"] if "unsent" in message.details else parts_of(answer)
    # Read first, so that these sends are not taken from a message that the customer writes meanwhile.
    opener = latest_from(message.address)
    left = sends_left(opener)
    if len(parts) > left:
        parts = with_urgent_among_first(left, parts)
    there_is_more = _("(There is more. Send any message to read it.)")
    with translation.override(settings.LANGUAGE_CODE):  # Staff read the reasons.
        while parts:
            if not (opener and left):
                raise Held(str(client.MEANINGS[45047]))
            part, *parts = parts
            left -= 1
            is_last_text = "text" in part and not any("text" in each for each in parts[:left])
            if is_last_text and (len(parts) > left or (len(parts) == left and is_followed(message))):
                part = {"text": f"{part['text']}\n\n{there_is_more}"}
            send_part(answer, part)
            note(message, unsent=parts)
            note(opener, sends_left=left)
        if files_left_out(answer):
            raise NotDelivered("\n".join(files_left_out(answer)), final=True)


def files_left_out(answer: Answer) -> list[str]:
    words = _("WeChat cannot deliver this file: %(name)s")
    return [words % {"name": file.name} for file in answer.files if not file.is_photo]


def is_followed(message: ChannelMessage) -> bool:
    """By a later answer, or by a question that will have one."""
    later = Turn.objects.filter(conversation=message.conversation_id, seq__gt=message.last_seq)
    return later.exclude(author=Author.SYSTEM).exists()


def parts_of(answer: Answer) -> list[Part]:
    photos = [Part(photo=copy_for_wechat(file)) for file in answer.files if file.is_photo]
    words, cards = "\n\n".join([answer.words, *files_left_out(answer)]), answer.text.removeprefix(answer.words).strip()
    whole = split(without_anchors(f"{words}\n\n{cards}"))
    if len(whole) == 1:
        return [Part(text=whole[0]), *photos]
    # Apart, so that a card can go ahead without taking some of the words out of their order.
    return [
        *(Part(text=text) for text in split(without_anchors(words))),
        *(Part(text=text, is_urgent=settings.SUPPORT_PUBLIC_URL in text) for text in split(without_anchors(cards))),
        *photos,
    ]


def copy_for_wechat(photo: Attachment) -> str:
    is_taken = photo.content_type in ("image/jpeg", "image/png") and photo.file.size <= MAX_IMAGE_BYTES
    return str(photo.file) if is_taken else photo.small_copy


def with_urgent_among_first(count: int, parts: list[Part]) -> list[Part]:
    by_need = sorted(range(len(parts)), key=lambda at: not parts[at].get("is_urgent"))
    return [parts[at] for at in sorted(by_need[:count]) + sorted(by_need[count:])]


def send_part(answer: Answer, part: Part) -> None:
    content: dict[str, object]
    if "photo" in part:
        with default_storage.open(part["photo"]) as file:
            media_id = client.upload_image(part["photo"].rpartition("/")[2], file.read())
        content = {"msgtype": "image", "image": {"media_id": media_id}}
    else:
        content = {"msgtype": "text", "text": {"content": part["text"]}}
    if answer.is_automatic:
        content["aimsgcontext"] = {"is_ai_msg": 1}
    try:
        client.send(answer.message.address, content)
    except client.WeChatError as error:
        if error.code in UNTIL_THEY_WRITE:
            raise Held(str(client.MEANINGS[error.code])) from None
        raise


def latest_from(openid: str) -> ChannelMessage | None:
    """Each message of the customer's starts the allowance afresh, so the count is kept on their latest."""
    received = ChannelMessage.objects.filter(channel="wechat", address=openid, status=ChannelMessage.Status.RECEIVED)
    return received.order_by("pk").last()


def sends_left(opener: ChannelMessage | None) -> int:
    return opener.details.get("sends_left", SENDS_AFTER_A_MESSAGE) if opener else 0


def note(message: ChannelMessage, **details: object) -> None:
    message.details |= details
    ChannelMessage.objects.filter(pk=message.pk).update(details=message.details)
