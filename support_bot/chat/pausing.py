"""While the assistant is paused, each answer that it owes a shopper becomes a place in staff's queue."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from orders.common.errors import NotFound
from support_bot.chat.handoff import request_person
from support_bot.chat.runs import unfinished_runs
from support_bot.models import Conversation, Handoff


def is_paused_for(conversation: Conversation) -> bool:
    return settings.SUPPORT_PAUSED and conversation.identity.kind != "staff"


@transaction.atomic
def queue_instead(conversation: Conversation) -> None:
    locked = conversation.lock()
    if unfinished_runs().filter(conversation=locked).exists():  # Its answer may have been stored just now.
        with translation.override(settings.LANGUAGE_CODE):
            request_person(locked, summary=_("The assistant was paused."), reason=Handoff.Reason.PAUSED)


def stop_answers_under_way() -> None:
    """A worker asks only when it takes up a run, and a model may be slow for a minute."""
    if settings.SUPPORT_PAUSED:
        for conversation in Conversation.objects.with_shoppers().filter(
            pk__in=unfinished_runs().values("conversation")
        ):
            with suppress(NotFound):  # It has been erased meanwhile.
                queue_instead(conversation)
