"""Every page on which someone proves who they are."""

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import path

from support_bot.identity.views import customers, links, staff, two_step
from support_bot.identity.views.attempts import explaining_limits, limiting_attempts

urlpatterns = [
    # Customers
    path("sign-in", limiting_attempts(customers.SignInView.as_view()), name="sign-in"),
    path("sign-in/email", customers.ask_for_code, name="ask-for-code"),
    path("sign-in/code", customers.enter_code, name="enter-code"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    # Mailed links. The last slash keeps a mail program from dropping a token's final "-" or "_".
    path("confirm/address/<token>/", links.email_change_page, name="email-change-link"),
    path("connect/<token>/", links.sign_in_page, name="sign-in-link"),
    path("choose/<token>/", links.account_page, name="account-link"),
    # Staff
    path("admin/login/", limiting_attempts(staff.sign_in)),
    path("admin/login/code/", two_step.ask_for_code, name="two-step-code"),
    path("admin/two-step/", admin.site.admin_view(two_step.settings_page), name="two-step"),
    path("admin/password/", explaining_limits(staff.ForgottenPasswordView.as_view()), name="admin_password_reset"),
    path("admin/password/<uidb64>/<token>/", staff.SetPasswordView.as_view(), name="set-password"),
]
