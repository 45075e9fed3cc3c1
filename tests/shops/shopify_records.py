"""What the Shopify stand-in holds, and how each record looks in the Admin API."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from itertools import count

from tests.shops.shopify_graphql import connection

ZERO = Decimal(0)
TAX = {"CA": Decimal("0.10"), "TX": Decimal("0.08"), "OR": ZERO}
HOME = {
    "firstName": "Ada",
    "lastName": "Byron",
    "address1": "1 Old Street",
    "city": "Fresno",
    "provinceCode": "CA",
    "zip": "93650",
    "countryCode": "US",
    "phone": "+15595550100",
}
serial = count(7_000_000_000_001)


def now():
    return datetime.now(UTC).replace(microsecond=0)


def stamp(moment):
    return moment and f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def cents(amount):
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(kw_only=True, eq=False)
class Record:
    id: int = field(default_factory=lambda: next(serial))
    created: datetime = field(default_factory=now)
    updated: datetime = field(default_factory=now)

    @property
    def gid(self):
        return f"gid://shopify/{type(self).__name__}/{self.id}"

    def basics(self):
        times = {"createdAt": stamp(self.created), "processedAt": stamp(self.created), "updatedAt": stamp(self.updated)}
        return {"__typename": type(self).__name__, "id": self.gid, "legacyResourceId": str(self.id)} | times


def show_address(address, shop):
    if not address:
        return None
    personal = {name: address.get(name) for name in ("firstName", "lastName", "address1", "address2", "zip", "phone")}
    personal["name"] = " ".join(filter(None, [personal["firstName"], personal["lastName"]]))
    return shop.protect(personal) | {
        "company": address.get("company"),
        "city": address.get("city"),
        "provinceCode": address.get("provinceCode"),
        "province": {"CA": "California", "TX": "Texas", "OR": "Oregon"}.get(address.get("provinceCode")),
        "countryCodeV2": address["countryCode"],
    }


@dataclass(eq=False)
class Customer(Record):
    email: str
    first: str = "Ada"
    last: str = "Byron"
    state: str = "ENABLED"
    phone: str | None = None
    address: dict | None = None

    def show(self, shop):
        personal = {"firstName": self.first, "lastName": self.last, "displayName": f"{self.first} {self.last}"}
        phone = self.phone and {"phoneNumber": self.phone}
        personal |= {"defaultEmailAddress": {"emailAddress": self.email}, "defaultPhoneNumber": phone}
        return (
            self.basics()
            | shop.protect(personal)
            | {
                "state": self.state,
                "locale": "en",
                "verifiedEmail": True,
                "defaultAddress": show_address(self.address, shop),
                "orders": shop.search([order for order in shop.visible_orders() if order.customer is self]),
            }
        )


@dataclass(eq=False)
class Product(Record):
    title: str
    status: str = "ACTIVE"
    variants: list = field(default_factory=list)
    tags: list = field(default_factory=list)

    def show(self, shop):
        return self.basics() | {
            "title": self.title,
            "handle": self.title.lower(),
            "status": self.status,
            "description": f"A {self.title.lower()} for every day.",
            "productType": "Kitchen",
            "tags": self.tags,
            "onlineStoreUrl": f"https://shop.example/products/{self.id}" if self.status == "ACTIVE" else None,
            "featuredMedia": None,
            "variants": connection([variant.show(shop) for variant in self.variants]),
        }


@dataclass(eq=False)
class ProductVariant(Record):
    product: Product = field(repr=False)
    sku: str | None
    colour: str
    price: Decimal
    stock: int = 10
    oversells: bool = False
    is_counted: bool = True
    compare_at: str | None = None
    needs_shipping: bool = True
    is_gift_card: bool = False

    def show(self, shop):
        return self.basics() | {
            "sku": self.sku,
            "title": self.colour,
            "price": str(cents(self.price)),
            "compareAtPrice": self.compare_at,
            "selectedOptions": [{"name": "Colour", "value": self.colour}],
            "availableForSale": self.stock > 0 or self.oversells,
            "inventoryQuantity": self.stock,
            "inventoryPolicy": "CONTINUE" if self.oversells else "DENY",
            "inventoryItem": {"tracked": self.is_counted},
            "image": None,
            "product": lambda: self.product.show(shop),
        }


@dataclass(eq=False)
class LineItem(Record):
    order: "Order" = field(repr=False)
    variant: ProductVariant
    quantity: int
    price: Decimal
    discount: Decimal = ZERO  # Its share of the order's discount, for all its units.
    gone: int = 0  # Units that were removed or refunded.

    @property
    def current(self):
        return self.quantity - self.gone

    @property
    def unfulfilled(self):
        sent = [part for parcel in self.order.sent for part in parcel.parts if part.line is self]
        return max(0, self.current - sum(part.quantity for part in sent))

    def subtotal(self, units):
        return cents(self.price * units - self.discount * units / self.quantity)

    def tax(self, units):
        rate = self.order.tax_rate
        return cents(self.subtotal(units) * rate / (1 + rate if self.order.taxes_included else 1))

    def total(self, units):
        return self.subtotal(units) + (0 if self.order.taxes_included else self.tax(units))

    def show(self, shop):
        money, exists = self.order.money, self.variant.product in shop.products
        tax = {"priceSet": money(self.tax(self.quantity)), "rate": float(self.order.tax_rate), "title": "Tax"}
        return self.basics() | {
            "sku": self.variant.sku,
            "title": self.variant.product.title,
            "name": f"{self.variant.product.title} - {self.variant.colour}",
            "variantTitle": self.variant.colour,
            "variant": self.variant.show(shop) if exists else None,
            "product": self.variant.product.show(shop) if exists else None,
            "image": None,
            "quantity": self.quantity,
            "currentQuantity": self.current,
            "refundableQuantity": self.current,
            "unfulfilledQuantity": self.unfulfilled,
            "requiresShipping": self.variant.needs_shipping,
            "isGiftCard": self.variant.is_gift_card,
            "merchantEditable": True,
            "originalUnitPriceSet": money(self.price),
            "discountedTotalSet": money(self.price * self.quantity),
            "discountAllocations": [{"allocatedAmountSet": money(self.discount)}] if self.discount else [],
            "customAttributes": [],
            "taxLines": [tax] if self.order.tax_rate else [],
        }


@dataclass(eq=False)
class FulfillmentLineItem(Record):
    line: LineItem
    quantity: int

    def show(self, shop):
        return self.basics() | {"quantity": self.quantity, "lineItem": self.line.show(shop)}


@dataclass(eq=False)
class Fulfillment(Record):
    parts: list
    tracking: str | None = "1Z999"
    delivered: datetime | None = None
    status: str = "SUCCESS"

    def show(self, shop):
        tracking = {"company": "UPS", "number": self.tracking, "url": f"https://carrier.example/{self.tracking}"}
        event = {"status": "DELIVERED", "happenedAt": stamp(self.delivered), "message": "Left at the door"}
        event |= shop.protect({"city": "Fresno"}) | {"province": "California", "country": "United States"}
        display = "CANCELED" if self.status == "CANCELLED" else "DELIVERED" if self.delivered else "FULFILLED"
        return self.basics() | {
            "status": self.status,
            "displayStatus": display,
            "deliveredAt": stamp(self.delivered),
            "estimatedDeliveryAt": None,
            "inTransitAt": None,
            "requiresShipping": True,
            "location": shop.LOCATION,
            "trackingInfo": [tracking] if self.tracking else [],
            "events": connection([event] if self.delivered else []),
            "fulfillmentLineItems": connection([part.show(shop) for part in self.parts]),
        }


@dataclass(eq=False)
class OrderTransaction(Record):
    order: "Order" = field(repr=False)
    kind: str
    amount: Decimal
    status: str = "SUCCESS"
    gateway: str = "shopify_payments"
    parent: "OrderTransaction | None" = None

    @property
    def refundable(self):
        if self.kind not in ("SALE", "CAPTURE") or self.status != "SUCCESS":
            return ZERO
        return self.amount - sum(
            t.amount for t in self.order.transactions if t.parent is self and t.status != "FAILURE"
        )

    def show(self, shop):
        return self.basics() | {
            "kind": self.kind,
            "status": self.status,
            "gateway": self.gateway,
            "formattedGateway": self.gateway.replace("_", " ").title(),
            "manualPaymentGateway": self.gateway != "shopify_payments",
            "amountSet": self.order.money(self.amount),
            "parentTransaction": self.parent and self.parent.show(shop),
        }


def show_refunded(units, shop):
    return [
        {
            "lineItem": line.show(shop),
            "quantity": quantity,
            "subtotalSet": line.order.money(line.subtotal(quantity)),
            "totalTaxSet": line.order.money(line.tax(quantity)),
        }
        for line, quantity in units.items()
    ]


@dataclass(eq=False)
class Refund(Record):
    """Shopify also records units that an edit or a cancellation took out as a refund, which has no transactions."""

    order: "Order" = field(repr=False)
    units: dict
    transactions: list = field(default_factory=list)
    note: str | None = None
    of_return: "Return | None" = None

    def show(self, shop):
        return self.basics() | {
            "note": self.note,
            "return": self.of_return and self.of_return.basics(),
            "refundLineItems": connection(show_refunded(self.units, shop)),
            "totalRefundedSet": self.order.money(sum(t.amount for t in self.transactions if t.status == "SUCCESS")),
            "transactions": connection([transaction.show(shop) for transaction in self.transactions]),
        }


@dataclass(eq=False)
class ReturnLineItem(Record):
    part: FulfillmentLineItem
    quantity: int
    note: str | None = None
    processed: int = 0
    restocked: int = 0

    @property
    def reverse_gid(self):
        return f"gid://shopify/ReverseFulfillmentOrderLineItem/{self.id}"

    def show_reverse(self, shop):
        dispositions = [{"quantity": self.restocked}] if self.restocked else []
        return {"id": self.reverse_gid, "fulfillmentLineItem": self.part.show(shop), "dispositions": dispositions}

    def show(self, shop):
        return self.basics() | {
            "quantity": self.quantity,
            "processedQuantity": self.processed,
            "processableQuantity": self.quantity - self.processed,
            "unprocessedQuantity": self.quantity - self.processed,
            "customerNote": self.note,
            "returnReasonNote": "",
            "returnReasonDefinition": shop.REASON,
            "fulfillmentLineItem": self.part.show(shop),
        }


@dataclass(eq=False)
class Return(Record):
    order: "Order" = field(repr=False)
    items: list
    status: str = "REQUESTED"
    decline: dict | None = None

    def show(self, shop):
        return self.basics() | {
            "name": f"{self.order.name}-R{self.order.returns.index(self) + 1}",
            "status": self.status,
            "decline": self.decline,
            "closedAt": stamp(self.updated) if self.status == "CLOSED" else None,
            "returnLineItems": connection([item.show(shop) for item in self.items]),
            "exchangeLineItems": connection([]),
            "reverseFulfillmentOrders": connection(
                [{"lineItems": connection([item.show_reverse(shop) for item in self.items])}]
            ),
            "refunds": connection([refund.show(shop) for refund in self.order.refunds if refund.of_return is self]),
        }


@dataclass(eq=False)
class Order(Record):
    name: str
    customer: Customer | None
    email: str | None
    address: dict | None = field(default_factory=lambda: dict(HOME))
    shipping: Decimal = Decimal(5)
    currency: str = "USD"
    taxes_included: bool = False
    in_progress: bool = False
    test: bool = False
    note: str | None = None
    cancelled: datetime | None = None
    source: str | None = None
    attributes: list = field(default_factory=list)
    stated_status: str | None = None  # What an app said when it made the order.
    tags: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    transactions: list = field(default_factory=list)
    fulfillments: list = field(default_factory=list)
    refunds: list = field(default_factory=list)
    returns: list = field(default_factory=list)

    def money(self, amount):
        """The shop counts in dollars, and any other currency is worth two of them."""
        in_shop = amount * (1 if self.currency == "USD" else 2)
        return {
            "presentmentMoney": {"amount": str(float(amount)), "currencyCode": self.currency},
            "shopMoney": {"amount": str(float(in_shop)), "currencyCode": "USD"},
        }

    def moved(self, *kinds):
        return sum((t.amount for t in self.transactions if t.kind in kinds and t.status == "SUCCESS"), ZERO)

    @property
    def tax_rate(self):
        """A street may have a rate of its own."""
        address = self.address or {}
        return TAX.get(address.get("address1"), TAX.get(address.get("provinceCode"), ZERO))

    @property
    def sent(self):
        return [parcel for parcel in self.fulfillments if parcel.status == "SUCCESS"]

    @property
    def total(self):
        return ZERO if self.cancelled else self.shipping + sum(line.total(line.current) for line in self.lines)

    @property
    def received(self):
        return self.moved("SALE", "CAPTURE")

    @property
    def refunded(self):
        return self.moved("REFUND")

    @property
    def outstanding(self):
        return self.total - self.received + self.refunded

    @property
    def financial_status(self):
        if self.refunded:
            return "REFUNDED" if self.refunded == self.received else "PARTIALLY_REFUNDED"
        if self.received:
            return "PARTIALLY_PAID" if self.outstanding > 0 else "PAID"
        if self.stated_status:
            return self.stated_status
        return "VOIDED" if self.cancelled else "AUTHORIZED" if self.moved("AUTHORIZATION") else "PENDING"

    @property
    def fulfillment_status(self):
        if self.sent:
            return "PARTIALLY_FULFILLED" if any(line.unfulfilled for line in self.lines) else "FULFILLED"
        return "IN_PROGRESS" if self.in_progress else "UNFULFILLED"

    def returnable(self, part):
        live = [request for request in self.returns if request.status not in ("DECLINED", "CANCELED")]
        return part.quantity - sum(item.quantity for request in live for item in request.items if item.part is part)

    def take_out(self, units, **refund):
        for line, quantity in units.items():
            line.gone += quantity
        self.refunds.append(Refund(self, units, **refund))
        self.updated = now()
        return self.refunds[-1]

    def show(self, shop):
        money, lines = self.money, self.lines
        shipping = {"title": "Standard", "taxLines": [], "discountAllocations": [], "isRemoved": False}
        shipping |= dict.fromkeys(["originalPriceSet", "discountedPriceSet"], money(self.shipping))
        return (
            self.basics()
            | shop.protect({"email": self.email, "phone": None})
            | {
                "name": self.name,
                "note": self.note,
                "sourceIdentifier": self.source,
                "customAttributes": self.attributes,
                "paymentCollectionDetails": {"additionalPaymentCollectionUrl": f"https://shop.example/pay/{self.id}"},
                "tags": self.tags,
                "test": self.test,
                "cancelledAt": stamp(self.cancelled),
                "cancelReason": self.cancelled and "CUSTOMER",
                "closedAt": None,
                "customerLocale": "en",
                "customer": lambda: self.customer and self.customer.show(shop),
                "shippingAddress": show_address(self.address, shop),
                "billingAddress": show_address(self.address, shop),
                "displayFinancialStatus": self.financial_status,
                "displayFulfillmentStatus": self.fulfillment_status,
                "merchantEditable": not self.cancelled,
                "currencyCode": "USD",
                "presentmentCurrencyCode": self.currency,
                "taxesIncluded": self.taxes_included,
                "totalPriceSet": money(self.shipping + sum(line.total(line.quantity) for line in lines)),
                "totalTaxSet": money(sum(line.tax(line.quantity) for line in lines)),
                "totalDiscountsSet": money(sum(line.discount for line in lines)),
                "totalShippingPriceSet": money(self.shipping),
                "currentTotalPriceSet": money(self.total),
                "currentTotalTaxSet": money(sum(line.tax(line.current) for line in lines)),
                "currentShippingPriceSet": money(0 if self.cancelled else self.shipping),
                "totalOutstandingSet": money(self.outstanding),
                "totalReceivedSet": money(self.received),
                "totalRefundedSet": money(self.refunded),
                "netPaymentSet": money(self.received - self.refunded),
                "paymentGatewayNames": sorted({transaction.gateway for transaction in self.transactions}),
                "shippingLine": shipping,
                "shippingLines": connection([shipping]),
                "lineItems": connection([line.show(shop) for line in lines]),
                "transactions": [transaction.show(shop) for transaction in self.transactions],
                "fulfillments": [parcel.show(shop) for parcel in self.fulfillments],
                "refunds": [refund.show(shop) for refund in self.refunds],
                "returns": connection([request.show(shop) for request in self.returns]),
            }
        )
