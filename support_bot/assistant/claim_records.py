"""Compares claims with the database. It reads only the orders of the conversation's own customer."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from orders.changes import label_of
from orders.common.text import fold, number_key
from orders.models import HistoryEntry, Order, Payment, Return, Shipment, ShopWrite, StockAlert
from orders.money import format_money
from orders.shops import connected_shop
from support_bot.assistant.amounts import amounts_in, folded
from support_bot.assistant.briefing import HEADING
from support_bot.assistant.claim_currencies import is_named_in, priced_in
from support_bot.assistant.claim_words import CONTACT, Deed
from support_bot.assistant.claims import Claim
from support_bot.assistant.grounding import Given, sums_of, words_in
from support_bot.assistant.history import History
from support_bot.cards.refunds import refund_in_words
from support_bot.llm.protocol import Message
from support_bot.models import Conversation, Proposal

MAX_CLAIMS = 40
MAX_NUMBERS = 500
LATEST_ORDERS = 20
ORDERS_DESCRIBED = 3
TOKEN = re.compile(r"[a-z0-9][a-z0-9_-]{0,60}")
ORDER_NUMBER = re.compile(
    r"(?:order (?:number )?#?|订单号?[: ]?#?)([a-z-]{0,6}\d{3}[a-z0-9-]{0,30})|#(\d{4,30})|\b([a-z]{1,2}\d{4,9})\b",
    re.ASCII,
)
# Any other status, such as pending, means that the change is still to come.
SETTLED = ("done", "declined", "refused", "expired", "superseded", "withdrawn")
# The changes that do each deed, and the field that shows it when staff or an import did it.
DONE_BY = {
    Deed.CANCELLED: (["cancel_order"], ""),
    Deed.ADDRESS: (["change_order_address"], "address"),
    Deed.DEFAULT_ADDRESS: (["change_default_address"], "address"),
    Deed.PAYMENT: (["change_order_payment"], "payments"),
    Deed.ITEMS: (["change_order_items", "remove_order_items"], "lines"),
    Deed.REMOVED: (["remove_order_items"], "lines"),
    Deed.RETURN: (["request_return"], ""),
    Deed.EXCHANGE: (["request_exchange", "report_problem", "send_replacement"], ""),
}
BUILT_IN = {change for changes, _field in DONE_BY.values() for change in changes} | {ShopWrite.RETURN_TRACKING}
ABOUT_NO_ORDER = {"change_contact_details", *StockAlert.CHANGES}
EDITS = (Deed.ADDRESS, Deed.PAYMENT, Deed.ITEMS, Deed.REMOVED)


class Falsehood(NamedTuple):
    claim: Claim
    facts: list[str]  # What is so, in sentences for the customer.


class Meant(NamedTuple):
    """The orders that a claim is about. It has none if they are missing, or someone else's."""

    orders: list[Order]
    is_each: bool = False  # Whether the claim is about all of them, or may be about any one.


