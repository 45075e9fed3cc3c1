"""Chatting with the draft, as a visitor or as any customer."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.common.errors import NotFound, Refused
from orders.common.text import storable
from orders.models import Customer, Order
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.desk.search import find_customers
from support_bot.evaluation import saved_cases, tried_chats
from support_bot.evaluation.expected import as_read
from support_bot.llm import has_model
from support_bot.owner.views.access import render_page

CUSTOMERS_SHOWN = 8


class MessageForm(forms.Form):
    text = forms.CharField(max_length=MAX_MESSAGE_LENGTH)


class PhrasesField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def clean(self, value: object) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if as_read(line).strip()]


class CaseForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name of the case"), max_length=100)
    says = PhrasesField(
        label=gettext_lazy("A good answer says"),
        help_text=gettext_lazy("Optional. One word or phrase to a line."),
        required=False,
        max_length=1000,
    )
    never = PhrasesField(
        label=gettext_lazy("A good answer never says"),
        help_text=gettext_lazy("Optional. One word or phrase to a line."),
        required=False,
        max_length=1000,
    )
    same_steps = forms.BooleanField(
        label=gettext_lazy("Expect the same tools, and a person only if one was fetched here"),
        required=False,
        initial=True,
    )


def choose(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        customer_id = storable(request.POST.get("customer", ""))
        customer = get_object_or_404(Customer, pk=customer_id) if customer_id else None
        try:
            return redirect("teach-chat", tried_chats.start_chat(customer=customer, owner_id=owner_of(request)).key)
        except Refused as refusal:
            messages.error(request, str(refusal))
    term = storable(request.GET.get("q", "")).strip()[:200]
    latest_buyers = list(Order.objects.order_by("-pk").values_list("customer", flat=True)[:50])
    found = find_customers(term) if term else Customer.objects.filter(pk__in=latest_buyers)
    customers = [each for each in found.order_by("name", "pk")[:50] if not each.is_erased][:CUSTOMERS_SHOWN]
    context = {"title": _("Try it"), "term": term, "customers": customers, "has_model": has_model()}
    return render_page(request, "try_choose", context)


def page(request: HttpRequest, key: UUID) -> HttpResponse:
    try:
        chat = tried_chats.get_chat(key, owner_id=owner_of(request))
    except (NotFound, Refused) as error:
        messages.warning(request, str(error))
        return redirect("teach-try")
    context = {
        "title": _("Try it"),
        "key": key,
        "customer": Customer.objects.filter(pk=chat.rehearsal.customer_id).first(),
        "has_model": has_model(),
        "max_length": MAX_MESSAGE_LENGTH,
    }
    return render_page(request, "try_chat", context)


def exchanges(request: HttpRequest, key: UUID) -> HttpResponse:
    """The chat so far. A POST first sends a message."""
    try:
        chat = tried_chats.get_chat(key, owner_id=owner_of(request))
        if request.method == "POST":
            form = MessageForm(request.POST)
            if not form.is_valid():
                raise Refused(" ".join(map(str, form.errors["text"])))
            tried_chats.send(chat, form.cleaned_data["text"])
    except (NotFound, Refused) as error:
        return JsonResponse({"detail": str(error)}, status=404 if isinstance(error, NotFound) else 400)
    return JsonResponse(
        {"exchanges": chat.rehearsal.exchanges, "unanswered": chat.unanswered, "is_waiting": chat.is_waiting}
    )


def save(request: HttpRequest, key: UUID) -> HttpResponse:
    try:
        rehearsal = tried_chats.get_chat(key, owner_id=owner_of(request)).rehearsal
    except (NotFound, Refused) as error:
        messages.warning(request, str(error))
        return redirect("teach-try")
    written = [exchange["message"] for exchange in rehearsal.exchanges if not exchange["error"]]
    name = " ".join(" ".join(written[:1]).split())[:100]
    form = CaseForm(request.POST if request.method == "POST" else None, initial={"name": name})
    if form.is_valid():
        try:
            saved_cases.save_case(rehearsal, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The case is saved, and is part of every replay."))
            return redirect("teach-replay")
    context = {"form": form, "key": key, "written": written, "tools": saved_cases.tools_used(rehearsal)}
    return render_page(request, "try_save", {"title": _("Save as a case"), **context})


def owner_of(request: HttpRequest) -> int:
    assert request.user.pk, "the page is for owners"
    return request.user.pk
