"""E-mail to staff when someone or something waits."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import translation
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes import label_of
from orders.common.errors import TooFast
from orders.models import Delivery, Return, ShopWrite
from orders.outbox import Kind, register
from support_bot import limits
from support_bot.cards.refunds import amount_of
from support_bot.mail import BACKOFF_SECONDS, mail, with_shop_name
from support_bot.models import ChannelMessage, Conversation

# For an hour. Anyone can become a visitor and ask for a person.
MAILS_ABOUT_VISITORS = 20
# One e-mail lists the drafts, and one the stuck answers, since either can come by the hundred.
SECONDS_BETWEEN_LISTS, MAX_LISTED = 15 * 60, 10
# The subjects of e-mail to staff.
WAITING = gettext_lazy("A customer is waiting for a person")
URGENT = gettext_lazy("Urgent: a customer is waiting for a person")
ASKED = gettext_lazy("A task is waiting for staff")
TO_DECIDE = gettext_lazy("A return or a problem report is waiting for a decision")
DRAFTED = gettext_lazy("A draft is ready to send")
STUCK = gettext_lazy("An answer has not reached the customer")
TO_APPROVE = gettext_lazy("A refund is waiting for approval")
IN_DOUBT = gettext_lazy("A refund may or may not have been paid")
BY_HAND = gettext_lazy("Something must be done in the shop by hand")


def tell_staff(conversation: Conversation) -> None:
    if not STAFF_MAIL.pending(str(conversation.pk)).exists():
        STAFF_MAIL.add(subject=str(conversation.pk))


def tell_staff_of_task(conversation: Conversation) -> None:
    if not ASKED_MAIL.pending(str(conversation.pk)).filter(attempts=0).exists():
        ASKED_MAIL.add(subject=str(conversation.pk))


def tell_staff_of_draft() -> None:
    send_list_soon(DRAFTS_MAIL)


def tell_staff_of_stuck_answer() -> None:
    send_list_soon(STUCK_MAIL)


def send_list_soon(kind: Kind) -> None:
    if not kind.pending("").exists():
        since = Now() - timedelta(seconds=SECONDS_BETWEEN_LISTS)
        recent = Delivery.objects.filter(kind=kind.name, subject="", due_at__gt=since)
        kind.add(subject="", delay=SECONDS_BETWEEN_LISTS if recent.exists() else 0)


def is_about_a_mail_to_staff(subject: str) -> bool:
    """By the subject, as a server may have replaced our Message-ID, and a team's address reaches other addresses."""
    with translation.override(settings.LANGUAGE_CODE):
        subjects = (WAITING, URGENT, ASKED, TO_DECIDE, DRAFTED, STUCK, TO_APPROVE, BY_HAND)
        return any(with_shop_name(ours) in subject for ours in subjects)


def about_conversation(send: Callable[[Conversation], None]) -> Callable[[Delivery], None]:
    """An e-mail is written as it is sent. So it is up to date, and the outbox keeps nothing of an erased chat."""

    def send_delivery(delivery: Delivery) -> None:
        conversation = Conversation.objects.filter(pk=delivery.subject).select_related("customer").first()
        if conversation:
            send(conversation)

    return send_delivery


def staff_who_may(permission: str, app: str = "support_bot") -> list[str]:
    users = User.objects.with_perm(f"{app}.{permission}", backend="django.contrib.auth.backends.ModelBackend")
    return settings.SUPPORT_STAFF_EMAILS or [user.email for user in users if user.is_staff and user.email]


def mail_task(delivery: Delivery) -> None:
    write = ShopWrite.objects.with_staff().filter(pk=delivery.subject).first()
    if not write:
        return
    for_supervisors: dict[str, Promise | str] = {
        ShopWrite.Status.TO_APPROVE: TO_APPROVE,
        ShopWrite.Status.IN_DOUBT: IN_DOUBT,
    }
    subject = for_supervisors.get(write.status, BY_HAND)
    addresses = staff_who_may("approve_refund" if write.status in for_supervisors else "handle_request")
    with translation.override(settings.LANGUAGE_CODE):
        what = [_("Refund"), amount_of(write)] if write.is_refund else [label_of(write.change)]
        about = " · ".join(str(part) for part in (*what, write.order, write.customer) if part)
        link = settings.SUPPORT_PUBLIC_URL + reverse("requests")
        mail(subject, [part for part in (about, write.reason, link) if part], addresses)


