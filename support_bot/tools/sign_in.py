from django.utils.translation import gettext_lazy as _

from orders.validation import Record
from support_bot.cards.visitors import sign_in_card
from support_bot.mail import can_mail
from support_bot.models import WEB
from support_bot.tools.registry import Context, Result, tool

BY_CODE = "A card asks for their e-mail address and then for a code. Point to it in one sentence."
ON_THE_SITE = "This shop cannot send codes. Ask them to sign in on the shop's site, or offer a person."
AFTERWARDS = "Their question is answered once they have signed in, so do not ask them to repeat it."
ON_A_CHANNEL = "Directions are written out below your words. Point to them in one sentence, and add none of your own."


class AskToSignInInput(Record):
    pass


@tool(activity=_("One moment…"), audience="visitor")
def ask_to_sign_in(context: Context, args: AskToSignInInput) -> Result:
    """Show the visitor how to prove who they are. Use it for anything about their own orders, parcels, returns or
    account, even if they bought as a guest. Not for policies, products or rates."""
    by_code = can_mail()
    on_the_page = f"{BY_CODE if by_code else ON_THE_SITE} {AFTERWARDS}"
    status = on_the_page if context.conversation.channel == WEB else ON_A_CHANNEL
    return Result({"status": status}, [sign_in_card(by_code=by_code)])
