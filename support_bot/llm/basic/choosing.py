"""Which order a customer means."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from orders.text import fold, number_key
from support_bot.llm.basic.intents import Request
from support_bot.llm.basic.session import Session, ToolData


class Undecided(Exception):
    """No single order fits. The message is the reply."""


def choose_order(session: Session, request: Request, *preferences: list[str]) -> str:
    """The order that the message names, else the one under discussion, else the only one with a preferred status."""
    listing = session.call("list_orders")
    orders: list[ToolData] = listing["orders"]
    if named := [order["number"] for order in orders if names_number(request, order["number"])]:
        return named[0]
    for code in request.codes[:1] or request.bare_numbers[:1]:
        ending_so = [order for order in orders if code.isdigit() and order["number"].endswith(code)]
        fitting = ending_so or session.call("list_orders", query=code)["orders"]
        return fitting[0]["number"] if len(fitting) == 1 else code
    if not orders:
        raise Undecided(_("I can't find any orders on your account."))
    if "more" in listing:
        wanted = [status for statuses in preferences for status in statuses]
        orders = session.call("list_orders", status=wanted)["orders"] or orders
    by_item = [order for order in orders if names_item(request, order)]
    if not by_item and (discussed := order_still_meant(session, request, orders, preferences)):
        return discussed
    orders = by_item or orders
    statuses = next((each for each in preferences if any(order["status"] in each for order in orders)), [])
    candidates = [order for order in orders if not statuses or order["status"] in statuses]
    if len(candidates) == 1:
        return candidates[0]["number"]
    session.call("list_orders", status=statuses, show=True)
    raise Undecided(_("Which order do you mean? Pick one above, or type its number."))


def order_still_meant(
    session: Session, request: Request, orders: list[ToolData], preferences: Sequence[list[str]]
) -> str | None:
    """A follow-up is about the same order, unless it starts afresh ("my parcel") or cannot apply to it."""
    discussed = session.order_discussed()
    if request.refers_back or request.intent in ("parcel", "dispatch", "order", "shipping_fee"):
        return None if request.starts_afresh else discussed
    return next((o["number"] for o in orders if o["number"] == discussed and o["status"] in preferences[0]), None)


def mentions_an_order(session: Session, request: Request) -> bool:
    return any(names_number(request, order["number"]) for order in session.call("list_orders")["orders"])


def names_number(request: Request, number: str) -> bool:
    spaced = r"\s*".join(map(re.escape, number_key(number)))
    return len(number) > 2 and bool(re.search(rf"(?<![a-z0-9$¥-]){spaced}(?![a-z0-9-])", request.text))


def names_item(request: Request, order: ToolData) -> bool:
    """Names end in what the thing is, in both languages: `ceramic mug`, `陶瓷马克杯`."""
    for name in map(fold, order["items"]):
        nouns = [run[-2:] for run in re.findall("[\u4e00-\u9fff]{2,}", name)] or re.findall("[a-z]{3,}", name)[-1:]
        if any(re.search(rf"(?<![a-z]){noun}", request.text) for noun in nouns):
            return True
    return False
