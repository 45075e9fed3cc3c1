from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularJSONAPIView

from support_bot.channels import link_pages, receipt_page
from support_bot.owner.sources.woocommerce import receive_keys
from support_bot.web import help, pages, widget
from support_bot.web.pages import in_language_asked

handler500 = pages.server_error

urlpatterns = [
    path("", pages.chat, name="chat"),
    path("", include("support_bot.identity.views.urls")),
    # The last slash keeps a mail program from dropping a token's final "-" or "_".
    path("confirm/<token>/", link_pages.proposal_page, name="proposal-link"),
    path("receipt/<int:pk>/<token>/", receipt_page.receipt_page, name="receipt-link"),
    path("language", set_language, name="set_language"),
    path("translations.js", in_language_asked(pages.translations), name="translations"),
    path("help", help.index, name="help"),
    path("help/", RedirectView.as_view(pattern_name="help", query_string=True)),
    path("help/<slug>", pages.article, name="article"),
    path("theme.css", widget.theme, name="theme"),
    path("widget.js", widget.launcher, name="widget"),
    path("embed", in_language_asked(widget.embedded)),
    path("api/v1/", include("support_bot.api.urls")),
    path("api/v1/", include("support_bot.api.shop")),
    path("api/v1/shops/woocommerce/keys", receive_keys, name="woocommerce-keys"),
    path("api/v1/openapi.json", SpectacularJSONAPIView.as_view()),
    path("admin/", include("support_bot.owner.views.urls")),
    path("admin/", include("support_bot.desk.views.urls")),
    path("admin/", admin.site.urls),
]
