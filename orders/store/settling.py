"""Staff's answer to an import whose ledger has an amount that may be one of ours."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.models import HistoryEntry, ImportConflict, Order
from orders.store import stored
from orders.store.exporting import digest
from orders.store.merge.ledger import Entries, in_question, settled_ledger
from orders.store.records import PaymentRecord
from orders.store.writer import OrderParts


@dataclass(frozen=True)
class Doubt:
    ledger: Entries
    theirs: Entries
    made_here: Entries

    def digest(self) -> str:
        return digest(stored.as_json([self.ledger, self.theirs]))

    def questions(self) -> Entries:
        return in_question(self.ledger, self.theirs, self.made_here)


def doubt_in(conflict: ImportConflict) -> Doubt:
    assert conflict.order
    rows = list(conflict.order.payments.all())
    return Doubt(
        ledger=[stored.payment_record(row) for row in rows],
        theirs=[stored.restored(PaymentRecord, entry) for entry in conflict.theirs or []],
        made_here=[stored.payment_record(row) for row in rows if row.made_here],
    )


@transaction.atomic
def settle_ledger(*, conflict: ImportConflict, seen: str, included: Entries, actor: str) -> None:
    """`seen` is the digest of the doubt as it was shown, and `included` those of its questions that the shop holds."""
    order = Order.objects.select_for_update(no_key=True).get(pk=conflict.order_id or 0)
    current = order.conflicts.filter(pk=conflict.pk, settled=False).first()
    doubt = doubt_in(conflict)
    if not current or doubt.digest() != seen:
        raise Refused(_("The ledger has changed since this was shown. Please look again."))
    parts = OrderParts()
    wanted = settled_ledger(doubt.ledger, doubt.theirs, doubt.made_here, included)
    parts.ledger(order.pk, wanted, list(order.payments.all()))
    parts.write()
    current.settled = True
    current.save(update_fields=["settled"])
    HistoryEntry.objects.create(
        order=order, customer_id=order.customer_id, actor=actor, change="import", details={"fields": ["payments"]}
    )
