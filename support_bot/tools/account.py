from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.store.exporting import customer_data
from orders.validation import Record
from support_bot.cards.parts import account_card
from support_bot.tools.registry import Context, Result, tool


class AccountInput(Record):
    show: bool = Field(False, description="Also show their details, with buttons to change them.")


@tool(activity=_("Checking your account…"))
def get_account(context: Context, args: AccountInput) -> Result:
    """Get the signed-in customer's name, contact details, default address, and payment methods with their ids and
    gift-card balances. Not for checking who they are: they are already signed in."""
    customer = context.customer
    data = customer_data(customer)
    del data["id"]  # Often an e-mail address, and no tool takes it.
    data.pop("wechat_openid", None)
    alerts = [{"sku": alert.sku, "item": alert.item} for alert in customer.stock_alerts.current()]
    return Result({**data, "stock_alerts": alerts} if alerts else data, [account_card(customer)] if args.show else [])
