"""The desk's pages that are not about one model."""

from collections.abc import Callable

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpResponse
from django.urls import include, path

from support_bot.admin import saved_replies
from support_bot.desk.views import (
    ask,
    cases,
    dashboard,
    inbox,
    originals,
    outreach,
    set_aside,
    shop_writes,
    suggestions,
    team,
)
from support_bot.identity.views import passwords, two_step
from support_bot.identity.views.sign_in import explaining_limits
from support_bot.owner import views as setup


def needing(permission: str, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    return admin.site.admin_view(permission_required(f"support_bot.{permission}", raise_exception=True)(view))


urlpatterns = [
    path("inbox/", needing("view_conversation", inbox.page), name="inbox"),
    path("inbox/poll/", admin.site.admin_view(inbox.poll), name="inbox-poll"),
    path("inbox/customers/", needing("answer_conversation", outreach.customers), name="inbox-customers"),
    path("inbox/start/", needing("answer_conversation", outreach.start), name="inbox-start"),
    path("set-aside/", needing("view_channelmessage", set_aside.page), name="set-aside"),
    path("set-aside/dismiss/", needing("view_channelmessage", set_aside.dismiss), name="set-aside-dismiss"),
    path("set-aside/<int:pk>/take-in/", needing("view_channelmessage", set_aside.take_in), name="set-aside-take-in"),
    path("originals/<int:pk>/", admin.site.admin_view(originals.page), name="original"),
    path("originals/<int:pk>/body/", admin.site.admin_view(originals.body), name="original-body"),
    path("originals/<int:pk>/download/", admin.site.admin_view(originals.download), name="original-download"),
    path("dashboard/", needing("view_dashboard", dashboard.dashboard), name="dashboard"),
    path("inbox/<uuid:pk>/customer/", include("support_bot.desk.views.order_actions")),
    path("setup/", needing("manage_team", setup.page), name="setup"),
    path("support_bot/conversation/<uuid:pk>/replies/", needing("view_savedreply", saved_replies.filled_replies)),
    path("requests/", needing("handle_request", shop_writes.page), name="requests"),
    path("requests/<uuid:pk>/", needing("handle_request", shop_writes.act_on), name="request"),
    path("suggestions/", needing("answer_conversation", suggestions.button)),
    path("suggestions/for/<uuid:pk>/", needing("answer_conversation", suggestions.start)),
    path("suggestions/<uuid:key>/", needing("answer_conversation", suggestions.result), name="suggestion"),
    path("cases/<uuid:pk>/", needing("export_conversation", cases.download_one), name="evaluation-case"),
    path("team/", needing("manage_team", team.page), name="team"),
    path("team/<int:pk>/", needing("manage_team", team.act_on), name="team-member"),
    path("two-step/", admin.site.admin_view(two_step.settings_page), name="two-step"),
    path("login/code/", two_step.ask_for_code, name="two-step-code"),
    path("password/", explaining_limits(passwords.ForgottenPasswordView.as_view()), name="admin_password_reset"),
    path("password/<uidb64>/<token>/", passwords.SetPasswordView.as_view(), name="set-password"),
    path("ask/", needing("ask_about_shop", ask.ask_page), name="ask"),
    path("ask/api/", include(ask.api_urls)),
]