class Records:
    def __init__(self, conversation: Conversation, reply: str, history: History, system: str) -> None:
        self.conversation, self.reply, self.history, self.system = conversation, reply, history, system
        owned = (
            Order.objects.filter(customer=conversation.customer_id)
            if conversation.customer_id
            else Order.objects.none()
        )
        self.orders = owned.defer("imported").prefetch_related("payments", "returns", "history")
        # A tracking number or an SKU can look like an order's number, but a tool or the briefing will have given it.
        results = [block for message in history.messages for block in message.results if not block.get("is_error")]
        briefings = [notice for message in history.messages for notice in message.notices if is_a_briefing(notice)]
        self.given = set(TOKEN.findall(fold(" ".join([*briefings, *(block["content"] for block in results)]))))
        self.named_in = cache(self.find_named)
        self.told = Given(history.messages, system)
        self.unsupported_among = cache(self.told.unsupported_among)

    @cached_property
    def proposals(self) -> list[Proposal]:
        return list(self.conversation.actions.all())

    @cached_property
    def amounts(self) -> list[Decimal]:
        return amounts_in(folded(self.reply))

    def are_any_made_up(self, amounts: list[Decimal]) -> bool:
        stated = (*self.amounts, *(amount for amount in amounts if amount not in self.amounts))
        return bool(amounts) and not self.unsupported_among(stated).isdisjoint(amounts)

    def was_told_of(self, currencies: frozenset[str]) -> bool:
        return is_named_in([*map(words_in, self.told.blocks), self.system], currencies)

    def falsehoods_among(self, claims: list[Claim]) -> list[Falsehood]:
        found = [
            Falsehood(claim, self.facts_against(claim) or self.facts_against_amounts(claim))
            for claim in claims[:MAX_CLAIMS]
        ]
        return [falsehood for falsehood in found if falsehood.facts]

    def true_state(self) -> list[str]:
        """For a reply whose claims are not known: what is so of the orders that it may be about."""
        if not self.conversation.customer_id:
            return [_("Nothing has been changed. I can see an order only after you sign in.")]
        meant = self.meant_by(Claim(Deed.OTHER, "", ""))
        facts = [
            fact for order in meant.orders[:ORDERS_DESCRIBED] for fact in (*state_of(order), refunds_on_record(order))
        ]
        made = [title_of(each.tool, each.order_number) for each in self.proposals if each.status == "done"]
        if made:
            facts.append(_("Done in this conversation: %(changes)s.") % {"changes": ", ".join(dict.fromkeys(made))})
        else:
            facts.append(_("Nothing has been changed in this conversation."))
        return facts + refunds_owed(meant)

    def facts_against_amounts(self, claim: Claim) -> list[str]:
        """A refund that was made must be in the ledger. Any other amount must come from what the model was told."""
        # A model also reads what `amounts.py` cannot, such as 500위안.
        in_sentence = amounts_in(claim.sentence) or list(claim.amounts)
        priced = list(priced_in(claim.sentence))
        if claim.deed == Deed.REFUNDED and claim.amounts:
            orders = [order for order in self.meant_by(claim).orders if refunds_of(order)]
            on_record = sums_of(amount for order in orders for amount in refunds_of(order))
            on_record |= {total for order in orders for total in sums_of(refunds_of(order))}
            paid_in = {order.currency for order in orders}
            has_another_currency = any(amount in claim.amounts and not paid_in & said for amount, said in priced)
            # "$19 for the mug, and $5 for shipping" may be one refund.
            if has_another_currency or on_record.isdisjoint([*claim.amounts, sum(in_sentence)]):
                return [refunds_on_record(order) for order in orders[:ORDERS_DESCRIBED]]
            in_sentence = [amount for amount in in_sentence if amount not in on_record]
        currencies = [said for amount, said in priced if amount in in_sentence]
        if self.are_any_made_up(in_sentence) or not all(map(self.was_told_of, currencies)):
            return [_("I cannot confirm that amount.")]
        return []

    def facts_against(self, claim: Claim) -> list[str]:
        """Nothing, if the claim is true."""
        if claim.deed == Deed.QUOTED:
            return []
        if claim.deed == Deed.TRANSFERRED:
            return [_("This conversation has not been passed to a person.")]
        waiting = [proposal for proposal in self.proposals if proposal.status not in SETTLED]
        if claim.deed == Deed.OTHER:
            # No table says what these words mean. They are false only while a plug-in's change is still to come.
            return [still_to_come(proposal) for proposal in waiting if proposal.tool not in BUILT_IN]
        if not self.conversation.customer_id:
            return [_("Nothing has been changed. I can see an order only after you sign in.")]
        contact = [proposal for proposal in self.proposals if proposal.tool == "change_contact_details"]
        if claim.deed == Deed.CONTACT or (contact and claim.deed == Deed.CHANGED and re.search(CONTACT, claim.clause)):
            is_done = any(proposal.status == Proposal.Status.DONE for proposal in contact)
            to_come = [still_to_come(proposal) for proposal in contact if proposal in waiting]
            return to_come or ([] if is_done else [not_on_record(claim.deed)])
        changes = DONE_BY[claim.deed][0] if claim.deed in DONE_BY else []
        waiting = [proposal for proposal in waiting if proposal.tool in changes or claim.deed == Deed.CHANGED]
        if self.is_about_the_account(claim):
            entries = HistoryEntry.objects.filter(customer=self.conversation.customer_id, order=None)
            is_done = any(shows(entry, Deed.DEFAULT_ADDRESS) for entry in entries)
            return [*map(still_to_come, waiting)] or ([] if is_done else [not_on_record(Deed.DEFAULT_ADDRESS)])

        meant = self.meant_by(claim)
        if not meant.orders:
            return [_("I cannot find that order on your account, and nothing has been changed.")]
        owed = refunds_owed(meant) if claim.deed == Deed.REFUNDED else []
        if owed:
            return owed
        # An earlier change of the same kind does not make the one that is waiting done.
        awaited = [order for order in meant.orders if any(each.order_number == order.number for each in waiting)]
        wrong = [order for order in meant.orders if not self.is_done(claim.deed, order)]
        if not awaited and (not wrong or (len(wrong) < len(meant.orders) and not meant.is_each)):
            return []
        described = (awaited or wrong)[:ORDERS_DESCRIBED]
        facts = [fact for order in described for fact in state_of(order)]
        return facts + ([*map(still_to_come, waiting)] if awaited else [not_on_record(claim.deed)])

    def is_about_the_account(self, claim: Claim) -> bool:
        """After a change of the default address, "your address" with no order means that one."""
        if claim.deed in (Deed.ADDRESS, Deed.CHANGED) and not re.search(r"order|订单", claim.clause):
            was_changed = any(p.tool == "change_default_address" and p.status == "done" for p in self.proposals)
            return was_changed and not self.named_in(claim.sentence)
        return claim.deed == Deed.DEFAULT_ADDRESS

    def is_done(self, deed: Deed, order: Order) -> bool:
        returns = order.returns.all()
        accepted = {each.kind for each in returns if each.status == Return.Status.ACCEPTED}
        swaps = [each for each in returns if each.sends_new_items]
        match deed:
            case Deed.CANCELLED:
                return order.status == Order.Status.CANCELLED
            case Deed.DELIVERED:
                return order.status == Order.Status.DELIVERED or any(map(may_show_delivery, order.shipments.all()))
            case Deed.REFUNDED:
                return bool(refunds_of(order))
            case Deed.RETURN:
                return any(each.kind == Return.Kind.RETURN for each in returns)
            case Deed.EXCHANGE:
                return bool(swaps or order.replaces)
            case Deed.APPROVED:
                return bool(accepted) or any(
                    each.approved_at or each.status == Return.Status.APPROVED for each in returns
                )
            case Deed.ITEMS if any(each.status == Return.Status.ACCEPTED for each in swaps):
                return True
        # A plug-in's change may be any kind of edit.
        done_here = {p.tool for p in self.proposals if p.status == "done" and p.order_number in ("", order.number)}
        if done_here - BUILT_IN - ABOUT_NO_ORDER or (deed == Deed.CHANGED and done_here):
            return True
        deeds = EDITS if deed == Deed.CHANGED else [deed]
        return any(shows(entry, each) for entry in order.history.all() for each in deeds)

    def meant_by(self, claim: Claim) -> Meant:
        if claim.order_numbers:
            keys = {number_key(number) for number in claim.order_numbers[:MAX_NUMBERS]}
            orders = list(self.orders.filter(number_key__in=keys))
            return Meant(orders if len(orders) == len(keys) else [], is_each=True)
        named = self.named_in(claim.clause)
        if named:
            return Meant(named.orders, is_each=True)
        for text in (claim.sentence, self.reply, *mentions(self.history)):
            named = self.named_in(text)
            if named:
                return named
        return Meant(list(self.orders.order_by("-id")[:LATEST_ORDERS]))

    def find_named(self, text: str) -> Meant | None:
        text = fold(text)
        keys = [number_key(token) for token in dict.fromkeys(TOKEN.findall(text)) if re.search(r"\d", token)]
        orders = list(self.orders.filter(number_key__in=keys[:MAX_NUMBERS]))
        numbers = {match[1] or match[2] or match[3] for match in ORDER_NUMBER.finditer(text)} - self.given
        if any(all(number_key(number) not in order.number_key for order in orders) for number in numbers):
            return Meant([])
        return Meant(orders) if orders else None


