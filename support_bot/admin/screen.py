"""The one screen on which staff work a conversation."""

from typing import cast
from uuid import UUID

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.errors import Refused
from orders.exporting import ORDER_PARTS
from orders.selectors import list_orders
from support_bot.admin.transcript import transcript
from support_bot.chat.attachments import describe_uploads
from support_bot.chat.cards import Card, order_card
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.desk import handoff
from support_bot.models import Conversation

ORDERS_SHOWN = 10


def page(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    before = request.GET.get("before", "")
    context = {"conversation": conversation, "title": str(conversation), "opts": Conversation._meta}
    context |= transcript(conversation, before=int(before[:9]) if before.isdecimal() else None)
    context |= {"orders": orders_beside(request, conversation), "is_live": not before}
    return render(request, "desk/conversation.html", admin.site.each_context(request) | context)


def orders_beside(request: HttpRequest, conversation: Conversation) -> list[tuple[int, Card]]:
    if not (conversation.customer and request.user.has_perm("orders.view_order")):
        return []
    orders = list_orders(customer=conversation.customer).prefetch_related(*ORDER_PARTS, "shipments__events")
    return [(order.pk, order_card(order)) for order in orders[:ORDERS_SHOWN]]


def live(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    """The screen's changing parts, unless the page's `version` is still current."""
    if "looking" in request.GET and conversation.unread and conversation.assignee == request.user:
        Conversation.objects.filter(pk=conversation.pk, last_seq=conversation.last_seq).update(unread=0)
    version = f"{conversation.last_seq}.{conversation.notes.count()}"
    if request.GET.get("version") == version:
        return JsonResponse({"version": version})
    context = {"conversation": conversation, "orders": orders_beside(request, conversation)} | transcript(conversation)
    parts = {
        part: render_to_string(f"desk/{part}.html", context, request) for part in ("entries", "controls", "orders")
    }
    return JsonResponse({"version": version} | parts)


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[UUID]:
        return [forms.UUIDField().clean(each) for each in value or []]


class ActForm(forms.Form):
    act = forms.ChoiceField(choices=[(name, name) for name in ("reply", "note", "take_over", "hand_back", "close")])
    text = forms.CharField(required=False, max_length=MAX_MESSAGE_LENGTH)
    client_id = forms.UUIDField(required=False)
    attachments = IdsField(required=False)
    displacing = forms.IntegerField(required=False)
    seen_seq = forms.IntegerField(required=False, min_value=0)

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors or data["act"] not in ("reply", "note"):
            return
        if data["act"] == "note" and data["attachments"]:
            raise forms.ValidationError(_("Files go with a reply, not with a private note."))
        if not ((data["text"] or data["attachments"]) and data["client_id"]):
            raise forms.ValidationError(_("The message has no text."))


@require_POST
def act(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    if not request.user.has_perm("support_bot.answer_conversation"):
        raise PermissionDenied
    form, user = ActForm(request.POST), cast(User, request.user)
    if not form.is_valid():
        return JsonResponse({"detail": " ".join(str(e) for errors in form.errors.values() for e in errors)}, status=400)
    data = form.cleaned_data
    try:
        match data["act"]:
            case "reply":
                files = describe_uploads(conversation, data["attachments"])
                handoff.reply(conversation, user, text=data["text"], client_id=data["client_id"], files=files)
            case "note":
                conversation.notes.get_or_create(
                    client_id=data["client_id"], defaults={"author": user, "text": data["text"]}
                )
            case "take_over":
                handoff.take_over(conversation, user, displacing=data["displacing"])
            case "hand_back":
                handoff.hand_back(conversation, user, seen_seq=data["seen_seq"] or 0)
            case "close":
                handoff.close(conversation, user, seen_seq=data["seen_seq"] or 0)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)
    return JsonResponse({})
