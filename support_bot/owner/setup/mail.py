"""The account that sends mail, and may receive it."""

from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parseaddr

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.validators import RegexValidator, validate_email
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from orders.common.findings import Finding
from orders.common.settings.channels import EMAIL
from support_bot.mail import can_mail
from support_bot.ops import diagnosis
from support_bot.ops.stored_settings import fixed_settings
from support_bot.owner.controls.mail_servers import Server
from support_bot.owner.setup.forms import StepForm, posted
from support_bot.owner.setup.probing import start_probe
from support_bot.owner.setup.step import Step

SENDER = "DEFAULT_FROM_EMAIL"
OTHER = "other"


@dataclass(frozen=True)
class Provider:
    """Each takes the address as its user name, and SSL on the usual ports."""

    label: Promise | str
    smtp: str
    imap: str
    hint: Promise


APP_PASSWORD = _("Not your usual password: make an app password in the account's security settings.")
CODE = _("Not your usual password: switch on IMAP and SMTP in the mailbox's settings, and copy the authorisation code.")
PROVIDERS = {
    "gmail": Provider("Gmail, Google Workspace", "smtp.gmail.com", "imap.gmail.com", APP_PASSWORD),
    "fastmail": Provider("Fastmail", "smtp.fastmail.com", "imap.fastmail.com", APP_PASSWORD),
    "qq": Provider(_("QQ Mail"), "smtp.qq.com", "imap.qq.com", CODE),
    "163": Provider(_("NetEase 163"), "smtp.163.com", "imap.163.com", CODE),
    "exmail": Provider(_("Tencent Exmail"), "smtp.exmail.qq.com", "imap.exmail.qq.com", APP_PASSWORD),
}


class MailForm(StepForm):
    def __init__(self, names: list[str], data: QueryDict | None) -> None:
        super().__init__([SENDER, *names], data)
        self.fields[SENDER].required = SENDER in self.current
        if not can_mail():
            self.suggest(SENDER, "")

    def clean_DEFAULT_FROM_EMAIL(self) -> str:
        text: str = self.cleaned_data[SENDER]
        if SENDER in self.current:
            validate_email(parseaddr(text)[1])
        return text


class ProviderForm(MailForm):
    password = forms.CharField(
        label=_("Password"),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[RegexValidator(r"^[ -~]+\Z", _("A mail login can hold only English letters, digits and signs."))],
    )
    reads_mailbox = forms.BooleanField(
        label=_("Also answer the mail that arrives there"),
        help_text=_("New mail appears in the inbox. Choose this only for a mailbox that is just for customers."),
        required=False,
    )

    def __init__(self, provider: Provider, data: QueryDict | None) -> None:
        super().__init__([], data)
        self.provider = provider
        self.fields["password"].help_text = provider.hint  # type: ignore[assignment]
        self.initial["reads_mailbox"] = bool(settings.SUPPORT_MAILBOX_URL)
        self.order_fields([SENDER])
        if "SUPPORT_MAILBOX_URL" in fixed_settings():
            del self.fields["reads_mailbox"]

    def changed_texts(self) -> dict[str, str]:
        sender = self.cleaned_data[SENDER] if SENDER in self.current else settings.DEFAULT_FROM_EMAIL
        login = parseaddr(sender)[1], self.cleaned_data["password"]
        texts = super().changed_texts() | {"EMAIL_URL": Server("smtp+ssl", self.provider.smtp, "465", *login).url}
        if "reads_mailbox" in self.fields:
            mailbox = Server("imaps", self.provider.imap, "993", *login)
            texts["SUPPORT_MAILBOX_URL"] = mailbox.url if self.cleaned_data["reads_mailbox"] else ""
        return texts


def page(request: HttpRequest) -> HttpResponse:
    is_fixed = "EMAIL_URL" in fixed_settings()
    choice = OTHER if is_fixed else request.GET.get("choice") or (OTHER if can_mail() else "")
    form: MailForm | None = None
    if choice in PROVIDERS:
        form = ProviderForm(PROVIDERS[choice], posted(request))
    elif choice == OTHER:
        form = MailForm(["EMAIL_URL", "SUPPORT_MAILBOX_URL"], posted(request))
    if form and form.saved_for(request):
        start_probe(request, STEP.name)
        return redirect("setup-step", STEP.name)
    choices = {name: provider.label for name, provider in PROVIDERS.items()} | {OTHER: _("Any mail server")}
    context = {"form": form, "choices": {} if is_fixed else choices, "choice": choice, "is_demo": settings.SUPPORT_DEMO}
    return TemplateResponse(request, "owner/setup/mail.html", context)


def probe(owner: User) -> Iterator[Finding]:
    yield diagnosis.try_mail(to=owner.email or parseaddr(settings.DEFAULT_FROM_EMAIL)[1])
    yield from diagnosis.try_channels(channel for channel in diagnosis.channels_in_use() if channel.name == "email")


STEP = Step(
    "mail",
    _("E-mail"),
    _("It carries sign-in codes, and tells staff that someone is waiting."),
    page,
    can_mail,
    probe,
    outdated_by=EMAIL.settings,
)
