"""The routes behind the inbox's right pane: older orders, and a change's form, terms and making."""

from collections.abc import Callable
from typing import cast
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from pydantic import Field, JsonValue, ValidationError

from orders.changes import describe_terms, label_of, needs_review
from orders.changes.base import Change
from orders.changes.second_look import doubt_about_refund
from orders.changes.staff import Refund
from orders.common.errors import NotFound, Refused, ShopError
from orders.common.text import is_storable
from orders.selectors import get_order
from orders.validation import Key, Label, Record, explain
from support_bot.chat.actors import actor_for
from support_bot.chat.forms import change_named, form_for
from support_bot.chat.fresh_orders import refresh_before_change
from support_bot.desk.customer_orders import orders_page
from support_bot.desk.order_actions import customer_in, fingerprint, make_change, terms_for_staff
from support_bot.models import Conversation


class PageQuery(Record):
    page: int = Field(1, ge=1, le=100_000)


class FormQuery(Record):
    tool: Key
    order_number: Label = ""


class Asked(Record):
    tool: Key
    input: dict[str, JsonValue]

    def change(self, conversation: Conversation, user: User) -> Change:
        if not is_storable(self.input):
            raise Refused(_("Text cannot contain a NUL character."))
        kind = change_named(self.tool, actor_for(user, conversation.pk))
        return kind.model_validate(self.input, by_name=True, strict=False)


class Agreed(Asked):
    seen: Key
    client_id: UUID
    apply_now: bool


def orders(request: HttpRequest, conversation: Conversation, user: User) -> HttpResponse:
    number = PageQuery.model_validate(request.GET.dict()).page
    page = orders_page(conversation, customer_in(conversation), actor_for(user, conversation.pk), number)
    return render(request, "desk/order_list.html", {"orders": page})


def form(request: HttpRequest, conversation: Conversation, user: User) -> HttpResponse:
    query, actor = FormQuery.model_validate(request.GET.dict()), actor_for(user, conversation.pk)
    customer = customer_in(conversation)
    return JsonResponse(form_for(customer=customer, tool=query.tool, order_number=query.order_number, actor=actor))


def terms(request: HttpRequest, conversation: Conversation, user: User) -> HttpResponse:
    change = Asked.model_validate_json(request.body).change(conversation, user)
    warning = refresh_before_change(customer_in(conversation), change)
    found = terms_for_staff(conversation, user, change)
    if isinstance(change, Refund):
        order = get_order(customer=customer_in(conversation), number=found.order_number)
        warning = " ".join(filter(None, [warning, doubt_about_refund(order, change.amount)]))
    shown = {"title": label_of(found.change), "rows": describe_terms(found), "warning": warning}
    return JsonResponse(shown | {"seen": fingerprint(found), "needs_review": needs_review(found)})


def make(request: HttpRequest, conversation: Conversation, user: User) -> HttpResponse:
    body = Agreed.model_validate_json(request.body)
    change = body.change(conversation, user)
    refresh_before_change(customer_in(conversation), change)
    made = make_change(conversation, user, change, seen=body.seen, client_id=body.client_id, apply_now=body.apply_now)
    return JsonResponse({"id": made.pk, "status": made.status})


def route(view: Callable[[HttpRequest, Conversation, User], HttpResponse], method: str, *needs: str) -> URLPattern:
    @permission_required(["support_bot.view_conversation", "orders.view_order", *needs], raise_exception=True)
    @require_http_methods([method])
    def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
        conversation = get_object_or_404(Conversation.objects.with_shoppers().select_related("customer"), pk=pk)
        try:
            return view(request, conversation, cast(User, request.user))
        except ValidationError as error:
            return JsonResponse({"detail": explain(error, quote=False)}, status=400)
        except ShopError as refusal:
            return JsonResponse({"detail": str(refusal)}, status=404 if isinstance(refusal, NotFound) else 409)

    return path(f"{view.__name__}/", admin.site.admin_view(answer), name=f"order_actions_{view.__name__}")


urlpatterns = [
    route(orders, "GET"),
    route(form, "GET", "support_bot.act_on_orders"),
    route(terms, "POST", "support_bot.act_on_orders"),
    route(make, "POST", "support_bot.act_on_orders"),
]
