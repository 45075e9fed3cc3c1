"""The pages behind mailed links that prove who someone is. They sign in a conversation, and never the browser."""

from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _

from orders.accounts import MustChoose, account_of, kind_of
from orders.changes.base import lock_customer
from orders.common.errors import NotFound, Refused, TooFast
from support_bot.channels.base import CHANNELS
from support_bot.channels.link_pages import opened_by, say
from support_bot.channels.links import ACCOUNT_LINK, SIGN_IN_LINK
from support_bot.channels.owners import PROOF_LASTS, accounts_to_choose_from, remember_proof
from support_bot.identity import email_changes
from support_bot.identity.views.customers import EmailForm
from support_bot.identity.visitors import ask_for_code, hand_over, lock_if_still_theirs, proved_by_code
from support_bot.lib.client_address import client_address
from support_bot.models import Conversation


def open_conversation(pk: UUID) -> Conversation:
    conversation = Conversation.objects.filter(channel__in=CHANNELS).get_or_refuse(pk)
    translation.activate(conversation.language)
    return conversation


def signed_in(request: HttpRequest) -> HttpResponse:
    """It does not say as whom, since the link may have been passed on."""
    return say(request, _("Thank you"), _("You can close this page. We will answer where you wrote to us."))


@opened_by(SIGN_IN_LINK)
def sign_in_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = open_conversation(pk)
    if conversation.customer_id:
        return signed_in(request)
    email, code = request.POST.get("email", ""), request.POST.get("code")
    context: dict[str, object] = {
        "channel": CHANNELS[conversation.channel].label,
        "days": PROOF_LASTS.days,
        "email": email,
        "asks_for_code": code is not None,
    }
    try:
        if code is not None:
            with proved_by_code(conversation, code=code, account=request.POST.get("account", "")) as (locked, customer):
                hand_over(locked, customer)
                remember_proof(conversation)
            return redirect(request.path)
        if request.method == "POST":
            form = EmailForm(request.POST)
            if not form.is_valid():
                raise Refused(_("That is not an e-mail address."))
            ask_for_code(conversation, email=form.cleaned_data["email"], client_address=client_address(request))
            context["asks_for_code"] = True
    except MustChoose as choice:
        return render(request, "links/choose_account.html", {"code": code, "email": email, "accounts": choice.accounts})
    except (Refused, TooFast) as refusal:
        status = 429 if isinstance(refusal, TooFast) else 400
        return render(request, "links/sign_in.html", context | {"error": refusal}, status=status)
    return render(request, "links/sign_in.html", context)


@opened_by(ACCOUNT_LINK)
def account_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The link was sent to the address that both accounts have, so opening it is the proof."""
    conversation = open_conversation(pk)
    if conversation.customer_id:
        return signed_in(request)
    customers = accounts_to_choose_from(conversation, CHANNELS[conversation.channel])
    if not customers:
        raise NotFound(_("There is no such conversation."))
    chosen = next((each for each in customers if kind_of(each) == request.POST.get("account")), None)
    if chosen:
        with transaction.atomic():
            customer = lock_customer(chosen.pk)
            hand_over(lock_if_still_theirs(conversation), customer)
        return redirect(request.path)
    return render(request, "links/choose_account.html", {"accounts": [account_of(each) for each in customers]})


@opened_by(email_changes.LINK)
def email_change_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    change = email_changes.open_changes().get(pk=pk)
    decision = request.POST.get("decision")
    if decision == "decline":
        change.delete()
        return say(request, _("Nothing has changed"), _("The account keeps its e-mail address."))
    if decision != "confirm":
        return render(request, "links/email_change.html", {"change": change})
    email_changes.agree(change)
    if change.old_has_agreed:
        return say(request, _("Thank you"), _("The account's e-mail address is now %(new)s.") % {"new": change.new})
    return say(request, _("One more step"), _("Open the link that we have sent to %(new)s.") % {"new": change.new})
