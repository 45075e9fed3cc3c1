"""The ways in beside the chat."""

from django.utils.translation import gettext_lazy as _

from orders.common.settings import kinds
from orders.common.settings.setting import Section, Setting

EMAIL = Section(
    "email",
    _("E-mail"),
    "run/email.md",
    (
        Setting(
            "DEFAULT_FROM_EMAIL",
            _("Your support address"),
            _("Mail is sent from it, and customers' replies go to it."),
            kind=kinds.ADDRESS,
            default="support@localhost",
        ),
        Setting(
            "EMAIL_URL",
            _("Server that sends mail"),
            _("With none, no mail is sent."),
            kind=kinds.MAIL_URL,
            is_secret=True,
            is_destination=True,
        ),
        Setting(
            "SUPPORT_MAILBOX_URL",
            _("Mailbox to read"),
            _("Customers' mail is taken from it into the inbox."),
            kind=kinds.MAILBOX_URL,
            is_secret=True,
            is_destination=True,
        ),
        Setting(
            "SUPPORT_MAIL_REPLIES",
            _("The assistant's answers by e-mail go out"),
            kind=kinds.one_of("draft", "send"),
            default="draft",
            choices={"draft": _("As drafts for staff"), "send": _("At once")},
        ),
        Setting(
            "SUPPORT_STAFF_EMAILS",
            _("Who is told that a customer is waiting"),
            _("Left empty, it is all who may answer."),
            kind=kinds.ADDRESSES,
        ),
        Setting(
            "SUPPORT_INBOUND_MAIL_KEY",
            _("Key for posting mail in"),
            _("Lets a mail server or a provider post incoming mail, in place of a mailbox."),
            is_secret=True,
            generated="{}",
            is_advanced=True,
        ),
    ),
)

WECHAT = Section(
    "wechat",
    _("WeChat"),
    "run/wechat.md",
    (
        Setting("WECHAT_APP_ID", _("AppID"), _("Set all four together, from the console of your WeChat account.")),
        Setting("WECHAT_APP_SECRET", _("AppSecret"), is_secret=True),
        Setting("WECHAT_TOKEN", _("Token"), _("Of the account's message push."), is_secret=True, generated="{}"),
        Setting("WECHAT_AES_KEY", _("EncodingAESKey"), _("The 43 characters beside that Token."), is_secret=True),
    ),
)
