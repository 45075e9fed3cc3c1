import re
from typing import Any

from django import forms
from django.db import models
from django.http import HttpRequest
from pydantic import TypeAdapter, ValidationError

from orders.addresses import ADDRESS_LABELS, Address
from orders.validation import Currency, Label, LongText, Moment, Money, OrderNumber, WebAddress, explain


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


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
        return checked(Address, parts).as_dict() if parts else None


class ListField(forms.CharField):
    """A JSON list, typed with commas."""

    def prepare_value(self, value: object) -> object:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: str | None) -> Any:
        return [item.strip() for item in re.split("[,;，、；]", value or "") if item.strip()]


def checked(kind: Any, value: object) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise forms.ValidationError(explain(error)) from None


class ShopForm(forms.ModelForm):
    """Holds what staff type to the rules of the shop format, so that an export can always be imported again."""

    RULES: dict[str, object] = {
        "currency": Currency,
        "number": OrderNumber,
        "options": dict[Label, Label],
        **dict.fromkeys(("placed_at", "delivered_at", "at"), Moment),
        "description": LongText,
        **dict.fromkeys(("url", "image_url"), WebAddress),
        **dict.fromkeys(("total", "shipping_fee", "discount", "tax", "unit_price"), Money),
        **dict.fromkeys(("amount", "price", "balance", "fee", "free_from"), Money),
    }

    def clean(self) -> dict[str, object]:
        for name, value in list(self.cleaned_data.items()):
            if name == "options" and value is None:
                self.cleaned_data[name] = {}
            elif name in self.RULES and value not in (None, ""):
                try:
                    self.cleaned_data[name] = checked(self.RULES[name], value)
                except forms.ValidationError as error:
                    self.add_error(name, error)
        return super().clean() or {}


ONE_LINE: dict[type[models.Field], dict[str, forms.Widget]] = {
    models.TextField: {"widget": forms.TextInput({"size": 22})},
    models.JSONField: {"widget": forms.TextInput({"size": 22})},
}
