"""E-mail to staff when someone or something waits, and to a customer who has left when staff answer."""

from collections.abc import Callable
from datetime import timedelta
from email.utils import formataddr, parseaddr
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.encoding import punycode
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes import label_of
from orders.connectors.writing import WITH_STAFF
from orders.database import release_connection
from orders.errors import TooFast
from orders.models import Delivery, ShopWrite
from orders.outbox import Kind, register
from support_bot.chat import limits
from support_bot.chat.attachments import text_with_file_names
from support_bot.chat.refunds import amount_of
from support_bot.desk import inbox
from support_bot.models import WEB, Author, ChannelMessage, Conversation

Status = ChannelMessage.Status
# A customer who has not seen an answer by then is taken to have left.
SECONDS_TO_SEE = 90
# About eight and a half hours in all.
BACKOFF_SECONDS = [60 * 2**tries for tries in range(9)]
# For an hour. Anyone can become a visitor, ask for a person, and leave somebody else's address.
MAILS_ABOUT_VISITORS, MAILS_TO_AN_UNPROVEN_INBOX = 20, 5
# One e-mail lists the drafts, and one the stuck answers, since either can come by the hundred.
SECONDS_BETWEEN_LISTS, MAX_LISTED = 15 * 60, 10
# The subjects of e-mail to staff.
WAITING = gettext_lazy("A customer is waiting for a person")
DRAFTED = gettext_lazy("A draft is ready to send")
STUCK = gettext_lazy("An answer has not reached the customer")
TO_APPROVE = gettext_lazy("A refund is waiting for approval")
BY_HAND = gettext_lazy("Something must be done in the shop by hand")
EMAIL = "email"  # The channel's name.
# A bounce quotes this header, even where a server has replaced our Message-ID.
OUR_ID_HEADER = "X-Support-Id"


def can_mail() -> bool:
    return "dummy" not in settings.EMAIL_BACKEND


def can_receive_mail() -> bool:
    return bool(settings.SUPPORT_MAILBOX_URL or settings.SUPPORT_INBOUND_MAIL_KEY)


def tell_staff(conversation: Conversation) -> None:
    if not STAFF_MAIL.pending(str(conversation.pk)).exists():
        STAFF_MAIL.add(subject=str(conversation.pk))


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
        return any(with_shop_name(ours) in subject for ours in (WAITING, DRAFTED, STUCK, TO_APPROVE, BY_HAND))


def tell_customer_later(conversation: Conversation) -> None:
    """Several answers in a row make one e-mail. Any other channel is sent the answers themselves."""
    if conversation.channel != WEB:
        return
    CUSTOMER_MAIL.pending(str(conversation.pk)).delete()
    CUSTOMER_MAIL.add(subject=str(conversation.pk), delay=SECONDS_TO_SEE)


def about_conversation(send: Callable[[Conversation], None]) -> Callable[[Delivery], None]:
    """An e-mail is written as it is sent. So it is up to date, and the outbox keeps nothing of an erased chat."""

    def send_delivery(delivery: Delivery) -> None:
        if conversation := Conversation.objects.filter(pk=delivery.subject).select_related("customer").first():
            send(conversation)

    return send_delivery


def staff_who_may(permission: str) -> list[str]:
    users = User.objects.with_perm(f"support_bot.{permission}", backend="django.contrib.auth.backends.ModelBackend")
    return settings.SUPPORT_STAFF_EMAILS or [user.email for user in users if user.is_staff and user.email]


def mail_task(delivery: Delivery) -> None:
    if not (write := ShopWrite.objects.filter(pk=delivery.subject, status__in=WITH_STAFF).first()):
        return
    to_approve = write.status == ShopWrite.Status.TO_APPROVE
    addresses = staff_who_may("approve_refund" if to_approve else "handle_request")
    with translation.override(settings.LANGUAGE_CODE):
        what = [_("Refund"), amount_of(write)] if write.change == ShopWrite.REFUND else [label_of(write.change)]
        about = " · ".join(str(part) for part in (*what, write.order, write.customer) if part)
        link = settings.SUPPORT_PUBLIC_URL + reverse("requests")
        mail(TO_APPROVE if to_approve else BY_HAND, [part for part in (about, write.reason, link) if part], addresses)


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
        mail(WAITING, [about, link], addresses)


def mail_drafts(delivery: Delivery) -> None:
    """Staff have had another e-mail about a customer who waits for a person."""
    mail_list(DRAFTED, inbox.drafts().filter(conversation__waiting_since=None))


def mail_stuck_answers(delivery: Delivery) -> None:
    mail_list(STUCK, inbox.stuck_answers())


def mail_list(subject: Promise, messages: QuerySet[ChannelMessage]) -> None:
    conversations = inbox.listed().filter(pk__in=messages.values("conversation")).select_related("customer")
    with translation.override(settings.LANGUAGE_CODE):
        if latest := [f"{each.shopper}: {each.title}" for each in conversations[:MAX_LISTED]]:
            link = settings.SUPPORT_PUBLIC_URL + reverse("inbox")
            total = _("Conversations in all: %(count)d") % {"count": conversations.count()}
            mail(subject, ["\n".join(latest), total, link], staff_who_may("answer_conversation"))


