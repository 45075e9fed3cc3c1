from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.changes.base import OrderChange
from orders.models import Order, ShopWrite
from orders.terms import Plan, Terms
from orders.validation import Key, Label


class RequestInvoice(OrderChange):
    """Propose asking staff for an invoice (发票) in a company's or a person's name. Ask for the name and, for a
    company, its tax number, and never make either up. Not for a plain proof of purchase: use get_receipt."""

    name = ShopWrite.INVOICE
    label = _("Request an invoice")
    done = _("Staff have dealt with your request for an invoice for order %(number)s.")
    labels = {
        "company": _("Company or name on the invoice"),
        "tax_number": _("Tax number, if any"),
        "note": _("Anything else that it must show"),
    }
    statuses = ("paid", "shipped", "delivered")
    rests_on = ("total",)

    company: Key = Field(description="Whom it is made out to (发票抬头).")
    tax_number: Label = Field("", description="The VAT or tax number (税号). A private person has none.")
    note: Label = Field("", description="Such as a billing address, or the kind of invoice.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        is_free = gettext("Order %(number)s cost nothing, so it has no invoice.") % {"number": order.number}
        return super().obstacle(order) or (None if order.total else is_free)

    def plan(self, order: Order) -> Plan:
        return {"details": self.model_dump(exclude={"order_number"})}

    @classmethod
    def describe(cls, terms: Terms) -> list[tuple[str, str]]:
        """With no row about payment, as none is in question."""
        return [(cls.label_for(name), str(terms.details[name])) for name in cls.labels if terms.details.get(name)]
