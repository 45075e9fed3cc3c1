"""E-mail to staff when someone waits, and to a customer who has left when staff answer."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.database import release_connection
from orders.models import Delivery
from orders.outbox import Kind, register
from support_bot.models import Author, Conversation

# A customer who has not seen an answer by then is taken to have left.
SECONDS_TO_SEE = 90
# About eight and a half hours in all.
BACKOFF_SECONDS = [60 * 2**tries for tries in range(9)]


def tell_staff(conversation: Conversation) -> None:
    if not STAFF_MAIL.pending(str(conversation.pk)).exists():
        STAFF_MAIL.add(subject=str(conversation.pk))


def tell_customer_later(conversation: Conversation) -> None:
    """Several answers in a row make one e-mail."""
    CUSTOMER_MAIL.pending(str(conversation.pk)).delete()
    CUSTOMER_MAIL.add(subject=str(conversation.pk), delay=SECONDS_TO_SEE)


def about_conversation(send: Callable[[Conversation], None]) -> Callable[[Delivery], None]:
    """An e-mail is written as it is sent. So it is up to date, and the outbox keeps nothing of an erased chat."""

    def send_delivery(delivery: Delivery) -> None:
        if conversation := Conversation.objects.filter(pk=delivery.subject).select_related("customer").first():
            send(conversation)

    return send_delivery


def mail_staff(conversation: Conversation) -> None:
    if not conversation.waiting_since:
        return
    answerers = User.objects.with_perm(
        "support_bot.answer_conversation", backend="django.contrib.auth.backends.ModelBackend"
    )
    addresses = settings.SUPPORT_STAFF_EMAILS or [user.email for user in answerers if user.is_staff and user.email]
    link = settings.SUPPORT_PUBLIC_URL + reverse("admin:support_bot_conversation_change", args=[conversation.pk])
    about = f"{conversation.customer}: {conversation.handoff_summary or conversation.title}"
    with translation.override(settings.LANGUAGE_CODE):
        mail(_("A customer is waiting for a person"), [about, link], addresses)


def mail_customer(conversation: Conversation) -> None:
    unseen = conversation.turns.filter(seq__gt=conversation.seen_seq, author__in=[Author.STAFF, Author.SYSTEM])
    answers = [turn.text for turn in unseen.exclude(staff=None)]
    if not (answers and conversation.customer and conversation.customer.email):
        return
    with translation.override(conversation.language):
        link = _("To reply, open the conversation: %(link)s") % {
            "link": f"{settings.SUPPORT_PUBLIC_URL}/#{conversation.pk}"
        }
        mail(_("We have answered you"), [*answers, link], [conversation.customer.email])
    Conversation.objects.filter(pk=conversation.pk, seen_seq__lt=conversation.last_seq).update(
        seen_seq=conversation.last_seq
    )


def mail(subject: str, paragraphs: list[str], addresses: list[str]) -> None:
    release_connection()
    send_mail(f"[{settings.SUPPORT_SHOP_NAME}] {subject}", "\n\n".join(paragraphs), None, addresses)


STAFF_MAIL = register(Kind("waiting", gettext_lazy("E-mail to staff"), about_conversation(mail_staff), BACKOFF_SECONDS))
CUSTOMER_MAIL = register(
    Kind("answered", gettext_lazy("E-mail to a customer"), about_conversation(mail_customer), BACKOFF_SECONDS)
)
