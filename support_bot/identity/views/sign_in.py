"""Signing in to the stand-alone page, and to admin."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from orders.accounts import MustChoose
from orders.common.errors import TooFast
from orders.common.text import fold
from orders.models import Customer
from support_bot import limits
from support_bot.chat.notifications import can_mail
from support_bot.demo.seed import demo_accounts
from support_bot.identity.codes import redeem, request_code
from support_bot.lib.client_address import client_address

MAX_ATTEMPTS = 10
ATTEMPT_SECONDS = 15 * 60


def explaining_limits(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def explained(request: HttpRequest) -> HttpResponseBase:
        try:
            return view(request)
        except TooFast as refusal:
            way_back = reverse("admin:login" if request.path_info.startswith("/admin/") else "sign-in")
            return render(request, "chat/refused.html", {"reason": refusal, "way_back": way_back}, status=429)

    return explained


def limiting_attempts(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Counted by account, as whoever guesses at one can come from many addresses."""

    @explaining_limits
    @wraps(view)
    def limited(request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST":
            return view(request)
        account = fold(request.POST.get("username", ""))
        limits.count("sign-in", account, limit=MAX_ATTEMPTS, seconds=ATTEMPT_SECONDS)
        response = view(request)
        if response.status_code == 302:
            limits.forget("sign-in", account)
        return response

    return limited


def is_customer(request: HttpRequest) -> bool:
    return request.user.is_authenticated and Customer.objects.filter(user=request.user.pk).exists()


class SignInView(LoginView):
    template_name = "chat/sign_in.html"

    def get(self, request: HttpRequest, *args: str, **kwargs: object) -> HttpResponse:
        """The browser's Back button leads here from the chat."""
        return redirect("chat") if is_customer(request) else super().get(request, *args, **kwargs)

    def get_context_data(self, **context: object) -> dict[str, object]:
        context["allows_visitors"] = settings.SUPPORT_VISITORS
        context["can_mail"] = can_mail()
        return super().get_context_data(**context, demo_accounts=demo_accounts() if settings.SUPPORT_DEMO else [])


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=200)


@explaining_limits
@require_POST
def ask_for_code(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request.POST)
    if not form.is_valid():
        return render(request, "chat/code.html", {"error": _("That is not an e-mail address.")}, status=400)
    email = form.cleaned_data["email"].lower()
    browser = request.META.get("CSRF_COOKIE") or client_address(request)
    limits.count_mail_request("codes", email=email, asker=browser, client_address=client_address(request))
    request.session["code"] = {"ids": [str(request_code(email).pk)], "email": email}
    return redirect("enter-code")


@explaining_limits
@never_cache
def enter_code(request: HttpRequest) -> HttpResponse:
    if not (asked := request.session.get("code")):
        return redirect("sign-in")
    if request.method != "POST":
        if is_customer(request):
            return redirect("chat")
        return render(request, "chat/code.html", {"email": asked["email"]})
    limits.count("codes tried", asked["email"], limit=MAX_ATTEMPTS, seconds=ATTEMPT_SECONDS)
    code = request.POST.get("code", "")
    try:
        user = redeem(asked["ids"], code, request.POST.get("account", ""))
    except MustChoose as choice:
        return render(request, "chat/choose_account.html", {"code": code, "accounts": choice.accounts})
    if user:
        login(request, user)
        return redirect("chat")
    return render(
        request, "chat/code.html", {"email": asked["email"], "error": _("That code is wrong or has expired.")}
    )
