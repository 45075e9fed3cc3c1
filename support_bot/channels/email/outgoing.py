"""An answer as one mail in the customer's thread."""

import smtplib
from dataclasses import replace

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.outbox import NotDelivered
from support_bot.channels.base import Answer
from support_bot.channels.contents import MAX_SUBJECT
from support_bot.channels.email.mime import MESSAGE_ID
from support_bot.channels.email.subjects import without_prefixes
from support_bot.channels.email.words import remember_words
from support_bot.lib.markdown import render_links
from support_bot.mail import can_mail, can_receive_mail, headers_for, with_shop_name
from support_bot.models import ChannelMessage, Conversation, Mode


def send_answer(answer: Answer) -> None:
    if not can_mail():
        raise NotDelivered(_("EMAIL_URL is not set, so no e-mail is sent."), final=True)
    mail = mail_of(answer)
    remember_words(answer.message, mail)
    # A reply whose IDs were rewritten is found by this, which may not be a subject that the customer wrote.
    ChannelMessage.objects.filter(pk=answer.message.pk).update(subject=mail.subject[:MAX_SUBJECT])
    release_connection()
    try:
        mail.connection = get_connection(to_all_or_none=True)
        mail.send()
    except smtplib.SMTPRecipientsRefused as error:
        address, (code, words) = error.recipients.popitem()
        raise refusal(code, words, of=f"{address}: ") from error
    except (smtplib.SMTPSenderRefused, smtplib.SMTPDataError) as error:
        # Any other error, a wrong password too, says nothing of this mail. The outbox tries again.
        raise refusal(error.smtp_code, error.smtp_error) from error


def refusal(code: int, words: bytes | str, *, of: str = "") -> NotDelivered:
    reason = words.decode(errors="replace") if isinstance(words, bytes) else words
    return NotDelivered(f"{of}{code} {reason}", final=code >= 500)


def mail_of(answer: Answer) -> EmailMultiAlternatives:
    message, asked = answer.message, mail_answered_by(answer.message)
    if asked:
        untitled = _("Your message to %(shop)s") % {"shop": settings.SUPPORT_SHOP_NAME}
        subject = f"Re: {without_prefixes(asked.subject) or untitled}"
    else:
        subject = with_shop_name(_("We have answered you"))
        advice = how_to_reply(answer.conversation)
        advice_html = f"<p>{render_links(advice) or escape(advice)}</p>"
        answer = replace(answer, text=f"{answer.text}\n\n{advice}", html=answer.html + advice_html)
    headers = headers_for(message.external_id) | (thread_headers(asked) if asked else {})
    if answer.is_automatic:
        headers["Auto-Submitted"] = "auto-replied"
    shop = {
        "shop_name": settings.SUPPORT_SHOP_NAME,
        "is_automatic": answer.is_automatic,
        "is_with_staff": answer.conversation.mode == Mode.STAFF,
    }
    signature = render_to_string("email/signature.txt", shop).strip()
    text = f"{answer.text}\n\n-- \n{signature}\n" if signature else answer.text
    page = {"body": answer.html, "signature": signature, "language": answer.conversation.language}

    mail = EmailMultiAlternatives(subject, text, to=[message.address], cc=message.details.get("cc"), headers=headers)
    mail.attach_alternative(render_to_string("email/answer.html", shop | page), "text/html")
    for attachment in answer.files:
        with attachment.file.open("rb") as file:
            mail.attach(attachment.name, file.read(), attachment.content_type)
    return mail


def how_to_reply(chat: Conversation) -> str:
    link = {"link": f"{settings.SUPPORT_PUBLIC_URL}/#{chat.pk}"}
    if chat.customer and can_receive_mail():
        return _("You can reply to this e-mail, or open the conversation: %(link)s") % link
    if chat.customer:
        return _("To reply, open the conversation: %(link)s") % link
    if can_receive_mail():
        return _(
            "This address was left in our chat. You can reply to this e-mail. If that was not you, ignore this e-mail."
        )
    return _(
        "This address was left in our chat. To reply, open the chat again in the same browser. "
        "If that was not you, ignore this e-mail."
    )


def mail_answered_by(message: ChannelMessage) -> ChannelMessage | None:
    return (
        ChannelMessage.objects.filter(
            conversation=message.conversation_id,
            channel=message.channel,
            address=message.address,
            status=ChannelMessage.Status.RECEIVED,
            first_seq__lte=message.last_seq,
        )
        .order_by("pk")
        .last()
    )


def thread_headers(asked: ChannelMessage) -> dict[str, str]:
    """Only well-formed IDs go into a header, and none that was made up for a mail that had none."""
    thread = [*asked.details.get("references", []), asked.external_id]
    ids = [each for each in thread if MESSAGE_ID.fullmatch(each) and not each.endswith(".invalid>")]
    headers = {"References": " ".join(ids)} if ids else {}
    return headers | ({"In-Reply-To": asked.external_id} if asked.external_id in ids else {})
