"""The Shopify stand-in's mutations. Arguments are named as in the Admin API."""

from copy import copy
from decimal import Decimal

from tests.shops.shopify_graphql import Denied, connection
from tests.shops.shopify_records import (
    TAX,
    LineItem,
    Order,
    OrderTransaction,
    Return,
    ReturnLineItem,
    now,
    serial,
    show_address,
)


class UserError(Exception):
    """Shown in the mutation's `userErrors`, under HTTP 200."""


def require(condition, message):
    if not condition:
        raise UserError(message)
    return condition


def find(records, gid):
    return require(next((record for record in records if record.gid == gid), None), f"{gid} does not exist.")


def check_address(address):
    require(address.get("lastName"), "Enter a last name")
    require(address.get("countryCode"), "Select a country")
    if address["countryCode"] == "US":
        require(address.get("provinceCode") in TAX, "Select a state")
        require((address.get("zip") or "")[:5].isdigit(), "Enter a valid ZIP code")


class Edit:
    """A copy of an order, which replaces its lines on commit."""

    def __init__(self, order):
        self.gid, self.order, self.restock = f"gid://shopify/CalculatedOrder/{next(serial)}", order, set()
        self.lines = [copy(line) for line in order.lines]

    def show_line(self, line, shop):
        calculated = {"__typename": "CalculatedLineItem", "id": f"gid://shopify/CalculatedLineItem/{line.id}"}
        return line.show(shop) | calculated | {"quantity": line.current, "editableQuantity": line.unfulfilled}

    def show(self, shop):
        total = self.order.shipping + sum(line.total(line.current) for line in self.lines)
        lines = [self.show_line(line, shop) for line in self.lines]
        return {
            "id": self.gid,
            "lineItems": connection(lines[: len(self.order.lines)]),
            "addedLineItems": connection(lines[len(self.order.lines) :]),
            "totalPriceSet": self.order.money(total),
            "totalOutstandingSet": self.order.money(total - self.order.received + self.order.refunded),
        }


