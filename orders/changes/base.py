"""What all changes share. A change takes three steps, and only the last one writes:

1. `Change.check` works out the terms, to be shown.
2. `Change.decide` checks under lock that the agreed terms still hold.
3. `orders.writes.writing.begin` has the shop carry out that `Decision`.
"""

from abc import abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar, Self
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from pydantic import Field, JsonValue

from orders.allowances import allowance
from orders.changes.cut_off import why_past_the_cut_off
from orders.changes.forms import Form, choice_label, plain_field
from orders.changes.ledger import Ledger, require_refunds_allowed
from orders.common.errors import NotFound, Refused
from orders.models import Customer, Delivery, HistoryEntry, Order, ShopWrite
from orders.outbox.webhooks import announce
from orders.pricing import ZERO
from orders.selectors import get_order
from orders.shops import current_shop
from orders.store.exporting import digest, order_data
from orders.terms import Plan, Terms
from orders.validation import Key, Record

STAFF = "staff:"


@dataclass(frozen=True)
class Actor:
    """Who makes a change: `customer`, `import`, or `staff:` and a user name."""

    name: str
    conversation_id: UUID | None = None
    # The most that their own word approves in refunds on one order, in the shop's currency. `None` is any.
    refund_limit: Decimal | None = ZERO
    has_sent_photo: bool = False  # In this conversation.

    @classmethod
    def customer(cls, conversation_id: UUID | None = None) -> Self:
        return cls("customer", conversation_id)

    @classmethod
    def staff(cls, username: str, conversation_id: UUID | None = None, refund_limit: Decimal | None = ZERO) -> Self:
        return cls(STAFF + username, conversation_id, refund_limit)

    @property
    def is_staff(self) -> bool:
        return self.name.startswith(STAFF)

    def may_refund(self, amount: Decimal, currency: str) -> bool:
        return self.refund_limit is None or amount <= allowance(self.refund_limit, currency)


CUSTOMER = Actor.customer()


def lock_customer(customer_id: str | None) -> Customer:
    """The first lock of anything that proposes or changes. Then conversations by id, a run, an order."""
    try:
        return Customer.objects.select_for_update(no_key=True).get(pk=customer_id)
    except Customer.DoesNotExist:
        raise NotFound(_("The customer no longer exists.")) from None


def record_change(*, customer_id: str, order: Order | None, actor: Actor, terms: Terms) -> None:
    details = terms.as_data()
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
    if order and any(movement.method.kind == "gift_card" for movement in terms.all_movements()):
        # A balance belongs to the account, so the account's history shows it too.
        entry.pk, entry.order = None, None
        entry.save()


def as_the_shop_takes_them(terms: Terms, customer: Customer, actor: Actor) -> Terms:
    """What the shop cannot make by itself becomes a request for staff, as does a customer's change with concerns."""
    order = get_order(customer=customer, number=terms.order_number) if terms.order_number else None
    if order:
        require_no_write_under_way(order)
    if order and not terms.only_asks:  # A request refunds nothing until it is accepted.
        require_refunds_allowed(order, terms.movements)
    shop = current_shop()
    can_be_sent = shop.can_be_sent(order, terms) if order else shop.can_change_customer(customer.pk, terms)
    by_staff = not (shop.keeps_here(order, terms) or can_be_sent)
    by_staff |= bool(terms.concerns) and not actor.is_staff
    terms = terms.model_copy(update={"by_staff": by_staff})
    asked = customer.shop_writes.filter(order=order, change=terms.change, status=ShopWrite.Status.BY_HAND)
    if any(Terms.model_validate(write.terms) == terms for write in asked):
        raise Refused(_("Staff have been asked for this already, and will answer here."))
    return terms


def require_no_write_under_way(order: Order) -> None:
    is_being_sent = order.shop_writes.filter(status__in=ShopWrite.UNDER_WAY).exists()
    if is_being_sent or is_refund_being_closed(order):
        message = _("Another change to order %(number)s is under way. Please ask again in a moment.")
        raise Refused(message % {"number": order.number})


def is_refund_being_closed(order: Order) -> bool:
    """Between the reading that shows a waiting refund as paid and its closing, the ledger would count it twice."""
    settling = Delivery.objects.filter(kind=Delivery.SETTLING, subject=f"order {order.number}")
    if not settling.filter(status=Delivery.Status.PENDING).exists():
        return False
    return any(map(Ledger(order).shows, order.unpaid_refunds()))


@dataclass(frozen=True)
class Decision:
    """A change that was allowed on these terms, and of which nothing is written yet."""

    change: "Change"
    customer: Customer
    terms: Terms
    actor: Actor


