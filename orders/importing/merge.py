"""Decides whose data wins. Pure functions over three versions of one record, in the shop format.

`last` is what the shop's system said before, `theirs` what it says now, and `ours` what the database holds.
"""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate

from orders.exporting import Data
from orders.models import Order

PROGRESS = Order.Status.values
SENT = (Order.Status.SHIPPED, Order.Status.DELIVERED)


@dataclass
class Merge:
    record: Data
    conflicts: list[Data] = field(default_factory=list)

    def disagree(self, name: str, ours: object, theirs: object, *, import_won: bool = False) -> None:
        self.conflicts.append({"field": name, "ours": ours, "theirs": theirs, "import_won": import_won})

    def fields(self, target: Data, last: Data, theirs: Data, *names: str, prefix: str = "") -> None:
        """Take what only they changed. Where both changed a field, ours stays."""
        for name in names:
            if name not in theirs or theirs[name] in (last.get(name), target.get(name)):
                continue
            if name not in target or target[name] == last.get(name):
                target[name] = theirs[name]
            else:
                self.disagree(prefix + name, target[name], theirs[name])


def merge_customer(last: Data, theirs: Data, ours: Data) -> Merge:
    methods = {method["id"]: dict(method) for method in ours["payment_methods"]}
    merge = Merge(dict(ours))
    merge.fields(merge.record, last, theirs, "name", "email", "phone", "address")
    earlier = {method["id"]: method for method in last.get("payment_methods", [])}
    # A method is never removed: the ledger names it, and a refund may still be owed to it.
    for method in theirs.get("payment_methods", []):
        code = method["id"]
        target = methods.setdefault(code, method)
        merge.fields(target, earlier.get(code, {}), method, "kind", "label", "balance", "currency", prefix=f"{code}.")
    merge.record["payment_methods"] = list(methods.values())
    return merge


def is_behind(last: Data, theirs: Data) -> bool:
    """An order never moves backwards in the shop's system, so such a record comes from an old file."""
    return "status" in last and PROGRESS.index(theirs["status"]) < PROGRESS.index(last["status"])


def merge_order(last: Data, theirs: Data, ours: Data, made_here: Data) -> Merge:
    merge = Merge(dict(ours))
    simple = ("currency", "total", "shipping_fee", "discount", "tax", "placed_at", "delivered_at", "address", "lines")
    merge.fields(merge.record, last, theirs, *simple)
    if theirs["status"] not in (last.get("status"), ours["status"]):
        merge_status(merge, theirs, ours)
    if theirs.get("payments", last.get("payments")) != last.get("payments"):
        merge_ledger(merge, theirs["payments"], made_here["payments"])
    if theirs.get("shipments") and theirs["shipments"] != last.get("shipments"):
        merge.record["shipments"] = merge_parcels(last.get("shipments", []), theirs["shipments"], ours["shipments"])
    if theirs.get("returns") and theirs["returns"] != last.get("returns"):
        merge_returns(merge, theirs["returns"], made_here["returns"])
    changed_here = made_here["payments"] or ours["status"] != last.get("status")
    if (
        changed_here
        and merge.record != ours
        and merge.record["status"] == "cancelled"
        and net(merge.record["payments"]) > 0
    ):
        merge.disagree("payments", merge.record["payments"], theirs.get("payments"))
    return merge


def merge_status(merge: Merge, theirs: Data, ours: Data) -> None:
    status = theirs["status"]
    if ours["status"] == Order.Status.CANCELLED:
        merge.disagree("status", ours["status"], status, import_won=status in SENT)
        if status in SENT:
            merge.record["status"] = status
    elif PROGRESS.index(status) > PROGRESS.index(ours["status"]):
        merge.record["status"] = status
    if status in SENT and ours["status"] not in SENT:
        # The parcel left without a change that the customer confirmed here.
        listed = {conflict["field"] for conflict in merge.conflicts}
        for name in ("address", "lines"):
            if name in theirs and name not in listed and merge.record.get(name) != theirs[name]:
                merge.disagree(name, merge.record.get(name), theirs[name])


