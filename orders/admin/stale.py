"""Keeping staff from overwriting a change that they have not seen."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from redis import RedisError

from orders.common.cache import shared_cache
from orders.store.exporting import digest

SECONDS_FOR_A_REPEAT = 30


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


class SavesOnce(admin.ModelAdmin):
    """The second press of Save finds the row changed by the first. That is no conflict."""

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        # Before the commit, as a repeat is waiting for the lock.
        with suppress(RedisError):
            shared_cache().set(key_of(request), True, SECONDS_FOR_A_REPEAT)
        return super().log_change(request, obj, message)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        with suppress(RedisError):
            if request.method == "POST" and shared_cache().get(key_of(request)):
                messages.success(request, _("Your changes are saved."))
                return redirect(request.get_full_path())
        return super().render_change_form(request, context, *args, **kwargs)


def key_of(request: HttpRequest) -> str:
    return "saved:" + digest([request.user.pk, request.path, sorted(request.POST.lists())])
