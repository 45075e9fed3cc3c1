"""How a form asks for each kind of setting. Whatever it shows, a field takes the setting's text and gives one back.

A secret's field gives `None` to keep what is stored.
"""

import os

from django import forms
from django.utils.translation import gettext as _

from orders.common.settings.setting import Setting
from support_bot.owner.controls import choices, plain
from support_bot.owner.controls.hours import HoursField
from support_bot.owner.controls.mail_servers import MAILBOX, SENDER, MailServerField
from support_bot.owner.controls.secret import SecretField


def field_for(setting: Setting, stored: str) -> forms.Field:
    field = control_for(setting, stored or setting.default)
    field.label, field.help_text, field.required = setting.label, setting.help, False  # type: ignore[assignment]
    field.widget.is_required = False
    return field


def control_for(setting: Setting, text: str) -> forms.Field:
    match setting.kind.control:
        case "sender":
            return MailServerField(SENDER, text)
        case "mailbox":
            return MailServerField(MAILBOX, text)
        case _ if setting.is_secret:
            return SecretField(is_stored=bool(text), generated=setting.generated)
        case "hours":
            return HoursField(text)
        case "flag":
            return plain.SwitchField(text)
        case "list":
            return plain.ListField(text)
        case "changes":
            return choices.ChangesField(text)
        case "choice" | "currency" | "zone" | "provider":
            return choices.one_of(setting, text)
        case _:
            return plain.text_field(setting, text)


def fixed_field_for(setting: Setting) -> forms.Field:
    """A settings module gives no text to show, and a server's address can have a password or a token in it."""
    text = os.environ.get(setting.name, "")
    if text and not (setting.is_secret or setting.is_destination):
        field = field_for(setting, text)
    else:
        field = forms.CharField(label=str(setting.label), required=False)
        field.widget.attrs["placeholder"] = _("Set on the server")
    field.disabled = True
    field.help_text = _("The server sets this, so it cannot be changed here.")
    return field
