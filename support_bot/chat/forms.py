"""The choices for an order card's small forms, read when one is opened."""

from typing import Any

from django.utils.translation import gettext as _

from orders.addresses import country_code, country_names
from orders.changes import CHANGES
from orders.changes.base import Change, OrderChange
from orders.changes.before_shipping import MAX_UNITS
from orders.changes.ledger import Ledger
from orders.changes.units import alternatives, free_units
from orders.errors import Refused
from orders.models import Customer, Order
from orders.money import format_money
from orders.selectors import get_order
from orders.text import describe_options


def change_named(tool: str) -> type[Change]:
    if tool not in CHANGES or not CHANGES[tool].is_switched_on():
        offered = ", ".join(name for name, change in CHANGES.items() if change.is_switched_on())
        raise Refused(_("This shop does not offer that change. It offers: %(names)s.") % {"names": offered or "-"})
    return CHANGES[tool]


def form_for(*, customer: Customer, tool: str, order_number: str) -> dict[str, Any]:
    """One entry for each argument that the change takes."""
    change = change_named(tool)
    if not issubclass(change, OrderChange):
        return {"address": address_field(customer.address)}
    order = get_order(customer=customer, number=order_number)
    if reason := change.obstacle(order):
        raise Refused(reason)
    fields = {
        "reason": lambda: "",
        "address": lambda: address_field(order.address),
        "skus": lambda: units_field(order, swaps=False),
        "swaps": lambda: units_field(order, swaps=True, same_again=tool == "request_exchange"),
        "payment_method": lambda: methods_field(order, tool),
    }
    return {name: field() for name, field in fields.items() if name in change.model_fields}


def address_field(address: dict[str, str] | None) -> dict[str, Any]:
    current = address | {"country": country_code(address["country"])} if address else {}
    return {"current": current, "countries": sorted(set(country_names().values()))}


def units_field(order: Order, *, swaps: bool, same_again: bool = False) -> list[dict[str, Any]]:
    units = []
    for reference, line, count in free_units(order):
        choices = [
            {"id": v.sku, "label": f"{describe_options(v.options) or v.sku} · {format_money(v.price, order.currency)}"}
            for v in (alternatives(order, line.sku) if swaps and line.unit_price is not None else [])
            if same_again or v.sku != line.sku
        ]
        if count and (choices or not swaps):
            label = " · ".join(filter(None, [line.name, describe_options(line.options)]))
            units.append({"sku": reference, "label": label, "count": min(count, MAX_UNITS), "choices": choices})
    if not units:
        raise Refused(_("No other variant of these items is available. Please ask for a person."))
    return units


def methods_field(order: Order, tool: str) -> list[dict[str, str]]:
    ledger = Ledger(order)
    paid = ledger.choose(None)
    methods = [method for method in ledger.methods.values() if method.currency in ("", order.currency)]
    if tool == "request_return":
        methods = [method for method in methods if ledger.may_receive_a_return(method.code)]
    if tool == "change_order_payment" and not (methods := [method for method in methods if method.code != paid]):
        raise Refused(_("Your account has no other payment method."))
    return [
        {"id": m.code, "label": str(m) if m.balance is None else f"{m} · {format_money(m.balance, order.currency)}"}
        for m in sorted(methods, key=lambda method: method.code != paid)
    ]
