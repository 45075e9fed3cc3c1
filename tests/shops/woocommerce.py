"""A WooCommerce on loopback, with its awkward habits: it applies no rules, recalculates tax, and refunds twice."""

import base64
import hmac
import json
import threading
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

KEY, SECRET, WEBHOOK_SECRET = "ck_standin", "cs_standin", "standinwebhooksecret"
HOME = {"first_name": "Ada", "last_name": "Moss", "address_1": "7 Elm Road", "address_2": "Flat 2", "city": "Dayton"}
HOME |= {"state": "OH", "postcode": "45402", "country": "US", "phone": "937-555-0101"}
KETTLE, SPOON, SOCKS, SMALL, MEDIUM, LARGE, HUGE = 1, 2, 3, 4, 5, 6, 7


def cents(amount):
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def ago(**time):
    return f"{datetime.now(UTC) - timedelta(**time):%Y-%m-%dT%H:%M:%S}"


def error(status, code, message=""):
    return status, {"code": code, "message": message or code, "data": {"status": status}}, {}


def marks(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def item(key, name, sku, price, *, stock=10, parent=0):
    kind = {"type": "variation", "attributes": [{"name": "Size", "option": name}]} if parent else {"type": "simple"}
    state = {"status": "publish", "manage_stock": True, "stock_quantity": stock, "date_modified_gmt": ago(days=9)}
    return {"id": key, "name": name, "sku": sku, "price": price, "weight": "0.5", "parent_id": parent} | kind | state


def refunded_line(given):
    taxes = {tax["id"]: -cents(tax["refund_total"]) for tax in given.get("refund_tax", [])}
    return {
        "quantity": -given["quantity"],
        "total": str(-cents(given.get("refund_total", 0))),
        "total_tax": str(sum(taxes.values())),
        "taxes": [{"id": rate, "total": str(tax)} for rate, tax in taxes.items()],
        "meta_data": marks(_refunded_item_id=str(given["id"])),
    }


class WooShop(ThreadingHTTPServer):
    """`before` and `after` see each request. `before` may answer it; if `after` is true, the answer is lost."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.ids, self.requests = f"http://127.0.0.1:{self.server_port}", count(100), []
        self.before = self.after = lambda request: None
        self.lock, self.may_write, self.declines, self.has_fulfilments = threading.RLock(), True, False, True
        self.times_out = False  # The gateway pays, and then fails to say so.
        self.orders, self.refunds, self.notes, self.fulfilments, self.webhooks, self.paid_back = {}, {}, {}, {}, {}, []
        self.rates = [{"id": 1, "country": "US", "state": "OH", "rate": "7.2500", "class": "standard", "priority": 1}]
        self.coupons, self.shipping_methods, self.zones = [], [], {}
        self.options = {"woocommerce_currency": "USD", "woocommerce_weight_unit": "kg"}
        self.options |= {"woocommerce_tax_based_on": "shipping", "woocommerce_tax_display_cart": "excl"}
        self.options |= {"woocommerce_default_country": "US:OH", "woocommerce_store_postcode": "43004"}
        self.options |= {"woocommerce_store_city": "Columbus", "woocommerce_calc_taxes": "yes"}
        self.options |= {"woocommerce_prices_include_tax": "no"}
        account = {"id": 8, "email": "ada@example.com", "first_name": "Ada", "last_name": "Moss", "role": "subscriber"}
        self.customers = {8: account | {"billing": HOME, "shipping": HOME, "date_modified_gmt": ago(days=9)}}
        items = [
            item(KETTLE, "Pot &amp; Kettle", "KETTLE", "60.00"),
            item(SPOON, "Spoon", "", "3.33"),
            item(SOCKS, "Socks", "SOCKS", "9.99") | {"type": "variable", "variations": [SMALL, MEDIUM, LARGE, HUGE]},
            item(SMALL, "S", "SOCKS-S", "7.99", parent=SOCKS),
            item(MEDIUM, "M", "SOCKS-M", "9.99", parent=SOCKS),
            item(LARGE, "L", "", "9.99", parent=SOCKS),
            item(HUGE, "XL", "SOCKS-XL", "12.99", parent=SOCKS),
        ]
        self.items = {each["id"]: each for each in items}
        self.settings = {"WOOCOMMERCE_URL": self.url, "WOOCOMMERCE_KEY": KEY, "WOOCOMMERCE_SECRET": SECRET}
        self.settings["WOOCOMMERCE_WEBHOOK_SECRET"] = WEBHOOK_SECRET
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def place(self, key, units=None, *, off="0", email="ada@example.com", **fields):
        """An order paid by card. `units` counts them by item, and `off` is a coupon's share."""
        order = {"id": key, "number": str(key), "status": "processing", "currency": "USD", "customer_id": 8}
        order |= {"billing": HOME | {"email": email}, "shipping": dict(HOME), "shipping_total": "5.00"}
        order |= {"payment_method": "acme", "payment_method_title": "Credit card", "date_completed_gmt": None}
        order |= dict.fromkeys(["date_created_gmt", "date_paid_gmt", "date_modified_gmt"], ago(hours=1))
        order |= {"line_items": [], "fee_lines": [], "meta_data": []} | fields
        shipping = {"id": next(self.ids), "total": order["shipping_total"], "total_tax": "0.00", "taxes": []}
        shipping |= {"method_id": "flat_rate", "instance_id": "1"}
        order["shipping_lines"] = [shipping | line for line in fields.get("shipping_lines", [{}])]
        self.orders[key], self.refunds[key], self.notes[key], self.fulfilments[key] = order, [], [], []
        for item_id, quantity in (units or {KETTLE: 1, MEDIUM: 3}).items():
            total = cents(Decimal(self.items[item_id]["price"]) * quantity * (1 - Decimal(off)))
            self.write_line(order, {"product_id": item_id, "quantity": quantity, "total": str(total)})
        self.recalculate(order)
        return order

    def touch(self, key, **fields):
        self.orders[key] |= {"date_modified_gmt": ago()} | fields

    def fulfil(self, key, tracking_number, units, *, is_draft=False):
        """`units` counts them by the line's position."""
        lines = self.orders[key]["line_items"]
        items = [{"item_id": lines[position]["id"], "qty": quantity} for position, quantity in units.items()]
        details = marks(_items=items, _tracking_number=tracking_number, _shipment_provider="ups")
        details += marks(_date_fulfilled=f"{ago()}Z", _tracking_url=f"https://carrier.example/{tracking_number}")
        self.fulfilments[key].append({"id": next(self.ids), "is_fulfilled": str(1 - is_draft), "meta_data": details})
        if not is_draft:
            is_whole = sum(units.values()) == sum(line["quantity"] for line in lines)
            self.touch(key, meta_data=marks(_fulfillment_status="fulfilled" if is_whole else "partially_fulfilled"))

    def note(self, key, text, *, customer_note):
        """It does not change the order's date."""
        note = {"id": next(self.ids), "date_created_gmt": ago(), "note": text, "customer_note": customer_note}
        self.notes[key].append(note)

    def signed(self, topic, record, secret=WEBHOOK_SECRET):
        body = json.dumps(record).encode()
        signature = base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
        return body, {"X-WC-Webhook-Topic": topic, "X-WC-Webhook-Signature": signature}

    def stock(self, item_id):
        return self.items[item_id]["stock_quantity"]

    def sent(self, method, ending=""):
        return [each for each in self.requests if each.method == method and each.path.endswith(ending)]

    def hold_stock(self, line, units):
        if held := self.items.get(line["stock_of"]):
            held["stock_quantity"] -= units - line["held"]
        line["held"] = units

    def write_line(self, order, given):
        if "id" in given:
            line = next(line for line in order["line_items"] if line["id"] == given["id"])
            line |= given
        else:
            goods = self.items[given.get("variation_id") or given["product_id"]]
            full_price = str(Decimal(goods["price"]) * given["quantity"])
            line = {"id": next(self.ids), "name": goods["name"], "subtotal": full_price, "total": full_price} | given
            line |= {"product_id": goods["id"], "variation_id": 0, "tax_class": "", "stock_of": goods["id"], "held": 0}
            if parent := self.items.get(goods["parent_id"]):
                line |= {"product_id": parent["id"], "variation_id": goods["id"], "parent_name": parent["name"]}
                line["meta_data"] = marks(Size=goods["name"], _reduced_stock="1")
            order["line_items"].append(line)
        self.hold_stock(line, line["quantity"])
        order["line_items"] = [line for line in order["line_items"] if line["quantity"]]

    def recalculate(self, order):
        place, lines = order["shipping"], order["line_items"]
        if any(line["method_id"] == "local_pickup" for line in order.get("shipping_lines", [])):
            place = {"state": "OH", "postcode": self.options["woocommerce_store_postcode"]}
        here = [r for r in self.rates if r["state"] == place["state"]]
        rates = [r for r in here if place["postcode"] in r.get("postcodes", [place["postcode"]])]
        if marks(is_vat_exempt="yes")[0] in order["meta_data"]:
            rates = []

        def taxes_on(amount):
            return {r["id"]: cents(Decimal(amount) * Decimal(r["rate"]) / 100) for r in rates}

        def total(rows, name):
            return sum(cents(row[name]) for row in rows)

        for line in lines:
            line["taxes"] = [{"id": rate, "total": str(tax)} for rate, tax in taxes_on(line["total"]).items()]
            line["total_tax"] = str(total(line["taxes"], "total"))
            line["subtotal_tax"] = str(sum(taxes_on(line["subtotal"]).values()))
        # Whatever its tax status, a negative fee is taxed by the share that the taxed rows have in the order.
        costs = total(lines, "total") + sum(max(0, Decimal(fee["total"])) for fee in order["fee_lines"])
        for fee in order["fee_lines"]:
            taxed = min(0, Decimal(fee["total"])) * total(lines, "total") / (costs or 1)
            fee["total_tax"] = str(sum(taxes_on(taxed).values()))

        order["tax_lines"] = [{"rate_id": r["id"], "rate_percent": float(r["rate"])} for r in rates]
        order["total_tax"] = str(total(lines + order["fee_lines"], "total_tax"))
        order["discount_total"] = str(total(lines, "subtotal") - total(lines, "total"))
        order["discount_tax"] = str(total(lines, "subtotal_tax") - total(lines, "total_tax"))
        rest = Decimal(order["total_tax"]) + Decimal(order["shipping_total"])
        order["total"] = str(total(lines + order["fee_lines"], "total") + rest)

    def update(self, order, given):
        if given.get("status") == "cancelled":
            for line in order["line_items"]:
                self.hold_stock(line, 0)
        for line in given.get("line_items", []):
            self.write_line(order, line)
        order["shipping"] |= given.get("shipping", {})
        fees = {fee["id"]: fee for fee in order["fee_lines"]}
        for fee in given.get("fee_lines", []):
            key = fee.get("id") or next(self.ids)
            fees[key] = fees.get(key, {"id": key}) | fee
        order["fee_lines"] = list(fees.values())
        order["meta_data"] = list({m["key"]: m for m in order["meta_data"] + given.get("meta_data", [])}.values())
        if given.keys() & {"shipping", "line_items", "fee_lines"}:
            self.recalculate(order)
        self.touch(order["id"], status=given.get("status", order["status"]))
        return 200, self.show_order(order), {}

    def create(self, given):
        """Like the real one, it takes no stock until the order is paid, and then whether or not there is any."""
        if given["billing"].get("email") == "":
            return error(400, "rest_invalid_param")
        key, paid = next(self.ids), given.get("set_paid")
        fields = {name: given[name] for name in ("customer_id", "billing", "shipping", "shipping_lines", "meta_data")}
        fields |= {"status": "processing" if paid else "pending", "date_paid_gmt": ago() if paid else None}
        fields |= {"date_created_gmt": ago(), "payment_url": f"https://shop.example/checkout/order-pay/{key}/?key=k"}
        order = self.place(key, {KETTLE: 0}, shipping_total="0.00", payment_method="", **fields)
        for line in given["line_items"]:
            self.write_line(order, line)
            self.hold_stock(order["line_items"][-1], line["quantity"] if paid else 0)
        self.recalculate(order)
        self.touch(key)
        return 201, self.show_order(order), {}

    def refund(self, key, given):
        order, amount, pays = self.orders[key], Decimal(given["amount"]), given.get("api_refund", True)
        left = Decimal(order["total"]) - sum(Decimal(each["amount"]) for each in self.refunds[key]) - amount
        if left < 0 or (pays and (self.declines or order["payment_method"] != "acme")):
            message = "Invalid refund amount." if left < 0 else "The gateway declined."
            return error(500, "woocommerce_rest_cannot_create_order_refund", message)
        self.paid_back += [given["amount"]] if pays else []
        if pays and self.times_out:
            return error(500, "woocommerce_rest_cannot_create_order_refund", "The operation timed out.")
        units = {line["id"]: line["quantity"] for line in given.get("line_items", [])}
        for line in order["line_items"] if given.get("api_restock", True) else []:
            self.hold_stock(line, max(0, line["held"] - units.get(line["id"], 0)))
        made = {"id": next(self.ids), "amount": given["amount"], "refunded_payment": pays}
        kinds = {line["id"]: kind for kind in ("fee_lines", "shipping_lines") for line in order.get(kind, [])}
        for line in given.get("line_items", []):
            made.setdefault(kinds.get(line["id"], "line_items"), []).append(refunded_line(line))
        self.refunds[key].insert(0, made | {"meta_data": given.get("meta_data", [])})
        self.touch(key, status=order["status"] if left else "refunded")
        return 201, self.refunds[key][0], {}

    def show_item(self, goods):
        sku = goods["sku"] or self.items.get(goods["parent_id"], goods)["sku"]
        when_none = "onbackorder" if goods.get("backorders_allowed") else "outofstock"
        return goods | {"sku": sku, "stock_status": "instock" if goods["stock_quantity"] > 0 else when_none}

    def show_order(self, order):
        shown = deepcopy(order) | {"refunds": [{"total": f"-{each['amount']}"} for each in self.refunds[order["id"]]]}
        for line in shown["line_items"]:
            line |= {name: str(cents(line[name])) for name in ("total", "subtotal")}  # They are stored unrounded.
            goods = self.items.get(line["variation_id"] or line["product_id"])
            line |= {"sku": self.show_item(goods)["sku"]} if goods else {"sku": None, "product_id": 0}
        return shown

    def page(self, records, query, show=lambda record: record):
        # A time is read in the shop's zone, east of UTC, unless it is bare and said to be UTC.
        after, before = query.get("modified_after", ""), query.get("modified_before", "9")
        if after and (len(after) > 19 or query.get("dates_are_gmt") != "true"):
            after = (datetime.fromisoformat(after[:19]) + timedelta(hours=8)).isoformat()
        wants_bin = query.get("status") == "trash"
        found = [each for each in records if after < each.get("date_modified_gmt", "3") < before]
        found = [each for each in found if (each.get("status") == "trash") == wants_bin]
        found = [each for each in found if str(each["id"]) in query.get("include", str(each["id"])).split(",")]
        found.sort(key=lambda each: each["id"], reverse=query.get("order") != "asc")
        size, number = int(query.get("per_page", 10)), int(query.get("page", 1))
        if size > 100:
            return error(400, "rest_invalid_param")
        part = found[(number - 1) * size : number * size]
        return 200, [show(each) for each in part], {"X-WP-Total": str(len(found) if part else 0)}

    def answer(self, request):
        if request.authorization != "Basic " + base64.b64encode(f"{KEY}:{SECRET}".encode()).decode():
            return error(401, "woocommerce_rest_authentication_error", "Consumer secret is invalid.")
        if request.method != "GET" and not self.may_write:
            return error(401, "woocommerce_rest_authentication_error", "The key does not have write permissions.")
        route = [int(part) if part.isdecimal() else part for part in request.path.split("/")]
        tables = {"orders": self.orders, "products": self.items, "customers": self.customers, "webhooks": self.webhooks}
        if len(route) > 1 and route[0] in tables and route[1] not in tables[route[0]]:
            return error(404 if request.method == "GET" else 400, "woocommerce_rest_invalid_id")
        found = self.read(route, request.query) if request.method == "GET" else self.write(route, request.json)
        return found or error(404, "rest_no_route")

    def read(self, route, query):
        match route:
            case ["orders"]:
                found = [o for o in self.orders.values() if query.get("customer") in (None, str(o["customer_id"]))]
                found = [o for o in found if query.get("search", "") in o["billing"].get("email", "").lower()]
                found = [o for o in found if o["date_created_gmt"] > query.get("after", "")]
                return self.page(found, query, self.show_order)
            case ["products"] if "sku" in query:
                found = [each for each in self.items.values() if each["sku"] in query["sku"].split(",")]
                return self.page(found, query)
            case ["products"]:
                return self.page([each for each in self.items.values() if not each["parent_id"]], query, self.show_item)
            case ["products", key, "variations"]:
                return self.page([v for v in self.items.values() if v["parent_id"] == key], query, self.show_item)
            case ["customers"]:
                found = [c for c in self.customers.values() if query.get("role", "customer") in ("all", c["role"])]
                return self.page(found, query | {"modified_after": ""})
            case ["orders", key]:
                return 200, self.show_order(self.orders[key]), {}
            case ["products", key]:
                return 200, self.show_item(self.items[key]), {}
            case ["customers", key]:
                return 200, self.customers[key], {}
            case ["orders", key, "refunds"]:
                return self.page(self.refunds[key], query)
            case ["orders", key, "notes"]:
                return 200, self.notes[key], {}
            case ["orders", key, "fulfillments"] if self.has_fulfilments:
                return 200, self.fulfilments[key], {}
            case ["webhooks"]:
                return self.page(self.webhooks.values(), query)
            case ["taxes"]:
                return self.page(self.rates, query)
            case ["payment_gateways"]:
                return 200, [{"id": "acme", "method_supports": ["refunds"]}, {"id": "cod", "method_supports": []}], {}
            case ["settings", _, name]:
                return 200, {"id": name, "value": self.options[name]}, {}
            case ["settings", _]:
                return 200, [{"id": name, "value": value} for name, value in self.options.items()], {}
            case ["coupons"]:
                return self.page(
                    [each for each in self.coupons if each["code"] == query.get("code", each["code"]).lower()], query
                )
            case ["shipping", "zones"]:
                return 200, [{"id": 0}, *self.zones.values()], {}
            case ["shipping", "zones", 0, "methods"]:
                return 200, self.shipping_methods, {}
            case ["shipping", "zones", key, part]:
                return 200, self.zones[key][part], {}
            case ["data", "continents", "EU"]:
                return 200, {"code": "EU", "name": "Europe", "countries": [{"code": "DE"}, {"code": "FR"}]}, {}
            case ["data", "countries", "CN"]:
                return 200, {"code": "CN", "name": "China", "states": [{"code": "CN2", "name": "Beijing / 北京"}]}, {}

    def write(self, route, given):
        match route:
            case ["orders"]:
                return self.create(given)
            case ["orders", key]:
                return self.update(self.orders[key], given)
            case ["orders", key, "refunds"]:
                return self.refund(key, given)
            case ["orders", key, "notes"]:
                self.note(key, given["note"], customer_note=given.get("customer_note", False))
                return 201, self.notes[key][-1], {}
            case ["customers", key]:
                account = self.customers[key]
                account |= given | {"billing": account["billing"] | given.get("billing", {})}
                return 200, account, {}
            case ["webhooks", *key]:
                key = key[0] if key else next(self.ids)
                self.webhooks[key] = self.webhooks.get(key, {"id": key}) | given
                return 200, self.webhooks[key], {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        shop, url = self.server, urlsplit(self.path)
        request = SimpleNamespace(
            method=self.command,
            path=url.path.removeprefix("/wp-json/wc/v3/"),
            query=dict(parse_qsl(url.query)),
            json=json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null"),
            authorization=self.headers.get("Authorization"),
        )
        with shop.lock:
            shop.requests.append(request)
            status, answer, headers = shop.before(request) or shop.answer(request)
            body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        if shop.after(request):
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET
