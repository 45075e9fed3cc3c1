from django.utils.translation import gettext_lazy as _

from orders.validation import Record
from support_bot.chat.visitor_cards import sign_in_card
from support_bot.desk.notifications import can_mail
from support_bot.tools.registry import Context, Result, tool

BY_CODE = "The card asks for their e-mail address and then for a code. Point to it in one sentence."
ON_THE_SITE = "This shop cannot send codes. Ask them to sign in on the shop's site, or offer a person."


class AskToSignInInput(Record):
    pass


@tool(activity=_("One moment…"), audience="visitor")
def ask_to_sign_in(context: Context, args: AskToSignInInput) -> Result:
    """Show a sign-in card. Use it for anything about the visitor's own orders, parcels, returns or account, even if
    they bought as a guest. Their question is answered once they have signed in. Not for policies, products or rates."""
    by_code = can_mail()
    return Result({"status": BY_CODE if by_code else ON_THE_SITE}, [sign_in_card(by_code=by_code)])
