import re
from decimal import Decimal
from typing import Any

from babel.numbers import get_currency_precision, is_currency
from django import forms
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from orders.addresses import ADDRESS_LABELS, Address, country_code, country_names
from orders.admin.readable import currency_of
from orders.models import Order
from orders.money import round_money
from orders.validation import (
    Count,
    Currency,
    Key,
    Label,
    LongText,
    Moment,
    Money,
    OrderNumber,
    Text,
    WebAddress,
    explain,
    reason,
)


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class RemovableIfEditable:
    """What was added by mistake has to go again. Whoever may rewrite a row gains nothing by removing it."""

    def has_delete_permission(self: Any, request: HttpRequest, obj: object = None) -> bool:
        return self.has_change_permission(request, obj)


class FixedOnceSaved:
    """For the keys that imports and tokens go by."""

    fixed_fields: list[str] = ["id"]

    def get_readonly_fields(self, request: HttpRequest, obj: object = None) -> list[str]:
        return self.fixed_fields if obj else []


class AddressWidget(forms.MultiWidget):
    template_name = "orders/address_widget.html"

    def __init__(self) -> None:
        super().__init__({part: forms.TextInput({"aria-label": label}) for part, label in ADDRESS_LABELS.items()})

    def decompress(self, value: dict[str, str] | None) -> list[str | None]:
        return [(value or {}).get(part) for part in ADDRESS_LABELS]

    def get_context(self, name: str, value: object, attrs: dict[str, object] | None) -> dict[str, object]:
        context = super().get_context(name, value, attrs)
        return context | {"parts": zip(ADDRESS_LABELS.values(), context["widget"]["subwidgets"], strict=True)}


class AddressField(forms.MultiValueField):
    widget = AddressWidget

    def __init__(self, **options: Any) -> None:
        super().__init__([forms.CharField(required=False) for _part in ADDRESS_LABELS], required=False, **options)

    def compress(self, values: list[str]) -> dict[str, str] | None:
        parts = {part: value for part, value in zip(ADDRESS_LABELS, values, strict=False) if value}
        try:
            return Address.model_validate(parts).as_dict() if parts else None
        except ValidationError as error:
            faults = [f"{ADDRESS_LABELS[str(each['loc'][0])]}: {reason(each, quote=False)}" for each in error.errors()]
            raise forms.ValidationError(faults) from None


class ListField(forms.CharField):
    """A JSON list, typed with commas."""

    def prepare_value(self, value: object) -> object:
        return ", ".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: object, data: str | None) -> bool:
        return bool((initial or []) != self.to_python(data))

    def to_python(self, value: str | None) -> Any:
        return [item.strip() for item in re.split("[,;，、；]", value or "") if item.strip()]


class OptionsField(forms.CharField):
    """A JSON object, typed as `colour: white; size: M`."""

    def prepare_value(self, value: object) -> object:
        return "; ".join(f"{name}: {text}" for name, text in value.items()) if isinstance(value, dict) else value

    def has_changed(self, initial: object, data: object) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: str | None) -> dict[str, str]:
        text = super().clean(value).rstrip(";；")
        pairs = [re.split("[:：]", part, maxsplit=1) for part in re.split("[;；](?=[^;；]*[:：])", text) if part]
        options = {pair[0].strip(): pair[-1].strip() for pair in pairs if len(pair) == 2}
        if len(options) < len(pairs) or text.startswith("{"):
            raise forms.ValidationError(_("Write each option as a name and a value, such as colour: white; size: M"))
        return options


def checked(kind: Any, value: object) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise forms.ValidationError(explain(error)) from None


def require_country(country: str) -> None:
    if country_code(country) not in country_names().values():
        message = _("%(country)s is not a country that we know. Use its full name.")
        raise forms.ValidationError(message % {"country": country})


def require_currency(code: str) -> None:
    if not is_currency(code):
        message = _("%(code)s is not a currency code. Use one such as CNY, USD or EUR.")
        raise forms.ValidationError(message % {"code": code})


def require_whole_coins(amount: Decimal, currency: str) -> None:
    if amount != round_money(amount, currency):
        message = _("%(amount)s has more decimal places than %(currency)s has.")
        raise forms.ValidationError(message % {"amount": amount, "currency": currency})


def require_coins_in_use(amount: Decimal) -> None:
    """A price or balance with no currency is taken in that of an order. Before the first order, cents are assumed."""
    in_use = Order.objects.order_by().values_list("currency", flat=True).distinct() or [""]
    if all(amount != round_money(amount, currency) for currency in in_use):
        message = _("%(amount)s has more decimal places than the shop uses. Correct it, or fill in the currency.")
        raise forms.ValidationError(message % {"amount": amount})


class ShopForm(forms.ModelForm):
    """Holds what staff type to the rules of the shop format, so that an export can always be imported again."""

    RULES: dict[str, object] = {
        "currency": Currency,
        "number": OrderNumber,
        "name": Text,
        "options": dict[Label, Label],
        **dict.fromkeys(("countries", "regions"), list[Key]),
        **dict.fromkeys(("quantity", "shipped_quantity", "weight_grams", "max_weight_grams"), Count),
        **dict.fromkeys(("placed_at", "delivered_at", "at"), Moment),
        "description": LongText,
        **dict.fromkeys(("url", "image_url"), WebAddress),
        **dict.fromkeys(("total", "shipping_fee", "discount", "tax", "unit_price"), Money),
        **dict.fromkeys(("amount", "price", "balance", "fee", "free_from"), Money),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, value in self.initial.items():
            if isinstance(value, Decimal):
                as_written = round(value, get_currency_precision(currency_of(self.instance)))
                self.initial[name] = as_written if as_written == value else value

    def clean(self) -> dict[str, Any]:
        if "options" in self.fields and "options" not in self.changed_data:
            # An imported option may itself hold the marks that separate options.
            self.errors.pop("options", None)
            self.cleaned_data["options"] = self.instance.options
        for name, value in list(self.cleaned_data.items()):
            if value in (None, ""):
                continue
            try:
                if name in self.RULES:
                    value = self.cleaned_data[name] = checked(self.RULES[name], value)
                if name in self.changed_data or (isinstance(value, Decimal) and "currency" in self.changed_data):
                    self.refuse_slip(name, value)
            except forms.ValidationError as error:
                self.add_error(name, error)
        return super().clean() or {}

    def refuse_slip(self, name: str, value: Any) -> None:
        """Only for what was typed now, so that an odd value from the shop's own system blocks no other edit."""
        if isinstance(value, Decimal):
            order = self.cleaned_data.get("order")
            currency = order.currency if order else self.cleaned_data.get("currency", "")
            if currency:
                require_whole_coins(value, currency.upper())
            else:
                require_coins_in_use(value)
        elif name == "currency":
            require_currency(value)
        elif name == "quantity" and not value:
            raise forms.ValidationError(_("The quantity must be at least 1."))
        elif name == "address":
            require_country(value["country"])
        elif name == "countries":
            for country in value:
                require_country(country)


ONE_LINE: dict[type[models.Field], dict[str, forms.Widget]] = {
    models.TextField: {"widget": forms.TextInput({"size": 22})},
}