class Mutations:
    SCOPES = {
        "orderEdit": "write_order_edits",
        "order": "write_orders",
        "refund": "write_orders",
        "tags": "write_orders",
        "return": "write_returns",
        "customer": "write_customers",
    }
    RESULTS = """job jobResult order calculatedOrder calculatedLineItem return refund address webhookSubscription node
        customer"""

    def __init__(self, shop):
        self.shop, self.edits, self.answers = shop, [], {}

    def field(self, name):
        def run(**arguments):
            self.shop.need(next((scope for start, scope in self.SCOPES.items() if name.startswith(start)), None))
            try:
                require(name not in self.shop.refusals, self.shop.refusals.get(name))
                result, errors = getattr(self, name)(**arguments), []
            except UserError as error:
                result, errors = {}, [{"field": None, "message": str(error), "code": "INVALID"}]
            return (
                dict.fromkeys(self.RESULTS.split()) | result | {"userErrors": errors, "orderCancelUserErrors": errors}
            )

        return run

    def order(self, gid):
        return find(self.shop.visible_orders(), gid)

    def a_return(self, gid, status):
        request = find([request for order in self.shop.visible_orders() for request in order.returns], gid)
        require(request.status == status, f"The return is {request.status.lower()}.")
        return request

    def orderCreate(self, order, options):
        shop, buyer = self.shop, order.get("customer")
        customer = buyer and find(shop.customers, buyer["toAssociate"]["id"])
        made = Order(f"#{1001 + len(shop.orders)}", customer, order.get("email"), order.get("shippingAddress"))
        made.shipping = sum(Decimal(line["priceSet"]["shopMoney"]["amount"]) for line in order["shippingLines"])
        made.source, made.attributes = order["sourceIdentifier"], order["customAttributes"]
        made.taxes_included, made.stated_status, made.given = order["taxesIncluded"], order["financialStatus"], order
        for line in order["lineItems"]:
            variant = find(shop.variants, line["variantId"])
            require(variant.oversells or variant.stock >= line["quantity"], "Unable to reserve inventory")
            made.lines.append(
                LineItem(made, variant, line["quantity"], Decimal(line["priceSet"]["shopMoney"]["amount"]))
            )
        for line in made.lines if options["inventoryBehaviour"] != "BYPASS" else []:
            line.variant.stock -= line.quantity
        shop.orders.append(made)
        return {"order": made.show(shop)}

    def pay_back(self, order, payments):
        """`payments` are the parent's ID and an amount."""
        payments = [(find(order.transactions, gid), Decimal(amount)) for gid, amount in payments]
        for parent, amount in payments:
            require(0 < amount <= parent.refundable, "Refund amount is greater than net payment received")
        made = [
            OrderTransaction(order, "REFUND", amount, self.shop.refund_status, parent.gateway, parent)
            for parent, amount in payments
        ]
        order.transactions += made
        return made

    def orderCancel(self, orderId, reason, restock, refundMethod=None, notifyCustomer=False, staffNote=None):
        order = self.order(orderId)
        require(not order.cancelled, "Cannot cancel an order that has already been canceled")
        require(not order.sent, "Cannot cancel an order that has outstanding fulfillments")
        job = {"__typename": "OrderCancelJobResult", "id": f"gid://shopify/OrderCancelJobResult/{next(serial)}"}
        job |= {"done": False, "status": "STARTED", "errors": [], "order": lambda: order.show(self.shop)}

        def finish():
            if self.shop.cancel_fails or order.sent or order.cancelled:
                error = {"code": "INTERNAL_ERROR", "field": None, "message": "The order could not be canceled"}
                job.update(done=True, status="FAILED", errors=[error])
                return
            units = {line: line.current for line in order.lines if line.current}
            for line, quantity in units.items():
                line.variant.stock += quantity * restock
            paying = (refundMethod or {}).get("originalPaymentMethodsRefund")
            payments = [(t.gid, t.refundable) for t in order.transactions if paying and t.refundable]
            order.take_out(units, transactions=self.pay_back(order, payments))
            order.cancelled = now()
            job.update(done=True, status="SUCCEEDED")

        self.shop.start_job(job, finish)
        return {"job": {"id": job["id"].replace("OrderCancelJobResult", "Job"), "done": False}, "jobResult": job}

    def orderUpdate(self, input):
        order = self.order(input["id"])
        if "shippingAddress" in input:  # All of it is replaced, even after shipping, and the tax follows.
            check_address(input["shippingAddress"])
            order.address = input["shippingAddress"]
        order.note, order.tags, order.updated = input.get("note", order.note), input.get("tags", order.tags), now()
        return {"order": order.show(self.shop)}

    def customerUpdate(self, input):
        customer = find(self.shop.customers, input["id"])
        if "phone" in input:
            phone = "+" + "".join(filter(str.isdecimal, input["phone"]))
            require(all(each.phone != phone for each in self.shop.customers), "Phone has already been taken")
            customer.phone = phone
        customer.first, customer.last = input.get("firstName", customer.first), input.get("lastName", customer.last)
        customer.updated = now()
        return {"customer": customer.show(self.shop)}

    def customerAddressCreate(self, customerId, address, setAsDefault=False):
        customer = find(self.shop.customers, customerId)
        check_address(address)
        if setAsDefault:
            customer.address, customer.updated = address, now()
        return {"address": show_address(address, self.shop) | {"id": f"gid://shopify/MailingAddress/{next(serial)}"}}

    def orderEditBegin(self, id):
        require(not self.order(id).cancelled, "The order cannot be edited.")
        self.edits.append(Edit(self.order(id)))
        return {"calculatedOrder": self.edits[-1].show(self.shop)}

    def orderEditSetQuantity(self, id, lineItemId, quantity, restock=False):
        edit = find(self.edits, id)
        require("/CalculatedLineItem/" in lineItemId, "Invalid id")
        line = find(edit.lines, lineItemId.replace("CalculatedLineItem", "LineItem"))
        original = next((old for old in edit.order.lines if old.id == line.id), line)
        require(original.current - quantity <= original.unfulfilled, "Fulfilled items cannot be edited.")
        line.quantity += max(0, quantity - line.current)
        line.gone = line.quantity - quantity
        if restock:
            edit.restock.add(line.id)
        return {"calculatedOrder": edit.show(self.shop), "calculatedLineItem": edit.show_line(line, self.shop)}

    def orderEditAddVariant(self, id, variantId, quantity, allowDuplicates=False):
        edit, variant = find(self.edits, id), find(self.shop.variants, variantId)
        require(
            allowDuplicates or all(line.variant is not variant for line in edit.lines), "It is already on the order."
        )
        edit.lines.append(line := LineItem(edit.order, variant, quantity, variant.price))
        return {"calculatedOrder": edit.show(self.shop), "calculatedLineItem": edit.show_line(line, self.shop)}

    def orderEditCommit(self, id, notifyCustomer=False, staffNote=None):
        """It moves no money."""
        edit = find(self.edits, id)
        order, added = edit.order, edit.lines[len(edit.order.lines) :]
        removed = {
            old: new.gone - old.gone for old, new in zip(order.lines, edit.lines, strict=False) if new.gone > old.gone
        }
        require(
            not order.cancelled and all(n <= line.unfulfilled for line, n in removed.items()), "The order has changed."
        )
        for old, new in zip(order.lines, edit.lines, strict=False):
            old.quantity = new.quantity
            old.variant.stock += removed.get(old, 0) * (old.id in edit.restock)
        for line in added:
            line.variant.stock -= line.current
        if removed:
            order.take_out(removed)
        order.lines, order.updated = order.lines + added, now()
        self.edits.remove(edit)
        return {"order": order.show(self.shop)}

    def returnRequest(self, input):
        order, items = self.order(input["orderId"]), []
        for asked in input["returnLineItems"]:
            part = find([part for parcel in order.sent for part in parcel.parts], asked["fulfillmentLineItemId"])
            require(asked.get("returnReasonDefinitionId") == self.shop.REASON["id"], "Return reason can't be blank")
            require(0 < asked["quantity"] <= order.returnable(part), "Return line item has an invalid quantity.")
            require(len(asked.get("customerNote") or "") <= 300, "Customer note is too long")
            items.append(ReturnLineItem(part, asked["quantity"], asked.get("customerNote")))
        order.returns.append(Return(order, items))  # The order's `updatedAt` stays as it is.
        return {"return": order.returns[-1].show(self.shop)}

    def move_return(self, gid, before, after):
        request = self.a_return(gid, before)
        request.status = after
        return {"return": request.show(self.shop)}

    def returnApproveRequest(self, input):
        return self.move_return(input["id"], "REQUESTED", "OPEN")

    def returnDeclineRequest(self, input):
        self.a_return(input["id"], "REQUESTED").decline = {
            "reason": input["declineReason"],
            "note": input.get("declineNote"),
        }
        return self.move_return(input["id"], "REQUESTED", "DECLINED")

    def returnCancel(self, id):
        require(not any(item.processed for item in self.a_return(id, "OPEN").items), "Return is not cancelable.")
        return self.move_return(id, "OPEN", "CANCELED")

    def returnClose(self, id):
        return self.move_return(id, "OPEN", "CLOSED")

    def returnProcess(self, input):
        """The return stays open."""
        request, units = self.a_return(input["returnId"], "OPEN"), {}
        items = [(find(request.items, asked["id"]), asked["quantity"]) for asked in input.get("returnLineItems", [])]
        require(all(0 < n <= item.quantity - item.processed for item, n in items), "Quantity is not processable.")
        transfers = (input.get("financialTransfer") or {}).get("issueRefund", {}).get("orderTransactions", [])
        paid = self.pay_back(request.order, [(t["parentId"], t["transactionAmount"]["amount"]) for t in transfers])
        for item, quantity in items:
            item.processed += quantity
            units[item.part.line] = units.get(item.part.line, 0) + quantity
        for (item, _quantity), asked in zip(items, input["returnLineItems"], strict=True):
            for put in asked.get("dispositions", []):
                assert (put["reverseFulfillmentOrderLineItemId"], put["locationId"]) == (
                    item.reverse_gid,
                    self.shop.LOCATION["id"],
                )
                item.restocked += put["quantity"]
        request.order.take_out(units, transactions=paid, of_return=request)
        return {"return": request.show(self.shop)}

    def refundCreate(self, input, idempotency_key=None):
        if not idempotency_key:
            raise Denied("The @idempotent directive is required for this mutation but was not provided.", "BAD_REQUEST")
        if idempotency_key in self.answers:
            earlier, answer = self.answers[idempotency_key]
            require(earlier == input, "The same idempotency key cannot be used with different operation parameters.")
            return answer
        order = self.order(input["orderId"])
        require(input.get("currency", "USD") == order.currency, "Currency must match the presentment currency.")
        units = {
            find(order.lines, asked["lineItemId"]): asked["quantity"] for asked in input.get("refundLineItems") or []
        }
        require(all(n <= line.current for line, n in units.items()), "Cannot refund more items than were purchased")
        paid = self.pay_back(order, [(t.get("parentId"), t["amount"]) for t in input.get("transactions") or []])
        refund = order.take_out(units, transactions=paid, note=input.get("note"))
        self.answers[idempotency_key] = input, {"refund": refund.show(self.shop), "order": order.show(self.shop)}
        return self.answers[idempotency_key][1]

    def webhookSubscriptionCreate(self, topic, webhookSubscription):
        uri, subscriptions = webhookSubscription["uri"], self.shop.subscriptions
        require(uri.startswith("https://"), "Address protocol http:// is not supported")
        require(topic != "FULFILLMENTS_UPDATE" or self.shop.has("read_fulfillments"), "You cannot create this topic")
        require(all((s["topic"], s["uri"]) != (topic, uri) for s in subscriptions), "Address has already been taken")
        subscriptions.append({"id": f"gid://shopify/WebhookSubscription/{next(serial)}", "topic": topic, "uri": uri})
        return {"webhookSubscription": subscriptions[-1]}
