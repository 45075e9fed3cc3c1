from orders.changes import CHANGES
from orders.changes.base import Change
from orders.models import Order
from support_bot.tools.proposals import propose
from support_bot.tools.registry import Context, Result


def proposing_tool(context: Context, args: Change) -> Result:
    return propose(context, args)


def methods_field(order: Order, tool: str) -> object:
    return CHANGES[tool].form(order.customer, order)["payment_method"].value
