"""What a customer is shown and told of a return or an exchange."""

from collections import Counter
from datetime import datetime

from babel.dates import format_date
from django.conf import settings
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from orders.changes.return_tracking import AddReturnTracking
from orders.models import Return, ShopWrite
from orders.money import format_money
from orders.pricing import ZERO
from orders.terms import Terms
from support_bot.cards.parts import Card, Fact, buttons, date_facts, facts
from support_bot.cards.replacements import replacement_in_words
from support_bot.models import Article

Status = Return.Status
# The page colours a state by the codes of proposals and parcels.
CODES = {
    "requested": "pending",
    "approved": "returning",
    "accepted": "done",
    "rejected": "refused",
    "lapsed": "expired",
}


def steps_of(request: Return) -> list[tuple[str, datetime | None]]:
    endings = {Status.ACCEPTED: _("Settled on"), Status.REJECTED: _("Rejected on"), Status.LAPSED: _("Lapsed on")}
    return [
        (_("Requested on"), request.requested_at),
        (_("Approved on"), request.approved_at),
        (_("Received on"), request.received_at),
        (endings.get(Status(request.status), ""), request.closed_at),
    ]


def deadline(request: Return) -> str:
    if request.status != Status.APPROVED or not request.send_by:
        return ""
    return format_date(request.send_by, locale=to_locale(get_language()))


def progress(request: Return) -> list[Fact]:
    sending = facts((_("Send by"), deadline(request)), (_("Tracking number"), request.tracking_number))
    return date_facts(*steps_of(request)) + sending


def instructions_article() -> Article | None:
    return Article.objects.filter(slug=settings.SUPPORT_RETURN_INSTRUCTIONS).first()


def return_card(request: Return, terms: Terms) -> Card:
    """`terms` are those of the request or, once it has ended, those of its end."""
    # A report that was settled at once ends on the customer's own terms, whose reason is theirs.
    note = "" if request.status in Return.OPEN or terms.reason == request.reason else terms.reason
    rows = terms.model_copy(update={"reason": request.reason}).describe()
    card: Card = {
        "kind": "receipt",
        "return_id": request.pk,
        "title": f"{request.get_kind_display()} · {terms.order_number}",
        "status": {"code": CODES[request.status], "label": str(request.get_status_display())},
        "facts": facts(*rows, (_("Note from the shop"), note)) + progress(request),
    }
    if request.status != Status.APPROVED:
        return card
    card |= {"order_number": terms.order_number, "changes": buttons([AddReturnTracking])}
    if request.label:
        card["shipping_label"] = request.label
    instructions, article = settings.SUPPORT_RETURN_INSTRUCTIONS, instructions_article()
    if article:
        label = _("How to send it back: %(instructions)s") % {"instructions": article.title}
        card["links"] = [{"label": label, "url": article.get_absolute_url()}]
    elif instructions:
        card["hint"] = _("How to send it back: %(instructions)s") % {"instructions": instructions}
    return card


def present_card(request: Return) -> Card:
    """Of one that is open, with the amounts that the customer agreed to."""
    asked = request.shop_writes.filter(change__in=(*ShopWrite.REQUESTS, *ShopWrite.APPROVALS)).earliest("created_at")
    return return_card(request, Terms.model_validate(asked.terms))


def how_to_send(request: Return) -> list[str]:
    """In words, as the e-mail and the model do not get the card."""
    instructions, article, lines = settings.SUPPORT_RETURN_INSTRUCTIONS, instructions_article(), []
    if request.send_by:
        lines.append(_("Please send the items by %(date)s.") % {"date": deadline(request)})
    if article:
        instructions = settings.SUPPORT_PUBLIC_URL + article.get_absolute_url()
    if instructions:
        lines.append(_("How to send it back: %(instructions)s") % {"instructions": instructions})
    if request.label:
        lines.append(
            _("Use the shipping label that came with the approval: %(name)s") % {"name": request.label["name"]}
        )
    if not (instructions or request.label):
        lines.append(_("If you do not have our return address, please ask for a person."))
    return [*lines, _("Once they are on their way, you can give us the tracking number.")]


def standing(request: Return) -> list[str]:
    """How it stands, with its dates and whatever the customer has yet to do."""
    dates = [f"{fact['label']} {fact['value']}" for fact in progress(request)]
    is_to_send = request.status == Status.APPROVED and not request.tracking_number
    summary = " · ".join([f"{request.get_kind_display()}: {request.get_status_display()}", *dates])
    if is_to_send:
        return [summary, *how_to_send(request)]
    return [summary, *replacements_in_words(request)]


def replacements_in_words(request: Return) -> list[str]:
    """The new order may since have been given to another buyer, and its link to pay is then theirs."""
    lines = []
    for write in ShopWrite.objects.filter(follows__request=request, change=ShopWrite.REPLACEMENT):
        made = write.order_made()
        if not made or made.customer_id == request.order.customer_id:
            lines.append(replacement_in_words(write))
    return lines


def verdict_in_words(request: Return, terms: Terms) -> str:
    number = {"number": terms.order_number}
    if request.status == Status.APPROVED and request.kind == Return.Kind.EXCHANGE:
        return _("Your exchange for order %(number)s is approved. We send the new items once yours are back.") % number
    if request.status == Status.APPROVED:
        return _("Your return for order %(number)s is approved. Any refund follows once the items are back.") % number
    if request.status == Status.LAPSED:
        return _("The items from order %(number)s did not come back in time, so your request has lapsed.") % number
    accepted = request.status == Return.Status.ACCEPTED
    outcome = {
        (True, "problem"): _("Your report for order %(number)s is accepted. You need not send anything back."),
        (False, "problem"): _("Sorry, your report for order %(number)s was not accepted."),
        (True, "return"): _("Your return for order %(number)s is accepted."),
        (True, "exchange"): _("Your exchange for order %(number)s is accepted."),
        (False, "return"): _("Sorry, your return for order %(number)s was not accepted."),
        (False, "exchange"): _("Sorry, your exchange for order %(number)s was not accepted."),
    }[accepted, request.kind] % {"number": terms.order_number}
    if terms.refund_instead:
        outcome = _("Sorry, we cannot send new items for order %(number)s, so you get a refund instead.") % number
    if accepted and terms.declined:
        names = ", ".join(f"{name} × {n}" for name, n in Counter(goods.name for goods in terms.declined).items())
        message = _("Your return for order %(number)s is accepted in part. Not accepted: %(items)s.")
        if request.kind == Return.Kind.PROBLEM:
            message = _("Your report for order %(number)s is accepted in part. Not accepted: %(items)s.")
        outcome = message % {"number": terms.order_number, "items": names}
    return "\n".join([_("We have received your parcel."), outcome]) if terms.received else outcome


def amounts_in_words(request: Return, terms: Terms) -> list[str]:
    """What a decision has written to the ledger, or left to pay."""
    messages = {"refund": _("Refund: %(amount)s · %(method)s"), "payment": _("You pay: %(amount)s · %(method)s")}
    lines = []
    for movement in terms.all_movements():
        amount = format_money(movement.amount or ZERO, terms.currency)
        lines.append(messages[movement.kind] % {"amount": amount, "method": movement.method})
    if terms.outstanding:
        lines.append(_("Still to pay: %(amount)s") % {"amount": format_money(terms.outstanding, terms.currency)})
    elif request.status == Return.Status.ACCEPTED and not (terms.settled_by or terms.movements or terms.to_pay):
        lines.append(_("Nothing to pay or refund"))
    return lines
