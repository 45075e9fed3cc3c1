"""Shopify's answers in the shop format. Nested lists are whole by now, and each line has its `reference`."""

from collections import Counter
from decimal import Decimal

from orders.models.customers import GUEST
from orders.money import tidy
from orders.pricing import ZERO, portion
from orders.shops.base import ShopOrder
from orders.shops.shopify.client import ShopifyJson, digits
from orders.shops.shopify.skus import Skus
from orders.shops.shopify.statuses import is_cancelled, parcels_of, status_of
from orders.store.shop_format import (
    AddressJson,
    CustomerJson,
    EventJson,
    LineJson,
    MethodJson,
    MinimumSpendJson,
    OrderJson,
    PaymentJson,
    ProductJson,
    ReturnedItemJson,
    ReturnJson,
    ShipmentJson,
    VariantJson,
    present,
)
from orders.validation import web_address_in

PAYMENT_KINDS = {"SALE": "payment", "CAPTURE": "payment", "REFUND": "refund"}
METHOD_KINDS = {"shopify_payments": "card", "paypal": "paypal"}
RETURN_STATUSES = {
    "REQUESTED": "requested",
    "OPEN": "approved",
    "CLOSED": "accepted",
    "DECLINED": "rejected",
    "CANCELED": "rejected",
}
PARCEL_STATUSES = {
    **dict.fromkeys(("LABEL_PRINTED", "LABEL_PURCHASED", "CONFIRMED"), "pre_transit"),
    **dict.fromkeys(("CARRIER_PICKED_UP", "IN_TRANSIT", "DELAYED"), "in_transit"),
    "OUT_FOR_DELIVERY": "out_for_delivery",
    "READY_FOR_PICKUP": "available_for_pickup",
    **dict.fromkeys(("DELIVERED", "PICKED_UP"), "delivered"),
    **dict.fromkeys(("ATTEMPTED_DELIVERY", "NOT_DELIVERED", "FAILURE"), "problem"),
}
# Where people write a state as its code. Elsewhere Shopify's codes mean nothing to them.
CODED_REGIONS = ("US", "CA", "AU")
# A replacement's source is this and the original's ID. Its attributes name the original, and the write that made it.
REPLACEMENT_OF, REPLACES, MADE_BY = "support-bot-replaces-", "Replaces", "_support_bot_write"


def amount(money: ShopifyJson) -> Decimal:
    """In the currency that the buyer paid in."""
    return tidy(Decimal(money["presentmentMoney"]["amount"]))


def full_name(person: ShopifyJson) -> str:
    return " ".join(filter(None, [person.get("firstName"), person.get("lastName")]))[:200]


def address_record(address: ShopifyJson | None) -> AddressJson | None:
    if not (address and address["address1"] and address["countryCodeV2"]):
        return None
    return present(
        AddressJson(
            name=full_name(address),
            phone=address["phone"],
            company=address["company"],
            line1=address["address1"],
            line2=address["address2"],
            city=address["city"],
            region=address["provinceCode" if address["countryCodeV2"] in CODED_REGIONS else "province"],
            postal_code=address["zip"],
            country=address["countryCodeV2"],
        )
    )


def customer_record(customer: ShopifyJson) -> CustomerJson:
    return present(
        CustomerJson(
            id=str(customer["legacyResourceId"]),
            name=full_name(customer),
            email=(customer["defaultEmailAddress"] or {}).get("emailAddress") or "",
            phone=(customer["defaultPhoneNumber"] or {}).get("phoneNumber") or "",
            address=address_record(customer["defaultAddress"]),
        )
    )


def marks_on(order: ShopifyJson) -> dict[str, str]:
    """Only a replacement has any. A buyer can give an order attributes, but not a source."""
    is_ours = (order["sourceIdentifier"] or "").startswith(REPLACEMENT_OF)
    return {each["key"]: each["value"] for each in order["customAttributes"]} if is_ours else {}


def buyer_record(order: ShopifyJson) -> CustomerJson:
    if order["customer"]:
        buyer = customer_record(order["customer"])
    else:
        # A sale over the counter names nobody, so it gets an account that nobody can sign in to.
        email = (order["email"] or "").strip().lower()
        name = full_name(order["shippingAddress"] or {})
        first_order = marks_on(order).get(REPLACES) or order["name"]
        buyer = present(CustomerJson(id=email or GUEST + first_order, email=email, name=name, phone=order["phone"]))
    labels = {entry["gateway"]: entry["formattedGateway"] for entry in settled(order) if entry["gateway"]}
    methods = [
        present(MethodJson(id=name, kind=METHOD_KINDS.get(name, "other"), label=label))
        for name, label in labels.items()
    ]
    return buyer | {"payment_methods": methods}


