"""The page behind the link that `serve` prints."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordMixin
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from orders.common.errors import Refused
from support_bot.desk.views.team import AddressForm
from support_bot.ops.following import catch_up
from support_bot.owner import first_owner
from support_bot.owner.setup.shop import SiteForm


class AccountForm(SetPasswordMixin, AddressForm):
    password1, password2 = SetPasswordMixin.create_password_fields()

    def clean(self) -> dict[str, Any]:
        self.validate_passwords()
        self.validate_password_for_user(User(username=self.cleaned_data.get("email", "")))
        return self.cleaned_data


@never_cache
@sensitive_post_parameters()
def page(request: HttpRequest, token: str) -> HttpResponse:
    if not first_owner.is_valid(token):
        return show(request, {"has_staff": first_owner.has_staff()}, status=410)
    catch_up()
    posted = request.POST if request.method == "POST" else None
    form, site = AccountForm(posted), SiteForm(["SUPPORT_PUBLIC_URL"], posted)
    site.suggest("SUPPORT_PUBLIC_URL", f"{request.scheme}://{request.get_host()}")
    if form.is_valid() and site.is_valid():
        try:
            with transaction.atomic():
                email, password = form.cleaned_data["email"], form.cleaned_data["password1"]
                owner = first_owner.create_first_owner(email=email, password=password)
                site.save(by=owner)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, owner)
            return redirect("setup")
    return show(request, {"form": form, "site": site})


def show(request: HttpRequest, context: dict[str, object], status: int = 200) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": _("Welcome"), "shop_name": _("Support desk")} | context
    response = render(request, "owner/first_owner.html", context, status=status)
    response["Referrer-Policy"] = "strict-origin"  # Or a proxy would log the token with each stylesheet.
    return response