def mentions(history: History) -> Iterator[str]:
    """Where an order may have been named, the likeliest first. A list that a tool gave names many, so comes late."""

    def asked_in(message: Message) -> str:
        return " ".join([*message.questions, *(json.dumps(call.input, ensure_ascii=False) for call in message.calls)])

    exchange = history.latest_exchange()
    yield " ".join(map(asked_in, exchange))
    yield " ".join(block["content"] for message in exchange for block in message.results)
    for message in history.messages[::-1]:
        yield " ".join([asked_in(message), *(text for text in message.texts if not is_a_briefing(text))])


def is_a_briefing(text: str) -> bool:
    """It lists the recent orders whatever the conversation is about."""
    return text.startswith(f"<shop_notice>\n{HEADING.partition('{')[0]}")


def refunds_of(order: Order) -> list[Decimal]:
    return [entry.amount for entry in order.payments.all() if entry.kind == Payment.Kind.REFUND]


def refunds_on_record(order: Order) -> str:
    amounts = " + ".join(format_money(amount, order.currency) for amount in refunds_of(order))
    if not amounts:
        return not_on_record(Deed.REFUNDED)
    return _("The refund on record for order %(number)s is %(amount)s.") % {"number": order.number, "amount": amounts}


def refunds_owed(meant: Meant) -> list[str]:
    """An earlier refund does not make the one that is waiting paid."""
    if not connected_shop():
        return []
    refunds = list(ShopWrite.objects.filter(order__in=meant.orders, change=ShopWrite.REFUND, status__in=ShopWrite.OPEN))
    may_mean_another = not meant.is_each and len({refund.order_id for refund in refunds}) < len(meant.orders)
    return [] if may_mean_another else [refund_in_words(refund) for refund in refunds[:ORDERS_DESCRIBED]]


