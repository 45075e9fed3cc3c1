"""Arranges an e-mail for a customer who may have left the chat page. The e-mail channel writes and sends it."""

from orders.outbox import KINDS
from support_bot.models import WEB, Conversation

# A customer who has not seen an answer by then is taken to have left.
SECONDS_TO_SEE = 90
UNSEEN_ANSWERS = "answered"  # The outbox's kind, which that channel registers.


def tell_customer_later(conversation: Conversation) -> None:
    """Several answers in a row make one e-mail. Any other channel is sent the answers themselves."""
    if conversation.channel != WEB:
        return
    KINDS[UNSEEN_ANSWERS].pending(str(conversation.pk)).delete()
    KINDS[UNSEEN_ANSWERS].add(subject=str(conversation.pk), delay=SECONDS_TO_SEE)