class Change(Record):
    """A request to change something. Its fields are the arguments, and its docstring is what the model reads."""

    name: ClassVar[str]
    # The title of its button, its form, its card and its history entry.
    label: ClassVar[Promise | str]
    # What the customer is told afterwards. `%(number)s` stands for the order's number.
    done: ClassVar[Promise | str]
    # What to call each argument in the form, and each of the terms' details on the card.
    labels: ClassVar[dict[str, Promise | str]] = {}
    # Whether confirming only makes a request, for staff to answer.
    needs_review: ClassVar[bool] = False

    def check(self, customer: Customer, *, actor: Actor = CUSTOMER, lock: bool = False) -> Terms:
        """The terms on which `actor` can make it now, or `Refused`."""
        if not current_shop().offers(self.name):
            raise Refused(_("This shop does not make that change in chat. Please ask for a person."))
        terms = as_the_shop_takes_them(self.terms(customer, lock), customer, actor)
        self.permit(terms, actor)
        return terms

    def permit(self, terms: Terms, actor: Actor) -> None:
        """Raise `Refused` if the order allows these terms, but this actor may not agree to them."""

    def decide(self, customer: Customer, agreed: Terms, actor: Actor) -> Decision:
        """The caller holds the customer's lock, in a transaction."""
        if self.check(customer, actor=actor, lock=True) != agreed:
            raise Refused(_("The order, a price or a balance has changed since this was shown. Please ask again."))
        return Decision(self, customer, agreed, actor)

    @abstractmethod
    def terms(self, customer: Customer, lock: bool) -> Terms: ...

    @abstractmethod
    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> Order | None:
        """Make it in our own tables, and return the order whose history is to show it."""

    @classmethod
    def form(cls, customer: Customer, order: Order | None) -> Form:
        """A field for each argument of a plain type. Override it to add others, or to fill in values."""
        names = [name for name in cls.model_fields if not (order and name == "order_number")]
        fields = {name: plain_field(cls, name, cls.label_for(name)) for name in names}
        return {name: field for name, field in fields.items() if field}

    @classmethod
    def describe(cls, terms: Terms) -> list[tuple[str, str]]:
        """The labels and values that the card and the history show, in the active language."""
        # In the order of the labels, as Postgres does not keep that of the details.
        names = [name for name in cls.labels | terms.details if terms.details.get(name) not in (None, "")]
        return [(cls.label_for(name), cls.in_words(name, terms.details[name])) for name in names] + terms.describe()

    @classmethod
    def label_for(cls, name: str) -> str:
        return str(cls.labels.get(name, name.replace("_", " ").capitalize()))

    @classmethod
    def in_words(cls, name: str, value: JsonValue) -> str:
        if isinstance(value, bool):
            return _("Yes") if value else _("No")
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return choice_label(cls.model_fields[name].annotation, value) if name in cls.model_fields else str(value)

    @classmethod
    def outcome(cls, terms: Terms) -> str:
        return str(cls.done).replace("%(number)s", terms.order_number)


class OrderChange(Change):
    statuses: ClassVar[tuple[str, ...]]
    # If one of these has changed by the time of confirming, the customer agreed to something else.
    rests_on: ClassVar[tuple[str, ...]] = ("status", "total", "lines", "payments")
    # Whether a single unit that has left rules it out, whatever the status.
    needs_nothing_shipped: ClassVar[bool] = False

    order_number: Key = Field(description="As the customer or list_orders gives it.")

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        """Why the order allows no change of this kind."""
        if order.status in cls.statuses and not (cls.needs_nothing_shipped and order.has_shipped_units()):
            return None
        message = _("“%(change)s” is not possible for order %(number)s as it stands (%(status)s).")
        return message % {"change": cls.label, "number": order.number, "status": order.get_status_display()}

    @classmethod
    def rule_against(cls, order: Order) -> str:
        """The setting behind the obstacle, if the owner's choice is what stands in the way."""
        return ""

    @classmethod
    def why_too_late(cls, order: Order) -> str | None:
        """Unlike an obstacle, it does not bind staff, nor a change that was confirmed in time."""
        return None

    @classmethod
    def basis(cls, order: Order) -> str:
        data = order_data(order)
        return digest([data.get(part) for part in cls.rests_on])

    def terms(self, customer: Customer, lock: bool) -> Terms:
        order = get_order(customer=customer, number=self.order_number, lock=lock)
        prefetch_related_objects([order], "lines", "returns")
        reason = self.obstacle(order)
        if reason:
            raise Refused(reason, rule=self.rule_against(order))
        basis = self.basis(order)
        return Terms(
            change=self.name, order_number=order.number, currency=order.currency, basis=basis, **self.plan(order)
        )

    def carry_out(self, customer: Customer, terms: Terms, actor: Actor) -> Order:
        order = get_order(customer=customer, number=terms.order_number)
        self.write(order, terms, actor)
        return order

    @abstractmethod
    def plan(self, order: Order) -> Plan:
        """The fields of `Terms` that are particular to this change."""

    def write(self, order: Order, terms: Terms, actor: Actor) -> None:
        """Store the change. One that only the history and the webhook need to carry can leave this out."""


class BuiltInChange(OrderChange):
    """Between them these cover every stage of an order, so a refusal can say what is possible instead."""

    @classmethod
    def why_too_late(cls, order: Order) -> str | None:
        is_for_before_shipping = Order.Status.SHIPPED not in cls.statuses
        return why_past_the_cut_off(order) if is_for_before_shipping else None

    def check(self, customer: Customer, *, actor: Actor = CUSTOMER, lock: bool = False) -> Terms:
        terms = super().check(customer, actor=actor, lock=lock)
        reason = not actor.is_staff and self.why_too_late(get_order(customer=customer, number=self.order_number))
        if reason:
            raise Refused(reason, rule="SUPPORT_CHANGE_HOURS")
        return terms

    @classmethod
    def obstacle(cls, order: Order) -> str | None:
        if not super().obstacle(order):
            return None
        if order.is_partly_shipped():
            message = _(
                "Part of order %(number)s has already shipped. You can remove or change the other items, "
                "and return these after delivery."
            )
            return message % {"number": order.number}
        has_left = order.status in ("unpaid", "paid") and order.has_shipped_units()
        reasons = {
            "unpaid": _("Order %(number)s is not paid yet. Until it is, you can cancel it or change its address."),
            "paid": _("Order %(number)s has not shipped, so there is nothing to send back. You can still cancel it."),
            "shipped": _("Order %(number)s has already shipped. You can return or exchange items after delivery."),
            "delivered": _("Order %(number)s has been delivered. You can ask for a return or an exchange instead."),
            "cancelled": _("Order %(number)s is cancelled, so it cannot be changed. You are welcome to order again."),
        }
        return reasons["shipped" if has_left else order.status] % {"number": order.number}
