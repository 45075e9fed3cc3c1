"""Limits on guessing, for customers and for staff."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from orders.common.errors import TooFast
from orders.common.text import fold
from support_bot import limits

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
