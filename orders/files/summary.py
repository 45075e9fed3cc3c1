"""What an import did or would do, in sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from orders.store.importer import Importer, Shop


def counts_of(result: Importer) -> Iterator[str]:
    counts = result.counts
    yield _("Orders: %(new)d new, %(changed)d changed, %(unchanged)d unchanged.") % counts["orders"]
    yield _("Customers: %(new)d new, %(changed)d changed.") % counts["customers"]
    if "products" in counts or "shipping_rates" in counts:
        loaded = {"products": counts["products"]["loaded"], "rates": counts["shipping_rates"]["loaded"]}
        yield _("Products: %(products)d. Shipping rates: %(rates)d.") % loaded
    if "discount_codes" in counts:
        yield _("Discount codes: %(loaded)d.") % counts["discount_codes"]
    outdated = counts["orders"]["outdated"] + counts["customers"]["outdated"]
    if outdated:
        yield _("Skipped as older than an earlier import: %(count)d.") % {"count": outdated}
    if result.conflicts:
        yield _("Conflicts, listed in admin: %(count)d.") % {"count": result.conflicts}


def warnings_about(shops: Iterable[Shop]) -> list[str]:
    warnings = {
        "no_item": _("No column of item names was found."),
        "no_quantity": _("No column of quantities was found, so each line counts as one."),
        "no_placed_at": _("No column of order dates was found."),
        "no_address": _("Orders with no whole address: %(count)d."),
        "payment_unknown": _("Orders with nothing to show what was paid, whose refunds are left to staff: %(count)d."),
        "stays_with_guest": _("Orders that now name a buyer, but stay with their guest: %(count)d."),
    }
    notes: Counter[str] = sum((shop.notes for shop in shops), Counter())
    return [warnings[note] % {"count": count} for note, count in notes.items()]
