"""What basic mode does and says for each intent."""

import re
from collections.abc import Callable
from dataclasses import replace

from django.utils.translation import gettext as _

from orders.addresses import country_code, country_names, format_address
from orders.models import Order, PaymentMethod
from orders.money import format_money
from orders.shipping import region_key
from orders.text import describe_options
from support_bot.llm.basic.choosing import Undecided, choose_order
from support_bot.llm.basic.intents import PHRASES, Request
from support_bot.llm.basic.session import Session, ToolData

OPEN, UNSENT, SHIPPED, DELIVERED = ["unpaid", "paid", "shipped"], ["unpaid", "paid"], ["shipped"], ["delivered"]
MAX_LISTED = 8


def plain(text: str) -> str:
    """Keeps a shop's or carrier's text from being read as Markdown."""
    return re.sub(r"([\\`*_\[\]<>~|])", r"\\\1", " ".join(text.split()))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def bullets(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, *(f"- {line}" for line in lines[:MAX_LISTED])])


def is_partly_shipped(order: ToolData) -> bool:
    has_left = order["status"] in SHIPPED + DELIVERED
    lines = order.get("lines", []) if order["status"] != Order.Status.CANCELLED else []
    shipped = sum(line.get("shipped_quantity", line["quantity"] if has_left else 0) for line in lines)
    return 0 < shipped < sum(line["quantity"] for line in lines)


def state_of(order: ToolData) -> str:
    if is_partly_shipped(order):
        return _("Part of order **%(number)s** has shipped. The rest has not yet.") % {"number": plain(order["number"])}
    sentences = {
        Order.Status.UNPAID: _("Order **%(number)s** is awaiting payment, so it has not shipped."),
        Order.Status.PAID: _("Order **%(number)s** is paid and being prepared. It has not shipped yet."),
        Order.Status.SHIPPED: _("Order **%(number)s** has shipped."),
        Order.Status.DELIVERED: _("Order **%(number)s** has been delivered."),
        Order.Status.CANCELLED: _("Order **%(number)s** is cancelled."),
    }
    return sentences[order["status"]] % {"number": plain(order["number"])}


def show_order(session: Session, request: Request) -> str:
    return state_of(session.call("get_order", order_number=choose_order(session, request, OPEN)))


def track_parcel(session: Session, request: Request) -> str:
    preferences = (UNSENT, SHIPPED) if request.intent == "dispatch" else (SHIPPED, UNSENT)
    number = choose_order(session, request, *preferences)
    tracking = session.call("track_shipment", order_number=number)
    if not tracking["parcels"]:
        state = state_of(session.call("get_order", order_number=number))
        return (
            paragraphs(state, _("No tracking number is on record for it.")) if tracking["status"] in SHIPPED else state
        )
    return paragraphs(state_of(tracking), _("The tracking details are above."))


def list_orders(session: Session, request: Request) -> str:
    if not session.call("list_orders", show=True)["orders"]:
        return _("I can't find any orders on your account.")
    return _("Here are your latest orders. Pick one to see more.")


def shipping_fee(session: Session, request: Request) -> str:
    rates = [] if request.codes else session.call("quote_shipping")["rates"]
    place = place_named(request, rates)
    about_an_order = re.search("my order|订单", request.text) or (request.refers_back and session.order_discussed())
    if session.is_visitor and not (rates or about_an_order or request.codes):
        return not_understood(session, request)
    if not rates or (about_an_order and not place):
        order = session.call("get_order", order_number=choose_order(session, request, OPEN))
        if "shipping_fee" not in order:
            return _("No separate shipping fee is on record for order **%(number)s**.") % {
                "number": plain(order["number"])
            }
        fee = format_money(order["shipping_fee"], order["currency"])
        return _("Shipping for order **%(number)s** was %(fee)s.") % {"number": plain(order["number"]), "fee": fee}
    if place:
        rates = session.call("quote_shipping", **place)["rates"]
    return bullets(_("Our shipping rates:"), [describe_rate(rate) for rate in rates])


def place_named(request: Request, rates: list[ToolData]) -> dict[str, str]:
    def is_named(name: str) -> bool:
        # Two-letter state codes are also ordinary words: in, or, me.
        is_word = name.isascii() and len(name) <= 2 and name != "uk"
        return (
            not is_word
            and name in request.text
            and bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", request.text))
        )

    for rate in rates:
        for region in rate["regions"]:
            if is_named(region_key(region)) and rate["countries"]:
                return {"country": country_code(rate["countries"][0]), "region": region}
    if names := [name for name in country_names() if is_named(name)]:
        return {"country": country_names()[max(names, key=len)]}
    return next(
        ({"country": code} for code, places in PHRASES["places"].items() if re.search(places, request.text)), {}
    )


def describe_rate(rate: ToolData) -> str:
    parts = [f"{plain(rate['zone'])} **{format_money(rate['fee'], rate['currency'])}**"]
    if "max_weight_grams" in rate:
        parts.append(_("up to %(weight)g kg") % {"weight": rate["max_weight_grams"] / 1000})
    if "free_from" in rate:
        parts.append(_("free from %(amount)s") % {"amount": format_money(rate["free_from"], rate["currency"])})
    return " · ".join(parts)


def find_product(session: Session, request: Request) -> str:
    variants = session.call("search_products", query=request.subject)["variants"]
    if not variants:
        return not_understood(session, request)
    lines = [
        " · ".join(filter(None, [
            plain(variant["name"]),
            plain(describe_options(variant.get("options", {}))),
            format_money(variant["price"], variant.get("currency", "")),
            _("in stock") if variant["available"] else _("out of stock"),
        ]))
        for variant in sorted(variants, key=lambda variant: not variant["available"])
    ]  # fmt: skip
    return bullets(_("Here is what I found:"), lines)


