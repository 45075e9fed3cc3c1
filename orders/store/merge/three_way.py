"""Decides whose data wins. Pure functions over three versions of one record, in the shop format.

`last` is what the shop's system said before, `theirs` what it says now, and `ours` what the database holds.
"""

from collections import Counter
from dataclasses import dataclass, field

from orders.models import Order
from orders.store.exporting import Data
from orders.store.merge.goods import SENT, has_counts, uncounted, units, with_shipped_units
from orders.store.merge.ledger import merged_ledger, net, sum_of, under_other_methods, without

PROGRESS = Order.Status.values
GOODS = ("lines", "total", "discount", "tax")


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
    merge.fields(merge.record, last, theirs, "name", "email", "phone", "wechat_openid", "address")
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


def news_in(last: Data, theirs: Data) -> Data | None:
    """What a record that is behind still adds: an export may have no word for `delivered`, yet know of a refund."""
    news: Data = {}
    payments, earlier = theirs.get("payments", []), last.get("payments", [])
    refunded, paid = (sum_of(kind, payments) - sum_of(kind, earlier) for kind in ("refund", "payment"))
    has_left = theirs["status"] in SENT and last["status"] in SENT
    if refunded > 0 or (has_left and paid > 0 and not refunded):
        news["payments"] = payments
    if has_left and has_counts(last) and not has_counts(theirs):
        news["lines"] = uncounted(last["lines"])
    return last | news if news else None


def merge_order(last: Data, theirs: Data, ours: Data, made_here: Data) -> Merge:
    merge = Merge(dict(ours))
    merge.fields(merge.record, last, theirs, "currency", "shipping_fee", "placed_at", "delivered_at", "address")
    merge_goods(merge, last, theirs, ours)
    merge.record["lines"] = with_shipped_units(merge.record["lines"], last, theirs, ours)
    if theirs["status"] not in (last.get("status"), ours["status"]):
        merge_status(merge, theirs, ours)
    if theirs.get("payments", last.get("payments")) != last.get("payments"):
        merge_ledger(merge, theirs["payments"], made_here["payments"], last.get("payments", []))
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


def merge_goods(merge: Merge, last: Data, theirs: Data, ours: Data) -> None:
    """Lines, total, discount and tax add up together, so they are taken from one side together."""
    before, now = (
        {name: uncounted(side[name]) if name == "lines" else side[name] for name in GOODS if name in side}
        for side in (last, last | theirs)
    )
    if now == before:
        return
    is_untouched = ours["total"] == before.get("total") and units(ours, "unit_price") == units(before, "unit_price")
    has_new_units = units(now) not in (units(before), units(ours))
    has_new_total = now["total"] not in (before.get("total"), ours["total"])
    # With our units at a total of its own, the shop has made our change and worked out the tax itself.
    has_repriced = has_new_total and units(now) == units(ours) != units(before)
    if is_untouched or has_repriced:
        merge.record |= {name: value for name, value in now.items() if name in theirs}
        return
    if has_new_units:
        merge.disagree("lines", ours["lines"], theirs["lines"])
    if has_new_total:
        merge.disagree("total", ours["total"], theirs["total"])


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
        if "address" in theirs and "address" not in listed and merge.record.get("address") != theirs["address"]:
            merge.disagree("address", merge.record.get("address"), theirs["address"])
        if "lines" in theirs and "lines" not in listed and units(merge.record) != units(theirs):
            merge.disagree("lines", merge.record["lines"], theirs["lines"])


def merge_ledger(merge: Merge, theirs: list[Data], made_here: list[Data], last: list[Data] | None = None) -> None:
    ours, last = merge.record["payments"], last or []
    pairs = under_other_methods(ours, theirs, made_here)
    echoes = [echo for echo, _mine in pairs]
    relabelled = without(theirs, echoes) + [mine for _echo, mine in pairs]
    merged = merged_ledger(without(last, echoes), ours, relabelled, made_here)
    is_overdrawn = made_here and net(merged) < 0
    if is_overdrawn or without(echoes, last):
        merge.disagree("payments", ours, theirs)
    if not is_overdrawn:
        merge.record["payments"] = merged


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
    unmatched, strangers = dict(enumerate(merged)), []
    for entry in theirs:
        alike = [n for n, known in unmatched.items() if identity(known) == identity(entry)]
        if not alike:
            strangers.append(entry)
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
    # Where only a part was accepted, one side lists the whole request and the other that part.
    ours = [known for known in unmatched.values() if identity(known) in map(identity, made_here)]
    for entry in strangers:
        items = Counter(identity(entry)[1])
        for known in (each for each in ours if each["kind"] == entry["kind"]):
            asked = Counter(identity(known)[1])
            if items <= asked or (asked <= items and known["status"] == "accepted"):
                if entry["status"] not in (known["status"], "requested"):
                    merge.disagree("returns", dict(known), entry)
                ours.remove(known)
                break
        else:
            merged.append(entry)
