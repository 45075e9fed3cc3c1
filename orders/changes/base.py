"""What all changes share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import Field

from orders.changes.terms import Terms
from orders.errors import Refused
from orders.exporting import digest, order_data
from orders.models import Customer, HistoryEntry, Order
from orders.outbox.webhooks import announce
from orders.selectors import get_order
from orders.validation import Key, Record


@dataclass(frozen=True)
class Actor:
    """`customer`, `import`, or `staff:` and a user name."""

    name: str
    conversation_id: UUID | None = None


def lock_customer(customer_id: Any) -> Customer:
    """The first lock of anything that proposes or changes. Then conversations by id, a run, an order."""
    return Customer.objects.select_for_update(no_key=True).get(pk=customer_id)


def record_change(*, customer_id: str, order: Order | None, actor: Actor, terms: Terms) -> None:
    details = terms.model_dump(mode="json", exclude_defaults=True, exclude={"basis"})
    entry = HistoryEntry(
        customer_id=customer_id,
        order=order,
        actor=actor.name,
        change=terms.change,
        details=details,
        conversation_id=actor.conversation_id,
    )
    entry.save()
    announce(event=terms.change, customer_id=customer_id, order=order, change=details)
    if order and any(movement.method.kind == "gift_card" for movement in terms.movements):
        # A balance belongs to the account, so the account's history shows it too.
        entry.pk, entry.order = None, None
        entry.save()


class Change(Record):
    """A request to change something. It can check, describe and apply itself; tools, buttons and staff all use it."""

    name: ClassVar[str]
    label: ClassVar[Any]
    done: ClassVar[Any]

    @classmethod
    def is_switched_on(cls) -> bool:
        return cls.name not in settings.SUPPORT_CHANGES_OFF

    def check(self, customer: Customer, *, lock: bool = False) -> Terms:
        """The terms on which it can be made now, or `Refused`."""
        if not self.is_switched_on():
            raise Refused(_("This shop does not make that change in chat. Please ask for a person."))
        return self.terms(customer, lock)

    def apply(self, customer: Customer, agreed: Terms, actor: Actor) -> None:
        """Check again and carry out. The caller holds the customer's lock, in a transaction."""
        if self.check(customer, lock=True) != agreed:
            raise Refused(_("The order, a price or a balance has changed since this was shown. Please ask again."))
        order = self.carry_out(customer, agreed, actor)
        record_change(customer_id=customer.pk, order=order, actor=actor, terms=agreed)

    @abstractmethod
    def terms(self, customer: Customer, lock: bool) -> Terms: ...

    @abstractmethod
    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> Order | None: ...


class OrderChange(Change):
    statuses: ClassVar[tuple[str, ...]]
    # If one of these has changed by the time of confirming, the customer agreed to something else.
    rests_on: ClassVar[tuple[str, ...]] = ("status", "total", "lines", "payments")

    order_number: Key = Field(description="As the customer or list_orders gives it.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        """Why the order allows no change of this kind, and what is possible instead."""
        if order.status in cls.statuses:
            return None
        reasons = {
            "unpaid": _("Order %(number)s is not paid yet. Until it is, you can cancel it or change its address."),
            "paid": _("Order %(number)s has not shipped, so there is nothing to send back. You can still cancel it."),
            "shipped": _("Order %(number)s has already shipped. You can return or exchange items after delivery."),
            "delivered": _("Order %(number)s has been delivered. You can ask for a return or an exchange instead."),
            "cancelled": _("Order %(number)s is cancelled, so it cannot be changed. You are welcome to order again."),
        }
        return reasons[order.status] % {"number": order.number}

    def terms(self, customer: Customer, lock: bool) -> Terms:
        order = get_order(customer=customer, number=self.order_number, lock=lock)
        if reason := self.obstacle(order):
            raise Refused(reason)
        data = order_data(order)
        basis = digest([data.get(part) for part in self.rests_on])
        return Terms(
            change=self.name, order_number=order.number, currency=order.currency, basis=basis, **self.plan(order)
        )

    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> Order:
        order = get_order(customer=customer, number=terms.order_number)
        self.write(order, terms, actor)
        return order

    @abstractmethod
    def plan(self, order: Order) -> dict[str, Any]:
        """The fields of `Terms` that are particular to this change."""

    @abstractmethod
    def write(self, order: Order, terms: Terms, actor: Actor) -> None: ...
