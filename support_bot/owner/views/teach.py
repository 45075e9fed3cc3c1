"""What the pages under Teach share."""

from collections.abc import Mapping
from typing import TypeVar

from django import forms
from django.http import HttpRequest, HttpResponse

from orders.common.errors import Refused
from support_bot.owner.views.access import render_page
from support_bot.teaching.differences import differences
from support_bot.teaching.editing import ChangedMeanwhile
from support_bot.teaching.versions import draft, published


class EditForm(forms.Form):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)


Form = TypeVar("Form", bound=EditForm)


def render_teaching(request: HttpRequest, template: str, context: Mapping[str, object]) -> HttpResponse:
    state = {"version": published().version, "unpublished": differences(published(), draft())}
    return render_page(request, template, {**state, **context})


def refused(form: Form, refusal: Refused, *, now_seen: str) -> Form:
    """The form with what was typed. After a clash the page shows the other's text, so saving again may replace it."""
    if isinstance(refusal, ChangedMeanwhile):
        form = type(form)({**form.cleaned_data, "seen": now_seen})
    form.add_error(None, str(refusal))
    return form
