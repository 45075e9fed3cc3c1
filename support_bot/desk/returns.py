"""Staff decide a return or an exchange, and the customer is told."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from orders.changes.after_delivery import Review
from orders.changes.base import lock_customer
from orders.common.errors import Refused
from orders.models import Return
from orders.writes import writing
from support_bot.chat.actors import actor_for
from support_bot.chat.attachments import as_data, store_upload
from support_bot.chat.reporting import conversation_about, report
from support_bot.models import Identity


@transaction.atomic
def review_return(request: Return, review: Review, *, user: User) -> None:
    customer = lock_customer(request.order.customer_id)
    conversation = conversation_about(customer.pk, request.conversation_id)
    actor = actor_for(user, conversation.pk if conversation else None)
    report(writing.begin_review(request, review, actor))


def approve_return(request: Return, *, user: User, note: str = "", label: UploadedFile | None = None) -> None:
    """Call it outside a transaction, as storing the label is slow."""
    with transaction.atomic():
        conversation = conversation_about(request.order.customer_id, request.conversation_id)
    if label and not conversation:
        raise Refused(_("This customer has no conversation in which to send the label."))
    file = store_upload(conversation, label, sender=Identity.staff(user.pk)) if label and conversation else None
    stored, actor = file and as_data(file), actor_for(user, conversation.pk if conversation else None)
    with transaction.atomic():
        lock_customer(request.order.customer_id)
        report(writing.begin_approval(request, actor, note=note, label=stored))
