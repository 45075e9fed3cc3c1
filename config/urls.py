from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog, set_language
from drf_spectacular.views import SpectacularJSONAPIView

from support_bot.channels import link_pages as links
from support_bot.desk.views import inbox
from support_bot.identity import email_changes
from support_bot.identity.views import sign_in_links
from support_bot.identity.views.sign_in import SignInView, ask_for_code, enter_code, limiting_attempts
from support_bot.web import help, pages, widget
from support_bot.web.pages import in_language_asked

handler500 = pages.server_error

urlpatterns = [
    path("", pages.chat, name="chat"),
    path("sign-in", limiting_attempts(SignInView.as_view()), name="sign-in"),
    path("sign-in/email", ask_for_code, name="ask-for-code"),
    path("sign-in/code", enter_code, name="enter-code"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    # The last slash keeps a mail program from dropping a token's final "-" or "_".
    path("confirm/<token>/", links.proposal_page, name="proposal-link"),
    path("confirm/address/<token>/", email_changes.page, name="email-change-link"),
    path("connect/<token>/", sign_in_links.sign_in_page, name="sign-in-link"),
    path("choose/<token>/", sign_in_links.account_page, name="account-link"),
    path("language", set_language, name="set_language"),
    path(
        "translations.js", in_language_asked(JavaScriptCatalog.as_view(packages=["support_bot"])), name="translations"
    ),
    path("help", help.index, name="help"),
    path("help/", RedirectView.as_view(pattern_name="help", query_string=True)),
    path("help/<slug>", pages.article, name="article"),
    path("theme.css", widget.theme, name="theme"),
    path("widget.js", widget.launcher, name="widget"),
    path("embed", in_language_asked(widget.embedded)),
    path("api/v1/", include("support_bot.api.urls")),
    path("api/v1/", include("support_bot.api.shop")),
    path("api/v1/openapi.json", SpectacularJSONAPIView.as_view()),
    path("admin/login/", limiting_attempts(inbox.sign_in)),
    path("admin/", include("support_bot.desk.views.urls")),
    path("admin/", admin.site.urls),
]
