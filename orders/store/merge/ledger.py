"""Merges the shop's payments and refunds with those made here, so that each counts once."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from orders.money import MOST_TAX, tidy
from orders.store.records import PaymentRecord

# The method of every entry from a spreadsheet, which does not say how an order was paid.
ORIGINAL_METHOD = "original"


def amounts(entries: Iterable[PaymentRecord]) -> list[Decimal]:
    return [entry.amount for entry in entries]


def sum_of(kind: str, entries: list[PaymentRecord]) -> Decimal:
    return sum(amounts(entry for entry in entries if entry.kind == kind), Decimal(0))


def net(entries: list[PaymentRecord]) -> Decimal:
    return sum_of("payment", entries) - sum_of("refund", entries)


def at_amount(entry: PaymentRecord, amount: Decimal) -> PaymentRecord:
    return entry.model_copy(update={"amount": tidy(amount)})


def account_of(entry: PaymentRecord) -> tuple[str, str | None]:
    return entry.kind, entry.method


def without(entries: list[PaymentRecord], unwanted: list[PaymentRecord]) -> list[PaymentRecord]:
    """Take each unwanted entry out once, keeping the order of the rest."""
    remaining, kept = Counter(unwanted), []
    for entry in entries:
        remaining[entry] -= 1
        if remaining[entry] < 0:
            kept.append(entry)
    return kept


def names_a_method(entry: PaymentRecord) -> bool:
    return entry.method not in (None, ORIGINAL_METHOD)


def under_other_methods(
    ours: list[PaymentRecord], theirs: list[PaymentRecord], made_here: list[PaymentRecord]
) -> list[tuple[PaymentRecord, PaymentRecord]]:
    """Pairs of their refund and ours, where ours has come back at the same amount but to another method."""
    reported = without(theirs, without(ours, made_here))
    news, pairs = without(reported, made_here), []
    for mine in without(made_here, reported):
        if mine.kind != "refund" or not names_a_method(mine) or account_of(mine) in map(account_of, news):
            continue
        alike = (e for e in news if e.kind == "refund" and names_a_method(e) and e.amount == mine.amount)
        echo = next(alike, None)
        if echo:
            news.remove(echo)
            pairs.append((echo, mine))
    return pairs


def merged_ledger(
    last: list[PaymentRecord], ours: list[PaymentRecord], theirs: list[PaymentRecord], made_here: list[PaymentRecord]
) -> list[PaymentRecord]:
    """Their entries replace their earlier ones. Ours stay."""
    stored, entries = without(ours, made_here), []
    # An entry with no method could be any method's, so then all of its kind are compared together.
    pooled = {entry.kind for entry in theirs + made_here if not names_a_method(entry)}

    def account(entry: PaymentRecord) -> tuple[str, str | None]:
        return (entry.kind, None) if entry.kind in pooled else account_of(entry)

    for key in dict.fromkeys(map(account, theirs + stored)):
        before, now, local = ([e for e in side if account(e) == key] for side in (stored, theirs, made_here))
        # A shop may show our refund as a smaller payment, as does an export whose total has gone down.
        fall = sum_of("payment", before) - sum_of("payment", now)
        is_our_refund = 0 < fall <= sum_of("refund", made_here) * (1 + MOST_TAX)
        is_running = key in map(account, without(last, theirs)) or not all(map(names_a_method, now))
        entries += before if is_our_refund else theirs_alone(before, now, amounts(local), is_running=is_running)
    return without(ours, without(stored, entries)) + without(entries, stored)


def theirs_alone(
    before: list[PaymentRecord], now: list[PaymentRecord], local: list[Decimal], *, is_running: bool
) -> list[PaymentRecord]:
    """One account's entries, less what in them is our own `local` amounts coming back."""
    added, replaced = without(now, before), without(before, now)
    left, local, found = amounts(added), list(local), Decimal(0)
    if not replaced:
        for allowance in (0, MOST_TAX):
            for position, amount in enumerate(left):
                alike = [each for each in local if each <= amount <= each * (1 + allowance)]
                if alike:
                    ours = max(alike)
                    local.remove(ours)
                    left[position] = amount - ours
                    found += ours
    # What is left may be one sum for several entries. Unless it is known to be, it has to be close to ours.
    rest = growth = sum(left, Decimal(0)) - sum(amounts(replaced))
    for amount in local:
        rest -= amount if amount <= rest else 0
    is_a_sum = is_running or replaced or rest <= (found + growth - rest) * MOST_TAX
    if rest < growth and is_a_sum:
        return before + ([at_amount(added[-1], rest)] if rest else [])
    return without(now, added) + [at_amount(e, a) for e, a in zip(added, left, strict=True) if a]
