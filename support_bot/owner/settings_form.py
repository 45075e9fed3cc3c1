"""A form for any settings, made from their declarations.

    form = SettingsForm(["SUPPORT_SHOP_NAME", "SUPPORT_CURRENCY"], request.POST or None)
    if form.is_valid():
        form.save(by=request.user)

Each field is named as its setting, and its initial and cleaned values are the setting's text.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from orders.common.settings import SETTINGS
from orders.common.settings.kinds import to_object
from support_bot.models import SettingChange
from support_bot.ops.stored_settings import fixed_settings, stored_texts
from support_bot.owner.configuring import BadSettings, configure, rehearse
from support_bot.owner.controls import field_for, fixed_field_for
from support_bot.owner.controls.mail_servers import MailServerField


class SettingsForm(forms.Form):
    # What the page held when it was opened. Only what differs from it is saved, so another owner's changes stay.
    opened_with = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, names: Iterable[str], data: Mapping[str, Any] | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.names, fixed, stored = list(names), fixed_settings(), stored_texts()
        for name in self.names:
            setting = SETTINGS[name]
            self.fields[name] = fixed_field_for(setting) if name in fixed else field_for(setting, stored.get(name, ""))
        self.current = {name: self.fields[name].initial for name in self.names if name not in fixed}
        self.fields["opened_with"].initial = json.dumps(self.current)

    def first_seen(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return self.current | to_object(self.cleaned_data.get("opened_with", ""))
        return self.current

    def changed_texts(self) -> dict[str, str]:
        """What `save` stores. A subclass can add settings that follow from fields of its own."""
        seen, texts = self.first_seen(), {}
        for name in self.current:
            field, text = self.fields.get(name), self.cleaned_data.get(name)
            if text is not None and text != seen[name]:
                texts[name] = field.completed(name, text) if isinstance(field, MailServerField) else text
        return texts

    def full_clean(self) -> None:
        """After `clean`, so that a subclass has had its say. Each field may be right, and the whole still wrong."""
        super().full_clean()
        if self.is_bound and not self.errors:
            try:
                texts = self.changed_texts()
                self.require_same_addresses(texts)
                rehearse(texts)
            except BadSettings as refusal:
                self.add_problems(refusal)

    def require_same_addresses(self, texts: Mapping[str, str]) -> None:
        """Or a key would be sent to an address that its owner never saw."""
        seen = self.first_seen()
        moved = {name for name, text in self.current.items() if text != seen[name] and name not in texts}
        problem = _("Someone has just changed the address that this is sent to. Open the page again.")
        problems = {name: problem for name, text in texts.items() if text and moved & set(SETTINGS[name].sent_to)}
        if problems:
            raise BadSettings(problems)

    def add_problems(self, refusal: BadSettings) -> None:
        for name, problem in refusal.problems.items():
            if name in self.fields:
                self.add_error(name, problem)
            else:
                self.add_error(None, f"{SETTINGS[name].label}: {problem}")

    def save(self, *, by: User) -> list[SettingChange]:
        """Raises `BadSettings` only if what was valid a moment ago has ceased to be."""
        return configure(self.changed_texts(), by=by)

    def forgotten(self, changes: Iterable[SettingChange]) -> list[str]:
        """The labels of the secrets that `save` dropped, because their address changed."""
        asked = self.changed_texts()
        return [str(SETTINGS[change.name].label) for change in changes if change.name not in asked]

    def usual_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.names if not SETTINGS[name].is_advanced]

    def advanced_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.names if SETTINGS[name].is_advanced]

    def has_advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced_fields())
