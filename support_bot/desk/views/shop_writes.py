"""Refunds and requests: what a connected shop needs a person for."""

from collections.abc import Collection
from typing import cast
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from orders.changes import describe_terms, label_of
from orders.common.errors import Refused
from orders.models import ShopWrite
from orders.shops import current_shop
from orders.terms import Terms
from orders.writes import allowing, writing
from support_bot.cards.refunds import amount_of
from support_bot.chat.actors import actor_for
from support_bot.models import Conversation

Status = ShopWrite.Status
PAGE_SIZE = 25
LATEST = 15
ACTS = ("approve", "allow", "done", "again", "decline")


class ActForm(forms.Form):
    act = forms.ChoiceField(choices=[(act, act) for act in ACTS])
    reason = forms.CharField(required=False, max_length=1000)
    looked_after = forms.IntegerField(required=False)

    def clean_reason(self) -> str:
        if self.cleaned_data.get("act") == "decline" and not self.cleaned_data["reason"]:
            raise forms.ValidationError(_("Say why you decline. The customer reads it."))
        return cast(str, self.cleaned_data["reason"])


def acts_on(write: ShopWrite) -> list[str]:
    if write.status == Status.TO_APPROVE:
        return ["approve", "done", "decline"]
    if write.status not in ShopWrite.WITH_STAFF:
        return []
    if write.change == ShopWrite.CHECK_PAYMENT:
        return ["done"]
    if allowing.can_be_allowed(write):
        return ["allow", "decline"] if write.is_local else ["allow", "done", "decline"]
    return ["done", "again", "decline"] if writing.can_try_again(write) else ["done", "decline"]


def may(user: User, act: str, write: ShopWrite) -> bool:
    """Whether money is paid is for those who approve refunds. Others only record that it was paid by hand."""
    only_records = act == "done" and write.status == Status.BY_HAND
    return user.has_perm("support_bot.approve_refund") or not write.is_refund or only_records


def row_of(write: ShopWrite, user: User, conversations: Collection[UUID]) -> dict[str, object]:
    shop, change = current_shop(), write.follows or write
    return {
        "write": write,
        "title": _("Refund") if write.is_refund else label_of(write.change),
        "amount": amount_of(write) if write.is_refund else "",
        "follows": label_of(change.change) if write.follows else "",
        "facts": [] if write.change == ShopWrite.CHECK_PAYMENT else describe_terms(Terms.model_validate(change.terms)),
        "shop": shop.label,
        "link": shop.link_to(write.order.shop_id) if write.order else "",
        "conversation_id": change.conversation_id if change.conversation_id in conversations else None,
        "acts": [act for act in acts_on(write) if may(user, act, write)],
    }


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    related = ("customer", "order", "follows")
    waiting = ShopWrite.objects.with_staff().select_related(*related)
    tasks = Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page"))
    pending = ShopWrite.objects.filter(status=Status.PENDING).select_related(*related)
    latest = ShopWrite.objects.exclude(decided_by="").exclude(status__in=ShopWrite.WAITING).order_by("-created_at")
    named = [(write.follows or write).conversation_id for write in tasks]
    conversations = set(Conversation.objects.filter(pk__in=named).values_list("pk", flat=True))
    user = cast(User, request.user)
    context = {
        "title": _("Refunds and requests"),
        "page": tasks,
        "tasks": [row_of(write, user, conversations) for write in tasks],
        "pending": [row_of(write, user, ()) for write in pending],
        "latest": [row_of(write, user, ()) for write in latest.select_related(*related)[:LATEST]],
    }
    return render(request, "desk/requests.html", admin.site.each_context(request) | context)


@require_POST
def act_on(request: HttpRequest, pk: UUID) -> HttpResponse:
    write, form, user = get_object_or_404(ShopWrite, pk=pk), ActForm(request.POST), cast(User, request.user)
    try:
        if not form.is_valid():
            raise Refused(" ".join(str(error) for errors in form.errors.values() for error in errors))
        carry_out(write, user, **form.cleaned_data)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The decision is recorded."))
    return redirect("requests")


def carry_out(write: ShopWrite, user: User, *, act: str, reason: str, looked_after: int | None) -> None:
    if not may(user, act, write):
        raise PermissionDenied
    if act not in acts_on(write):
        raise Refused(
            _("This has been dealt with already. It is now: %(status)s.") % {"status": write.get_status_display()}
        )
    actor = actor_for(user, write.conversation_id)
    match act:
        case "approve":
            writing.approve(write, actor)
        case "allow":
            allowing.allow(write, actor)
        case "done":
            writing.mark_done(write, actor, looked_after=looked_after, answer=reason)
        case "again":
            writing.try_again(write, actor, looked_after=looked_after)
        case "decline":
            writing.decline(write, actor, reason, looked_after=looked_after)
