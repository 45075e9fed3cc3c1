"""Takes a person out of the shop's tables. Their orders pass to a keeper, as `orders.store.erased` describes."""

import json
import secrets
from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.models import (
    Customer,
    Delivery,
    ErasedKey,
    HistoryEntry,
    ImportConflict,
    Order,
    Shipment,
    ShopWrite,
    Tracker,
    UnreadableRecord,
)
from orders.models.customers import ERASED
from orders.outbox.webhooks import WEBHOOK
from orders.store.erased import PERSONAL, Anonymiser, key_of
from orders.terms import Terms
from orders.writes.states import refuse
from support_bot.personal_data.mentions import Mentions, PersonalDetails


def pass_to_a_keeper(customer: Customer, details: PersonalDetails) -> Customer:
    """The caller holds the import lock, the erasure lock and the customer's, and then deletes the customer."""
    keeper = Customer.objects.create(pk=ERASED + secrets.token_hex(8))
    for name in {customer.pk, customer.email} - {""}:
        defaults = {"keeper": keeper, "erased_on": timezone.localdate()}
        ErasedKey.objects.update_or_create(pk=key_of(name), defaults=defaults)
    pass_payment_methods(customer, keeper, details)
    anonymise = Anonymiser(keeper)
    # An order may have passed to them from another buyer, or the other way, so rows are found by both.
    about = Q(customer=customer) | Q(order__customer=customer)
    pass_history(HistoryEntry.objects.filter(about), anonymise)
    pass_writes(ShopWrite.objects.filter(about), anonymise, details.mentions())
    pass_conflicts(ImportConflict.objects.filter(about), anonymise)
    anonymise_webhooks(webhooks_about(customer), anonymise)
    UnreadableRecord.objects.filter(kind="customer", shop_id=customer.pk).delete()
    mask(UnreadableRecord.objects.all(), "reason", Mentions(details.addresses))
    for order in customer.orders.order_by("pk").select_for_update(no_key=True):
        pass_order(order, anonymise)
    return keeper


def pass_payment_methods(customer: Customer, keeper: Customer, details: PersonalDetails) -> None:
    """The ledger names them, and a gift card's balance is money that the shop owes."""
    parts_of_names = [part for name in details.names for part in name.split()]
    anonymise = Anonymiser(keeper)
    for method in customer.payment_methods.all():
        card_digits = [part for part in method.label.split() if part.isdecimal()]
        if "@" in method.code or details.mentions(*parts_of_names, *card_digits).are_in(method.code):
            method.code = anonymise.code(method.code)
        method.customer, method.label = keeper, ""
        method.save()


def pass_history(entries: QuerySet[HistoryEntry], anonymise: Anonymiser) -> None:
    entries.filter(order=None).delete()
    for entry in entries:
        entry.customer, entry.details, entry.conversation_id = anonymise.keeper, anonymise(entry.details), None
        entry.save()


def pass_writes(writes: QuerySet[ShopWrite], anonymise: Anonymiser, mentions: Mentions) -> None:
    """A refund that is still owed stays open. A change that cannot be made without their details ends."""
    writes.filter(order=None).delete()
    for write in writes:
        terms = Terms.model_validate(write.terms)
        # Why one waits is our own words, and may warn that the money has gone out already.
        write.reason = mentions.masked(write.reason) if write.status in ShopWrite.OPEN else ""
        if write.status in ShopWrite.OPEN and (terms.address or terms.details):
            refuse(write, ShopWrite.Ending.LAPSED, _("The customer has been erased."))
        write.customer, write.conversation_id = anonymise.keeper, None
        write.terms, write.before = anonymise(write.terms), anonymise(write.before)
        write.save()


def pass_conflicts(conflicts: QuerySet[ImportConflict], anonymise: Anonymiser) -> None:
    conflicts.filter(Q(order=None) | Q(field__in=PERSONAL)).delete()
    for conflict in conflicts:
        conflict.customer = anonymise.keeper
        conflict.ours, conflict.theirs = anonymise(conflict.ours), anonymise(conflict.theirs)
        conflict.save()


def webhooks_about(customer: Customer) -> list[Delivery]:
    named = json.dumps({"id": customer.pk}, ensure_ascii=False).rstrip("}")
    candidates = Delivery.objects.filter(kind=WEBHOOK.name, body__contains=f'"customer": {named}')
    return [each for each in candidates if json.loads(each.body)["data"]["customer"]["id"] == customer.pk]


def anonymise_webhooks(webhooks: Iterable[Delivery], anonymise: Anonymiser) -> None:
    """One about an order stays, as the shop's system may have yet to hear of a cancellation or a refund."""
    for webhook in webhooks:
        body = json.loads(webhook.body)
        row = Delivery.objects.filter(pk=webhook.pk)
        if "order" not in body["data"]:
            row.delete()
            continue
        data = anonymise(body["data"])
        data["customer"] = {"id": anonymise.keeper.pk, "payment_methods": []}
        data["order"]["shipments"] = []
        row.update(body=json.dumps(body | {"data": data}, ensure_ascii=False))


def pass_order(order: Order, anonymise: Anonymiser) -> None:
    order.customer, order.address = anonymise.keeper, None
    order.note, order.shop_notes = "", None
    order.imported = order.imported and json.dumps(anonymise(json.loads(order.imported)))
    order.save()
    for line in order.lines.all():
        line.options = anonymise.options(line.sku, line.options)
        line.save()
    for entry in order.payments.all():
        entry.method = anonymise.code(entry.method)
        entry.save()
    for request in order.returns.all():
        request.reason, request.conversation_id = "", None
        request.tracking_number, request.label, request.evidence = "", None, None
        request.method, request.decision = anonymise.code(request.method), anonymise(request.decision)
        request.save()
    # A carrier's site gives the place and the signature to whoever has the number.
    numbers = list(order.shipments.values_list("tracking_number", flat=True))
    order.shipments.all().delete()
    shared = Shipment.objects.filter(tracking_number__in=numbers).values("tracking_number")
    Tracker.objects.filter(tracking_number__in=numbers).exclude(tracking_number__in=shared).delete()


def mask(rows: QuerySet, column: str, mentions: Mentions) -> None:
    """For text that is someone else's, and only names them."""
    named = [(pk, text) for pk, text in rows.values_list("pk", column).iterator() if mentions.pattern.search(text)]
    for pk, text in named:
        rows.filter(pk=pk).update(**{column: mentions.masked(text)})