def merge_ledger(merge: Merge, theirs: list[Data], made_here: list[Data]) -> None:
    """Their entries replace their earlier ones. Ours stay, and count once when the shop reports them back."""
    stored = without(merge.record["payments"], made_here)
    entries = []
    for account in dict.fromkeys(account_of(entry) for entry in theirs):
        before, now, local = ([e for e in side if account_of(e) == account] for side in (stored, theirs, made_here))
        # An export may give one running sum for what are several entries here.
        if local and sum(amounts(now)) - sum(amounts(before)) in [0, *accumulate(amounts(local))]:
            entries += before
        else:
            added = without(now, before)
            entries += without(now, added) + without(added, local)
    kept = without(merge.record["payments"], without(stored, entries))
    merged = kept + without(entries, stored)
    if made_here and net(merged) < 0:
        merge.disagree("payments", merge.record["payments"], theirs)
    else:
        merge.record["payments"] = merged


def net(entries: list[Data]) -> Decimal:
    return sum((Decimal(e["amount"]) * (1 if e["kind"] == "payment" else -1) for e in entries), Decimal(0))


def account_of(entry: Data) -> tuple[str, str | None]:
    return entry["kind"], entry.get("method")


def amounts(entries: list[Data]) -> list[Decimal]:
    return [Decimal(entry["amount"]) for entry in entries]


def without(entries: list[Data], unwanted: list[Data]) -> list[Data]:
    """Take each unwanted entry out once, keeping the order of the rest."""
    remaining, kept = Counter(frozenset(entry.items()) for entry in unwanted), []
    for entry in entries:
        remaining[key := frozenset(entry.items())] -= 1
        if remaining[key] < 0:
            kept.append(entry)
    return kept


def merge_parcels(last: list[Data], theirs: list[Data], ours: list[Data]) -> list[Data]:
    earlier, now, parcels = ({p["tracking_number"]: p for p in side} for side in (last, theirs, ours))
    if now.keys() - earlier.keys():
        # A number that vanishes as a new one appears was corrected. One that only vanishes is missing from an old file.
        parcels = {number: parcel for number, parcel in parcels.items() if number in now or number not in earlier}
    for number, parcel in now.items():
        known = parcels.get(number, {"events": []})
        events = parcel.get("events", [])
        merged = known | parcel | {"events": merge_events(known["events"], events)}
        outdated = events and merged["events"][-1]["at"] > max(event["at"] for event in events)
        unchanged = parcel.get("status") == earlier.get(number, {}).get("status")
        if "status" in known and (outdated or unchanged or known["status"] == "delivered"):
            merged["status"] = known["status"]
        parcels[number] = merged
    return list(parcels.values())


def merge_events(known: list[Data], incoming: list[Data]) -> list[Data]:
    events = {(event["at"], event["description"]): event for event in [*incoming, *known]}
    return sorted(events.values(), key=lambda event: event["at"])


def merge_returns(merge: Merge, theirs: list[Data], made_here: list[Data]) -> None:
    """Returns are only added or decided. Ours keep their positions, which is how their rows are found."""

    def identity(entry: Data) -> tuple[str, list[tuple[str, str]]]:
        return entry["kind"], sorted((item["sku"], item.get("new_sku", "")) for item in entry["items"])

    merged = merge.record["returns"] = [dict(entry) for entry in merge.record["returns"]]
    unmatched = dict(enumerate(merged))
    for entry in theirs:
        alike = [n for n, known in unmatched.items() if identity(known) == identity(entry)]
        if not alike:
            merged.append(entry)
            continue
        alike.sort(key=lambda n: (merged[n]["status"] != entry["status"], merged[n]["status"] != "requested"))
        known = unmatched.pop(alike[0])
        if entry["status"] not in (known["status"], "requested"):
            is_open = known["status"] == "requested"
            # A customer who asked here is still waiting for the answer here.
            if not is_open or identity(known) in map(identity, made_here):
                merge.disagree("returns", dict(known), entry, import_won=is_open)
            if is_open:
                known["status"] = entry["status"]
