from django.db import transaction
from django.db.models import F, Min
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.errors import NotFound
from support_bot.models import Author, Conversation


@transaction.atomic
def rate_answer(conversation: Conversation, *, seq: int, rating: str, comment: str | None = None) -> None:
    """With no `comment`, an earlier one stays."""
    locked = conversation.lock()
    answer = locked.turns.filter(seq=seq, is_draft=False, author__in=[Author.ASSISTANT, Author.STAFF]).exclude(text="")
    kept = F("comment") if comment is None else comment
    if not answer.update(rating=rating, comment=kept, rated_at=timezone.now()):
        raise NotFound(_("There is no such answer."))
    # "down" sorts first, so one poor answer marks the whole conversation.
    locked.rating = locked.turns.exclude(rating="").aggregate(worst=Min("rating"))["worst"]
    locked.save(update_fields=["rating"])