def may_show_delivery(parcel: Shipment) -> bool:
    """A shop's own word for a status, or an event, may say so in words that only the model reads."""
    if parcel.status in Shipment.Status.values:
        return parcel.status == Shipment.Status.DELIVERED
    return bool(parcel.status) or parcel.events.exists()


def shows(entry: HistoryEntry, deed: Deed) -> bool:
    changes, field = DONE_BY[deed]
    return entry.change in changes or field in entry.details.get("fields", [])


def state_of(order: Order) -> Iterator[str]:
    yield _("The status of order %(number)s is: %(status)s.") % {
        "number": order.number,
        "status": order.get_status_display(),
    }
    latest = max(order.returns.all(), key=lambda each: each.pk, default=None)
    if latest:
        yield _("Its latest return or exchange is: %(status)s.") % {"status": latest.get_status_display()}


def title_of(change: str, order_number: str) -> str:
    return " · ".join(filter(None, [label_of(change), order_number]))


def still_open(proposal: Proposal) -> str:
    title = title_of(proposal.tool, proposal.order_number)
    return _("%(label)s: %(value)s") % {"label": title, "value": still_to_come(proposal)}


def still_to_come(proposal: Proposal) -> str:
    if proposal.status == Proposal.Status.PENDING:
        return _("The change is not made until you confirm it.")
    if proposal.status == Proposal.Status.WITH_STAFF:
        return _("Your request is with staff, who have not made the change yet.")
    return _("The shop has not finished making the change yet.")


def not_on_record(deed: Deed) -> str:
    return {
        Deed.CANCELLED: _("It has not been cancelled."),
        Deed.DELIVERED: _("No delivery is on record."),
        Deed.REFUNDED: _("No refund is on record."),
        Deed.RETURN: _("No return has been requested."),
        Deed.EXCHANGE: _("No exchange has been requested."),
        Deed.APPROVED: _("No return or exchange has been approved."),
        Deed.ADDRESS: _("The delivery address has not been changed."),
        Deed.DEFAULT_ADDRESS: _("Your default address has not been changed."),
    }.get(deed, _("That change has not been made."))
