"""A secret can be replaced or removed. Neither a stored one nor one that was just typed is ever put in a page."""

from collections.abc import Mapping
from typing import Any

from django import forms


class SecretInput(forms.PasswordInput):
    template_name = "owner/controls/secret.html"

    def __init__(self, *, is_stored: bool, generated: str) -> None:
        # Or the browser would fill in the owner's own password.
        super().__init__({"autocomplete": "new-password", "spellcheck": "false"})
        self.is_stored, self.generated = is_stored, generated

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        state = {"is_stored": self.is_stored, "generated": self.generated}
        return super().get_context(name, value, attrs) | state | {"was_typed": bool(value), "remove": value == ""}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> str | None:
        typed: str = data.get(name, "").strip()
        return typed or ("" if data.get(f"{name}-remove") else None)


class SecretField(forms.Field):
    def __init__(self, *, is_stored: bool, generated: str) -> None:
        super().__init__(widget=SecretInput(is_stored=is_stored, generated=generated))
