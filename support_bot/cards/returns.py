"""The card of a return or an exchange: its items, its amount, its state, and how to send it back."""

from django.conf import settings
from django.utils.translation import gettext as _

from orders.models import Return
from orders.terms import Terms
from support_bot.cards.parts import Card, facts
from support_bot.models import Article

# The page colours a state by the codes of proposals.
CODES = {"requested": "pending", "accepted": "done", "rejected": "refused"}


def return_card(request: Return, terms: Terms) -> Card:
    """`terms` are those of the request or, once it is decided, those of staff's answer."""
    note = "" if request.status == Return.Status.REQUESTED else terms.reason
    rows = terms.model_copy(update={"reason": request.reason}).describe()
    card: Card = {
        "kind": "receipt",
        "return_id": request.pk,
        "title": f"{request.get_kind_display()} · {terms.order_number}",
        "status": {"code": CODES[request.status], "label": str(request.get_status_display())},
        "facts": facts(*rows, (_("Note from the shop"), note)),
    }
    if request.status != Return.Status.ACCEPTED or not (instructions := settings.SUPPORT_RETURN_INSTRUCTIONS):
        return card
    if article := Article.objects.filter(slug=instructions).first():
        label = _("How to send it back: %(instructions)s") % {"instructions": article.title}
        return card | {"links": [{"label": label, "url": article.get_absolute_url()}]}
    return card | {"hint": _("How to send it back: %(instructions)s") % {"instructions": instructions}}
