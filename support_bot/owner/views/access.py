"""What all the owner's pages share."""

from collections.abc import Mapping
from functools import wraps

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from support_bot.desk.views.access import View, needing
from support_bot.ops.following import catch_up


def for_owners(view: View) -> View:
    @wraps(view)
    def up_to_date(request: HttpRequest, **arguments: object) -> HttpResponse:
        catch_up()  # Another process may have saved the page before this one a moment ago.
        return view(request, **arguments)

    return needing("own_shop", up_to_date)


def render_page(request: HttpRequest, template: str, context: Mapping[str, object]) -> HttpResponse:
    return render(request, f"owner/{template}.html", {**admin.site.each_context(request), **context})