def mail_customer(conversation: Conversation) -> None:
    unseen = conversation.turns.filter(seq__gt=conversation.seen_seq, author__in=[Author.STAFF, Author.SYSTEM])
    # They may have replied by e-mail while this waited. What staff wrote after that goes out on the channel.
    replies = conversation.channel_messages.filter(status=Status.RECEIVED, first_seq__gt=conversation.seen_seq)
    if conversation.channel != WEB and (reply := replies.order_by("pk").first()):
        unseen = unseen.filter(seq__lt=reply.first_seq)
    staffs_own = conversation.turns.filter(staff__isnull=False).values("action")
    outcomes = (Q(action__write__isnull=False) | Q(action__in=staffs_own)) & Q(author=Author.SYSTEM) & ~Q(text="")
    from_the_shop = Q(staff__isnull=False) | outcomes
    answers = list(unseen.filter(from_the_shop))
    proven = conversation.customer.email if conversation.customer else ""
    if not (answers and (address := proven or conversation.contact_email)):
        return
    if not proven:
        # Past the limit this raises, and the outbox tries again later.
        limits.count("answers", limits.inbox_of(address), limit=MAILS_TO_AN_UNPROVEN_INBOX, seconds=3600)
    external_id = salted_hmac("answered", f"{conversation.pk} {answers[-1].seq}", algorithm="sha256").hexdigest()[:32]
    with translation.override(conversation.language):
        # Only staff's words go in, so that nobody can send a text of their own to a stranger.
        paragraphs = [*map(text_with_file_names, answers), how_to_reply(conversation)]
        sent = mail(_("We have answered you"), paragraphs, [address], external_id=external_id)
    if can_receive_mail():
        # A reply, or a bounce, finds the conversation by this.
        conversation.channel_messages.get_or_create(
            channel=EMAIL,
            address=address.lower(),
            external_id=external_id,
            first_seq=answers[0].seq,
            last_seq=answers[-1].seq,
            defaults={"status": Status.SENT, "subject": sent.subject[:255]},
        )
    Conversation.objects.filter(pk=conversation.pk, seen_seq__lt=conversation.last_seq).update(
        seen_seq=conversation.last_seq
    )


def how_to_reply(conversation: Conversation) -> str:
    link = {"link": f"{settings.SUPPORT_PUBLIC_URL}/#{conversation.pk}"}
    if conversation.customer and can_receive_mail():
        return _("You can reply to this e-mail, or open the conversation: %(link)s") % link
    if conversation.customer:
        return _("To reply, open the conversation: %(link)s") % link
    if can_receive_mail():
        return _(
            "This address was left in our chat. You can reply to this e-mail, and your reply appears in that chat. "
            "If that was not you, ignore this e-mail."
        )
    return _(
        "This address was left in our chat. To reply, open the chat again in the same browser. "
        "If that was not you, ignore this e-mail."
    )


def mail(subject: Promise | str, paragraphs: list[str], addresses: list[str], *, external_id: str = "") -> EmailMessage:
    headers = headers_for(external_id or uuid4().hex) | {"Auto-Submitted": "auto-generated"}
    message = EmailMessage(with_shop_name(subject), "\n\n".join(paragraphs), to=addresses, headers=headers)
    release_connection()
    message.send()
    return message


def with_shop_name(subject: Promise | str) -> str:
    return f"[{settings.SUPPORT_SHOP_NAME}] {subject}"


def headers_for(external_id: str) -> dict[str, str]:
    """What every mail of ours bears. The last header keeps auto-replies away, and stops us answering ourselves."""
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    return {
        "From": formataddr((name or settings.SUPPORT_SHOP_NAME, f"{address.rpartition('@')[0]}@{shop_domain()}")),
        "Message-ID": f"<{external_id}@{shop_domain()}>",
        OUR_ID_HEADER: external_id,
        "X-Auto-Response-Suppress": "All",
    }


def shop_domain() -> str:
    return punycode(parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2])


STAFF_MAIL = register(Kind("waiting", gettext_lazy("E-mail to staff"), about_conversation(mail_staff), BACKOFF_SECONDS))
DRAFTS_MAIL = register(Kind("drafts", gettext_lazy("E-mail to staff about drafts"), mail_drafts, BACKOFF_SECONDS))
STUCK_MAIL = register(
    Kind("stuck answers", gettext_lazy("E-mail to staff about unsent answers"), mail_stuck_answers, BACKOFF_SECONDS)
)
TASK_MAIL = register(Kind("task", gettext_lazy("E-mail to staff"), mail_task, BACKOFF_SECONDS))
CUSTOMER_MAIL = register(
    Kind("answered", gettext_lazy("E-mail to a customer"), about_conversation(mail_customer), BACKOFF_SECONDS)
)