def show_account(session: Session, request: Request) -> str:
    account = session.call("get_account")
    lines = (
        [" · ".join([_("Default address"), plain(format_address(account["address"]))])] if "address" in account else []
    )
    for method in account["payment_methods"]:
        name = plain(method.get("label") or str(PaymentMethod.Kind(method["kind"]).label))
        lines.append(
            f"{name} · {format_money(method['balance'], method.get('currency', ''))}" if "balance" in method else name
        )
    return bullets(_("On your account:"), lines) if lines else _("Your account has no address or payment method saved.")


def cancel_order(session: Session, request: Request) -> str:
    if "cancel_order" not in session.tools and not session.is_visitor:
        return _("This shop does not make that change in chat. Please ask for a person.")
    session.call("cancel_order", order_number=choose_order(session, request, UNSENT, SHIPPED))
    return _("Please check the details above. The order is cancelled only when you press Confirm.")


def offer_changes(session: Session, request: Request) -> str:
    """Free text is too loose to change an order by, so show the order's card, whose buttons open forms."""
    if request.intent == "address" and re.search("default|saved|account|默认|常用", request.text):
        session.call("get_account", show=True)
        answer = _("Use the buttons on the card above. Nothing changes until you confirm.")
        if not (unsent := session.call("list_orders", status=UNSENT)["orders"]):
            return answer
        numbers = plain(", ".join(order["number"] for order in unsent))
        return paragraphs(
            answer,
            _("Orders not yet shipped keep their own address unless you change it too: %(numbers)s")
            % {"numbers": numbers},
        )
    preferences, tools = {
        "return": ((DELIVERED, SHIPPED, UNSENT), {"request_return", "request_exchange"}),
        "address": ((UNSENT, SHIPPED), {"change_order_address"}),
    }.get(request.intent or "", ((UNSENT, DELIVERED), session.tools))
    order = session.call("get_order", order_number=choose_order(session, request, *preferences))
    if tools & set(order["changes_allowed"]):
        return _("Use the buttons on the card above. Nothing changes until you confirm.")
    instead = {
        "shipped": _("It can't be changed on its way. You can return or exchange items after delivery."),
        **dict.fromkeys(UNSENT if order["changes_allowed"] else [], _("The buttons above show what you can change.")),
    }
    reason = order.get("why_no_changes") or instead.get(order["status"])
    return paragraphs(state_of(order), reason or _("I can't do that for it. Please ask for a person."))


def fetch_person(session: Session, request: Request) -> str:
    return session.call("hand_off", summary=request.as_typed)  # The handoff ends the run, so no reply follows.


def ask_to_sign_in(session: Session, request: Request) -> str:
    """Someone who asks about sending things back may only want the rule, so they get that as well."""
    rule = quote_help(session, request) if request.intent == "return" else ""
    session.call("ask_to_sign_in")
    return paragraphs(rule, _("To help with your order or account, I need you to sign in. I will answer right after."))


def answer_staff(session: Session, request: Request) -> str:
    if numbers := request.codes or re.findall(r"\d{3,}", request.text):
        return state_of(session.call("look_up_order", order_number=numbers[0]))
    return _(
        "No model is available, so questions in words are not understood. Run a report below, or type an order number."
    )


def offer() -> str:
    return _(
        "I can look up your orders, track a parcel, tell you shipping fees, and help you change or return an order."
    )


def not_understood(session: Session, request: Request) -> str:
    if session.has_files:
        return ""  # The words are most likely about the file, which has its own answer.
    return quote_help(session, request) or paragraphs(
        _("Sorry, I did not understand that, and our help pages have nothing on it."), offer()
    )


def quote_help(session: Session, request: Request) -> str:
    for best in session.call("search_help", query=request.text)["passages"][:1] if request.text else []:
        quoted = "\n".join(f"> {line}" for line in best["text"].splitlines())
        return paragraphs(quoted, f"[{plain(best['title'])}]({best['url']})")
    return ""


def answer_about_policy(session: Session, request: Request) -> str:
    """A question about the rules gets the rule. If it is about returns, the order to apply it to comes as well."""
    quoted = quote_help(session, request)
    try:
        return paragraphs(
            quoted,
            offer_changes(session, replace(request, intent="return"))
            if re.search(PHRASES["returning"], request.text) and not session.is_visitor
            else "",
        ) or not_understood(session, request)
    except Undecided as question_back:
        return paragraphs(quoted, str(question_back))


REPLIES: dict[str | None, Callable[[Session, Request], str]] = {
    "order": show_order,
    "orders": list_orders,
    "parcel": track_parcel,
    "dispatch": track_parcel,
    "shipping_fee": shipping_fee,
    "product": find_product,
    "account": show_account,
    "cancel": cancel_order,
    "policy": answer_about_policy,
    "person": fetch_person,
    "address": offer_changes,
    "return": offer_changes,
    "change": offer_changes,
    "agreement": lambda session, request: _("Typing changes nothing: if a card is waiting, press its Confirm button."),
    "greeting": lambda session, request: paragraphs(_("Hello!"), offer()),
    "identity": lambda session, request: _("I am an automated assistant. You can ask for a person at any time."),
    "thanks": lambda session, request: _("You're welcome. Write any time you need something else."),
}
