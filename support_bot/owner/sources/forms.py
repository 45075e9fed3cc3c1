from typing import Any

from babel.numbers import is_currency
from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.common.destinations import require_public
from orders.common.errors import Refused
from orders.common.settings import SETTINGS
from orders.common.settings.kinds import Malformed
from orders.files.sheets.statuses import SKIP
from orders.models import Order
from orders.shops.base import ShopUnavailable
from orders.shops.shopify.client import require_handle
from support_bot.help.fetching import parse_url
from support_bot.help.files import SUFFIXES
from support_bot.owner.settings_form import SettingsForm

MAX_FILES = 50
MAX_ADDRESSES = 20
ENCODINGS = {
    "utf_8_sig": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": _("Simplified Chinese (GB18030)"),
    "cp950": _("Traditional Chinese (Big5)"),
    "cp932": _("Japanese (Shift-JIS)"),
    "cp949": _("Korean (EUC-KR)"),
    "cp1252": _("Western European (Windows-1252)"),
    "cp1250": _("Central European (Windows-1250)"),
    "cp1251": _("Cyrillic (Windows-1251)"),
}
DATE_ORDERS = {"dmy": _("Day first: 03/04 is 3 April"), "mdy": _("Month first: 03/04 is March 4")}
OWN_ANSWER = [("", _("As the file says"))]


def with_scheme(address: str) -> str:
    return address if "://" in address else f"https://{address}"


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def __init__(self, *, accept: tuple[str, ...], **options: Any) -> None:
        super().__init__(widget=FilesInput({"accept": ",".join(accept)}), allow_empty_file=True, **options)

    def clean(self, data: list[UploadedFile], initial: object = None) -> list[UploadedFile]:
        if len(data) > MAX_FILES:
            raise forms.ValidationError(gettext("Choose at most %(count)d files at a time.") % {"count": MAX_FILES})
        if not data:
            raise forms.ValidationError(self.error_messages["required"])
        clean_one = super().clean
        return [clean_one(upload) for upload in data]


class SiteForm(forms.Form):
    url = forms.CharField(
        label=_("Address of your site"),
        max_length=500,
        help_text=_("Its home page, such as shop.example.com."),
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "off"}),
    )

    def clean_url(self) -> str:
        try:
            url = str(SETTINGS["WOOCOMMERCE_URL"].kind.parse(with_scheme(self.cleaned_data["url"])))
            if parse_url(url).query or "#" in url:
                raise Refused(gettext("Give only the address of the home page."))
            require_public(url)
        except Malformed as malformed:
            raise forms.ValidationError(malformed.reason(gettext)) from None
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return url


class CredentialsForm(SettingsForm):
    def has(self, name: str, address: str) -> bool:
        """A stored secret is forgotten when its address changes."""
        changed = self.changed_texts()
        if name in changed or (address in changed and SETTINGS[name].is_secret and name in self.current):
            return bool(changed.get(name))
        return bool(getattr(settings, name))

    def require(self, address: str, *names: str) -> None:
        for name in [name for name in (address, *names) if name not in self.errors and not self.has(name, address)]:
            self.add_error(name, forms.Field.default_error_messages["required"])


class WooCommerceKeysForm(CredentialsForm):
    def __init__(self, data: Any = None) -> None:
        super().__init__(["WOOCOMMERCE_URL", "WOOCOMMERCE_KEY", "WOOCOMMERCE_SECRET"], data)

    def clean(self) -> None:
        self.require(*self.names)


class ShopifyForm(CredentialsForm):
    def __init__(self, data: Any = None) -> None:
        super().__init__(["SHOPIFY_SHOP", "SHOPIFY_CLIENT_ID", "SHOPIFY_CLIENT_SECRET", "SHOPIFY_ACCESS_TOKEN"], data)

    def clean(self) -> None:
        has_token = self.has("SHOPIFY_ACCESS_TOKEN", "SHOPIFY_SHOP")
        self.require(*self.names[: 1 if has_token else 3])
        typed = self.changed_texts().get("SHOPIFY_SHOP")
        if typed:
            try:
                require_handle(typed)
            except ShopUnavailable as error:
                self.add_error("SHOPIFY_SHOP", str(error))


