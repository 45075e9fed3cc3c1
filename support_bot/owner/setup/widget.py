"""The chat on the shop's own site."""

import secrets
from collections.abc import Iterator
from typing import cast

import httpx2
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from orders.common.database import lock_key
from orders.common.destinations import guarding
from orders.common.errors import Refused
from orders.common.findings import Finding
from orders.common.settings import SETTINGS
from support_bot.help.fetching import download, parse_url
from support_bot.ops.stored_settings import fixed_settings, refresh_settings, stored_texts
from support_bot.owner.configuring import LOCK, configure
from support_bot.owner.setup.forms import StepForm, posted
from support_bot.owner.setup.probing import start_probe
from support_bot.owner.setup.step import Step
from support_bot.owner.wordpress import plugin_zip

SITES = "SUPPORT_WIDGET_ORIGINS"
SECRET = "SUPPORT_IDENTITY_SECRET"
MOST_SITES_TRIED = 5
SHORTEST_SECRET = 32


def origin_of(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def connected_site() -> str:
    return origin_of(httpx2.URL(settings.WOOCOMMERCE_URL)) if settings.WOOCOMMERCE_URL else ""


def script_url() -> str:
    return f"{settings.SUPPORT_PUBLIC_URL}{reverse('widget')}"


def page(request: HttpRequest) -> HttpResponse:
    form = StepForm([SITES], posted(request))
    form.fields[SITES].required = SITES in form.current
    form.suggest(SITES, connected_site())
    if form.saved_for(request):
        make_secret(request)
        start_probe(request, STEP.name)
        return redirect("setup-step", STEP.name)
    context = {
        "form": form,
        "script_url": script_url(),
        "proxy_url": f"{settings.SUPPORT_PUBLIC_URL}/api/v1/shops/shopify" if settings.SHOPIFY_SHOP else "",
    }
    return TemplateResponse(request, "owner/setup/widget.html", context)


@transaction.atomic
def make_secret(request: HttpRequest) -> None:
    """Once, however many ask together: a second secret would void the plug-in that holds the first."""
    lock_key(LOCK)
    if not (SECRET in fixed_settings() or SECRET in stored_texts()):
        configure({SECRET: secrets.token_hex(32)}, by=cast(User, request.user))


@require_POST
def download_plugin(request: HttpRequest) -> HttpResponse:
    make_secret(request)
    refresh_settings()
    if len(settings.SUPPORT_IDENTITY_SECRET) < SHORTEST_SECRET:
        messages.error(request, gettext("The sign-in secret is too short. Replace it in Settings, and try again."))
        return redirect("setup-step", STEP.name)
    # The page shows that site as if it were saved, and the plug-in's chat cannot open on one that is not.
    if connected_site() and not (SITES in fixed_settings() or SITES in stored_texts()):
        configure({SITES: connected_site()}, by=cast(User, request.user))
    packed = plugin_zip(address=settings.SUPPORT_PUBLIC_URL, secret=settings.SUPPORT_IDENTITY_SECRET)
    headers = {"Content-Disposition": 'attachment; filename="support-bot.zip"'}
    return HttpResponse(packed, "application/zip", headers=headers)


def probe(owner: User) -> Iterator[Finding]:
    if settings.SUPPORT_DEMO:
        yield Finding("ok", gettext("The demo's own storefront shows the chat. The demo looks at no other site."))
        return
    for origin in settings.SUPPORT_WIDGET_ORIGINS[:MOST_SITES_TRIED]:
        yield look_for_the_chat(origin)


def look_for_the_chat(origin: str) -> Finding:
    try:
        with httpx2.Client() as client, guarding(SITES):
            home = download(client, parse_url(origin))
    except Refused as refusal:
        advice = gettext("Check the address. If your site keeps robots out, open it yourself and look for the chat.")
        return Finding("warning", f"{origin}: {refusal}", advice)
    reached = origin_of(home.url)
    if reached not in settings.SUPPORT_WIDGET_ORIGINS:
        text = gettext("%(site)s leads to %(other)s, where the chat may not open.") % {"site": origin, "other": reached}
        return Finding("error", text, gettext("Add that address to the list."))
    if script_url() not in home.text:
        advice = gettext("Add it as shown below, empty your site's cache if it has one, and test again.")
        return Finding("warning", gettext("The chat is not on %(site)s yet.") % {"site": origin}, advice)
    return Finding("ok", gettext("The chat is on %(site)s.") % {"site": origin})


STEP = Step(
    "widget",
    gettext_lazy("The chat on your site"),
    gettext_lazy("Put the chat on your shop's pages, and say where they are."),
    page,
    lambda: settings.SUPPORT_WIDGET_ORIGINS,
    probe,
    outdated_by=(SETTINGS[SITES], SETTINGS["SUPPORT_PUBLIC_URL"]),
)
