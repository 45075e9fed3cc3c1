"""Tasks for staff: a question or a job that they answer while the conversation stays with the assistant."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.changes.base import lock_customer
from orders.common.errors import Refused
from orders.selectors import get_order
from support_bot.cards.parts import Card
from support_bot.chat.staff_mail import tell_staff_of_task
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.limits import count_for_the_minute
from support_bot.models import Author, Conversation, StaffTask

MAX_OPEN_IN_A_CONVERSATION, MAX_OPEN_FOR_A_CUSTOMER = 3, 10


def open_tasks(conversation: Conversation) -> QuerySet[StaffTask]:
    return StaffTask.objects.open().filter(conversation=conversation)


def task_card() -> Card:
    """It leaves out the summary, which the model wrote for staff."""
    hint = _("They will answer here. You can carry on in the meantime.")
    return {"kind": "task", "title": _("Our team has been asked"), "hint": hint}


def require_room(conversation: Conversation) -> None:
    theirs = StaffTask.objects.open().filter(conversation__customer=conversation.customer_id)
    count = theirs.count()
    if count >= MAX_OPEN_FOR_A_CUSTOMER or open_tasks(conversation).count() >= MAX_OPEN_IN_A_CONVERSATION:
        message = _("Our team has %(count)d open questions from you. Please wait for an answer, or ask for a person.")
        raise Refused(message % {"count": count})


def leave_task(locked: Conversation, summary: str) -> None:
    """Calls of one round all find room, and the model is told so. Those past the limit join the latest task."""
    waiting = list(open_tasks(locked))
    if any(task.summary == summary for task in waiting):
        return
    if len(waiting) >= MAX_OPEN_IN_A_CONVERSATION:
        waiting[-1].summary += f"\n\n{summary}"
        waiting[-1].save(update_fields=["summary"])
    else:
        locked.tasks.create(summary=summary)
    tell_staff_of_task(locked)


@transaction.atomic
def ask_by_button(conversation: Conversation, *, order_number: str, question: str) -> None:
    """Asking the same twice leaves one task."""
    order = get_order(customer=lock_customer(conversation.customer_id), number=order_number)
    locked, summary = conversation.lock(), f"{order.number}: {question}"
    if open_tasks(locked).filter(summary=summary).exists():
        return
    require_room(locked)
    count_for_the_minute("tasks", locked)
    leave_task(locked, summary)
    locked.title = locked.title or summary[:80]
    with translation.override(locked.language):
        locked.add_turn(Author.SYSTEM, card=task_card() | {"description": summary})


def finish_task(locked: Conversation, user: User, *, pk: int, answer: str = "") -> None:
    """Nobody takes the conversation over. The answer is a turn of staff's, so it travels as any reply does."""
    if not open_tasks(locked).filter(pk=pk).update(done_at=timezone.now(), done_by=user):
        raise Refused(_("This task is done already, so nothing was sent."))
    if answer:
        locked.add_turn(Author.STAFF, answer, staff=user)
        tell_customer_later(locked)
