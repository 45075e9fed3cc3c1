"""Photos in a model's history. It stores where each one is, and the bytes are put in for every request."""

import logging
from base64 import b64encode
from collections.abc import Sequence

from django.core.files.storage import default_storage

from orders.common.database import release_connection
from support_bot.llm.protocol import Block, Message, PhotoBlock, notice_block
from support_bot.models import Attachment, Author, Turn

logger = logging.getLogger(__name__)
MAX_AT_ONCE = 10


def photos_in(turns: Sequence[Turn]) -> dict[str, PhotoBlock]:
    """The latest photos that the customer sent in these turns, by attachment id."""
    sent = [turn for turn in turns if turn.attachments and turn.author == Author.CUSTOMER and not turn.withheld]
    if not sent:
        return {}
    photos = Attachment.objects.filter(turn__in=sent, content_type__startswith="image/").order_by("-created_at")
    return {str(photo.pk): {"type": "photo", "file": photo.small_copy} for photo in photos[:MAX_AT_ONCE]}


def with_images(messages: list[Message]) -> list[Message]:
    return [
        Message(message.role, [image_of(block) if block["type"] == "photo" else block for block in message.content])
        for message in messages
    ]


def image_of(photo: PhotoBlock) -> Block:
    """The small copy was made once, at the upload: later thinking blocks are signed against these very bytes."""
    release_connection()
    try:
        with default_storage.open(photo["file"]) as file:
            data = b64encode(file.read()).decode()
    except OSError as error:
        logger.warning("A photo is left out, as it cannot be read: %s", error)
        return notice_block("This photo is no longer available, so you cannot see it.")
    return {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}}
