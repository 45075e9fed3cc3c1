"""A WooCommerce that takes orders all through the run, sends webhooks, and now and then fails a write."""

import random
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from tests.shops.woocommerce import HOME, KETTLE, MEDIUM, WooShop, ago
from tests.soak.marks import mark

FAULT_RATE = 0.15
# These never meet the IDs that the shop gives to replacements.
FIRST_ORDER = 10**7


def order_key(customer):
    return FIRST_ORDER + customer


class BusyShop(WooShop):
    def __init__(self, seed):
        super().__init__()
        self.dice, self.faults, self.requests = random.Random(seed), Counter(), deque(maxlen=0)
        self.gateway = defaultdict(list)  # What has really been paid back, by customer.
        self.after, self.webhook_senders, self.browser = self.after_a_request, ThreadPoolExecutor(4), None
        for each in self.items.values():
            each["stock_quantity"] = 10**6

    def __exit__(self, *details):
        self.webhook_senders.shutdown(wait=False, cancel_futures=True)
        super().__exit__(*details)

    def sell(self, customer, *, is_shipped):
        """Each refund is a part of the order, or the shop itself would refuse to pay it twice."""
        name = mark("buyer", customer)
        address = HOME | {"last_name": name, "address_1": f"7 {name} Road", "email": f"{name}@example.com"}
        fields = {"customer_id": customer, "billing": address, "shipping": dict(address)}
        if is_shipped:
            fields |= {"status": "completed", "date_completed_gmt": ago()}
        with self.lock:
            self.customers[customer] = self.customers[8] | address | fields | {"id": customer}
            discount = f"0.{self.dice.randrange(30):02}"
            self.place(order_key(customer), {KETTLE: 2, MEDIUM: 3}, off=discount, **fields)
            self.touch(order_key(customer))
        self.announce(order_key(customer))

    def place(self, key, units, **fields):
        number = mark("order", fields["customer_id"]) + ("" if key > FIRST_ORDER else f"-{key}")
        return super().place(key, units, **fields, number=number)

    def announce(self, key):
        body, headers = self.signed("order.updated", {"id": key})
        self.browser.request("POST", "/api/v1/shops/woocommerce", content=body, headers=headers)

    def strikes(self, fault):
        is_struck = self.dice.random() < FAULT_RATE
        self.faults[fault] += is_struck
        return is_struck

    def refund(self, key, given):
        pays, paid_before = given.get("api_refund", True), len(self.paid_back)
        self.declines = pays and self.strikes("refund declined")
        self.times_out = pays and not self.declines and self.strikes("refund paid with no trace")
        answer = super().refund(key, given)
        self.gateway[self.orders[key]["customer_id"]] += map(Decimal, self.paid_back[paid_before:])
        return answer

    def after_a_request(self, request):
        """True loses the answer."""
        route = request.path.split("/")
        if request.method == "GET" or route[0] != "orders":
            return False
        if len(route) > 1 and route[-1] != "notes":
            self.webhook_senders.submit(self.announce, int(route[1]))
        return self.strikes("answer lost")

    def refunds_listed(self, customer):
        return [Decimal(each["amount"]) for each in self.refunds[order_key(customer)]]

    def record_by_hand(self, customer):
        """What the gateway has paid and the order does not show."""
        with self.lock:
            for amount in self.gateway[customer][len(self.refunds_listed(customer)) :]:
                self.refund(order_key(customer), {"amount": str(amount), "api_refund": False})
        self.announce(order_key(customer))

    def replacements(self):
        """By customer."""
        made = defaultdict(list)
        for key, order in self.orders.items():
            if key < FIRST_ORDER:
                made[order["customer_id"]].append(order)
        return made
