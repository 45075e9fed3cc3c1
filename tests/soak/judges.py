"""What must hold at the end. Each judge yields a line for everything that it finds wrong."""

import json
import re
from collections import Counter
from decimal import Decimal

from tests.soak import staff
from tests.soak.marks import foreign_marks

REFUNDED = re.compile(r"\$([\d.]+) for order \S+ is refunded|has refunded \$([\d.]+) for order")
REPLACED = re.compile(r"Your replacement for order \S+ is order (order-[\d-]+)")
# Basic mode names no message, so from outside one of its answers could hide the loss of another.
NEVER_ANSWERED = """
    SELECT t.text FROM support_bot_turn t JOIN support_bot_conversation c ON c.id = t.conversation_id
    WHERE t.author = 'customer' AND c.mode <> 'staff' AND NOT EXISTS (
        SELECT FROM support_bot_turn a WHERE a.conversation_id = c.id AND a.seq > t.seq AND a.author = 'assistant'
    )
"""
TRIED_AGAIN_ON_WECHAT = """
    SELECT m.address FROM orders_delivery d JOIN support_bot_channelmessage m ON m.id::text = d.event
    WHERE d.kind = 'to wechat' AND d.attempts > 1
"""


def lost_answers(world, customers):
    for customer in customers:
        if not customer.fallbacks():
            yield from (f"{name} by {customer.channel.name}" for name in customer.unanswered())
        if customer.confirmed and not outcomes_told(customer):
            yield f"the outcome for {customer.order} by {customer.channel.name}"
    yield from (text for (text,) in world.stack.sql(NEVER_ANSWERED))


def doubled_answers(world, customers):
    """WeChat's messages have no ID. So one that comes again passes, if the outbox took two tries for that user."""
    tried_again = {openid for (openid,) in world.stack.sql(TRIED_AGAIN_ON_WECHAT)}
    for customer in customers:
        named = Counter(name for _serial, name in set(customer.answers()))
        yield from (f"{name} has {count} answers" for name, count in named.items() if count > 1)
        if repeats(customer) and customer.channel.openid not in tried_again:
            yield f"{customer.order} was told something twice by {customer.channel.name}"


def repeats(customer):
    answers = customer.answers()
    needless_fallbacks = max(0, customer.fallbacks() - len(customer.unanswered()))
    again = {serial for (serial, _name), count in Counter(answers).items() if count > 1}
    return len(again) + needless_fallbacks + len(outcomes_told(customer)[1:])


def outcomes_told(customer):
    """The amounts that were said to be refunded, and the numbers of replacements."""
    return [Decimal("".join(amount)) for amount in customer.read(REFUNDED)] + customer.read(REPLACED)


def wrong_refunds(world, customers):
    ledgers = {
        order["number"]: order["payments"] for order in json.loads(world.stack.manage("export_orders"))["orders"]
    }
    for customer in customers:
        shown = (customer.confirmed or {}).get("Refund")
        agreed = [Decimal(re.match(r"\$([\d.]+)", shown)[1])] if shown else []
        records = {
            "the gateway paid": world.shop.gateway[customer.number],
            "the shop lists": world.shop.refunds_listed(customer.number),
            "our ledger has": [Decimal(each["amount"]) for each in ledgers[customer.order] if each["kind"] == "refund"],
            "the customer was told": [each for each in set(outcomes_told(customer)) if isinstance(each, Decimal)],
        }
        for where, amounts in records.items():
            if amounts != agreed:
                yield f"{customer.order}: {agreed} was confirmed, and {where} {amounts}"


def wrong_replacements(world, customers):
    replacements = world.shop.replacements()
    for customer in customers:
        made = [world.shop.show_order(order) for order in replacements[customer.number]]
        sent = [line["sku"] for order in made for line in order["line_items"] for _unit in range(line["quantity"])]
        agreed = customer.change.replaces if customer.confirmed else []
        if sent != agreed or any(Decimal(order["total"]) for order in made):
            yield f"{customer.order}: {agreed} was confirmed, and {sent} sent for {[each['total'] for each in made]}"
        if set(customer.read(REPLACED)) - {order["number"] for order in made}:
            yield f"{customer.order}: the shop has no {customer.read(REPLACED)}"


def skipped_approvals(supervisor, customers):
    for customer in customers:
        if customer.confirmed and customer.change.needs_staff and not supervisor.has_agreed_to(customer.number):
            yield customer.order


def leaks(world, customers):
    for customer in customers:
        foreign = foreign_marks(customer.channel.everything_seen(), customer.number)
        yield from (f"{each} reached the buyer of {customer.order}" for each in foreign)
    known = {staff.EMAIL, *(each.channel.email for each in customers), *(each.channel.openid for each in customers)}
    yield from (f"{each} is nobody's address" for each in {*world.mailboxes.mails, *world.phones.screens} - known)


def gaps(world, customers):
    """A run in which little happened would pass every other judge."""
    sent, unanswered = sum(len(each.sent) for each in customers), sum(len(each.unanswered()) for each in customers)
    if unanswered > sent / 2:
        yield f"the model answered only {sent - unanswered} of {sent} messages"
    if not any(world.shop.gateway.values()):
        yield "no refund was paid"
    if not world.shop.replacements():
        yield "no replacement was made"
    if len(world.guidance.seen) < 2:
        yield "no request had new guidance"
