"""What a connector is: one class that reads a shop into the shop format, and writes one change at a time.

A connector only talks to the shop. It stores nothing, and what is to be tried again, and when, is decided for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import JsonValue

from orders.common.errors import Unreadable as Unreadable
from orders.common.findings import Finding
from orders.models import Order
from orders.shops.rates import Shipping
from orders.store.shop_format import (
    CodeJson,
    CustomerJson,
    OrderJson,
    ProductJson,
)
from orders.terms import Terms

Cursor = dict[str, JsonValue]


class ShopUnavailable(Exception):
    """The shop gave no usable answer, so a write may or may not have landed. Trying later may help."""

    def __init__(self, reason: str, *, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class ShopFailed(ShopUnavailable):
    """The shop's own code broke on this request. If other requests work, one record is to blame."""


class ShopRefused(Exception):
    """The shop said no, or the change turns out to need a person. Nothing was written."""


class RefundPending(Exception):
    """The payment gateway has the refund, and has neither paid it nor turned it down."""


class RefundInDoubt(Exception):
    """The shop has given its last word, and that does not say whether the money has moved."""


class RefundTry(NamedTuple):
    """One sending of a refund, by the `key` and `tries` of its `Write`."""

    key: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.key}/{self.number}"


@dataclass(frozen=True)
class ShopOrder:
    """One order as the shop has it now."""

    id: str  # The shop's own, which is not always the number that the customer sees.
    record: OrderJson  # In the shop format, as is the buyer. Whatever the shop withholds is left out.
    buyer: CustomerJson
    can_refund: bool = False  # Whether its gateway can pay money back.
    # The shop's raw answer, for the connector's own writes. Nothing else reads it, and it is not stored.
    native: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reference:
    kind: Literal["order", "product", "customer"]
    id: str


@dataclass
class Batch:
    """Some of the shop's records. Once they are stored, reading can resume from `cursor`."""

    orders: list[ShopOrder] = field(default_factory=list)
    customers: list[CustomerJson] = field(default_factory=list)
    products: list[ProductJson] = field(default_factory=list)
    unreadable: dict[Reference, str] = field(default_factory=dict)
    gone: list[Reference] = field(default_factory=list)  # Known to be deleted, and not merely out of sight.
    cursor: Cursor = field(default_factory=dict)
    remaining: int | None = None  # Roughly how many orders are still to come, if the shop says.


@dataclass(frozen=True)
class Write:
    """One thing to do in the shop. A change and its refund are two writes, so `apply` moves money only for a refund.

    `terms.change` is a change's name, a step such as `accept_return`, `refund` or `replacement`. Units name their
    lines by `sku`, as `Order.lines_by_reference` does. A refund's `units` are those that it pays for, if it is for any.
    """

    key: str  # The same on every try, and for a write that is made again after a restore from a backup.
    terms: Terms
    before: OrderJson  # The order's record as it was read before the first try.
    first_tried_at: datetime
    amount: Decimal | None = None  # Of a refund.
    follows: str = ""  # The change that a refund is for, which has dealt with the stock.
    before_the_change: OrderJson | None = None  # That change's own `before`, unless it was never in the shop's hands.
    tries: int = 0  # How often it has been sent, counting the present try.


class Connector(ABC):
    """Any method that calls the shop may raise `ShopUnavailable`. Several threads use one connector at once."""

    name: ClassVar[str]  # Its webhooks come to /api/v1/shops/<name>.
    label: ClassVar[str]
    # The values of `terms.change` that `apply` knows. Any other change becomes a request for staff.
    changes: ClassVar[frozenset[str]] = frozenset()

    @abstractmethod
    def is_configured(self) -> bool: ...

    @abstractmethod
    def read_since(self, cursor: Cursor) -> Iterator[Batch]:
        """What has changed, a page at a time, with products before orders. An empty cursor means everything."""

    @abstractmethod
    def read_order(self, shop_id: str) -> ShopOrder | None:
        """`None` if the shop does not show it. May raise `Unreadable`."""

    def read(self, reference: Reference) -> Batch:
        """One record, afresh. Override it to read products and customers too."""
        order = self.read_order(reference.id) if reference.kind == "order" else None
        return Batch(orders=[order] if order else [])

    def read_newest_orders(self, customer_id: str) -> list[ShopOrder]:
        """A buyer's last few, for an order that was placed since the last sync. A guest's ID is an e-mail address."""
        return []

    def read_shipping(self) -> Shipping:
        """The shop's zones, with the prices that it states outright."""
        return Shipping()

    def read_codes(self, only: str) -> Iterator[CodeJson]:
        """The shop's discount codes, newest first, or `only` the one of that name."""
        return iter(())

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Reference | None:
        """What to read again, or `None` for a ping. Raises `BadSignature`. It does not call the shop."""
        return None

    def register_webhooks(self, url: str) -> None:  # noqa: B027
        """Make those that are missing, and repair those that are switched off."""

    def diagnose(self, webhook_url: str) -> Iterator[Finding]:
        """For `doctor`. It changes nothing in the shop."""
        return iter(())

    def link_to(self, shop_id: str) -> str:
        """The order's page in the shop's own admin."""
        return ""

    def can_make(self, order: Order, terms: Terms) -> bool:
        """Whether the shop will make this change at the cost that the terms state. It does not call the shop."""
        return terms.change in self.changes

    def has_landed(self, order: ShopOrder, write: Write) -> bool:
        """Whether an earlier try has done it. Yes is told to the customer, and no lets it be sent again.

        It is asked before the first try too, as a restore from a backup may have lost the record of one.

        A refund has landed only once its money has moved. Until then, raise `RefundPending` if the gateway has it,
        `ShopRefused` if the gateway has turned it down, `RefundInDoubt` if the shop will never say, or
        `ShopUnavailable` if it soon may. Refunds that others have made are judged by the caller.
        """
        raise NotImplementedError

    def replacements_of(self, order: ShopOrder) -> dict[str, ShopOrder]:
        """The orders that `apply` has made for a `replacement`, by the `key` of the write that each is marked with.

        For such a write it takes the place of `has_landed`, as what lands is another order.
        """
        raise NotImplementedError

    def last_refund_try(self, order: ShopOrder) -> RefundTry | None:
        """The latest that the order bears a mark of, whatever came of it. It does not call the shop."""
        return None

    def apply(self, order: ShopOrder, write: Write) -> None:
        """Write it, to an order that was read a moment ago and still allows it.

        Raise `ShopRefused` only if it is certain that nothing was written or paid. A refund may raise `RefundInDoubt`.
        """
        raise NotImplementedError

    def can_change_customer(self, customer_id: str) -> bool:
        """Whether `read` and `change_customer` reach this buyer's own record. It does not call the shop."""
        return False

    def change_customer(self, customer_id: str, details: dict[str, str]) -> None:
        """Set their `name`, their `phone` or both. It may be called twice for a change, and may raise `ShopRefused`."""
        raise NotImplementedError

    def leave_note(self, order: ShopOrder, write: Write, text: str) -> None:  # noqa: B027
        """Once for a write, however often it is called. It is meant for staff, but Shopify may show it to the buyer."""
