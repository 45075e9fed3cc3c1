"""Shopify's Admin GraphQL API on loopback, with the habits that its documentation and its users describe.

It has never been compared with a live shop. It tests the application only.
"""

import base64
import hmac
import json
import re
import threading
import time
import traceback
import uuid
from datetime import datetime, timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.shops.shopify_graphql import Denied, Query, connection
from tests.shops.shopify_mutations import Mutations
from tests.shops.shopify_records import (
    Customer,
    Fulfillment,
    FulfillmentLineItem,
    LineItem,
    Order,
    OrderTransaction,
    Product,
    ProductVariant,
    now,
    show_refunded,
)

SCOPES = "write_orders write_order_edits write_returns write_customers read_products read_all_orders read_fulfillments"
SCOPES += " read_shipping read_locations read_discounts"


class Shopify(ThreadingHTTPServer):
    DOMAIN, CLIENT_ID, SECRET = "flasks.myshopify.com", "client-id", "client-secret"
    REASON = {"id": "gid://shopify/ReturnReasonDefinition/1", "handle": "unknown", "name": "Unknown"}
    LOCATION = {"id": "gid://shopify/Location/1"}

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.lock, self.mutations = f"http://127.0.0.1:{self.server_port}", threading.Lock(), Mutations(self)
        self.orders, self.customers, self.products, self.subscriptions = [], [], [], []
        self.discounts = {}  # By code.
        self.zones, self.profiles = [], [{"id": "gid://shopify/DeliveryProfile/1", "default": True}]
        self.profiles[0] |= {"coversAllItems": False, "productVariantsCount": None}
        self.scopes, self.tokens = set(SCOPES.split()), set()  # Emptying `tokens` lets them expire.
        self.calls, self.flaws = [], []  # The root fields that were run, and what the real one would not understand.
        self.withholds = False  # Personal data, as on a plan without access to it.
        self.unindexed = set()  # Records that search does not find yet.
        self.points, self.restore_rate, self.counted_at, self.throttled = 2000, 1_000_000, time.monotonic(), []
        # By root field. A fault strikes once: an HTTP status, an error code, "lost" or a function to call first.
        self.faults, self.refusals = {}, {}
        self.jobs, self.waiting, self.job_takes = {}, [], 1  # So many further requests see a job unfinished.
        self.cancel_fails, self.refund_status = False, "SUCCESS"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    # What the merchant and the buyers do.

    def add_customer(self, email, **fields):
        self.customers.append(Customer(email, **fields))
        return self.customers[-1]

    def add_product(self, title, prices, **fields):
        """`prices` are by colour. Gives the variants."""
        self.products.append(product := Product(title, **fields))
        for colour, price in prices.items():
            product.variants.append(ProductVariant(product, f"{title}-{colour}".upper(), colour, Decimal(price)))
        return product.variants

    def add_order(self, customer, quantities, *, discount=0, payment="SALE", days_old=0, **fields):
        """The discount is on each line. `payment` is SALE, AUTHORIZATION or COD."""
        when = now() - timedelta(days=days_old)
        fields = {"email": customer and customer.email, "created": when, "updated": when} | fields
        order = Order(f"#{1001 + len(self.orders)}", customer, **fields)
        order.lines = [
            LineItem(order, variant, n, variant.price, Decimal(discount)) for variant, n in quantities.items()
        ]
        if payment == "COD":
            order.transactions.append(OrderTransaction(order, "SALE", order.total, "PENDING", "Cash on Delivery (COD)"))
        else:
            order.transactions.append(OrderTransaction(order, payment, order.total))
        self.orders.append(order)
        return order

    def ship(self, order, quantities=None, **fields):
        quantities = quantities or {line: line.unfulfilled for line in order.lines if line.unfulfilled}
        order.fulfillments.append(Fulfillment([FulfillmentLineItem(*part) for part in quantities.items()], **fields))
        order.updated = now()

    def webhook(self, topic, body, secret=SECRET):
        """The arguments for a test client's `post`."""
        body = json.dumps(body).encode()
        signature = base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
        headers = {"X-Shopify-Topic": topic, "X-Shopify-Hmac-Sha256": signature, "X-Shopify-Shop-Domain": self.DOMAIN}
        headers["X-Shopify-Webhook-Id"] = str(uuid.uuid4())
        return {"data": body, "content_type": "application/json", "headers": headers}

    # What the API shows.

    @property
    def variants(self):
        return [variant for product in self.products for variant in product.variants]

    def has(self, scope):
        return bool({scope, scope.replace("read_", "write_")} & self.scopes)

    def need(self, scope):
        if scope and not self.has(scope):
            raise Denied(f"Access denied. Required access: `{scope}` access scope.")

    def protect(self, fields):
        def refuse():
            raise Denied("This app is not approved to access protected customer data.")

        return dict.fromkeys(fields, refuse) if self.withholds else fields

    def visible_orders(self):
        oldest = now() - timedelta(days=60)
        return [order for order in self.orders if self.has("read_all_orders") or order.created > oldest]

    def matching(self, records, query):
        """A filter that it does not know finds everything, and a time is understood only in quotes."""
        found = [record for record in records if record not in self.unindexed]
        if skus := re.findall(r'sku:"([^"]*)"', query or ""):  # It matches loosely.
            return [variant for variant in found if any(sku.lower() in (variant.sku or "").lower() for sku in skus)]
        for name, sign, value in re.findall(r"""(\w+):([<>]?=?)('[^']*'|"[^"]*"|\S+)""", query or ""):
            text = value.strip("'\"")
            if name in ("updated_at", "created_at") and text != value:
                moment, signs = datetime.fromisoformat(text), sign or "="
                times = {record: getattr(record, name.removesuffix("_at")) for record in found}
                found = [r for r, at in times.items() if (">" if at > moment else "<" if at < moment else "=") in signs]
            elif name == "email":
                found = [record for record in found if (record.email or "").lower() == text.lower()]
            elif name == "source_identifier":
                found = [order for order in found if order.source == text]
            elif name == "customer_id":
                found = [order for order in found if order.customer and str(order.customer.id) == text]
        return found

    def search(self, records, scope=None):
        def page(query=None, sortKey="ID", reverse=False, first=None, after=None):
            self.need(scope)
            by = {"UPDATED_AT": "updated", "ID": "id"}.get(sortKey, "created")
            found = sorted(self.matching(records, query), key=lambda r: (getattr(r, by), r.id), reverse=reverse)
            return connection([self.show(record) for record in found])(first, after)

        return page

    def show(self, record):
        shown = record.show(self)
        if isinstance(record, Order):
            shown["suggestedRefund"] = lambda **arguments: self.suggest_refund(record, **arguments)
        return shown

    def one(self, records, scope):
        def by_id(id):
            self.need(scope)
            return next((self.show(record) for record in records if record.gid == id), None)

        return by_id

    def suggest_refund(self, order, refundLineItems=(), refundShipping=False, suggestFullRefund=False):
        asked = {item["lineItemId"]: item["quantity"] for item in refundLineItems or ()}
        units = {line: line.current if suggestFullRefund else asked.get(line.gid, 0) for line in order.lines}
        left = sum(line.total(n) for line, n in units.items()) + order.shipping * (refundShipping or suggestFullRefund)
        answer = {"amountSet": order.money(left), "refundLineItems": show_refunded(units, self)}
        answer |= {"maximumRefundableSet": order.money(order.received - order.refunded), "suggestedTransactions": []}
        for parent in order.transactions:
            if amount := min(left, parent.refundable):
                left -= amount
                answer["suggestedTransactions"].append(
                    {"kind": "SUGGESTED_REFUND", "gateway": parent.gateway, "amountSet": order.money(amount)}
                    | {"parentTransaction": parent.show(self), "maximumRefundableSet": order.money(parent.refundable)}
                )
        return answer

    def returnable(self, orderId, **paging):
        order, nodes = next(order for order in self.visible_orders() if order.gid == orderId), []
        for parcel in order.sent:
            items = [
                {"fulfillmentLineItem": p.show(self), "quantity": n} for p in parcel.parts if (n := order.returnable(p))
            ]
            nodes += [{"id": parcel.gid, "returnableFulfillmentLineItems": connection(items)}] if items else []
        return connection(nodes)(**paging)

    def root(self):
        orders, implied = self.visible_orders(), {scope.replace("write_", "read_") for scope in self.scopes}

        def count(query=None, **_):
            self.need("read_orders")
            return {"count": len(self.matching(orders, query)), "precision": "EXACT"}

        def discount(code):
            self.need("read_discounts")
            found = self.discounts.get(code.upper())
            return found and {"codeDiscount": found | {"codes": connection([{"code": code}])}}

        def discounts(**paging):
            self.need("read_discounts")
            return connection([{"discount": discount(code)["codeDiscount"]} for code in self.discounts])(**paging)

        return {
            "discountNodes": discounts,
            "codeDiscountNodeByCode": discount,
            "shop": {"name": "Flasks", "currencyCode": "USD", "myshopifyDomain": self.DOMAIN}
            | {"features": {"marketDrivenShipping": False}},
            "deliveryProfiles": connection(self.profiles),
            "deliveryProfile": {"profileLocationGroups": [{"locationGroupZones": connection(self.zones)}]},
            "currentAppInstallation": {"accessScopes": [{"handle": scope} for scope in sorted(self.scopes | implied)]},
            "order": self.one(orders, "read_orders"),
            "orders": self.search(orders, "read_orders"),
            "ordersCount": count,
            "product": self.one(self.products, "read_products"),
            "products": self.search(self.products, "read_products"),
            "customer": self.one(self.customers, "read_customers"),
            "customers": self.search(self.customers, "read_customers"),
            "productVariants": self.search(self.variants, "read_products"),
            "fulfillment": self.one([parcel for order in orders for parcel in order.fulfillments], "read_orders"),
            "return": self.one([request for order in orders for request in order.returns], "read_returns"),
            "node": lambda id: self.jobs.get(id),
            "returnableFulfillments": self.returnable,
            "returnReasonDefinitions": connection([self.REASON]),
            "webhookSubscriptions": connection(self.subscriptions),
        }

    def start_job(self, job, finish):
        self.jobs[job["id"]] = job
        self.waiting.append((len(self.calls) + self.job_takes, finish))

    def finish_jobs(self):
        for job in [job for job in self.waiting if job[0] <= len(self.calls)]:
            self.waiting.remove(job)
            job[1]()

    # Each of these gives an HTTP status and a body, or `None` if the answer is lost.

    def grant(self, form):
        if form != {"grant_type": "client_credentials", "client_id": self.CLIENT_ID, "client_secret": self.SECRET}:
            return 400, {"error": "invalid_client", "error_description": "The client's credentials are wrong."}
        self.tokens.add(token := f"shpat_{uuid.uuid4().hex}")
        return 200, {"access_token": token, "scope": ",".join(sorted(self.scopes)), "expires_in": 86399}

    def answer(self, token, request):
        if token not in self.tokens:
            return 401, {"errors": "[API] Invalid API key or access token (unrecognized login or wrong password)"}
        query = Query(request["query"], request.get("variables") or {}, request.get("operationName"))
        cost, at = query.cost(), time.monotonic()
        assert cost <= 1000, f"MAX_COST_EXCEEDED: {query.roots} costs {cost}."
        self.points, self.counted_at = min(2000, self.points + (at - self.counted_at) * self.restore_rate), at
        fault = next((self.faults.pop(name) for name in query.roots if name in self.faults), None)
        if fault == "THROTTLED":
            self.points = 0
        if throttled := cost > self.points:
            self.throttled += query.roots
        else:
            self.points -= cost
        status = {"maximumAvailable": 2000.0, "currentlyAvailable": int(self.points), "restoreRate": self.restore_rate}
        body = {"extensions": {"cost": {"requestedQueryCost": cost, "throttleStatus": status}}}
        if throttled or fault == "INTERNAL_SERVER_ERROR":
            code = "THROTTLED" if throttled else fault
            return 200, body | {"errors": [{"message": code.capitalize(), "extensions": {"code": code}}]}
        if isinstance(fault, int):
            return fault, {"errors": "Unavailable Shop"}
        if callable(fault):
            fault()
        self.finish_jobs()
        self.calls += query.roots
        root = {name: self.mutations.field(name) for name in query.roots} if query.is_mutation else self.root()
        body["data"], errors = query.run(root)
        if errors:
            self.flaws += [str(error) for error in errors if "code" not in (error.extensions or {})]
            body["errors"] = [error.formatted for error in errors]
        return None if fault == "lost" else (200, body)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def route(self, shop, text):
        if self.path == "/admin/oauth/access_token":
            return shop.grant(dict(parse_qsl(text)))
        assert self.path == "/admin/api/2026-10/graphql.json", self.path
        return shop.answer(self.headers["X-Shopify-Access-Token"], json.loads(text))

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        try:
            with self.server.lock:
                reply = self.route(self.server, text)
        except Exception as error:
            self.server.flaws.append(traceback.format_exc(-2))
            reply = 200, {"errors": [{"message": str(error)}]}
        if reply:
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())