def options_of(variant: ShopifyJson) -> dict[str, str]:
    """Shopify gives a product without options one called Title."""
    options = {option["name"][:200]: option["value"][:200] for option in variant["selectedOptions"]}
    return {} if options == {"Title": "Default Title"} else options


def regular_price(variant: ShopifyJson) -> str | None:
    """Shopify shows a sale only if the price to compare with is the higher."""
    compared: str | None = variant["compareAtPrice"]
    return compared if compared and Decimal(compared) > Decimal(variant["price"]) else None


def is_backordered(variant: ShopifyJson) -> bool:
    has_none = variant["inventoryItem"]["tracked"] and (variant["inventoryQuantity"] or 0) <= 0
    return bool(variant["availableForSale"] and has_none)


def product_record(product: ShopifyJson, currency: str, skus: Skus) -> ProductJson:
    image = ((product["featuredMedia"] or {}).get("preview") or {}).get("image") or {}
    variants = [
        VariantJson(
            sku=skus.of(variant),
            options=options_of(variant),
            price=variant["price"],
            regular_price=regular_price(variant),
            currency=currency,
            available=variant["availableForSale"],
            backordered=is_backordered(variant),
        )
        for variant in product["variants"]
    ]
    return present(
        ProductJson(
            id=digits(product["id"]),
            name=product["title"],
            description=product["description"][:20_000],
            url=product["onlineStoreUrl"],
            image_url=image.get("url"),
            tags=product["tags"],
            hidden=product["status"] == "UNLISTED",
            variants=variants,
        )
    )


def settled(order: ShopifyJson) -> list[ShopifyJson]:
    """The transactions that moved money."""
    return [entry for entry in order["transactions"] if entry["status"] == "SUCCESS" and entry["kind"] in PAYMENT_KINDS]


def discount_on(line: ShopifyJson) -> Decimal:
    return sum((amount(each["allocatedAmountSet"]) for each in line["discountAllocations"]), ZERO)


def tax_on(line: ShopifyJson) -> Decimal:
    return sum((amount(each["priceSet"]) for each in line["taxLines"]), ZERO)


def goods_and_totals(order: ShopifyJson) -> OrderJson:
    """Shopify's current figures drop what was sent back. The shop format keeps it, and lists the return beside it."""
    currency, adds_tax = order["presentmentCurrencyCode"], not order["taxesIncluded"]
    shipped: Counter[str] = Counter()
    for parcel in parcels_of(order):
        for item in parcel["fulfillmentLineItems"]:
            shipped[item["lineItem"]["id"]] += item["quantity"] or 0
    # If units have been sent back and none removed, the first figures still hold, and need no rounded shares added.
    as_placed = is_cancelled(order) or (
        any(line["currentQuantity"] < line["quantity"] for line in order["lineItems"])
        and all(shipped[line["id"]] + line["unfulfilledQuantity"] >= line["quantity"] for line in order["lineItems"])
    )
    total = amount(order["totalPriceSet" if as_placed else "currentTotalPriceSet"])
    tax = amount(order["totalTaxSet" if as_placed else "currentTotalTaxSet"] or {"presentmentMoney": {"amount": 0}})
    lines, discount = [], ZERO
    for line in order["lineItems"]:
        ordered, price, sent = line["quantity"], amount(line["originalUnitPriceSet"]), shipped[line["id"]]
        current = ordered if as_placed else line["currentQuantity"]
        quantity = min(ordered, max(current, sent + line["unfulfilledQuantity"]))
        if not quantity:
            continue
        charged = max(ZERO, price * ordered - discount_on(line) + (tax_on(line) if adds_tax else ZERO))
        total += portion(charged, quantity - current, ordered, currency)
        tax += portion(tax_on(line), quantity - current, ordered, currency)
        discount += portion(discount_on(line), quantity, ordered, currency)
        options = options_of(line["variant"]) if line["variant"] else {}
        name = line["title"] if line["variant"] else " - ".join(filter(None, [line["title"], line["variantTitle"]]))
        lines.append(
            present(
                LineJson(
                    sku=line["reference"],
                    name=name,
                    options=options or None,
                    quantity=quantity,
                    unit_price=str(price),
                    total=str(portion(charged, quantity, ordered, currency)),
                    shipped_quantity=min(sent, quantity),
                    digital=line["isGiftCard"] or not line["requiresShipping"],
                )
            )
        )
    shipping = amount(order["totalShippingPriceSet" if as_placed else "currentShippingPriceSet"])
    # The order does not say what either asked the buyer to spend, so no amount is given.
    offers = {"discount": discount > 0, "free_shipping": shipping == 0}
    return {
        "lines": lines,
        "total": str(total),
        "discount": str(discount),
        "tax": str(tax),
        "tax_included": not adds_tax,
        "shipping_fee": str(shipping),
        "minimum_spends": [MinimumSpendJson(kind=kind) for kind, was_given in offers.items() if was_given],
    }


