"""The shop's name, look, money and hours."""

from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import validate_host
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from orders.common.settings import SETTINGS, kinds
from support_bot.ops.stored_settings import fixed_settings, stored_texts
from support_bot.owner.setup.forms import StepForm, posted
from support_bot.owner.setup.step import Step

NAME = "SUPPORT_SHOP_NAME"
ASKED = (
    NAME,
    "SUPPORT_SHOP_COLOR",
    "SUPPORT_LANGUAGE",
    "SUPPORT_CURRENCY",
    "SUPPORT_TIME_ZONE",
    "SUPPORT_OPENING_HOURS",
    "SUPPORT_PUBLIC_URL",
)


class SiteForm(StepForm):
    def clean_SUPPORT_PUBLIC_URL(self) -> str:
        """An address at which this server does not answer would break every link that it sends."""
        text: str = self.cleaned_data["SUPPORT_PUBLIC_URL"]
        if self.fields["SUPPORT_PUBLIC_URL"].disabled or text == self.current["SUPPORT_PUBLIC_URL"]:
            return text
        try:
            address = urlsplit(SETTINGS["SUPPORT_PUBLIC_URL"].kind.parse(text))  # type: ignore[call-overload]
        except kinds.Malformed as malformed:
            raise forms.ValidationError(malformed.reason(gettext)) from None
        if not address.hostname or address.path or address.query or address.fragment or address.username:
            raise forms.ValidationError(gettext(kinds.LOOKS_LIKE) % {"example": "https://support.example.com"})
        if not validate_host(address.hostname, settings.ALLOWED_HOSTS):
            raise forms.ValidationError(_("This server does not answer at that address. Ask whoever runs it."))
        return text


def is_named() -> bool:
    return settings.SUPPORT_DEMO or NAME in stored_texts() or NAME in fixed_settings()


def page(request: HttpRequest) -> HttpResponse:
    form = SiteForm(ASKED, posted(request))
    form.fields[NAME].required = NAME in form.current
    if not is_named():
        form.suggest(NAME, "")
        form.suggest("SUPPORT_LANGUAGE", get_language())
        if form.is_unset("SUPPORT_TIME_ZONE"):
            form.fields["SUPPORT_TIME_ZONE"].widget.attrs["data-suggest-zone"] = not form.is_bound
    if form.saved_for(request):
        return redirect("setup-step", "model")
    return TemplateResponse(request, "owner/setup/shop.html", {"form": form})


STEP = Step("shop", _("Your shop"), _("How the chat looks, and when your team is there."), page, is_named)
