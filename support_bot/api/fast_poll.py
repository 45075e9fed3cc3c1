"""Answers a good poll ahead of the remaining middleware and DRF, which would cost more than the poll itself.

Anything else, a bad token or a foreign conversation included, goes on to `TurnsView` and is refused there.
"""

import re
from contextlib import suppress
from uuid import UUID

from django.contrib.auth import get_user
from django.http import HttpRequest, HttpResponse, JsonResponse
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.utils.encoders import JSONEncoder

from orders.errors import NotFound
from orders.validation import is_storable
from support_bot.api.authentication import customer_id_in, customer_id_of
from support_bot.chat.conversations import Caller
from support_bot.chat.polling import poll
from support_bot.web.middleware import View

POLL = re.compile(r"GET /api/v1/conversations/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/turns\?after=([0-9]{1,9})")


def fast_poll(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        match = POLL.fullmatch(f"{request.method} {request.path_info}?{request.META.get('QUERY_STRING')}")
        if match and is_storable(request.COOKIES):
            request.get_host()  # Enforces ALLOWED_HOSTS.
            with suppress(AuthenticationFailed, NotFound):
                bearer = customer_id_in(request.META.get("HTTP_AUTHORIZATION", ""))
                if customer_id := customer_id_of(get_user(request)) if bearer is None else bearer:
                    state = poll(caller=Caller(customer_id), conversation_id=UUID(match[1]), after=int(match[2]))
                    return JsonResponse(state, JSONEncoder, headers={"Cache-Control": "no-store"})
        return get_response(request)

    return middleware
