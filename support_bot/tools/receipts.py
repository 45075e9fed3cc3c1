from django.utils.translation import gettext_lazy as _

from orders.validation import Record
from support_bot.cards.receipts import receipt_card, require_receipt
from support_bot.chat.fresh_orders import get_fresh_order
from support_bot.tools.orders import OrderNumber, with_warning
from support_bot.tools.registry import Context, Result, tool


class ReceiptInput(Record):
    order_number: OrderNumber


@tool(activity=_("Preparing the receipt…"))
def get_receipt(context: Context, args: ReceiptInput) -> Result:
    """Give the customer an order's receipt, with its tax, payments and refunds. They get a card that opens it, to
    print or save as a PDF. It is not a tax invoice (发票): for one, use request_invoice."""
    order, warning = get_fresh_order(customer=context.customer, number=args.order_number)
    require_receipt(order)
    return with_warning(Result({"number": order.number, "status": "shown"}, [receipt_card(order)]), warning)