class CurrencyField(forms.CharField):
    def clean(self, value: object) -> str:
        code = super().clean(value).upper()
        if code and not is_currency(code):
            raise forms.ValidationError(gettext("Give a currency's three letters, such as EUR."))
        return str(code)


class SpreadsheetForm(forms.Form):
    uploads = FilesField(
        label=_("Order export"),
        accept=(".csv", ".tsv", ".txt", ".xlsx", ".json"),
        help_text=_("A CSV or Excel file from Shopify, WooCommerce or Taobao, or your own sheet. Up to 100 MB."),
    )
    currency = CurrencyField(label=_("Currency of orders that name none"), required=False, max_length=3)
    status = forms.ChoiceField(
        label=_("Status of orders that have none"), required=False, choices=OWN_ANSWER + Order.Status.choices
    )
    dates = forms.ChoiceField(
        label=_("Order of day and month"), required=False, choices=[*OWN_ANSWER, *DATE_ORDERS.items()]
    )
    encoding = forms.ChoiceField(label=_("Text encoding"), required=False, choices=[*OWN_ANSWER, *ENCODINGS.items()])


class QuestionForm(forms.Form):
    """One thing that the file leaves open. Nothing is chosen beforehand, as a wrong answer would go unnoticed."""

    def __init__(self, question: dict[str, Any], data: Any = None) -> None:
        super().__init__(data)
        topic, statuses = question["topic"], dict(Order.Status.choices)
        if topic == "currency":
            label = SpreadsheetForm.base_fields[topic].label
            self.fields["answer"] = CurrencyField(label=label, max_length=3, help_text=_("Such as EUR."))
            return
        if topic == "meaning":
            label = gettext("What does the status “%(status)s” mean?") % {"status": question["subject"]}
        else:
            label = SpreadsheetForm.base_fields[topic].label
        choices: dict[str, Any] = {
            "encoding": {name: ENCODINGS.get(name, name) for name in question["choices"]},
            "dates": DATE_ORDERS,
            "status": statuses,
            "meaning": statuses | {SKIP: _("Leave these orders out")},
        }
        self.fields["answer"] = forms.ChoiceField(label=label, choices=[("", "———"), *choices[topic].items()])


class AddressesForm(forms.Form):
    addresses = forms.CharField(
        label=_("Addresses"),
        widget=forms.Textarea({"rows": 3, "inputmode": "url", "autocapitalize": "off"}),
        help_text=_("One on each line: a page, a sitemap, or your home page for the whole site."),
    )
    only = forms.CharField(
        label=_("Only pages whose address contains"),
        required=False,
        max_length=500,
        help_text=_("For a sitemap or a whole site. Words with commas between, such as faq, returns, /policies/."),
    )

    def clean_addresses(self) -> list[str]:
        addresses = list(dict.fromkeys(map(with_scheme, self.cleaned_data["addresses"].split())))
        if len(addresses) > MAX_ADDRESSES:
            raise forms.ValidationError(
                gettext("Give at most %(count)d addresses at a time.") % {"count": MAX_ADDRESSES}
            )
        for address in addresses:
            try:
                require_public(str(parse_url(address)))
            except Refused as refusal:
                raise forms.ValidationError(f"{address[:200]}: {refusal}") from None
        return addresses

    def clean_only(self) -> list[str]:
        return list(self.cleaned_data["only"].replace(",", " ").replace("，", " ").split())


class HelpFilesForm(forms.Form):
    uploads = FilesField(
        label=_("Files"),
        accept=SUFFIXES,
        help_text=_(
            "PDF or Word up to 20 MB each, or text, Markdown or HTML up to 5 MB. Each replaces an article of its name, "
            "unless that was edited in admin. Delete such an article first."
        ),
    )
