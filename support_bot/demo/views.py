"""Routed by `config.demo_urls` alone."""

import time

import jwt
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from orders.models import Variant
from orders.money import format_money
from support_bot.demo.seed import demo_accounts
from support_bot.identity.views.customers import SignInView

SHOP_WINDOW = ["FLASK-WHT", "LAMP-OAK", "MUG-CEL", "THROW-OAT", "KETTLE-STL", "APRON-M"]


class DemoSignInView(SignInView):
    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(**context, demo_accounts=demo_accounts())


@require_POST
def sign_in(request: HttpRequest) -> HttpResponse:
    # A real person's account has a password, even if it happens to share a name with a demo account.
    accounts = User.objects.filter(username__in=[each.username for each in demo_accounts()], password__startswith="!")
    user = get_object_or_404(accounts, username=request.POST.get("username", ""))
    login(request, user)
    opened = request.POST.get("open")
    if opened:
        return redirect(reverse("inbox", query={"open": opened}))
    return redirect("inbox" if user.is_staff else "chat")


def storefront(request: HttpRequest) -> HttpResponse:
    """Plays the shop's own site."""
    shoppers = [account for account in demo_accounts() if not account.group]
    products = [
        {"name": variant.product.name, "price": format_money(variant.price, variant.currency)}
        for variant in Variant.objects.filter(sku__in=SHOP_WINDOW).select_related("product")
    ]
    return render(request, "demo/storefront.html", {"shoppers": shoppers, "products": products})


@require_POST
def token(request: HttpRequest) -> HttpResponse:
    """What a shop's own server does, except that a real one takes the customer from its own session."""
    customer = request.POST.get("customer")
    if customer not in [account.username for account in demo_accounts()]:
        return JsonResponse({"token": None})
    claims = {"sub": customer, "exp": int(time.time()) + 900}
    return JsonResponse({"token": jwt.encode(claims, settings.SUPPORT_IDENTITY_SECRET)})
