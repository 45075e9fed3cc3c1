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
from orders.errors import TooFast
from orders.models import Delivery
from orders.outbox import Kind, register
from support_bot.chat import limits
from support_bot.chat.attachments import text_with_file_names
from support_bot.models import Author, Conversation

# A customer who has not seen an answer by then is taken to have left.
SECONDS_TO_SEE = 90
# About eight and a half hours in all.
BACKOFF_SECONDS = [60 * 2**tries for tries in range(9)]
# For an hour. Anyone can become a visitor, ask for a person, and leave somebody else's address.
MAILS_ABOUT_VISITORS, MAILS_TO_AN_UNPROVEN_INBOX = 20, 5


def can_mail() -> bool:
    return "dummy" not in settings.EMAIL_BACKEND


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
    if conversation.visitor_id:
        try:
            limits.count("mails about visitors", "all", limit=MAILS_ABOUT_VISITORS, seconds=3600)
        except TooFast:
            return  # The queue still shows them.
    answerers = User.objects.with_perm(
        "support_bot.answer_conversation", backend="django.contrib.auth.backends.ModelBackend"
    )
    addresses = settings.SUPPORT_STAFF_EMAILS or [user.email for user in answerers if user.is_staff and user.email]
    link = settings.SUPPORT_PUBLIC_URL + reverse("admin:support_bot_conversation_change", args=[conversation.pk])
    about = f"{conversation.shopper}: {conversation.handoff_summary or conversation.title}"
    with translation.override(settings.LANGUAGE_CODE):
        mail(_("A customer is waiting for a person"), [about, link], addresses)


def mail_customer(conversation: Conversation) -> None:
    unseen = conversation.turns.filter(seq__gt=conversation.seen_seq, author__in=[Author.STAFF, Author.SYSTEM])
    answers = [text_with_file_names(turn) for turn in unseen.exclude(staff=None)]
    proven = conversation.customer.email if conversation.customer else ""
    if not (answers and (address := proven or conversation.contact_email)):
        return
    with translation.override(conversation.language):
        if proven:
            link = f"{settings.SUPPORT_PUBLIC_URL}/#{conversation.pk}"
            ending = _("To reply, open the conversation: %(link)s") % {"link": link}
        else:
            # Past the limit this raises, and the outbox tries again later.
            limits.count("answers", limits.inbox_of(address), limit=MAILS_TO_AN_UNPROVEN_INBOX, seconds=3600)
            ending = _(
                "This address was left in our chat. To reply, open the chat again in the same browser. "
                "If that was not you, ignore this e-mail."
            )
        # Only staff's words go in, so that nobody can send a text of their own to a stranger.
        mail(_("We have answered you"), [*answers, ending], [address])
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
