"""The inbox's "New conversation" sheet."""

from typing import cast

from django import forms
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from orders.common.errors import Refused
from orders.models import Customer
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.desk.outreach import write_first
from support_bot.desk.search import find_customers
from support_bot.desk.views.thread_actions import invalid

CUSTOMERS_SHOWN = 6


class FirstMessageForm(forms.Form):
    customer = forms.ModelChoiceField(
        Customer.objects.all(), error_messages=dict.fromkeys(["required", "invalid_choice"], _("Choose a customer."))
    )
    text = forms.CharField(max_length=MAX_MESSAGE_LENGTH, error_messages={"required": _("The message has no text.")})
    client_id = forms.UUIDField()


@permission_required("orders.view_customer", raise_exception=True)
def customers(request: HttpRequest) -> HttpResponse:
    term = request.GET.get("q", "").strip()
    found = find_customers(term).order_by("name")[:CUSTOMERS_SHOWN] if term else []
    return render(request, "desk/inbox_customers.html", {"customers": found, "term": term})


@require_POST
@permission_required("orders.view_customer", raise_exception=True)
def start(request: HttpRequest) -> HttpResponse:
    form = FirstMessageForm(request.POST)
    if not form.is_valid():
        return invalid(form)
    try:
        conversation = write_first(user=cast(User, request.user), **form.cleaned_data)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=409)
    return JsonResponse({"conversation": conversation.pk})
