"""Turns and their cards, written out for a reader who has no chat page."""

from support_bot.channels.base import Answer
from support_bot.models import Author, ChannelMessage


def write_out(message: ChannelMessage) -> Answer:
    assert message.conversation
    turns = list(message.turns().exclude(author=Author.CUSTOMER))
    return Answer(
        message=message,
        conversation=message.conversation,
        text="\n\n".join(turn.text for turn in turns),
        html="".join(turn.html for turn in turns),
        is_automatic=not any(turn.staff_id for turn in turns),
    )
