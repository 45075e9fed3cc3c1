"""How staff sign in to admin, and set a password from a link."""

from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView, PasswordResetView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from support_bot import limits
from support_bot.identity.staff import TOKENS, active_staff, mail_link, members_at
from support_bot.lib.client_address import client_address
from support_bot.mail import can_mail


class SignInForm(AdminAuthenticationForm):
    error_messages = {
        **AdminAuthenticationForm.error_messages,
        "invalid_login": _("That e-mail address or password is not right."),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("E-mail address or user name")

    def clean_username(self) -> str:
        """An address in any letter case stands for the user name, if only one member of staff has it."""
        typed = cast(str, self.cleaned_data["username"])
        names = list(members_at(typed.lower()).filter(is_active=True).values_list("username", flat=True))
        return names[0] if len(names) == 1 else typed


def sign_in(request: HttpRequest) -> HttpResponse:
    """Admin's own sign-in, which leads to the inbox unless another page was asked for."""
    response = admin.site.login(request)
    if response.get("Location") == reverse("admin:index") and request.user.has_perm("support_bot.view_conversation"):
        return redirect("inbox")
    return response


class ForgottenPasswordForm(PasswordResetForm):
    def save(self, *args: Any, **kwargs: Any) -> None:
        """Through the outbox, so that a slow or failing mail server does not show which addresses exist."""
        for member in active_staff().filter(email__iexact=self.cleaned_data["email"]):
            mail_link(member)


class ForgottenPasswordView(SuccessMessageMixin, PasswordResetView):
    form_class = ForgottenPasswordForm
    template_name = "team/forgotten.html"
    success_url = reverse_lazy("admin:login")
    success_message = _("If that address belongs to a member of staff, a link is on its way to it.")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, can_mail=can_mail())

    def form_valid(self, form: PasswordResetForm) -> HttpResponse:
        address = client_address(self.request)
        asker = self.request.META.get("CSRF_COOKIE") or address
        limits.count_mail_request("resets", email=form.cleaned_data["email"], asker=asker, client_address=address)
        return super().form_valid(form)


class SetPasswordView(SuccessMessageMixin, PasswordResetConfirmView):
    """It signs nobody in, so it is no way round the second step."""

    template_name = "team/set_password.html"
    token_generator = TOKENS
    success_url = reverse_lazy("admin:login")
    success_message = _("Your password is set. Sign in with it.")

    def get_user(self, uidb64: str) -> User | None:
        user = cast(User | None, super().get_user(uidb64))
        return user if user and user.is_staff and user.is_active else None
