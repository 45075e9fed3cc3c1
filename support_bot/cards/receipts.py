"""A receipt to print, and the card that opens it."""

from django.utils.translation import gettext as _

from orders.changes import changes_allowed
from orders.changes.invoices import RequestInvoice
from orders.changes.ledger import Ledger
from orders.common.errors import Refused
from orders.models import Order
from orders.money import format_money
from orders.terms import Method
from support_bot.cards import bill
from support_bot.cards.parts import Card, Fact, buttons, day, facts, refunds_with_staff


def require_receipt(order: Order) -> None:
    if not bill.has_receipt(order):
        message = _("No payment is on record for order %(number)s, so it has no receipt.")
        raise Refused(message % {"number": order.number})


def total_facts(order: Order) -> list[Fact]:
    total = Fact(label=_("Total"), value=format_money(order.total, order.currency), is_total=True)
    return [total, *facts(bill.included_tax(order))]


def receipt_card(order: Order) -> Card:
    return {
        "kind": "printable",
        "order_number": order.number,
        "title": _("Receipt for order %(number)s") % {"number": order.number},
        "facts": total_facts(order),
        "receipt": _("Open the receipt"),
        "changes": buttons(change for change in changes_allowed(order) if change is RequestInvoice),
    }


def money_facts(order: Order) -> list[Fact]:
    """Each payment and refund on record, what they come to, and the refunds that are still to be paid."""
    ledger, rows = Ledger(order), []
    for entry in order.payments.all():
        method = ledger.methods.get(entry.method, Method())
        parts = [str(entry.get_kind_display()), day(entry.at) if entry.at else "", str(method) if entry.method else ""]
        rows.append((" · ".join(filter(None, parts)), format_money(entry.signed_amount, order.currency)))
    paid = format_money(ledger.sum_of("payment") - ledger.sum_of("refund"), order.currency)
    return [*facts(*rows), Fact(label=_("Paid, less refunds"), value=paid, is_total=True), *refunds_with_staff(order)]
