"""A shop in memory, behind the connector protocol. It needs no server, and so suits tests of what is not one shop's."""

import copy
import json

import pytest

from orders.carriers.base import BadSignature
from orders.common.findings import Finding
from orders.shops import CONNECTORS
from orders.shops.base import Batch, Connector, Reference, ShopOrder, Unreadable

ADDRESS = {"name": "Maya Okafor", "phone": "555 0100", "line1": "1 Elm Street", "city": "Boston", "country": "US"}
MAYA = {"id": "2", "name": "Maya Okafor", "email": "maya@example.com"}
MUGS = {"sku": "MUG", "name": "Mug", "quantity": 2, "unit_price": "10.00", "total": "20.00"}
PAYMENT = {"kind": "payment", "amount": "20.00", "method": "stripe"}


def shop_order(shop_id, buyer=MAYA, **fields):
    record = {"number": f"#{shop_id}", "customer": buyer["id"], "status": "paid", "currency": "USD", "total": "20.00"}
    record |= {"placed_at": "2026-03-02T10:00:00Z", "address": ADDRESS, "lines": [MUGS], "payments": [PAYMENT]}
    return ShopOrder(shop_id, {k: v for k, v in (record | fields).items() if v is not None}, buyer, can_refund=True)


class MemoryShop(Connector):
    name, label = "memory", "Memory Shop"
    page_size = 2

    def __init__(self):
        self.orders, self.products, self.customers, self.deleted = {}, [], [], set()
        self.log = []  # The ID of each order that changed, in order. The cursor is a position in it.
        self.calls, self.webhook_urls = [], []
        self.before_call = lambda call: None  # Replace it to raise, or to wait.

    def put(self, shop_id, buyer=MAYA, **fields):
        """Place an order, or replace one. A field given as `None` is withheld."""
        self.orders[shop_id] = shop_order(shop_id, buyer, **fields)
        self.log.append(shop_id)

    def edit(self, shop_id, **fields):
        self.orders[shop_id].record.update(fields)
        self.log.append(shop_id)

    def delete(self, shop_id):
        del self.orders[shop_id]
        self.deleted.add(shop_id)
        self.log.append(shop_id)

    def called(self, *call):
        self.calls.append(call)
        self.before_call(call)

    def is_configured(self):
        return True

    def batch_of(self, shop_ids):
        batch = Batch(gone=[Reference("order", each) for each in shop_ids if each in self.deleted])
        for shop_id in filter(self.orders.__contains__, shop_ids):
            try:
                batch.orders.append(self.copy_of(shop_id))
            except Unreadable as error:
                batch.unreadable[Reference("order", shop_id)] = str(error)
        return batch

    def copy_of(self, shop_id):
        order = copy.deepcopy(self.orders.get(shop_id))
        if order and order.record["status"] == "packing":
            raise Unreadable("The status <packing> is unknown.")
        return order

    def read_since(self, cursor):
        self.called("catalogue")
        yield Batch(products=self.products, customers=self.customers, cursor=cursor)
        for start in range(cursor.get("at", 0), len(self.log), self.page_size):
            self.called("page", start)
            end = min(start + self.page_size, len(self.log))
            batch = self.batch_of(self.log[start:end])
            batch.cursor, batch.remaining = {"at": end}, len(self.log) - end
            yield batch

    def read_order(self, shop_id):
        self.called("order", shop_id)
        return self.copy_of(shop_id)

    def read(self, reference):
        self.called(reference.kind, reference.id)
        return self.batch_of([reference.id] if reference.kind == "order" else [])

    def read_newest_orders(self, customer_id):
        self.called("newest", customer_id)
        return self.batch_of([key for key, order in self.orders.items() if order.buyer["id"] == customer_id]).orders

    def read_webhook(self, body, headers):
        if body == b"ping=1":
            return None
        if headers.get("Signature") != "right":
            raise BadSignature
        return Reference("order", str(json.loads(body)["id"]))

    def register_webhooks(self, url):
        self.called("webhooks")
        self.webhook_urls.append(url)

    def diagnose(self, webhook_url):
        self.called("diagnose")
        yield Finding("ok", f"Memory Shop posts to {webhook_url}")

    def link_to(self, shop_id):
        return f"https://shop.example/orders/{shop_id}"


@pytest.fixture
def live(shop, monkeypatch):
    """The connected shop. Import this fixture where it is needed."""
    connector = MemoryShop()
    monkeypatch.setitem(CONNECTORS, connector.name, connector)
    return connector
