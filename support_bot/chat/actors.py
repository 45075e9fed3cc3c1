"""On whose authority a change is made, and which change that makes it."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from pydantic import ValidationError

from orders.changes.base import Actor, Change
from orders.changes.refund_limit import require_within_limit
from orders.changes.staff import changes_for
from orders.common.errors import Refused
from orders.terms import Terms
from support_bot.models import Attachment, Author, Proposal


def actor_for(user: User, conversation_id: UUID | None) -> Actor:
    is_unlimited = user.has_perm("support_bot.refund_without_limit")
    limit = None if is_unlimited else Decimal(str(settings.SUPPORT_AGENT_REFUND_LIMIT))
    return Actor.staff(user.get_username(), conversation_id, limit)


def customer_as_actor(conversation_id: UUID) -> Actor:
    photos = Attachment.objects.filter(
        conversation=conversation_id, turn__author=Author.CUSTOMER, content_type__startswith="image/"
    )
    return replace(Actor.customer(conversation_id), has_sent_photo=photos.exists())


def actor_behind(proposal: Proposal) -> Actor:
    """The member of staff who sent the card, or else the customer. `Refused` if the sender could not send it now."""
    card = proposal.turns.first()
    sender = card.staff if card else None
    if not sender:
        return customer_as_actor(proposal.conversation_id)
    actor = actor_for(sender, proposal.conversation_id)
    # The reason is the shop's own affair.
    with suppress(Refused):
        require_within_limit(actor, Terms.model_validate(proposal.terms))
        if sender.has_perm("support_bot.act_on_orders"):
            return actor
    raise Refused(_("This offer no longer stands. Please ask for a person."))


def change_in(proposal: Proposal, actor: Actor) -> Change:
    """Since it was proposed, its plug-in may have been removed, or have come to take other arguments."""
    try:
        return changes_for(actor)[proposal.tool].model_validate(proposal.input, strict=False)
    except (KeyError, ValidationError):
        raise Refused(_("This shop does not make that change in chat. Please ask for a person.")) from None