def shipment_records(order: ShopifyJson) -> list[ShipmentJson]:
    shipments = {}
    for parcel in parcels_of(order):
        events = [
            present(
                EventJson(
                    at=event["happenedAt"],
                    place=", ".join(filter(None, [event["city"], event["province"]]))[:200],
                    description=(event["message"] or event["status"].replace("_", " ").capitalize())[:2000],
                )
            )
            for event in sorted(parcel["events"], key=lambda event: event["happenedAt"])
        ]
        for tracking in parcel["trackingInfo"]:
            shipments[tracking["number"]] = present(
                ShipmentJson(
                    tracking_number=tracking["number"],
                    carrier=tracking["company"],
                    url=web_address_in(tracking["url"]),
                    status=PARCEL_STATUSES.get(parcel["displayStatus"]),
                    events=events,
                )
            )
    return [shipment for number, shipment in shipments.items() if number]


def returned_skus(order: ShopifyJson, request: ShopifyJson) -> list[str]:
    """One for each unit."""
    references = {line["id"]: line["reference"] for line in order["lineItems"]}
    return [
        references[item["fulfillmentLineItem"]["lineItem"]["id"]]
        for item in request["returnLineItems"]
        if item.get("fulfillmentLineItem")
        for _unit in range(item["quantity"])
    ]


def returns_of(order: ShopifyJson) -> list[ShopifyJson]:
    """Oldest first, so that each keeps its position in the record from one reading to the next."""
    with_items = [request for request in order["returns"] if returned_skus(order, request)]
    return sorted(with_items, key=lambda request: int(digits(request["id"])))


def return_status(request: ShopifyJson) -> str:
    """Shopify may leave a return open after its units are processed."""
    is_processed = not any(item["unprocessedQuantity"] for item in request["returnLineItems"])
    return "accepted" if request["status"] == "OPEN" and is_processed else RETURN_STATUSES[request["status"]]


def return_record(order: ShopifyJson, request: ShopifyJson, skus: Skus) -> ReturnJson:
    wanted = [
        skus.of({"id": item["variantId"], "sku": item["variantSku"]})
        for item in request["exchangeLineItems"]["nodes"]
        if item["variantId"]
        for _unit in range(item["quantity"])
    ]
    new_skus = iter(wanted)
    notes = dict.fromkeys(item["customerNote"] for item in request["returnLineItems"] if item["customerNote"])
    return present(
        ReturnJson(
            kind="exchange" if wanted else "return",
            status=return_status(request),
            items=[
                present(ReturnedItemJson(sku=sku, new_sku=next(new_skus, None)))
                for sku in returned_skus(order, request)
            ],
            reason="; ".join(notes)[:2000],
        )
    )


def shop_order(order: ShopifyJson, skus: Skus) -> ShopOrder:
    buyer, status = buyer_record(order), status_of(order)
    arrivals = [parcel["deliveredAt"] for parcel in parcels_of(order)]
    departures = [parcel["createdAt"] for parcel in parcels_of(order)]
    record = goods_and_totals(order) | present(
        OrderJson(
            number=order["name"],
            customer=buyer["id"],
            status=status,
            currency=order["presentmentCurrencyCode"],
            placed_at=order["processedAt"],
            shipped_at=max(departures, default=None) if status in ("shipped", "delivered") else None,
            delivered_at=max(arrivals, default=None) if status == "delivered" and all(arrivals) else None,
            address=address_record(order["shippingAddress"]),
            replaces=marks_on(order).get(REPLACES, ""),
            payments=[
                present(
                    PaymentJson(
                        kind=PAYMENT_KINDS[entry["kind"]],
                        amount=str(amount(entry["amountSet"])),
                        method=entry["gateway"],
                        id=digits(entry["id"]),
                        at=entry["processedAt"],
                    )
                )
                for entry in settled(order)
            ],
            shipments=shipment_records(order),
            returns=[return_record(order, request, skus) for request in returns_of(order)],
        )
    )
    can_refund = bool(settled(order)) and not any(entry["manualPaymentGateway"] for entry in settled(order))
    return ShopOrder(digits(order["id"]), record, buyer, can_refund, order)
