"""Merges the shop's payments and refunds with those made here, so that each counts once.

An entry of ours has come back if the shop gives its ID or its exact amount. While one has not, any other new amount
may be that entry, and only staff can say.
"""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from orders.money import tidy
from orders.store.records import PaymentRecord

# The method of every entry from a spreadsheet, which does not say how an order was paid.
ORIGINAL_METHOD = "original"
KINDS = ("payment", "refund")
Entries = list[PaymentRecord]


def of_kind(kind: str, entries: Iterable[PaymentRecord]) -> Entries:
    return [entry for entry in entries if entry.kind == kind]


def total(entries: Entries) -> Decimal:
    return sum((entry.amount for entry in entries), Decimal(0))


def sum_of(kind: str, entries: Entries) -> Decimal:
    return total(of_kind(kind, entries))


def net(entries: Entries) -> Decimal:
    return sum_of("payment", entries) - sum_of("refund", entries)


def without(entries: Entries, unwanted: Entries) -> Entries:
    """Take each unwanted entry out once, keeping the order of the rest."""
    remaining, kept = Counter(unwanted), []
    for entry in entries:
        remaining[entry] -= 1
        if remaining[entry] < 0:
            kept.append(entry)
    return kept


def methods_agree(one: PaymentRecord, other: PaymentRecord) -> bool:
    return len({one.method, other.method} - {None, ORIGINAL_METHOD}) < 2


def unmatched(left: Entries, right: Entries) -> tuple[Entries, Entries]:
    """What remains of each list once the pairs of equal amounts are taken out."""
    alone, right = [], list(right)
    for entry in left:
        partner = next((other for other in right if other.amount == entry.amount and methods_agree(entry, other)), None)
        if partner:
            right.remove(partner)
        else:
            alone.append(entry)
    return alone, right


class Comparison(NamedTuple):
    """Of the payments, or of the refunds."""

    stored: Entries  # The shop's own entries, as they are here.
    listed: Entries  # What it lists now, less ours.
    new: Entries  # Those of `listed` that are not stored.
    ours: Entries  # Made here.
    awaited: Entries  # Those of `ours` that the shop does not list one by one.

    @property
    def growth(self) -> Decimal:
        return total(self.listed) - total(self.stored)

    def is_a_sum_of_ours(self) -> bool:
        """A spreadsheet gives one running sum for all of an order's refunds."""
        if not all(any(methods_agree(entry, other) for other in self.awaited) for entry in self.new):
            return not self.growth
        amounts = [entry.amount for entry in self.awaited]
        return self.growth in (0, *amounts, *accumulate(amounts))

    def including(self, included: Entries) -> Entries:
        """The entries to keep, given that what the shop lists includes these of ours. Its figure stands."""
        if not included:
            return self.ours + self.listed
        left, paid = self.growth, []
        for entry in included:
            share = max(Decimal(0), min(entry.amount, left))
            paid.append(entry.model_copy(update={"amount": tidy(share)}))
            left -= share
        if left < 0:
            return without(self.ours, included) + self.listed
        rest = [PaymentRecord(kind=included[0].kind, amount=left, method=self.new[-1].method)] if left else []
        return without(self.ours, included) + [entry for entry in paid if entry.amount] + self.stored + rest


def compare(kind: str, ledger: Entries, theirs: Entries, made_here: Entries) -> Comparison:
    stored, listed = of_kind(kind, without(ledger, made_here)), of_kind(kind, theirs)
    ours, awaited = [], []
    for entry in of_kind(kind, made_here):
        parts = [each for each in listed if entry.id and each.id == entry.id]
        if parts:
            listed = without(listed, parts)
            ours.append(entry.model_copy(update={"amount": tidy(total(parts))}))
        else:
            ours.append(entry)
            awaited.append(entry)
    new, gone = unmatched(listed, stored)
    # An entry that takes the place of another is a running sum, whose likeness to one of ours is chance.
    if not gone:
        strangers, awaited = unmatched(new, awaited)
        listed, new = without(listed, without(new, strangers)), strangers
    return Comparison(stored, listed, new, ours, awaited)


def with_fall_as_refund(ledger: Entries, theirs: Entries, made_here: Entries) -> Entries:
    """A shop may show our refund as a smaller payment, and then perhaps as a refund as well."""
    stored = without(ledger, made_here)
    fall = sum_of("payment", stored) - sum_of("payment", theirs)
    if fall <= 0 or not of_kind("refund", made_here):
        return theirs
    entries = of_kind("payment", stored) + of_kind("refund", theirs)
    is_listed = fall == sum_of("refund", theirs) - sum_of("refund", stored)
    return entries if is_listed else [*entries, PaymentRecord(kind="refund", amount=fall)]


def comparisons(ledger: Entries, theirs: Entries, made_here: Entries) -> list[Comparison]:
    theirs = with_fall_as_refund(ledger, theirs, made_here)
    return [compare(kind, ledger, theirs, made_here) for kind in KINDS]


def in_order_of(ledger: Entries, entries: Entries) -> Entries:
    return without(ledger, without(ledger, entries)) + without(entries, ledger)


def merged_ledger(last: Entries, ledger: Entries, theirs: Entries, made_here: Entries) -> Entries | None:
    """Their entries replace their earlier ones, and ours stay. `None` if staff must say what an amount is."""
    entries = []
    for before, now in zip(comparisons(ledger, last, made_here), comparisons(ledger, theirs, made_here), strict=True):
        had_all_come_back = before.growth >= total(before.awaited)
        if not now.awaited or not now.new:
            entries += now.ours + now.listed
        elif now.is_a_sum_of_ours() or (now.growth, now.awaited) == (before.growth, before.awaited):
            entries += now.ours + now.stored
        elif had_all_come_back and now.growth > total(now.awaited):
            entries += now.including(now.awaited)
        else:
            return None
    return in_order_of(ledger, entries)


def in_question(ledger: Entries, theirs: Entries, made_here: Entries) -> Entries:
    """Our entries that the shop's new amounts may stand for."""
    return [entry for each in comparisons(ledger, theirs, made_here) if each.new for entry in each.awaited]


def settled_ledger(ledger: Entries, theirs: Entries, made_here: Entries, included: Entries) -> Entries:
    """Staff have said which of the entries in question the shop's amounts include."""
    found = zip(KINDS, comparisons(ledger, theirs, made_here), strict=True)
    return in_order_of(ledger, [entry for kind, each in found for entry in each.including(of_kind(kind, included))])
