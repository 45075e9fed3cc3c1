"""A shop in memory that takes writes. Like a real one, it has no rules of its own and repeats what it is sent twice."""

from copy import deepcopy
from decimal import Decimal

from django.utils import timezone

from orders.shops.base import Batch, Connector, ShopOrder
from orders.shops.reading import store_reading


class WritableShop(Connector):
    name, label = "writable", "Writable"
    changes = frozenset({"cancel_order", "change_order_address", "change_order_items", "remove_order_items", "refund"})

    def __init__(self, orders):
        self.orders = {order["number"]: deepcopy(order) for order in orders}
        self.can_refund, self.sent, self.landed, self.notes = True, [], [], {}
        # For each step, what happens the next times that it is reached: an error to raise, or a function to call.
        self.faults = {"read": [], "after_read": [], "send": [], "answer": [], "note": []}

    def reach(self, step):
        fault = self.faults[step].pop(0) if self.faults[step] else None
        if isinstance(fault, BaseException):
            raise fault
        if fault:
            fault()

    def is_configured(self):
        return True

    def as_read(self, number):
        record = deepcopy(self.orders[number])
        return ShopOrder(number, record, {"id": record["customer"]}, can_refund=self.can_refund)

    def read_since(self, cursor):
        yield Batch(orders=[self.as_read(number) for number in self.orders])

    def sync(self):
        store_reading(next(self.read_since({})), read_at=timezone.now())

    def read_order(self, shop_id):
        self.reach("read")
        order = self.as_read(shop_id) if shop_id in self.orders else None
        self.reach("after_read")
        return order

    def has_landed(self, order, write):
        return write.key in self.landed

    def apply(self, order, write):
        self.sent.append(write.terms.change)
        self.reach("send")
        record, terms = self.orders[order.id], write.terms
        match terms.change:
            case "cancel_order":
                record["status"] = "cancelled"
            case "change_order_address":
                record["address"] = terms.address
            case "remove_order_items":
                record["total"] = str(terms.total)
                for unit in terms.units:
                    record["lines"][unit.position]["quantity"] -= 1
            case "request_return":
                items = [{"sku": unit.old.sku} for unit in terms.units]
                record["returns"] = [{"kind": "return", "status": "requested", "items": items}]
            case "accept_return":
                record["returns"][0]["status"] = "accepted"
            case "refund":
                self.refund(order.id, write.amount)
        self.landed.append(write.key)
        self.reach("answer")

    def leave_note(self, order, write, text):
        self.reach("note")
        self.notes.setdefault(write.key, text)

    def refund(self, number, amount):
        self.orders[number]["payments"].append(
            {"kind": "refund", "amount": f"{Decimal(amount):.2f}", "method": "wallet"}
        )

    def refunds(self, number):
        return [entry["amount"] for entry in self.orders[number]["payments"] if entry["kind"] == "refund"]
