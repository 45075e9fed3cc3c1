"""Staff decide a return or an exchange, and the customer is told."""

from django.contrib.auth.models import User
from django.db import transaction

from orders.changes.after_delivery import Review
from orders.changes.base import lock_customer
from orders.models import Return
from orders.writes import writing
from support_bot.chat.actors import actor_for
from support_bot.chat.reporting import conversation_about, report


@transaction.atomic
def review_return(request: Return, review: Review, *, user: User) -> None:
    customer = lock_customer(request.order.customer_id)
    conversation = conversation_about(customer.pk, request.conversation_id)
    actor = actor_for(user, conversation.pk if conversation else None)
    report(writing.begin_review(request, review, actor))