def mail_request(delivery: Delivery) -> None:
    request = Return.objects.filter(pk=delivery.subject, status=Return.Status.REQUESTED).first()
    if request:
        link = settings.SUPPORT_PUBLIC_URL + reverse("admin:orders_return_change", args=[request.pk])
        with translation.override(settings.LANGUAGE_CODE):
            about = f"{request} · {request.order.customer}"
            mail(TO_DECIDE, [about, link], staff_who_may("change_return", app="orders"))


def mail_staff(conversation: Conversation) -> None:
    if not conversation.waiting_since:
        return
    if conversation.visitor_id:
        try:
            limits.count("mails about visitors", "all", limit=MAILS_ABOUT_VISITORS, seconds=3600)
        except TooFast:
            return  # The queue still shows them.
    addresses = staff_who_may("answer_conversation")
    link = settings.SUPPORT_PUBLIC_URL + reverse("admin:support_bot_conversation_change", args=[conversation.pk])
    about = f"{conversation.shopper}: {conversation.handoff_summary or conversation.title}"
    with translation.override(settings.LANGUAGE_CODE):
        mail(URGENT if conversation.is_urgent else WAITING, [about, link], addresses)


def mail_open_tasks(conversation: Conversation) -> None:
    summaries = list(conversation.tasks.filter(done_at=None).values_list("summary", flat=True))
    if summaries:
        link = settings.SUPPORT_PUBLIC_URL + reverse("inbox", query={"view": "tasks", "open": conversation.pk})
        with translation.override(settings.LANGUAGE_CODE):
            mail(ASKED, [conversation.shopper, *summaries, link], staff_who_may("answer_conversation"))


def mail_drafts(delivery: Delivery) -> None:
    """Staff have had another e-mail about a customer who waits for a person."""
    mail_list(DRAFTED, ChannelMessage.objects.drafts().filter(conversation__waiting_since=None))


def mail_stuck_answers(delivery: Delivery) -> None:
    mail_list(STUCK, ChannelMessage.objects.stuck())


def mail_list(subject: Promise, messages: QuerySet[ChannelMessage]) -> None:
    conversations = Conversation.objects.filter(pk__in=messages.values("conversation"))
    conversations = conversations.select_related("customer").order_by("-updated_at")
    with translation.override(settings.LANGUAGE_CODE):
        latest = [f"{each.shopper}: {each.title}" for each in conversations[:MAX_LISTED]]
        if latest:
            link = settings.SUPPORT_PUBLIC_URL + reverse("inbox")
            total = _("Conversations in all: %(count)d") % {"count": conversations.count()}
            mail(subject, ["\n".join(latest), total, link], staff_who_may("answer_conversation"))


STAFF_MAIL = register(Kind("waiting", gettext_lazy("E-mail to staff"), about_conversation(mail_staff), BACKOFF_SECONDS))
ASKED_MAIL = register(
    Kind("asked", gettext_lazy("E-mail to staff"), about_conversation(mail_open_tasks), BACKOFF_SECONDS)
)
DRAFTS_MAIL = register(Kind("drafts", gettext_lazy("E-mail to staff about drafts"), mail_drafts, BACKOFF_SECONDS))
STUCK_MAIL = register(
    Kind("stuck answers", gettext_lazy("E-mail to staff about unsent answers"), mail_stuck_answers, BACKOFF_SECONDS)
)
TASK_MAIL = register(Kind("task", gettext_lazy("E-mail to staff"), mail_task, BACKOFF_SECONDS))
REQUEST_MAIL = register(Kind("to decide", gettext_lazy("E-mail to staff"), mail_request, BACKOFF_SECONDS))
