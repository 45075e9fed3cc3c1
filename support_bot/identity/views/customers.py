"""How customers sign in to the stand-alone page: by a password, or by a code that is mailed to them."""

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from orders.accounts import MustChoose
from orders.models import Customer
from support_bot import limits
from support_bot.identity.codes import redeem, request_code
from support_bot.identity.views.attempts import ATTEMPT_SECONDS, MAX_ATTEMPTS, explaining_limits
from support_bot.lib.client_address import client_address
from support_bot.mail import can_mail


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
        return super().get_context_data(**context)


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
    asked = request.session.get("code")
    if not asked:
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
