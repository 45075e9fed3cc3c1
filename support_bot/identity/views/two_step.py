"""Two-step sign-in: the gate before admin, the page that asks for a code, and the page that sets it up."""

from base64 import b32encode
from textwrap import wrap
from typing import cast

import django_otp
import segno
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django_otp.util import random_hex

from orders.common.encryption import decrypt, encrypt
from orders.common.errors import Refused, ShopError
from support_bot import limits
from support_bot.identity import two_step
from support_bot.identity.views.attempts import ATTEMPT_SECONDS, MAX_ATTEMPTS
from support_bot.models import Authenticator


def owed_by(request: HttpRequest) -> Authenticator | None:
    """The authenticator whose code this session has yet to give."""
    device = two_step.authenticator_of(request.user) if request.user.is_authenticated else None
    return device if device and device.persistent_id != request.session.get(django_otp.DEVICE_ID_SESSION_KEY) else None


def admit(request: HttpRequest, device: Authenticator) -> None:
    request.session.cycle_key()
    django_otp.login(request, device)


@never_cache
@sensitive_post_parameters()
def ask_for_code(request: HttpRequest) -> HttpResponse:
    device = owed_by(request)
    if device:
        if request.method != "POST":
            return render(request, "team/code.html")
        try:
            two_step.verify(device.user, request.POST.get("code", ""))
        except Refused as refusal:
            return render(request, "team/code.html", {"error": refusal})
        admit(request, device)
    onward = request.GET.get("next", "")
    return redirect(
        onward if onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None) else "admin:index"
    )


@sensitive_post_parameters()
def settings_page(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    context: dict[str, object] = {"title": _("Two-step sign-in")}
    if request.method == "POST":
        try:
            require_password(request, member)
            codes = carry_out(request, member)
            if codes:
                request.session["new recovery codes"] = encrypt(" ".join(codes))
            return redirect("two-step")
        except ShopError as refusal:
            context["error"] = refusal
    device = two_step.authenticator_of(member)
    if device:
        context |= {"is_on": True, "codes_left": two_step.recovery_codes_left(member)}
        context["is_unreadable"] = not two_step.is_readable(device.secret)
        if "new recovery codes" in request.session:
            context["codes"] = decrypt(request.session.pop("new recovery codes")).split()
    else:
        device = Authenticator(user=member, secret=secret_on_offer(request))
        context["qr_code"] = segno.make(device.config_url).svg_inline(omitsize=True, light="#fff")
        context["key"] = " ".join(wrap(b32encode(device.bin_key).decode(), 4))
    return render(request, "team/two_step.html", admin.site.each_context(request) | context)


def secret_on_offer(request: HttpRequest) -> str:
    """Encrypted, as sessions are in the database too."""
    if not two_step.is_readable(request.session.get("two-step secret", "")):
        request.session["two-step secret"] = encrypt(random_hex(20))
    return request.session["two-step secret"]


def require_password(request: HttpRequest, member: User) -> None:
    """A screen left open is not enough. The demo's accounts have no password to ask for."""
    limits.count("two-step settings", member.pk, limit=MAX_ATTEMPTS, seconds=ATTEMPT_SECONDS)
    if member.has_usable_password() and not member.check_password(request.POST.get("password", "")):
        raise Refused(_("That password is not right."))


def carry_out(request: HttpRequest, member: User) -> list[str]:
    """Returns the new recovery codes, if there are any."""
    act, is_on = request.POST.get("act"), bool(two_step.authenticator_of(member))
    if act == "on" and not is_on and "two-step secret" in request.session:
        admit(request, two_step.turn_on(member, secret=secret_on_offer(request), code=request.POST.get("code", "")))
        del request.session["two-step secret"]
        return two_step.renew_recovery_codes(member)
    if act == "codes" and is_on:
        return two_step.renew_recovery_codes(member)
    if act == "off":
        two_step.turn_off(member)
        messages.success(request, _("Two-step sign-in is off."))
        return []
    raise Refused(_("This page was out of date. Try again."))
