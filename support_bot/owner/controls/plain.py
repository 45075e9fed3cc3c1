"""Texts, numbers, switches and lists."""

from typing import Any

from django import forms

from orders.common.settings import kinds
from orders.common.settings.setting import Setting


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def text_field(setting: Setting, text: str) -> forms.Field:
    widgets: dict[str, forms.Widget] = {
        "lines": forms.Textarea({"rows": 4}),
        "json": forms.Textarea({"rows": 3, "class": "code", "spellcheck": "false"}),
        "number": forms.NumberInput({"min": 0, "step": "any"}),
        "colour": forms.ColorInput(),
        "url": forms.TextInput({"inputmode": "url", "spellcheck": "false", "autocapitalize": "off"}),
    }
    field = TextField(widget=widgets.get(setting.kind.control, forms.TextInput()))
    field.initial = field.to_python(text.lower() if setting.kind.control == "colour" else text)
    return field


class SwitchField(forms.Field):
    def __init__(self, text: str) -> None:
        switch = forms.CheckboxInput({"role": "switch"}, check_test=lambda value: value in (True, "1"))
        super().__init__(widget=switch, initial="1" if kinds.FLAG.parse(text) else "0")

    def to_python(self, value: Any) -> str:
        return "1" if value in (True, "1") else "0"


class ListField(forms.CharField):
    """One item on each line."""

    def __init__(self, text: str) -> None:
        super().__init__(widget=forms.Textarea({"rows": 3, "spellcheck": "false"}), initial=self.to_python(text))

    def prepare_value(self, value: str | None) -> str:
        return self.to_python(value).replace(",", "\n")

    def to_python(self, value: Any) -> str:
        return ",".join(kinds.split((value or "").replace("\n", ",")))
