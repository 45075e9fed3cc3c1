"""On whose authority a change is made."""

from decimal import Decimal
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User

from orders.changes.base import Actor
from orders.changes.refund_limit import require_within_limit
from orders.common.errors import Refused
from orders.terms import Terms
from support_bot.models import Proposal


def actor_for(user: User, conversation_id: UUID | None) -> Actor:
    is_unlimited = user.has_perm("support_bot.refund_without_limit")
    limit = None if is_unlimited else Decimal(str(settings.SUPPORT_AGENT_REFUND_LIMIT))
    return Actor.staff(user.get_username(), conversation_id, limit)


def actor_behind(proposal: Proposal) -> Actor | None:
    """The member of staff who sent the card, or else the customer. `None` if the sender could not send it now."""
    card = proposal.turns.first()
    if not (sender := card and card.staff):
        return Actor.customer(proposal.conversation_id)
    actor = actor_for(sender, proposal.conversation_id)
    try:
        require_within_limit(actor, Terms.model_validate(proposal.terms))
    except Refused:
        return None
    return actor if sender.has_perm("support_bot.act_on_orders") else None
