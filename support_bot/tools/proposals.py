"""Each change is offered to the model as a tool that proposes it. None makes it: see `support_bot.chat.proposals`."""

from django.utils.translation import gettext_lazy as _

from orders.changes import CHANGES, needs_review
from orders.changes.base import Change
from support_bot.chat.actors import customer_as_actor
from support_bot.chat.code_tries import try_code_in
from support_bot.chat.fresh_orders import refresh_before_change
from support_bot.models import WEB
from support_bot.tools.orders import with_warning
from support_bot.tools.registry import TOOLS, Context, Result, Tool, description_of

NOTHING_YET = (
    "NOTHING HAS CHANGED YET. The customer is shown these terms, and only {confirming} applies them; "
    "typing yes does not. Ask them to check the terms. A notice will tell you the outcome."
)
FOR_STAFF = (
    "NOTHING HAS CHANGED YET, and only staff can make this change. The customer is shown these terms, and "
    "{confirming} only sends staff a request; typing yes does not. Tell them so. Amounts may differ. A notice "
    "will tell you when staff have made the change or declined it."
)


def propose(context: Context, change: Change) -> Result:
    try_code_in(context.conversation, change)
    warning = refresh_before_change(context.customer, change)
    terms = change.check(context.customer, actor=customer_as_actor(context.conversation.pk))
    confirming = "the Confirm button on their card" if context.conversation.channel == WEB else "confirming by the link"
    status = (FOR_STAFF if needs_review(terms) else NOTHING_YET).format(confirming=confirming)
    return with_warning(Result({"status": status, "terms": terms.as_data()}, proposal=(change, terms)), warning)


def offer_as_tool(change: type[Change]) -> None:
    activity = _("Preparing the change for you to check…")
    TOOLS.add(change.name, Tool(change.name, description_of(change), change, propose, activity))


for built_in in CHANGES.values():
    offer_as_tool(built_in)
