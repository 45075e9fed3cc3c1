"""Keeping staff from overwriting a change that they have not seen."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orders.store.exporting import digest


class RefusesStale(forms.ModelForm):
    """Carries a digest of what the page showed, and compares it under a lock on saving."""

    seen = forms.CharField(label=_("Version"), widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.before: Mapping[str, object] = {}
        if not self.instance._state.adding:
            if self.is_bound:
                self.lock()
            self.before = self.read()
            self.initial["seen"] = digest(self.before)

    def stored(self) -> Any:
        return type(self.instance).objects.filter(pk=self.instance.pk)

    def lock(self) -> None:
        self.stored().select_for_update(no_key=True).get()

    def read(self) -> Mapping[str, object]:
        """All that the page can overwrite."""
        return forms.model_to_dict(self.stored().get())

    def clean(self) -> dict[str, Any]:
        if "seen" in self.data and "seen" in self.changed_data:
            raise forms.ValidationError(_("This has changed since you opened it. Open it again to see how."))
        return super().clean() or {}
